#include "frontend/check/type_table.h"

#include <algorithm>

namespace nx::front {

u64 hash_types(u64 seed, TypeList types) {
  for (const SourceTypeId type : types) seed = hash_combine(seed, type.index);
  return seed;
}

TypeTable::TypeTable(SourceTypes& types) : types_(types) {
  using enum SourceTypeKind;
  for (const SourceTypeKind kind : {Error, UntypedInteger, UntypedFloat, Null, Void}) {
    types.pool.add(SourceType{.kind = kind, .alignment = 1});
  }
  types.pool.add(SourceType{.kind = Bool, .size = 1, .alignment = 1});
  for (const bool is_signed : {true, false}) {
    for (const u32 size : {1U, 2U, 4U, 8U}) {
      types.pool.add(SourceType{.kind = Integer, .is_signed = is_signed, .size = size, .alignment = size});
    }
  }
  for (const u32 size : {4U, 8U}) types.pool.add(SourceType{.kind = Float, .size = size, .alignment = size});
  slice_of(kU8Type, true);
  pointer_to(kU8Type, true);
}

SourceTypeId TypeTable::pointer_to(SourceTypeId element, bool is_const) {
  return intern({.kind = SourceTypeKind::Pointer, .is_const = is_const, .size = 8, .alignment = 8, .element = element});
}

SourceTypeId TypeTable::slice_of(SourceTypeId element, bool is_const) {
  return intern({.kind = SourceTypeKind::Slice, .is_const = is_const, .size = 16, .alignment = 8, .element = element});
}

SourceTypeId TypeTable::function(TypeList parameters, SourceTypeId result, bool is_variadic) {
  return intern(
      {.kind = SourceTypeKind::Function, .is_variadic = is_variadic, .size = 8, .alignment = 8, .element = result},
      parameters);
}

SourceTypeId TypeTable::vector_of(SourceTypeId lane, u64 count) {
  const u64 size = count * types_[lane].size;
  if (!types_.is_number(lane) || (size != 16 && size != 32 && size != 64)) return {};
  return intern({.kind = SourceTypeKind::Vector,
                 .is_signed = types_[lane].is_signed,
                 .size = static_cast<u32>(size),
                 .alignment = 16,
                 .element = lane,
                 .count = static_cast<u32>(count)});
}

SourceTypeId TypeTable::mask_of(SourceTypeId vector) {
  return vector_of(integer_source_type(types_[types_.lane(vector)].size, true), types_[vector].count);
}

SourceTypeId TypeTable::array_of(SourceTypeId element, u32 count) {
  return intern({.kind = SourceTypeKind::Array, .element = element, .count = count});
}

SourceTypeId TypeTable::text_of(u32 size) {
  const SourceTypeId text = array_of(kU8Type, size);
  types_.pool[text].size = size;
  types_.pool[text].alignment = 1;
  return text;
}

SourceTypeId TypeTable::record(SourceTypeKind kind, DeclarationId declaration, TypeList arguments) {
  return intern({.kind = kind, .declaration = declaration}, arguments);
}

SourceTypeId TypeTable::intern(SourceType type, TypeList arguments) {
  if (type.element == kErrorType || std::ranges::count(arguments, kErrorType) > 0) return kErrorType;
  // Laying an enum out fills in its `element`, so that must not identify it.
  const u32 base = type.declaration ? type.declaration.index : type.element.index;
  const u64 shape = u64{type.count} << 8 | static_cast<u32>(type.kind) << 2 | type.is_const << 1 | type.is_variadic;
  const u64 hash = hash_types(hash_combine(hash_combine(0, shape), base), arguments);
  const SourceTypeId known = by_shape_.find(hash, [&](SourceTypeId candidate) {
    const SourceType& other = types_[candidate];
    return other.kind == type.kind && other.is_const == type.is_const && other.is_variadic == type.is_variadic &&
           other.count == type.count && other.declaration == type.declaration &&
           (type.declaration || other.element == type.element) &&
           std::ranges::equal(types_.arguments(candidate), arguments);
  });
  if (known) return known;
  type.arguments = append_range(types_.all_arguments, arguments);
  const SourceTypeId added = types_.pool.add(type);
  by_shape_.add(hash, added);
  return added;
}

}  // namespace nx::front
