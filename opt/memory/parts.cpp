#include "opt/memory/parts.h"

namespace nx {
namespace {

TypeId bits_type(TypeId type) { return integer_type(size_of(type)); }

// The vector as lanes that can hold a `part`.
ValueId with_lanes_for(Builder& builder, ValueId vector, TypeId part) {
  const TypeId lane = is_float(part) ? part : bits_type(part);
  return builder.bitcast(vector, vector_type(lane, size_of(builder.body().type_of(vector))));
}

}  // namespace

ValueId reinterpret(Builder& builder, ValueId value, TypeId type) {
  const TypeId from = builder.body().type_of(value);
  if (from == type) return value;
  if (from == kPtr) value = builder.emit(Op::PtrToInt, kI64, {value});
  if (from == kBool) value = builder.emit(Op::Zext, kI8, {value});
  if (type == kPtr) return builder.emit(Op::IntToPtr, kPtr, {builder.bitcast(value, kI64)});
  if (type == kBool) return builder.compare(Op::Ne, value, builder.constant(kI8, 0));
  return builder.bitcast(value, type);
}

ValueId extract_part(Builder& builder, ValueId whole, u32 offset, TypeId type) {
  const TypeId from = builder.body().type_of(whole);
  if (size_of(from) == size_of(type)) return reinterpret(builder, whole, type);
  if (is_vector(from)) {
    const ValueId lanes = with_lanes_for(builder, whole, type);
    const TypeId lane = lane_type(builder.body().type_of(lanes));
    return reinterpret(builder, builder.emit(Op::VExtract, lane, {lanes}, offset / size_of(type)), type);
  }
  const ValueId bits = reinterpret(builder, whole, bits_type(from));
  const ValueId shifted = builder.binary(Op::ShrU, bits, builder.constant(bits_type(from), i64{8} * offset));
  return reinterpret(builder, builder.resize(shifted, bits_type(type), false), type);
}

ValueId insert_part(Builder& builder, ValueId whole, u32 offset, ValueId part) {
  const TypeId type = builder.body().type_of(whole);
  const TypeId part_type = builder.body().type_of(part);
  if (size_of(type) == size_of(part_type)) return reinterpret(builder, part, type);
  if (is_vector(type)) {
    const ValueId lanes = with_lanes_for(builder, whole, part_type);
    const TypeId lanes_type = builder.body().type_of(lanes);
    const ValueId lane = reinterpret(builder, part, lane_type(lanes_type));
    return builder.bitcast(builder.emit(Op::VInsert, lanes_type, {lanes, lane}, offset / size_of(part_type)), type);
  }
  const TypeId wide = bits_type(type);
  const u64 mask = low_mask(bit_width(part_type)) << 8 * offset;
  const ValueId kept = builder.binary(Op::And, reinterpret(builder, whole, wide), builder.body().constant(wide, ~mask));
  const ValueId bits = builder.resize(reinterpret(builder, part, bits_type(part_type)), wide, false);
  const ValueId placed = builder.binary(Op::Shl, bits, builder.constant(wide, i64{8} * offset));
  return reinterpret(builder, builder.binary(Op::Or, kept, placed), type);
}

}  // namespace nx
