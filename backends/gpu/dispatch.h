// backends/gpu/dispatch.h: the one place where an instruction meets a GPU language. It checks arity and types against
// the opcode table, then looks in the language's spellings, then asks for an arm, and otherwise reports an error.
#pragma once

#include <optional>

#include "backends/common/link_errors.h"
#include "ir/body.h"

namespace nx::gpu {

// In `text`, `$0` to `$3` are the operands, `$i` is the immediate, `$R` the result's type and `$T` the row's type.
struct Spelling {
  Op op = Op::None;
  std::string_view text;
  TypeId type;    // the row's T; none for any
  TypeId result;  // none for any
  u32 code = 0;   // for a binary language
};

// A function in the language. It is written once, if a spelling, an arm or another polyfill names it.
struct Polyfill {
  std::string_view name;
  std::string_view text;
};

// What the instructions look like by the time a language sees them. See prepare.h.
enum class Form : u8 { Pointers, Words };

struct Language {
  std::string_view name;  // as messages show it
  Form form = Form::Words;
  bool has_f64 = false;
  bool lanes_drift = false;             // they need not meet again after a branch; see lower/track_lanes.cpp
  bool zeroes_shared = false;           // else each kernel starts by clearing its shared memory
  bool has_stages = false;              // vertex and fragment stages; see stages.h
  std::span<const Spelling> spellings;  // the first that fits wins
  std::span<const Op> arms;             // what its emitter handles by itself
  std::span<const Op> composed;         // those of both that it builds from other operations, for want of its own
  std::span<const Polyfill> polyfills;  // each after those that it names
};

// All that chooses a spelling.
struct TypedOp {
  Op op = Op::None;
  TypeId type;  // the row's T, or void
  TypeId result;
};

TypedOp typed_op(const Body& body, const Instr& instr);

// Whether the language has a spelling or an arm for it.
bool can_express(const Language& language, TypedOp form);

// The spelling, or null for an arm; nothing after an error. For every instruction but `alloca` and the terminators.
std::optional<const Spelling*> dispatch(const Language& language, const Body& body, const Instr& instr,
                                        const LinkErrors& errors);

// The type that the row's T stands for, or void.
TypeId row_type(const Body& body, const Instr& instr);

// What is wrong with the language's tables, one line each: placeholders must match the row's operands.
std::vector<std::string> find_table_flaws(const Language& language);

// The polyfills that `code` needs, directly or not.
std::string polyfills_for(const Language& language, std::string_view code);

}  // namespace nx::gpu
