#include "driver/header/c_types.h"

#include <fmt/core.h>

#include "frontend/syntax/documentation.h"

namespace nx {

using front::SourceType;
using front::SourceTypeId;
using front::SourceTypeKind;

namespace {

std::string spell_number(const SourceType& type) {
  if (type.kind == SourceTypeKind::Float) return type.size == 4 ? "float" : "double";
  return fmt::format("{}int{}_t", type.is_signed ? "" : "u", 8 * type.size);
}

// Headers that share a type define it once, and two types of one name still clash, as they should.
std::string once_only(const std::string& name, const std::string& definition) {
  u32 hash = 2166136261;
  for (const char letter : definition) hash = (hash ^ static_cast<u8>(letter)) * 16777619;
  return fmt::format("\n#ifndef NX_{0}_{1:08X}\n#define NX_{0}_{1:08X}\n{2}#endif\n", name, hash, definition);
}

}  // namespace

std::string CTypes::declare(SourceTypeId type, const std::string& declarator, const CScope& locals) {
  return declare_qualified(type, declarator, false, locals);
}

std::string CTypes::declare_passed(SourceTypeId type, const std::string& declarator, const CScope& locals) {
  if (program_.types[type].size == 0) return "void " + declarator;
  if (program_.types.kind(type) != SourceTypeKind::Array) return declare(type, declarator, locals);
  return spell(type, locals) + " " + declarator;
}

std::string CTypes::declare_qualified(SourceTypeId id, std::string declarator, bool is_const, const CScope& locals) {
  const TypeWalk::Step step(walk_);
  while (true) {
    const SourceType& type = program_.types[id];
    if (type.kind == SourceTypeKind::Pointer || type.kind == SourceTypeKind::Function) {
      declarator.insert(0, is_const ? "*const " : "*");
      if (type.kind == SourceTypeKind::Function) return declare_function_pointer(id, declarator);
      is_const = type.is_const;
    } else if (type.kind != SourceTypeKind::Array) {
      return fmt::format("{}{}{}{}", is_const ? "const " : "", spell(id, locals), declarator.empty() ? "" : " ",
                         declarator);
    } else if (type.count > 0) {
      declarator =
          fmt::format(fmt::runtime(declarator.starts_with('*') ? "({})[{}]" : "{}[{}]"), declarator, type.count);
      define_parts(id);
    }
    id = type.element;
  }
}

std::string CTypes::declare_function_pointer(SourceTypeId id, const std::string& declarator) {
  std::string parameters;
  for (const SourceTypeId parameter : program_.types.parameters(id)) {
    if (program_.types[parameter].size > 0)
      parameters += (parameters.empty() ? "" : ", ") + declare_passed(parameter, "");
  }
  if (program_.types[id].is_variadic && !parameters.empty()) parameters += ", ...";
  return declare_passed(program_.types[id].element,
                        fmt::format("({})({})", declarator, parameters.empty() ? "void" : parameters));
}

std::string CTypes::spell(SourceTypeId id, const CScope& locals) {
  const SourceType& type = program_.types[id];
  if (type.kind == SourceTypeKind::Void) return "void";
  if (type.kind == SourceTypeKind::Bool) return "bool";
  if (program_.types.is_number(id)) return spell_number(type);
  const std::string& name = name_of(id);
  if (type.kind == SourceTypeKind::Enum) define(id);
  // Types may point at each other, and C99 allows each typedef only once, so definitions name them by their tags.
  const bool may_be_undefined = is_defining_ && type.kind != SourceTypeKind::Enum;
  if (!locals.holds(name) && !may_be_undefined) return name;
  return type.kind == SourceTypeKind::Enum ? spell_number(program_.types[type.element]) : "struct " + name;
}

const std::string& CTypes::name_of(SourceTypeId id) {
  const auto [found, is_new] = names_.try_emplace(id);
  if (is_new) {
    const std::string prefix = program_.types[id].declaration ? "" : "nx_";
    found->second = globals_.declare(prefix + c_identifier(type_name(program_, id)));
    named_.push_back(id);
  }
  return found->second;
}

std::string CTypes::definitions() && {
  // Defining one type names others.
  for (size_t next = 0; next < named_.size(); ++next) define(named_[next]);
  std::string text;
  for (const SourceTypeId id : named_) {
    if (program_.types.kind(id) != SourceTypeKind::Enum) text += fmt::format("struct {};\n", names_[id]);
  }
  return (text.empty() ? "" : "\n") + text + definitions_;
}

void CTypes::define(SourceTypeId id) {
  if (!defined_.insert(id).second) return;
  const TypeWalk::Step step(walk_);
  const bool was_defining = std::exchange(is_defining_, true);
  define_parts(id);
  const std::string text =
      c_comment(doc_of(id)) + type_definition(id) + (program_.types.is_enum(id) ? enum_constants(id) : "");
  definitions_ += once_only(name_of(id), text);
  is_defining_ = was_defining;
}

std::string CTypes::type_definition(SourceTypeId id) {
  const front::SourceTypes& types = program_.types;
  const SourceType& type = types[id];
  const std::string name = name_of(id);
  if (type.kind == SourceTypeKind::Enum)
    return fmt::format("typedef {} {};\n", spell_number(types[type.element]), name);
  // C has no type of no bytes, so such a struct stays incomplete.
  if (type.size == 0) return fmt::format("typedef struct {0} {0};\n", name);

  const auto gives_alignment = [&](const front::Field& field) {
    return types[field.type].size > 0 && types[field.type].alignment == type.alignment;
  };
  const bool is_natural = type.kind == SourceTypeKind::Struct ? std::ranges::any_of(types.fields(id), gives_alignment)
                                                              : type.kind != SourceTypeKind::Vector;
  const std::string attribute = is_natural ? "" : fmt::format(" __attribute__((aligned({})))", type.alignment);
  return fmt::format("typedef struct {0} {{\n{1}}}{2} {0};\n", name, struct_body(id), attribute);
}

// What a type holds by value must be complete before it.
void CTypes::define_parts(SourceTypeId id) {
  const front::SourceTypes& types = program_.types;
  const auto need = [&](SourceTypeId part) {
    while (types.kind(part) == SourceTypeKind::Array) part = types[part].element;
    if (!types.is_scalar(part)) define(part);
  };
  if (types.kind(id) == SourceTypeKind::Array) need(types[id].element);
  if (types.kind(id) == SourceTypeKind::Struct) {
    for (const front::Field& field : types.fields(id)) need(field.type);
  }
  if (types.kind(id) != SourceTypeKind::TaggedEnum) return;
  for (const front::Variant& variant : types.variants(id)) {
    for (const front::Field& field : types.payload(variant)) need(field.type);
  }
}

std::string CTypes::enum_constants(SourceTypeId id) {
  const SourceType& tag = program_.types[program_.types[id].element];
  std::map<front::NameId, std::string> docs = docs_of_members(id);
  std::string small;
  std::string large;  // an enumerator is an `int`
  for (const front::Variant& variant : program_.types.variants(id)) {
    const std::string name = globals_.declare(fmt::format("{}_{}", name_of(id), program_.names[variant.name]));
    const i64 value = tag.is_signed ? sign_extend(variant.number, 8 * tag.size) : static_cast<i64>(variant.number);
    const std::string& doc = docs[variant.name];
    if (fits_signed(value, 32) && (tag.is_signed || value >= 0)) {
      small += fmt::format("{}    {} = {},\n", c_comment(doc, "    "), name, value);
    } else {
      large += fmt::format("{}#define {} (({}){:#x}ULL)\n", c_comment(doc), name, spell_number(tag), variant.number);
    }
  }
  return (small.empty() ? "" : "enum {\n" + small + "};\n") + large;
}

std::string CTypes::struct_body(SourceTypeId id) {
  const SourceType& type = program_.types[id];
  switch (type.kind) {
    case SourceTypeKind::Slice:
      return fmt::format("    {};\n    int64_t len;\n", declare_qualified(type.element, "*ptr", type.is_const, {}));
    case SourceTypeKind::Vector: return fmt::format("    {} lanes[{}];\n", spell(type.element, {}), type.count);
    case SourceTypeKind::Array: return fmt::format("    {};\n", declare(id, "items"));
    case SourceTypeKind::TaggedEnum: return fmt::format("    {} tag;\n{}", spell(type.element, {}), payload_union(id));
    default: break;
  }
  std::map<front::NameId, std::string> docs = docs_of_members(id);
  std::vector<Member> members;
  for (const front::Field& field : program_.types.fields(id)) {
    members.push_back({std::string(program_.names[field.name]), field.type, field.offset, docs[field.name]});
  }
  return list_members(std::move(members), 0, "    ");
}

std::string CTypes::payload_union(SourceTypeId id) {
  CScope variants;
  std::string text;
  for (const front::Variant& variant : program_.types.variants(id)) {
    std::vector<Member> members;
    for (const front::Field& field : program_.types.payload(variant)) {
      members.push_back({"_" + std::to_string(members.size()), field.type, field.offset});
    }
    const std::string body = members.empty() ? "" : list_members(members, members[0].offset, "            ");
    if (body.empty()) continue;
    text += fmt::format("        struct {{\n{}        }} {};\n", body, variants.declare(program_.names[variant.name]));
  }
  return text.empty() ? "" : "    union {\n" + text + "    } payload;\n";
}

std::string CTypes::list_members(std::vector<Member> members, u32 start, std::string_view indent) {
  std::erase_if(members, [&](const Member& member) { return program_.types[member.type].size == 0; });
  CScope scope;
  for (Member& member : members) member.name = scope.declare(member.name);
  std::string text;
  u32 end = start;
  for (const Member& member : members) {
    const SourceType& type = program_.types[member.type];
    // A field of no bytes that is left out may still have moved this one.
    if (align_up(end, type.alignment) != member.offset) {
      text += fmt::format("{}uint8_t {}[{}];\n", indent, scope.declare("padding"), member.offset - end);
    }
    text += fmt::format("{}{}{};\n", c_comment(member.doc, indent), indent, declare(member.type, member.name, scope));
    end = member.offset + type.size;
  }
  return text;
}

std::string CTypes::doc_of(SourceTypeId id) const {
  if (!program_.types[id].declaration) return "";
  const front::Declaration& declaration = program_.declarations[program_.types[id].declaration];
  return declaration.node ? doc_comment(*program_.trees[declaration.file], declaration.node) : "";
}

std::map<front::NameId, std::string> CTypes::docs_of_members(SourceTypeId id) const {
  const front::Declaration& declaration = program_.declarations[program_.types[id].declaration];
  if (!declaration.node) return {};
  const front::SyntaxTree& tree = *program_.trees[declaration.file];
  std::map<front::NameId, std::string> docs;
  for (const front::NodeId member : tree.record_parts(declaration.node).members) {
    docs.try_emplace(tree.name(member), doc_comment(tree, member));
  }
  return docs;
}

}  // namespace nx
