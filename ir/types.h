// ir/types.h: the types of values, which have fixed ids, and the records that describe source types.
//
// A value is a scalar or a vector, and its integers have no sign: the opcode says how they are read. Everything
// else lives in memory. Source types stand in the module only for the sake of headers and debug information.
#pragma once

#include <string_view>

#include "support/id.h"

namespace nx {

using TypeId = Id<struct TypeTag>;
using NameId = Id<struct NameTag>;

// The TY_* constants. A number, once given, is permanent.
enum class TypeKind : u8 {
  Void = 0,
  Bool = 1,
  I8 = 2,
  I16 = 3,
  I32 = 4,
  I64 = 5,
  Ptr = 6,
  Struct = 7,
  Param = 8,
  F32 = 9,
  F64 = 10,
  Array = 11,
  Func = 12,
  Slice = 13,
  Vector = 14,
  Enum = 15,
  Union = 16,
};

// A value type's id is its lane's kind, plus 16, 32 or 48 for a vector of 16, 32 or 64 bytes.
inline constexpr TypeId kVoid{0}, kBool{1}, kI8{2}, kI16{3}, kI32{4}, kI64{5}, kPtr{6}, kF32{9}, kF64{10};
inline constexpr u32 kValueTypeCount = 64;
inline constexpr u32 kLargestVectorBytes = 64;
inline constexpr u32 kSliceBytes = 16;
inline constexpr u32 kSliceLenOffset = 8;

constexpr TypeId vector_type(TypeId lane, u32 bytes) { return TypeId(lane.index + (bytes == 64 ? 48 : bytes)); }
constexpr bool is_vector(TypeId type) { return type.index >= 16; }
// A scalar is its own lane.
constexpr TypeId lane_type(TypeId type) { return TypeId(type.index & 15); }

// These two hold for scalars only; ask about a vector's `lane_type`.
constexpr bool is_integer(TypeId type) { return type.index >= kI8.index && type.index <= kI64.index; }
constexpr bool is_float(TypeId type) { return type == kF32 || type == kF64; }

constexpr u32 size_of(TypeId type) {
  constexpr u64 kScalarSizes = 0x84008842110;  // one hexadecimal digit per kind
  return is_vector(type) ? 8U << (type.index >> 4) : (kScalarSizes >> (4 * type.index)) & 15;
}
constexpr u32 bit_width(TypeId type) { return 8 * size_of(type); }
constexpr u32 lane_count(TypeId type) { return is_vector(type) ? size_of(type) / size_of(lane_type(type)) : 1; }

constexpr TypeId integer_type(u32 bytes) { return bytes == 1 ? kI8 : bytes == 2 ? kI16 : bytes == 4 ? kI32 : kI64; }
// What comparing two vectors of this type gives.
constexpr TypeId mask_type(TypeId vector) {
  return vector_type(integer_type(size_of(lane_type(vector))), size_of(vector));
}

// A scalar is held in 64 bits: integers sign-extended, a bool as 0 or 1, and an f32 in the low half.
constexpr u64 canonical_bits(TypeId type, u64 bits) {
  if (type == kBool) return bits & 1;
  if (type == kF32) return zero_extend(bits, 32);
  return static_cast<u64>(sign_extend(bits, bit_width(type)));
}

// "i32" or "f32x8". Empty for an id that is no value type.
std::string_view type_name(TypeId type);

struct StructField {
  NameId name;
  TypeId type;    // none for the variant of an enum
  i64 value = 0;  // a field's offset, or a variant's number
};

struct Type {
  TypeKind kind = TypeKind::Void;
  bool is_unsigned = false;
  bool is_const = false;  // of what a pointer or slice points at
  u32 size = 0;
  u32 alignment = 1;
  TypeId element;  // pointee, element or lane; a function's result; an enum's integer
  u32 count = 0;   // of elements or lanes
  Range fields;    // in Module::fields: a struct's or union's fields, an enum's variants, a function's parameters
  NameId name;
};

}  // namespace nx
