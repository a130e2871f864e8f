// opt/legalize/expand.cpp: finds the expansion of each opcode.
#include "ir/op_info.h"
#include "opt/legalize/expansions.h"
#include "support/check.h"

namespace nx::legal {
namespace {

std::optional<ValueId> without_result(bool is_done) { return is_done ? std::optional(ValueId()) : std::nullopt; }

ValueId expand_scalar(LegalBuilder& code, const Step& step) {
  const auto [a, b, c] = step.operands;
  switch (step.op) {
    case Op::DivS:
    case Op::DivU:
    case Op::RemS:
    case Op::RemU: return divide_narrow_scalar(code, step);
    case Op::Rotl64: return code.apply(Op::Rotl, {a, b});
    case Op::Rotr64: return code.apply(Op::Rotr, {a, b});
    case Op::Rotl:
    case Op::Rotr: return expand_rotate(code, step);
    case Op::Bswap64:
    case Op::BitReverse32: return expand_reversal(code, step);
    case Op::Popcnt32:
    case Op::Popcnt64: return expand_popcount(code, a);
    case Op::Clz32:
    case Op::Clz64:
    case Op::Ctz32:
    case Op::Ctz64: return expand_zero_count(code, step);
    case Op::UMulHi:
    case Op::SMulHi: return expand_high_product(code, step);
    case Op::AdcAcc: expand_accumulate(code, step); return {};
    case Op::Mul256Wide: expand_wide_product(code, step); return {};
    case Op::FFma: return code.call(step.type == kF32 ? Routine::FmaF32 : Routine::FmaF64, step);
    case Op::InverseSqrtF32: return code.apply(Op::FDiv, {code.float_constant(kF32, 1), code.apply(Op::FSqrt, {a})});
    case Op::F32ToF16: return expand_to_half(code, a);
    case Op::MemoryCopy: return code.call(Routine::MemoryCopy, step);
    case Op::MemoryFill: return code.call(Routine::MemoryFill, step);
    default: internal_error("`{}` is neither selected nor expanded", op_info(step.op).mnemonic);
  }
}

}  // namespace

Op lane_op_of(const Step& step) { return op_info(step.op).lane_op == Op::None ? step.op : op_info(step.op).lane_op; }

bool has_special_cases(Op op) {
  switch (op) {
    case Op::DivS:
    case Op::DivU:
    case Op::RemS:
    case Op::RemU:
    case Op::VDiv:
    case Op::VDivU:
    case Op::MemoryCopy:
    case Op::MemoryFill:
    case Op::VLoadFirst:
    case Op::VStoreFirst:
    case Op::VShlLanes:
    case Op::VShrSLanes:
    case Op::VShrULanes: return true;
    default: return false;
  }
}

std::optional<ValueId> specialize(LegalBuilder& code, const Step& step) {
  if (!has_special_cases(step.op)) return std::nullopt;
  switch (lane_op_of(step)) {
    case Op::MemoryCopy: return without_result(unroll_copy(code, step));
    case Op::MemoryFill: return without_result(unroll_fill(code, step));
    case Op::VLoadFirst:
    case Op::VStoreFirst: return access_known_lanes(code, step);
    case Op::Shl:
    case Op::ShrS:
    case Op::ShrU: return shift_by_one_count(code, step);
    default: return divide_by_constant(code, step);
  }
}

ValueId expand(LegalBuilder& code, const Step& step) {
  const ValueId a = step.operands[0];
  switch (lane_op_of(step)) {
    case Op::Not: return code.apply(Op::VXor, {a, step.type == kBool ? 1 : -1});
    case Op::Neg: return code.apply(Op::VSub, {code.constant(step.type, 0), a});
    case Op::Abs: return expand_abs(code, a);
    case Op::MinS:
    case Op::MinU:
    case Op::MaxS:
    case Op::MaxU:
    case Op::FMin:
    case Op::FMax: return expand_min_max(code, step);
    case Op::FNeg:
    case Op::FAbs: return expand_float_sign(code, step);
    case Op::FFloor:
    case Op::FCeil:
    case Op::FTrunc:
    case Op::FRoundEven: return expand_rounding(code, step);
    case Op::IToF:
    case Op::UToF: return expand_integer_to_float(code, step);
    case Op::FToI:
    case Op::FToU: return expand_float_to_integer(code, step);
    case Op::F16ToF32: return expand_from_half(code, step);
    default: break;
  }
  const Family family = op_info(step.op).family;
  return family == Family::Vector || family == Family::Crypto ? expand_vector(code, step) : expand_scalar(code, step);
}

}  // namespace nx::legal
