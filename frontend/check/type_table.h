// frontend/check/type_table.h: makes types, each once. A type made of the error type is the error type.
#pragma once

#include "frontend/check/key_map.h"
#include "frontend/check/types.h"

namespace nx::front {

using TypeList = std::span<const SourceTypeId>;

u64 hash_types(u64 seed, TypeList types);

constexpr SourceTypeId integer_source_type(u32 size, bool is_signed) {
  return SourceTypeId((is_signed ? kI8Type : kU8Type).index + (size == 8 ? 3 : size / 2));
}
constexpr bool is_untyped_number(SourceTypeId type) { return type == kUntypedInteger || type == kUntypedFloat; }
// The expression's surroundings have yet to give it a type.
constexpr bool is_open(SourceTypeId type) { return is_untyped_number(type) || type == kNullType; }

class TypeTable {
 public:
  // Fills `types` with those that every table starts with.
  explicit TypeTable(SourceTypes& types);

  SourceTypeId pointer_to(SourceTypeId element, bool is_const);
  SourceTypeId slice_of(SourceTypeId element, bool is_const);
  SourceTypeId function(TypeList parameters, SourceTypeId result, bool is_variadic);
  // Absent unless the lanes make 128, 256 or 512 bits.
  SourceTypeId vector_of(SourceTypeId lane, u64 count);
  // What comparing two vectors gives.
  SourceTypeId mask_of(SourceTypeId vector);
  // An array of `size` bytes.
  SourceTypeId text_of(u32 size);
  // These two are not laid out yet.
  SourceTypeId array_of(SourceTypeId element, u32 count);
  SourceTypeId record(SourceTypeKind kind, DeclarationId declaration, TypeList arguments);

 private:
  SourceTypeId intern(SourceType type, TypeList arguments = {});

  SourceTypes& types_;
  KeyMap<SourceTypeId> by_shape_;
};

}  // namespace nx::front
