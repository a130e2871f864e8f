// frontend/check/types.h: the types of Nx, with their layout. Each exists once, so equal types have equal ids.
#pragma once

#include <span>
#include <vector>

#include "frontend/syntax/names.h"
#include "support/integers.h"
#include "support/source.h"

namespace nx::front {

using SourceTypeId = Id<struct SourceTypeTag>;
using DeclarationId = Id<struct SourceDeclarationTag>;

enum class SourceTypeKind : u8 {
  // No expression that lowering reads has one of these four.
  Error,  // stands in after an error, and meets every type without another
  UntypedInteger,
  UntypedFloat,
  Null,

  Void,  // of no bytes: a call without a result, or a payload such as that of `Result<void, E>`
  Bool,
  Integer,
  Float,
  Pointer,    // to `element`
  Function,   // a pointer to one: `parameters`, and the result `element`
  Enum,       // without payloads: an integer of type `element`, which is the number of one of `variants`
  Vector,     // `count` lanes of `element`
  Array,      // `count` times `element`; `count` may be 0
  Slice,      // a pointer to `element`, then an i64 at offset 8
  Struct,     // `fields`; there may be none
  TaggedEnum  // a tag of type `element` at offset 0, then the fields of one of `variants`
};

// A struct's field, or a part of a variant's payload, which has no name.
struct Field {
  NameId name;
  SourceTypeId type;
  u32 offset = 0;  // from the start of the whole struct or enum
};

struct Variant {
  NameId name;
  Range fields;
  u64 number = 0;  // the tag's bits, zero-extended
};

struct SourceType {
  SourceTypeKind kind = SourceTypeKind::Error;
  bool is_signed = false;    // an Integer, or the `element` of a Vector or an enum
  bool is_const = false;     // Pointer, Slice
  bool is_variadic = false;  // Function
  u32 size = 0;              // a multiple of `alignment`, and below 2 GiB
  u32 alignment = 0;         // 0 until the type is laid out, as all are once checking has succeeded
  SourceTypeId element;
  u32 count = 0;
  Range members;              // its fields or variants
  Range arguments;            // a Function's parameters, or the type arguments of a struct or enum
  DeclarationId declaration;  // of a struct or enum
};

// The value of the zero-extended `bits` of an integer or a plain enum.
inline i128 integer_of(const SourceType& type, u64 bits) {
  return type.is_signed ? i128{sign_extend(bits, 8 * type.size)} : i128{bits};
}

// The least and the greatest value of an integer type.
struct Bounds {
  i128 low = 0;
  i128 high = 0;

  bool contains(i128 value) const { return value >= low && value <= high; }
};

inline Bounds bounds_of(const SourceType& type) {
  const i128 count = i128{1} << (8 * type.size);
  return type.is_signed ? Bounds{-count / 2, count / 2 - 1} : Bounds{0, count - 1};
}

// The types that every table starts with.
inline constexpr SourceTypeId kErrorType{0}, kUntypedInteger{1}, kUntypedFloat{2}, kNullType{3}, kVoidType{4},
    kBoolType{5}, kI8Type{6}, kI16Type{7}, kI32Type{8}, kI64Type{9}, kU8Type{10}, kU16Type{11}, kU32Type{12},
    kU64Type{13}, kF32Type{14}, kF64Type{15}, kStrType{16}, kTextPointerType{17};  // the last is `*const u8`

// `Option` and `Result` are TaggedEnums with these two variants, each numbered by its position.
inline constexpr u32 kFailureVariant = 0;  // None, Err(E)
inline constexpr u32 kSuccessVariant = 1;  // Some(T), Ok(T)

struct SourceTypes {
  Pool<SourceTypeId, SourceType> pool;
  std::vector<Field> all_fields;
  std::vector<Variant> all_variants;
  std::vector<SourceTypeId> all_arguments;

  const SourceType& operator[](SourceTypeId type) const { return pool[type]; }
  SourceTypeKind kind(SourceTypeId type) const { return pool[type].kind; }

  std::span<const Field> fields(SourceTypeId type) const { return items_in(all_fields, pool[type].members); }
  std::span<const Variant> variants(SourceTypeId type) const { return items_in(all_variants, pool[type].members); }
  std::span<const Field> payload(const Variant& variant) const { return items_in(all_fields, variant.fields); }
  std::span<const SourceTypeId> parameters(SourceTypeId function) const { return arguments(function); }
  std::span<const SourceTypeId> arguments(SourceTypeId type) const {
    return items_in(all_arguments, pool[type].arguments);
  }

  // A vector's lane type, or any other type itself.
  SourceTypeId lane(SourceTypeId type) const {
    return kind(type) == SourceTypeKind::Vector ? pool[type].element : type;
  }
  // What `.` looks into.
  SourceTypeId pointee_or_itself(SourceTypeId type) const {
    return kind(type) == SourceTypeKind::Pointer ? pool[type].element : type;
  }
  bool is_enum(SourceTypeId type) const {
    return kind(type) == SourceTypeKind::Enum || kind(type) == SourceTypeKind::TaggedEnum;
  }
  bool is_number(SourceTypeId type) const {
    return kind(type) == SourceTypeKind::Integer || kind(type) == SourceTypeKind::Float;
  }
  bool is_address(SourceTypeId type) const {
    return kind(type) == SourceTypeKind::Pointer || kind(type) == SourceTypeKind::Function;
  }
  bool is_scalar(SourceTypeId type) const {
    return type == kBoolType || is_number(type) || is_address(type) || kind(type) == SourceTypeKind::Enum;
  }
};

}  // namespace nx::front
