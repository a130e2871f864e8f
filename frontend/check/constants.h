// frontend/check/constants.h: the values of typed constant expressions. They are trees, so that a huge zeroed or
// repeated array is small until something needs its bytes.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "frontend/check/types.h"

namespace nx::front {

using ConstantId = Id<struct SourceConstantTag>;
using InstanceId = Id<struct SourceInstanceTag>;

enum class ConstantKind : u8 {
  Bits,      // a scalar, pointers from `null` or an integer included: `bits`, zero-extended
  Function,  // a pointer to `function()`
  Address,   // a pointer `bits` bytes into the read-only data of `target()`
  Slice,     // an Address, and the length `count`
  Zero,      // all bytes are 0; never a scalar
  Text,      // an array of u8: `text()`. Its data, unlike any other, is followed by a zero byte
  Parts,     // an array, vector or struct: `parts()`, one for each element, lane or field
  Repeat,    // an array or vector: `target()` in every place
  Variant,   // a TaggedEnum: the variant at position `bits`, and `parts()`, one for each of its fields
};

struct Constant {
  ConstantKind kind = ConstantKind::Bits;
  bool is_zero = false;  // all its bytes are, whatever its kind
  SourceTypeId type;
  u32 reference = 0;
  u32 count = 0;
  u64 bits = 0;

  InstanceId function() const { return InstanceId(reference); }
  ConstantId target() const { return ConstantId(reference); }
};
static_assert(sizeof(Constant) == 24);

// An id is also the identity of read-only data: all uses of a named constant, and of equal strings, share one.
struct Constants {
  Pool<ConstantId, Constant> pool;
  std::vector<ConstantId> all_parts;
  std::vector<std::string> texts;

  const Constant& operator[](ConstantId constant) const { return pool[constant]; }
  std::span<const ConstantId> parts(ConstantId constant) const {
    return items_in(all_parts, {pool[constant].reference, pool[constant].count});
  }
  std::string_view text(ConstantId constant) const { return texts[pool[constant].reference]; }
};

// Eight bytes at `offset` that hold the address of a function, or else one `addend` bytes into a constant's data.
struct ConstantPointer {
  u32 offset = 0;
  InstanceId function;
  ConstantId data;
  u32 addend = 0;
};

struct ConstantImage {
  std::vector<u8> bytes;  // zero in padding and under `pointers`
  std::vector<ConstantPointer> pointers;
};

// The constant as it lies in memory. Ask `is_zero` first where the type may be huge.
ConstantImage constant_image(const SourceTypes& types, const Constants& constants, ConstantId constant);

}  // namespace nx::front
