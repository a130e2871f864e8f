#include "frontend/check/program.h"

#include <fmt/core.h>

namespace nx::front {
namespace {

constexpr size_t kLongestTypeName = 200;

void append_type(std::string& out, const Program& program, SourceTypeId type);

void append_list(std::string& out, const Program& program, std::span<const SourceTypeId> types) {
  for (size_t at = 0; at < types.size() && out.size() <= kLongestTypeName; ++at) {
    if (at > 0) out += ", ";
    append_type(out, program, types[at]);
  }
}

void append_function(std::string& out, const Program& program, SourceTypeId type) {
  out += "func(";
  append_list(out, program, program.types.parameters(type));
  out += program.types[type].is_variadic ? ", ...)" : ")";
  if (program.types[type].element == kVoidType) return;
  out += " -> ";
  append_type(out, program, program.types[type].element);
}

void append_record(std::string& out, const Program& program, SourceTypeId type) {
  out += program.names[program.declarations[program.types[type].declaration].name];
  if (program.types.arguments(type).empty()) return;
  out += '<';
  append_list(out, program, program.types.arguments(type));
  out += '>';
}

void append_type(std::string& out, const Program& program, SourceTypeId type) {
  using enum SourceTypeKind;
  if (out.size() > kLongestTypeName) return;
  const SourceType& found = program.types[type];
  switch (found.kind) {
    case Error: out += "?"; return;
    case UntypedInteger: out += "{integer}"; return;
    case UntypedFloat: out += "{float}"; return;
    case Null: out += "null"; return;
    case Void: out += "void"; return;
    case Bool: out += "bool"; return;
    case Integer: out += fmt::format("{}{}", found.is_signed ? 'i' : 'u', 8 * found.size); return;
    case Float: out += fmt::format("f{}", 8 * found.size); return;
    case Vector: out += fmt::format("{}x{}", type_name(program, found.element), found.count); return;
    case Function: return append_function(out, program, type);
    case Enum:
    case Struct:
    case TaggedEnum: return append_record(out, program, type);
    case Array: out += fmt::format("[{}]", found.count); break;
    case Pointer: out += found.is_const ? "*const " : "*"; break;
    case Slice: out += type == kStrType ? "str" : found.is_const ? "[]const " : "[]"; break;
  }
  if (type != kStrType) append_type(out, program, found.element);
}

}  // namespace

std::vector<std::string_view> outcome_methods(const Program& program, SourceTypeId type) {
  const DeclarationId declaration = program.types[type].declaration;
  if (!declaration || program.declarations[declaration].file != program.prelude_file) return {};
  if (program.names[program.declarations[declaration].name] == "Option") return {"unwrap", "or", "is_some", "is_none"};
  return {"unwrap", "or", "is_ok", "is_err"};
}

std::string type_name(const Program& program, SourceTypeId type) {
  std::string name;
  append_type(name, program, type);
  return name.size() > kLongestTypeName ? name.substr(0, kLongestTypeName) + "..." : name;
}

}  // namespace nx::front
