// opt/vectorize/lane_builder.cpp: conversions, folds and accesses for a number of lanes that may not fill a vector.
#include "opt/vectorize/lane_builder.h"

#include "ir/comparisons.h"
#include "ir/eval/eval.h"
#include "ir/op_info.h"

namespace nx::vectorize {
namespace {

Op whole_fold_for(Op op) {
  switch (op) {
    case Op::Add: return Op::VReduceSum;
    case Op::MinS: return Op::VReduceMinS;
    case Op::MinU: return Op::VReduceMinU;
    case Op::MaxS: return Op::VReduceMaxS;
    case Op::MaxU: return Op::VReduceMaxU;
    default: return Op::None;
  }
}

}  // namespace

Op as_less_than(Op op) {
  const bool is_greater = op == Op::GtS || op == Op::GeS || op == Op::GtU || op == Op::GeU;
  return is_greater ? swapped_comparison(op) : op;
}

Op vector_op_for(Op op) {
  switch (op) {
    case Op::Shl: return Op::VShlLanes;
    case Op::ShrS: return Op::VShrSLanes;
    case Op::ShrU: return Op::VShrULanes;
    case Op::FmaF32: return Op::VFFma;
    default: break;
  }
  for (const Op candidate : all_ops()) {
    if (op_info(candidate).lane_op == op && op_info(candidate).relation != Relation::LowLanes) return candidate;
  }
  return Op::None;
}

ValueId LaneBuilder::steps(TypeId lane, i64 step) const {
  Datum datum{type(lane)};
  for (u32 i = 0; i < lanes; ++i) set_lane(datum, i, i * static_cast<u64>(step));
  std::array<u8, kLargestVectorBytes> bytes{};
  store_datum(bytes.data(), datum);
  return code.body().vector_constant(datum.type, bytes);
}

ValueId LaneBuilder::reversed(ValueId x) const {
  return shuffled(type(lane_of(x)), x, [&](u32 i) { return i < lanes ? lanes - 1 - i : i; });
}

ValueId LaneBuilder::resized(ValueId x, TypeId lane, bool is_signed) const {
  const TypeId from = code.body().type_of(x);
  const TypeId to = type(lane);
  const bool has_same_lanes = lane_count(from) == lane_count(to);
  if (from == to) return x;
  if (size_of(lane) > size_of(lane_type(from))) {
    if (has_same_lanes) return code.emit(is_signed ? Op::VSext : Op::VZext, to, {x});
    return code.emit(is_signed ? Op::VSextLow : Op::VZextLow, to, {x});
  }
  if (has_same_lanes) return code.emit(Op::VTrunc, to, {x});
  const u32 stride = size_of(lane_type(from)) / size_of(lane);
  return shuffled(to, code.bitcast(x, vector_type(lane, size_of(from))), [&](u32 i) { return i % lanes * stride; });
}

ValueId LaneBuilder::converted(Op op, ValueId x, TypeId lane) const {
  const bool is_signed = op == Op::Sext || op == Op::IToF || op == Op::FToI;
  switch (op) {
    case Op::Sext:
    case Op::Zext:
    case Op::Trunc: return resized(x, lane, is_signed);
    case Op::Bitcast: return code.bitcast(x, type(lane));
    case Op::IToF:
    case Op::UToF:
      if (size_of(lane_of(x)) >= 4) break;
      return code.emit(Op::VIToF, type(lane), {resized(x, kI32, is_signed)});
    case Op::FToI:
    case Op::FToU: {
      if (size_of(lane) >= 4) break;
      const auto largest = static_cast<i64>(low_mask(bit_width(lane) - (is_signed ? 1 : 0)));
      const ValueId wide = code.emit(Op::VFToI, type(kI32), {x});
      const ValueId raised = code.binary(Op::VMaxS, wide, code.constant(type(kI32), is_signed ? ~largest : 0));
      return resized(code.binary(Op::VMinS, raised, code.constant(type(kI32), largest)), lane, false);
    }
    case Op::F16ToF32:
      if (is_whole(kI16)) break;
      return shuffled(type(kF32), code.emit(Op::VF16ToF32, vector_type(kF32, 32), {x}), [](u32 i) { return i; });
    default: break;
  }
  return code.emit(vector_op_for(op), type(lane), {x});
}

ValueId LaneBuilder::folded(Op op, ValueId x) const {
  const TypeId lane = lane_of(x);
  if (is_whole(lane) && whole_fold_for(op) != Op::None) return code.emit(whole_fold_for(op), lane, {x});
  for (u32 half = lanes / 2; half > 0; half /= 2) {
    const TypeId narrower = vector_for(lane, half);
    const u32 count = lane_count(code.body().type_of(x));
    const ValueId lower = lane_count(narrower) == count ? x : shuffled(narrower, x, [](u32 i) { return i; });
    x = code.binary(vector_op_for(op), lower, shuffled(narrower, x, [&](u32 i) { return (i + half) % count; }));
  }
  return code.emit(Op::VExtract, lane, {x});
}

ValueId LaneBuilder::load(TypeId lane, ValueId pointer, i64 offset) const {
  if (is_whole(lane)) return code.load(type(lane), pointer, offset);
  return code.emit(Op::VLoadFirst, type(lane), {code.offset(pointer, offset), code.constant(kI64, lanes)});
}

void LaneBuilder::store(ValueId pointer, ValueId x, i64 offset) const {
  if (is_whole(lane_of(x))) return code.store(pointer, x, offset);
  code.emit(Op::VStoreFirst, kVoid, {code.offset(pointer, offset), x, code.constant(kI64, lanes)});
}

}  // namespace nx::vectorize
