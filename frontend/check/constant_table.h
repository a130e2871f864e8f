// frontend/check/constant_table.h: makes typed constants, and takes them apart. Their types must be laid out.
#pragma once

#include "frontend/check/constants.h"
#include "frontend/check/type_table.h"

namespace nx::front {

// A place in read-only data.
struct DataPlace {
  ConstantId data;
  u64 offset = 0;
};

class ConstantTable {
 public:
  ConstantTable(Constants& constants, const SourceTypes& types, TypeTable& type_table)
      : constants_(constants), types_(types), type_table_(type_table) {}

  // Keeps as many of `bits` as the type has.
  ConstantId scalar(SourceTypeId type, u64 bits);
  ConstantId zero(SourceTypeId type);
  ConstantId function(SourceTypeId type, InstanceId instance);
  ConstantId address(SourceTypeId type, DataPlace place);
  ConstantId slice(SourceTypeId type, DataPlace place, u32 count);
  ConstantId string(std::string text);
  ConstantId parts(SourceTypeId type, std::span<const ConstantId> parts);
  ConstantId repeat(SourceTypeId type, ConstantId element);
  ConstantId variant(SourceTypeId type, u32 position, std::span<const ConstantId> payload);
  ConstantId with_type(ConstantId constant, SourceTypeId type);

  // An element of an array or slice, a lane or a field.
  ConstantId part(ConstantId whole, u32 position);
  // The value of `type` at a place.
  ConstantId read(DataPlace place, SourceTypeId type);
  // Of a `str`.
  std::string text(ConstantId string);
  // Of an integer or a plain enum.
  i128 integer(ConstantId constant) const;

 private:
  bool all_zero(std::span<const ConstantId> parts) const;

  Constants& constants_;
  const SourceTypes& types_;
  TypeTable& type_table_;
  KeyMap<ConstantId> strings_;
};

}  // namespace nx::front
