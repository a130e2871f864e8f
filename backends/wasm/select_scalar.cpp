// backends/wasm/select_scalar.cpp: scalar arithmetic, comparisons and conversions. An 8- or 16-bit integer has zeros
// above its bits: what could set those masks its result, and what reads a sign extends it first.
#include "backends/wasm/selector.h"

namespace nx::wasm {
namespace {

using enum Opcode;

// An instruction for 32 bits and fewer, and the same for 64.
struct Widths {
  Opcode narrow;
  Opcode wide;

  Opcode of(TypeId type) const { return type == kI64 || type == kF64 ? wide : narrow; }
};

Widths scalar_opcodes(Op op) {
  switch (op) {
    case Op::Add: return {I32Add, I64Add};
    case Op::Neg:
    case Op::Sub: return {I32Sub, I64Sub};
    case Op::Mul: return {I32Mul, I64Mul};
    case Op::DivS: return {I32DivS, I64DivS};
    case Op::DivU: return {I32DivU, I64DivU};
    case Op::RemS: return {I32RemS, I64RemS};
    case Op::RemU: return {I32RemU, I64RemU};
    case Op::And: return {I32And, I64And};
    case Op::Or: return {I32Or, I64Or};
    case Op::Not:
    case Op::Xor: return {I32Xor, I64Xor};
    case Op::Shl: return {I32Shl, I64Shl};
    case Op::ShrS: return {I32ShrS, I64ShrS};
    case Op::ShrU: return {I32ShrU, I64ShrU};
    case Op::Rotl64:
    case Op::Rotl: return {I32Rotl, I64Rotl};
    case Op::Rotr64:
    case Op::Rotr: return {I32Rotr, I64Rotr};
    case Op::Clz32:
    case Op::Clz64: return {I32Clz, I64Clz};
    case Op::Ctz32:
    case Op::Ctz64: return {I32Ctz, I64Ctz};
    case Op::Popcnt32:
    case Op::Popcnt64: return {I32Popcnt, I64Popcnt};
    case Op::Eq: return {I32Eq, I64Eq};
    case Op::Ne: return {I32Ne, I64Ne};
    case Op::LtS: return {I32LtS, I64LtS};
    case Op::LeS: return {I32LeS, I64LeS};
    case Op::GtS: return {I32GtS, I64GtS};
    case Op::GeS: return {I32GeS, I64GeS};
    case Op::LtU: return {I32LtU, I64LtU};
    case Op::LeU: return {I32LeU, I64LeU};
    case Op::GtU: return {I32GtU, I64GtU};
    case Op::GeU: return {I32GeU, I64GeU};
    case Op::FEq: return {F32Eq, F64Eq};
    case Op::FNe: return {F32Ne, F64Ne};
    case Op::FLt: return {F32Lt, F64Lt};
    case Op::FLe: return {F32Le, F64Le};
    case Op::FAdd: return {F32Add, F64Add};
    case Op::FSub: return {F32Sub, F64Sub};
    case Op::FMul: return {F32Mul, F64Mul};
    case Op::FDiv: return {F32Div, F64Div};
    case Op::FNeg: return {F32Neg, F64Neg};
    case Op::FAbs: return {F32Abs, F64Abs};
    case Op::FSqrt: return {F32Sqrt, F64Sqrt};
    case Op::FFloor: return {F32Floor, F64Floor};
    case Op::FCeil: return {F32Ceil, F64Ceil};
    case Op::FTrunc: return {F32Trunc, F64Trunc};
    case Op::FRoundEven: return {F32Nearest, F64Nearest};
    default: no_arm(op);
  }
}

// By the result's width, and then by the operand's.
Widths conversion_opcodes(Op op, bool is_wide) {
  switch (op) {
    case Op::IToF: return is_wide ? Widths{F64ConvertI32S, F64ConvertI64S} : Widths{F32ConvertI32S, F32ConvertI64S};
    case Op::UToF: return is_wide ? Widths{F64ConvertI32U, F64ConvertI64U} : Widths{F32ConvertI32U, F32ConvertI64U};
    case Op::FToI: return is_wide ? Widths{I64TruncSatF32S, I64TruncSatF64S} : Widths{I32TruncSatF32S, I32TruncSatF64S};
    case Op::FToU: return is_wide ? Widths{I64TruncSatF32U, I64TruncSatF64U} : Widths{I32TruncSatF32U, I32TruncSatF64U};
    case Op::F32ToF64:
    case Op::F64ToF32: return {F64PromoteF32, F32DemoteF64};
    default: no_arm(op);
  }
}

bool is_narrow(TypeId type) { return type == kI8 || type == kI16; }

void push_integer(Code& code, TypeId type, i64 value) { type == kI64 ? code.add_i64(value) : code.add_i32(value); }

void clear_upper_bits(Code& code, TypeId type) {
  if (!is_narrow(type)) return;
  code.add_i32(static_cast<i64>(low_mask(bit_width(type))));
  code.add(I32And);
}

void write_negation(Selector& selector, TypeId type, ValueId value) {
  push_integer(selector.code, type, 0);
  selector.push(value);
  selector.code.add(scalar_opcodes(Op::Neg).of(type));
}

// `div_s` traps on MIN / -1, where Nx wraps.
void write_guarded_division(Selector& selector, const Instr& instr, ValueId a, ValueId b) {
  Code& code = selector.code;
  selector.hold(a);
  selector.hold(b);
  selector.push(b);
  push_integer(code, instr.type, -1);
  code.add(scalar_opcodes(Op::Ne).of(instr.type));
  code.open(If, value_type(instr.type));
  selector.push_operands(instr);
  code.add(scalar_opcodes(Op::DivS).of(instr.type));
  code.add(Else);
  write_negation(selector, instr.type, a);
  code.close();
}

void write_narrow_shift(Selector& selector, const Instr& instr, ValueId value, ValueId count) {
  Code& code = selector.code;
  const i64 largest_count = bit_width(instr.type) - 1;
  instr.op == Op::ShrS ? selector.push_signed(value) : selector.push(value);
  if (const std::optional<i64> constant = selector.body.integer_constant(count)) {
    code.add_i32(*constant & largest_count);
  } else {
    selector.push(count);
    code.add_i32(largest_count);
    code.add(I32And);
  }
  code.add(scalar_opcodes(instr.op).narrow);
  if (instr.op != Op::ShrU) clear_upper_bits(code, instr.type);
}

void write_plainly(Selector& selector, const Instr& instr) {
  selector.push_operands(instr);
  selector.code.add(scalar_opcodes(instr.op).of(selector.body.type_of(instr.inline_operands[0])));
}

void write_bitcast(Code& code, TypeId from, TypeId to) {
  if (value_type(from) == value_type(to)) return;
  if (from == kPtr) code.add(I64ExtendI32U);
  if (is_float(from)) code.add(Widths{I32ReinterpretF32, I64ReinterpretF64}.of(from));
  if (is_float(to)) code.add(Widths{F32ReinterpretI32, F64ReinterpretI64}.of(to));
  if (to == kPtr) code.add(I32WrapI64);
}

}  // namespace

void select_integer(Selector& selector, const Instr& instr) {
  Code& code = selector.code;
  const ValueId a = instr.inline_operands[0];
  const ValueId b = instr.inline_operands[1];
  switch (instr.op) {
    case Op::Opaque: return selector.push(a);
    case Op::Select:
      for (const ValueId operand : {b, instr.inline_operands[2], a}) selector.push(operand);
      return code.add(Select);
    case Op::Not:
      selector.push(a);
      if (instr.type == kBool) return code.negate_condition();
      push_integer(code, instr.type, static_cast<i64>(low_mask(bit_width(instr.type))));
      return code.add(scalar_opcodes(instr.op).of(instr.type));
    case Op::Neg: write_negation(selector, instr.type, a); return clear_upper_bits(code, instr.type);
    case Op::Add:
    case Op::Sub:
    case Op::Mul: write_plainly(selector, instr); return clear_upper_bits(code, instr.type);
    case Op::DivS:
      if (selector.body.integer_constant(b).value_or(-1) == -1) return write_guarded_division(selector, instr, a, b);
      return write_plainly(selector, instr);
    case Op::Shl:
    case Op::ShrS:
    case Op::ShrU:
      return is_narrow(instr.type) ? write_narrow_shift(selector, instr, a, b) : write_plainly(selector, instr);
    default: return write_plainly(selector, instr);
  }
}

void select_compare(Selector& selector, const Instr& instr) {
  const bool is_signed = instr.op == Op::LtS || instr.op == Op::LeS || instr.op == Op::GtS || instr.op == Op::GeS;
  if (!is_signed) return write_plainly(selector, instr);
  for (const ValueId operand : selector.body.operands(instr)) selector.push_signed(operand);
  selector.code.add(scalar_opcodes(instr.op).of(selector.body.type_of(instr.inline_operands[0])));
}

void select_float(Selector& selector, const Instr& instr) { write_plainly(selector, instr); }

void select_convert(Selector& selector, const Instr& instr) {
  Code& code = selector.code;
  const ValueId value = instr.inline_operands[0];
  const TypeId from = selector.body.type_of(value);
  instr.op == Op::Sext || instr.op == Op::IToF ? selector.push_signed(value) : selector.push(value);
  switch (instr.op) {
    case Op::Copy: return;
    case Op::Sext: return instr.type == kI64 ? code.add(I64ExtendI32S) : clear_upper_bits(code, instr.type);
    case Op::Zext:
      if (instr.type == kI64) code.add(I64ExtendI32U);
      return;
    case Op::Trunc:
      if (from == kI64) code.add(I32WrapI64);
      return clear_upper_bits(code, instr.type);
    case Op::Bitcast:
    case Op::PtrToInt:
    case Op::IntToPtr: return write_bitcast(code, from, instr.type);
    default: return code.add(conversion_opcodes(instr.op, size_of(instr.type) == 8).of(from));
  }
}

}  // namespace nx::wasm
