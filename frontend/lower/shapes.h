// frontend/lower/shapes.h: how a value of each source type is held: split into a few IR values, or in memory.
//
// Scalars, vectors, slices, and structs and enums made of few of them are split. Arrays, and whatever holds one, are
// in memory. Where the payloads of an enum overlap with different types, one integer carries the bits of them all.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "frontend/check/types.h"
#include "ir/records.h"
#include "ir/target/abi.h"

namespace nx::front::lowering {

inline constexpr u32 kMostParts = 8;

// A value of any type: one IR value for each part if the type is split, and else a pointer to it.
struct Operand {
  u32 count = 0;
  std::array<ValueId, kMostParts> items;

  Operand() = default;
  explicit Operand(ValueId only) : count(1) { items[0] = only; }
  Operand(ValueId pointer, ValueId length) : count(2) {
    items[0] = pointer;
    items[1] = length;
  }

  void push(ValueId value) { items[count++] = value; }
  ValueId operator[](u32 position) const { return items[position]; }
  std::span<const ValueId> values() const { return {items.data(), count}; }
};

class Shapes {
 public:
  explicit Shapes(const SourceTypes& types);

  bool is_split(SourceTypeId type) const { return shapes_[type].is_split; }
  // Of a split type, by offset. They do not overlap.
  std::span<const Part> parts(SourceTypeId type) const { return items_in(parts_, shapes_[type].parts); }
  // Of a scalar or vector, and kVoid for any other type.
  TypeId value_type(SourceTypeId type) const { return shapes_[type].value_type; }
  // The position of the first part of a split struct's field.
  u32 first_part(SourceTypeId type, const Field& field) const;

 private:
  struct Shape {
    bool is_known = false;
    bool is_split = false;
    TypeId value_type = kVoid;
    Range parts;
  };

  void find_with_members(SourceTypeId root);
  void find(SourceTypeId type);
  bool gather(std::span<const Field> fields);
  bool gather_variants(SourceTypeId type);

  const SourceTypes& types_;
  Pool<SourceTypeId, Shape> shapes_;
  std::vector<Part> parts_;
  std::vector<Part> gathered_;
};

}  // namespace nx::front::lowering
