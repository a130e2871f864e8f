// frontend/lower/described_types.h: copies source types into the module, for headers and debug information.
#pragma once

#include <vector>

#include "frontend/check/program.h"
#include "ir/module.h"

namespace nx::front::lowering {

class DescribedTypes {
 public:
  DescribedTypes(const Program& program, Module& module);

  // Adds the type and all that it refers to, each once.
  TypeId describe(SourceTypeId type);

 private:
  TypeId reserve(SourceTypeId type);
  void fill(SourceTypeId type);
  Range describe_fields(std::span<const Field> fields, u32 base);
  Range describe_variants(SourceTypeId type);
  Range describe_tagged_enum(SourceTypeId type);

  const Program& program_;
  Module& module_;
  Pool<SourceTypeId, TypeId> described_;
  std::vector<SourceTypeId> unfilled_;
};

}  // namespace nx::front::lowering
