// ir/interp/code.h: a body as the interpreter runs it, a flat list of steps on numbered registers.
//
// A register is one word of the frame, and holds a scalar's canonical bits; a vector takes several. The parameters come
// first, then the constants, then every other value.
#pragma once

#include "ir/body.h"
#include "ir/module.h"

namespace nx::interp {

// The opcodes that have a step of their own, because they are common. Their meaning still comes from ir/eval.
#define NX_INTEGER_STEPS(X) X(Add) X(Sub) X(Mul) X(And) X(Or) X(Xor) X(Shl) X(ShrS) X(ShrU)
#define NX_COMPARE_STEPS(X) X(Eq) X(Ne) X(LtS) X(LeS) X(GtS) X(GeS) X(LtU) X(LeU) X(GtU) X(GeU)
#define NX_FLOAT_STEPS(X) X(FAdd) X(FSub) X(FMul) X(FDiv) X(FLt) X(FLe)

// `a`, `b` and `to` are registers unless it says otherwise.
enum class Action : u8 {
#define NX_INTEGER(op) op, op##Word,
#define NX_COMPARE(op) op, Branch##op,  // goes to the step `to` if it holds, else to the step `c`
#define NX_FLOAT(op) op##Single, op##Double,
  NX_INTEGER_STEPS(NX_INTEGER) NX_COMPARE_STEPS(NX_COMPARE) NX_FLOAT_STEPS(NX_FLOAT)
#undef NX_INTEGER
#undef NX_COMPARE
#undef NX_FLOAT
      Move,
  Truncate,
  ZeroExtend,
  Select,   // of the registers `b` and `c`
  Scalar,   // any other function of the registers `a`, `b` and `c`
  Address,  // `a` plus `b` times `c` plus `imm`, which is also where the loads and stores go
  Load8,
  Load16,
  Load32,
  LoadSingle,
  Load64,
  Store8,  // of the register `to`
  Store16,
  Store32,
  Store64,
  Jump,    // to the step `to`
  Switch,  // among `c` cases from `b` on, else to the step `to`
  Call,    // of the function `c`; its `b` words are listed from `a` on
  Return,  // likewise
  Other,   // whatever `origin` says, with any words listed likewise
};

struct Step {
  Action action = Action::Other;
  u8 width = 64;  // in bits
  Op op = Op::None;
  u32 to = 0;
  u32 a = 0;
  u32 b = 0;
  u32 c = 0;
  InstrId origin;
  i64 imm = 0;  // of a scalar step, its result's type and, shifted by 32, its operand's
};

struct StackSlot {
  u32 address_register = 0;
  u32 alignment = 1;
  u64 size = 0;
  bool is_copy = false;  // of what the register points at when the function is entered
};

struct Code {
  Body body;
  std::vector<Step> steps;
  std::vector<u32> word_lists;
  std::vector<SwitchCase> cases;  // each successor is a step
  std::vector<u64> constants;
  std::vector<StackSlot> stack_slots;
  Pool<ValueId, u32> registers;
  u32 param_words = 0;
  u32 register_count = 0;
  u64 stack_bytes = 0;
};

// Where the module's symbols are.
struct Addresses {
  static constexpr u64 kFunctionSpacing = 16;

  u64 of(FuncId id) const { return first_function + kFunctionSpacing * id.index; }
  u64 of(GlobalId id) const { return globals[id]; }

  u64 first_function = 0;
  Pool<GlobalId, u64> globals;
};

constexpr u32 words_in(TypeId type) { return is_vector(type) ? size_of(type) / 8 : 1; }

// Fills the rest of `code` from its body.
void decode(const Module& module, const Addresses& addresses, Code& code);

}  // namespace nx::interp
