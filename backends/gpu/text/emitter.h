// backends/gpu/text/emitter.h: prints kernels in any language with C's statements. A language gives its spellings
// (dispatch.h), a Syntax, and the few functions below; wgsl/ is an example.
#pragma once

#include <set>

#include "backends/gpu/text/outline.h"

namespace nx::gpu {

// The patterns are in {fmt} syntax.
struct Syntax {
  std::string_view constant;        // of a name, its type and its value
  std::string_view variable;        // of a name and its type
  std::string_view loop;            // what opens a loop without a condition
  std::string_view case_separator;  // between the values of one case
  bool cases_fall_through = true;
  std::string_view reserved;  // names that the source may not take, with a space on both sides of each
  u32 deepest_nesting = 0;
  // For a language whose barriers must be provably uniform: a call that tells all threads whether any has `{}`.
  std::string_view any_thread;
  // For such a language in which a division by zero may do harm: what to divide by in place of `{}`.
  std::string_view safe_divisor;
  std::string_view name_prefix;  // for a language with too many names to list
};

class TextEmitter {
 public:
  TextEmitter(const Language& language, const Syntax& syntax, const LinkErrors& errors)
      : language_(language), syntax_(syntax), errors_(errors) {}
  virtual ~TextEmitter() = default;

  // `errors` names the module. Nothing after an error.
  std::optional<Shader> emit(const BodyProvider& kernels, const OptimizerOptions& options);

 protected:
  virtual std::string_view type_name(TypeId type) const = 0;
  // Of a bool, an integer, a float or a constant pointer.
  virtual std::string literal(TypeId type, u64 bits) const = 0;
  // An expression, or for an instruction without a result a statement that lacks its semicolon.
  virtual std::string arm(const Instr& instr) = 0;
  // Such a statement, which fills the trap record.
  virtual std::string report_trap(i64 site) = 0;
  // What follows it in a thread that does not carry on.
  virtual std::string return_after_trap() const { return return_statement(); }
  // All up to the kernel's first statement: its regions, and the head of its function.
  virtual std::string open_kernel() = 0;
  // All before the polyfills. `code` is what follows them.
  virtual std::string open_module(std::span<const EntryPoint> entries, std::string_view code) = 0;

  // The text of an operand, fit to stand beside an operator.
  std::string operand(const Instr& instr, u32 position) const;
  std::string name_of(const Region& region) const { return values_[region.base.index].text; }
  // A name like this one that is safe, and that nothing else has. Names that start with `nx_` are the language's own.
  std::string unique_name(std::string_view wanted);
  // Puts a definition before the kernel, unless that has happened.
  void define_once(const std::string& definition);

  // Prints a constant with this value before the statement in hand, and gives its name.
  std::string bind(TypeId type, const std::string& value);

  const Module& module() const { return errors_.module; }
  const Language& language() const { return language_; }
  const PreparedKernel& kernel() const { return *kernel_; }
  bool carries_on() const { return outline_.carries_on; }

 private:
  struct ValueText {
    std::string text;
    u32 depth = 0;  // of the expressions that are inlined in it
    u32 scope_end = 0;
    u32 last_use = 0;
    bool is_inlined = false;
    bool is_variable = false;  // declared at the function's start
  };

  // values.cpp
  void plan_values();
  void plan_block(BlockId block, u32 position, u32 scope_end, u32 terminator_position);
  std::string text_of(ValueId id, bool is_delimited = true) const;
  std::string spell(const Spelling& spelling, const Instr& instr);
  std::string stand_in_for_last_operand(const Instr& instr);
  void emit_instr(const Instr& instr);
  void emit_arguments(BlockId block);
  bool is_guarded(const Instr& instr) const;

  // emitter.cpp
  std::string emit_kernel(PreparedKernel& kernel);
  std::string declarations() const;
  void emit_statement(u32 position);
  void emit_opening(u32 position);
  void emit_case(u32 position);
  void emit_end(u32 position);
  void emit_step(const Step& step);
  void emit_check(const Instr& check);
  void emit_leave(BlockId block);
  std::string return_statement() const;
  bool follows_jump(u32 position) const;
  void close_case(u32 position);
  void line(std::string_view text);
  void open(std::string_view text);
  void close();

  const Language& language_;
  const Syntax& syntax_;
  const LinkErrors& errors_;
  std::set<std::string, std::less<>> names_;
  std::set<std::string, std::less<>> definitions_;
  std::string code_;
  bool has_failed_ = false;

  // Of the kernel in hand.
  const PreparedKernel* kernel_ = nullptr;
  Outline outline_;
  std::vector<ValueText> values_;
  std::string lines_;
  u32 depth_ = 0;
  u32 name_count_ = 0;
  Location location_;
};

// Letters and digits, with single underscores between them.
std::string plain_name(std::string_view wanted);

// With the suffix `u`.
std::string word_literal(u32 word);

// The shortest decimal that reads back as these bits, with a point or an exponent. Nothing for what a compiler might
// not keep: an infinity, a NaN, a subnormal or a negative zero.
std::optional<std::string> decimal_float(TypeId type, u64 bits);

}  // namespace nx::gpu
