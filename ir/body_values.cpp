// ir/body_values.cpp: a body's constants, and the replacement of one value by another.
#include <cstring>

#include "ir/body.h"

namespace nx {

ValueId Body::constant(TypeId type, u64 bits) {
  return intern(is_float(type) ? ValueKind::ConstFloat : ValueKind::ConstInt, type, canonical_bits(type, bits));
}

ValueId Body::vector_constant(TypeId type, std::span<const u8> bytes) {
  const Range added = append_range(vector_bytes_, bytes.first(size_of(type)));
  const ValueId id = intern(ValueKind::ConstVector, type, added.offset);
  if (values_[id].bits != added.offset) vector_bytes_.resize(added.offset);
  return id;
}

ValueId Body::repeated_constant(TypeId type, u64 lane_bits) {
  if (!is_vector(type)) return constant(type, lane_bits);
  std::array<u8, kLargestVectorBytes> bytes;
  const u32 lane_size = size_of(lane_type(type));
  for (u32 i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<u8>(lane_bits >> (8 * (i & (lane_size - 1))));
  return vector_constant(type, bytes);
}

ValueId Body::import_constant(const Body& other, ValueId value) {
  const Value& original = other[value];
  if (original.kind == ValueKind::ConstVector) return vector_constant(original.type, other.vector_bytes(value));
  return intern(original.kind, original.type, original.bits);
}

u64 Body::constant_hash(ValueKind kind, TypeId type, u64 bits) const {
  u64 hash = u64{type.index} << 40 | static_cast<u64>(kind) << 48;
  if (kind != ValueKind::ConstVector) return hash_combine(hash, bits) >> 32;
  for (u32 offset = 0; offset < size_of(type); offset += 8) {
    u64 word = 0;
    std::memcpy(&word, &vector_bytes_[bits + offset], sizeof word);
    hash = hash_combine(hash, word);
  }
  return hash >> 32;
}

ValueId Body::intern(ValueKind kind, TypeId type, u64 bits) {
  const size_t mask = constant_table_.size() - 1;
  size_t slot = constant_hash(kind, type, bits) & mask;
  for (; constant_table_[slot]; slot = (slot + 1) & mask) {
    const Value& known = values_[constant_table_[slot]];
    if (known.kind != kind || known.type != type) continue;
    const bool is_equal = kind == ValueKind::ConstVector
                              ? std::memcmp(&vector_bytes_[known.bits], &vector_bytes_[bits], size_of(type)) == 0
                              : known.bits == bits;
    if (is_equal) return constant_table_[slot];
  }
  const ValueId id = values_.add(Value{.kind = kind, .type = type, .bits = bits});
  constant_table_[slot] = id;
  if (2 * size_t{++constant_count_} > mask) grow_constant_table();
  return id;
}

void Body::grow_constant_table() {
  std::vector<ValueId> larger(4 * constant_table_.size());
  const size_t mask = larger.size() - 1;
  for (const ValueId id : constant_table_) {
    if (!id) continue;
    size_t slot = constant_hash(values_[id].kind, values_[id].type, values_[id].bits) & mask;
    while (larger[slot]) slot = (slot + 1) & mask;
    larger[slot] = id;
  }
  constant_table_ = std::move(larger);
}

void Body::replace(ValueId old, ValueId replacement) {
  replacement = resolve(replacement);
  if (old == replacement) return;
  values_[replacement].use_count += std::exchange(values_[old].use_count, 0);
  values_[old].replacement = replacement;
  has_replacements_ = true;
}

ValueId Body::resolve_and_shorten(ValueId id) {
  const ValueId last = resolve(id);
  while (id != last) id = std::exchange(values_[id].replacement, last);
  return last;
}

void Body::resolve_all() {
  if (!std::exchange(has_replacements_, false)) return;
  for (const InstrId id : instr_ids()) resolve_operands(id);
}

}  // namespace nx
