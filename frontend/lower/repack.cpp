#include "frontend/lower/repack.h"

namespace nx::front::lowering {
namespace {

ValueId to_bits(Builder& builder, ValueId value) {
  const TypeId type = builder.body().type_of(value);
  if (type == kPtr) return builder.emit(Op::PtrToInt, kI64, {value});
  if (type == kBool) return builder.resize(value, kI8, false);
  return builder.bitcast(value, integer_type(size_of(type)));
}

ValueId from_bits(Builder& builder, ValueId bits, TypeId type) {
  if (type == kPtr) return builder.emit(Op::IntToPtr, kPtr, {bits});
  if (type == kBool) return builder.compare(Op::Ne, bits, builder.constant(kI8, 0));
  return builder.bitcast(bits, type);
}

ValueId shift_by_bytes(Builder& builder, Op op, ValueId bits, u32 bytes) {
  if (bytes == 0) return bits;
  return builder.binary(op, bits, builder.constant(builder.body().type_of(bits), i64{8} * bytes));
}

}  // namespace

ValueId repack(Builder& builder, std::span<const PlacedValue> sources, Part wanted) {
  const TypeId bits_type = integer_type(size_of(wanted.type));
  ValueId gathered;
  for (const PlacedValue& source : sources) {
    const Part part{source.offset, builder.body().type_of(source.value)};
    if (part.end() <= wanted.offset || part.offset >= wanted.end()) continue;
    if (part == wanted) return source.value;
    if (is_vector(wanted.type)) return builder.bitcast(source.value, wanted.type);
    ValueId bits = to_bits(builder, source.value);
    if (part.offset < wanted.offset) bits = shift_by_bytes(builder, Op::ShrU, bits, wanted.offset - part.offset);
    bits = builder.resize(bits, bits_type, false);
    if (part.offset > wanted.offset) bits = shift_by_bytes(builder, Op::Shl, bits, part.offset - wanted.offset);
    gathered = gathered ? builder.binary(Op::Or, gathered, bits) : bits;
  }
  return gathered ? from_bits(builder, gathered, wanted.type) : builder.constant(wanted.type, 0);
}

Operand repack(Builder& builder, std::span<const Part> parts, const Operand& values, std::span<const Part> wanted,
               u32 base) {
  std::array<PlacedValue, kMostParts> sources;
  for (u32 i = 0; i < values.count; ++i) sources[i] = {parts[i].offset, values[i]};
  Operand result;
  for (const Part part : wanted) {
    result.push(repack(builder, {sources.data(), values.count}, {base + part.offset, part.type}));
  }
  return result;
}

}  // namespace nx::front::lowering
