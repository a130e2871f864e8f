#include "frontend/lower/described_types.h"

#include "frontend/check/operations.h"
#include "support/check.h"

namespace nx::front::lowering {

DescribedTypes::DescribedTypes(const Program& program, Module& module) : program_(program), module_(module) {
  described_.resize(program.types.pool.size());
}

TypeId DescribedTypes::describe(SourceTypeId type) {
  const TypeId id = reserve(type);
  while (!unfilled_.empty()) {
    const SourceTypeId next = unfilled_.back();
    unfilled_.pop_back();
    fill(next);
  }
  return id;
}

TypeId DescribedTypes::reserve(SourceTypeId type) {
  if (described_[type]) return described_[type];
  const SourceType& found = program_.types[type];
  const bool is_value_type = type == kVoidType || type == kBoolType || found.kind == SourceTypeKind::Float ||
                             (found.kind == SourceTypeKind::Integer && found.is_signed);
  if (!is_value_type) unfilled_.push_back(type);
  described_[type] = is_value_type ? value_type(program_.types, type) : module_.types.add();
  return described_[type];
}

void DescribedTypes::fill(SourceTypeId id) {
  const SourceTypes& types = program_.types;
  const SourceType& source = types[id];
  Type type{.is_const = source.is_const, .size = source.size, .alignment = source.alignment, .count = source.count};
  if (source.element && source.kind != SourceTypeKind::TaggedEnum) type.element = reserve(source.element);
  switch (source.kind) {
    case SourceTypeKind::Integer:
      type.kind = module_.types[integer_type(source.size)].kind;
      type.is_unsigned = true;
      break;
    case SourceTypeKind::Pointer: type.kind = TypeKind::Ptr; break;
    case SourceTypeKind::Vector: type.kind = TypeKind::Vector; break;
    case SourceTypeKind::Array: type.kind = TypeKind::Array; break;
    case SourceTypeKind::Slice: type.kind = TypeKind::Slice; break;
    case SourceTypeKind::Function: {
      std::vector<StructField> parameters;
      for (const SourceTypeId parameter : types.parameters(id)) parameters.push_back({.type = reserve(parameter)});
      type.kind = TypeKind::Func;
      type.fields = append_range<StructField>(module_.fields, parameters);
      break;
    }
    case SourceTypeKind::Enum:
      type.kind = TypeKind::Enum;
      type.fields = describe_variants(id);
      break;
    case SourceTypeKind::Struct:
      type.kind = TypeKind::Struct;
      type.fields = describe_fields(types.fields(id), 0);
      break;
    case SourceTypeKind::TaggedEnum:
      type.kind = TypeKind::Struct;
      type.fields = describe_tagged_enum(id);
      break;
    default: internal_error("the type `{}` has no description", type_name(program_, id));
  }
  if (source.kind == SourceTypeKind::Struct || types.is_enum(id)) type.name = module_.add_name(type_name(program_, id));
  module_.types[described_[id]] = type;
}

// The parts of a payload have no names, so they get `_0`, `_1` and so on.
Range DescribedTypes::describe_fields(std::span<const Field> fields, u32 base) {
  std::vector<StructField> described;
  for (const Field& field : fields) {
    if (field.type == kVoidType) continue;
    std::string name = field.name ? std::string(program_.names[field.name]) : fmt::format("_{}", described.size());
    described.push_back({module_.add_name(std::move(name)), reserve(field.type), field.offset - base});
  }
  return append_range<StructField>(module_.fields, described);
}

Range DescribedTypes::describe_variants(SourceTypeId type) {
  const SourceType& tag = program_.types[program_.types[type].element];
  std::vector<StructField> variants;
  for (const Variant& variant : program_.types.variants(type)) {
    const i64 number = tag.is_signed ? sign_extend(variant.number, 8 * tag.size) : static_cast<i64>(variant.number);
    variants.push_back({module_.add_name(std::string(program_.names[variant.name])), {}, number});
  }
  return append_range<StructField>(module_.fields, variants);
}

// As in C: a field `tag`, and a union `payload` with a struct for each variant that has one.
Range DescribedTypes::describe_tagged_enum(SourceTypeId id) {
  const SourceTypes& types = program_.types;
  const SourceType& tag = types[types[id].element];
  Type payloads{.kind = TypeKind::Union};
  std::vector<StructField> members;
  u32 base = 0;
  for (const Variant& variant : types.variants(id)) {
    const std::span<const Field> fields = types.payload(variant);
    if (fields.empty()) continue;
    base = fields[0].offset;
    Type payload{.kind = TypeKind::Struct, .fields = describe_fields(fields, base)};
    for (const Field& field : fields) payload.alignment = std::max(payload.alignment, types[field.type].alignment);
    const u32 end = fields.back().offset + types[fields.back().type].size;
    payload.size = static_cast<u32>(align_up(end - base, payload.alignment));
    if (payload.size == 0) continue;
    payloads.alignment = std::max(payloads.alignment, payload.alignment);
    payloads.size = static_cast<u32>(align_up(std::max(payloads.size, payload.size), payloads.alignment));
    members.push_back({module_.add_name(std::string(program_.names[variant.name])), module_.types.add(payload)});
  }
  payloads.fields = append_range<StructField>(module_.fields, members);

  const Type tag_enum{.kind = TypeKind::Enum,
                      .size = tag.size,
                      .alignment = tag.alignment,
                      .element = reserve(types[id].element),
                      .fields = describe_variants(id)};
  std::vector<StructField> fields{{module_.add_name("tag"), module_.types.add(tag_enum)}};
  if (!members.empty()) fields.push_back({module_.add_name("payload"), module_.types.add(payloads), base});
  return append_range<StructField>(module_.fields, fields);
}

}  // namespace nx::front::lowering
