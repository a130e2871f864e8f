#include "driver/header/js_types.h"

#include <fmt/format.h>

#include "frontend/syntax/documentation.h"

namespace nx {

using front::SourceType;
using front::SourceTypeId;
using front::SourceTypeKind;

namespace {

// What the declarations use themselves, and TypeScript's own types and keywords.
constexpr std::string_view kTakenInTypeScript[] = {
    "Trap",         "Exit",         "Options",       "Imports",     "Instance",      "Source",
    "Address",      "Array",        "ReadonlyArray", "Promise",     "Error",         "URL",
    "Response",     "BufferSource", "WebAssembly",   "Int8Array",   "Uint8Array",    "Uint8ClampedArray",
    "Int16Array",   "Uint16Array",  "Int32Array",    "Uint32Array", "BigInt64Array", "BigUint64Array",
    "Float32Array", "Float64Array", "load",          "any",         "bigint",        "boolean",
    "never",        "number",       "object",        "string",      "symbol",        "undefined",
    "unknown",      "arguments",    "await",         "debugger",    "eval",          "extends",
    "finally",      "function",     "implements",    "instanceof",  "interface",     "package",
    "super",        "with",         "yield"};

// As DataView's methods name it. Only the low half of an address is used.
std::string scalar_name(const front::SourceTypes& types, SourceTypeId id) {
  if (types.is_enum(id)) id = types[id].element;
  const SourceType& type = types[id];
  if (types.is_address(id)) return "Uint32";
  if (type.kind == SourceTypeKind::Float) return fmt::format("Float{}", 8 * type.size);
  return fmt::format("{}{}{}", type.size == 8 ? "Big" : "", type.is_signed ? "Int" : "Uint", 8 * type.size);
}

std::string tag_literal(const SourceType& tag, const front::Variant& variant) {
  const std::string_view suffix = tag.size == 8 ? "n" : "";
  if (tag.is_signed) return fmt::format("{}{}", sign_extend(variant.number, 8 * tag.size), suffix);
  return fmt::format("{}{}", variant.number, suffix);
}

bool has_typed_array(const front::SourceTypes& types, SourceTypeId element) {
  return types.is_number(element) || types.kind(element) == SourceTypeKind::Enum;
}

}  // namespace

std::string js_string(std::string_view text) {
  std::string literal = "'";
  for (const char letter : text) {
    const bool is_plain = static_cast<u8>(letter) >= ' ' && letter != '\'' && letter != '\\' && letter != '<';
    literal += is_plain ? std::string(1, letter) : fmt::format("\\x{:02x}", static_cast<u8>(letter));
  }
  return literal + "'";
}

CScope typescript_scope() {
  CScope scope;
  for (const std::string_view name : kTakenInTypeScript) scope.declare(name);
  return scope;
}

JsTypes::JsTypes(const front::Program& program) : program_(program), types_(program.types), scope_(typescript_scope()) {
  row_of(front::kStrType, true);
}

u32 JsTypes::row_of(SourceTypeId type, bool is_text) {
  const auto [entry, is_new] = row_numbers_.try_emplace({type, is_text}, rows_.size());
  if (is_new) rows_.push_back(entry->first);
  return entry->second;
}

std::string JsTypes::table() {
  std::string text;
  // One row names others.
  for (size_t next = 0; next < rows_.size(); ++next) {
    const auto [id, is_text] = rows_[next];
    text += fmt::format("    {{ size: {}, align: {}, kind: {} }},\n", types_[id].size, types_[id].alignment,
                        row(id, is_text));
  }
  return text;
}

std::string JsTypes::field_rows(std::span<const front::Field> fields) {
  std::vector<std::string> rows;
  for (const front::Field& field : fields) {
    const std::string name = js_string(field.name ? program_.names[field.name] : "");
    rows.push_back(fmt::format("[{}, {}, {}]", name, row_of(field.type), field.offset));
  }
  return fmt::format("[{}]", fmt::join(rows, ", "));
}

// The C ABI passes an aggregate that is one scalar as that scalar.
std::string JsTypes::direct_scalar(SourceTypeId id) const {
  const u32 size = types_[id].size;
  while (size > 0 && size <= 8 && types_[id].size == size) {
    const SourceType& type = types_[id];
    if (types_.is_scalar(id)) return fmt::format(", direct: '{}'", scalar_name(types_, id));
    if (type.kind != SourceTypeKind::Struct) {
      id = type.element;
      continue;
    }
    id = std::ranges::max(types_.fields(id), {}, [&](const front::Field& field) {
           return types_[field.type].size;
         }).type;
  }
  return "";
}

std::string JsTypes::row(SourceTypeId id, bool is_text) {
  const SourceType& type = types_[id];
  const std::string_view writable = type.is_const ? "" : ", writable: true";
  switch (type.kind) {
    case SourceTypeKind::Bool: return "'bool', scalar: 'Uint8'";
    case SourceTypeKind::Integer:
    case SourceTypeKind::Float:
    case SourceTypeKind::Enum: return fmt::format("'number', scalar: '{}'", scalar_name(types_, id));
    case SourceTypeKind::Function: return "'pointer', scalar: 'Uint32'";
    case SourceTypeKind::Pointer:
      return fmt::format("'pointer', scalar: 'Uint32', element: {}{}", row_of(type.element), writable);
    case SourceTypeKind::Slice:
      return fmt::format("'slice', element: {}{}{}", row_of(type.element), writable, is_text ? ", text: true" : "");
    case SourceTypeKind::Vector:
    case SourceTypeKind::Array:
      return fmt::format("'array', element: {}, count: {}{}", row_of(type.element), type.count, direct_scalar(id));
    case SourceTypeKind::Struct:
      return fmt::format("'struct', fields: {}{}", field_rows(types_.fields(id)), direct_scalar(id));
    case SourceTypeKind::TaggedEnum: {
      std::vector<std::string> rows;
      for (const front::Variant& variant : types_.variants(id)) {
        rows.push_back(fmt::format("[{}, {}, {}]", js_string(program_.names[variant.name]),
                                   tag_literal(types_[type.element], variant), field_rows(types_.payload(variant))));
      }
      return fmt::format("'enum', scalar: '{}', variants: [{}]{}", scalar_name(types_, id), fmt::join(rows, ", "),
                         direct_scalar(id));
    }
    default: return "'void'";
  }
}

std::string JsTypes::spell_items(SourceTypeId id, Direction direction) {
  const SourceType& type = types_[id];
  const bool is_read_only = type.is_const || type.kind == SourceTypeKind::Array || type.kind == SourceTypeKind::Vector;
  const bool is_in = direction == Direction::IntoNx;
  std::string array =
      fmt::format("{}<{}>", is_in && is_read_only ? "ReadonlyArray" : "Array", spell(type.element, direction));
  if (!has_typed_array(types_, type.element)) return array;
  std::string typed = scalar_name(types_, type.element) + "Array";
  if (!is_in) return typed;
  if (type.element == front::kU8Type) typed += type.is_const ? " | Uint8ClampedArray | string" : " | Uint8ClampedArray";
  return typed + " | " + array;
}

std::string JsTypes::spell(SourceTypeId id, Direction direction) {
  const TypeWalk::Step step(walk_);
  const SourceType& type = types_[id];
  const bool is_in = direction == Direction::IntoNx;
  switch (type.kind) {
    case SourceTypeKind::Bool: return "boolean";
    case SourceTypeKind::Float: return "number";
    case SourceTypeKind::Integer: return type.size < 8 ? "number" : is_in ? "bigint | number" : "bigint";
    case SourceTypeKind::Function: return is_in ? "Address | null" : "Address";
    case SourceTypeKind::Pointer: return is_in ? "Address | null | " + spell_items(id, direction) : "Address";
    case SourceTypeKind::Slice:
    case SourceTypeKind::Vector:
    case SourceTypeKind::Array: return spell_items(id, direction);
    case SourceTypeKind::Enum: return name_of(id, Direction::OutOfNx);
    case SourceTypeKind::Struct:
    case SourceTypeKind::TaggedEnum: return name_of(id, direction);
    default: return "void";
  }
}

const std::string& JsTypes::name_of(SourceTypeId id, Direction direction) {
  const auto [entry, is_new] = names_.try_emplace({id, direction});
  if (is_new) {
    entry->second =
        scope_.declare(c_identifier(type_name(program_, id)) + (direction == Direction::IntoNx ? "Input" : ""));
    named_.push_back(entry->first);
  }
  return entry->second;
}

std::string JsTypes::declaration(SourceTypeId id, Direction direction) {
  const std::string& name = name_of(id, direction);
  std::string text;
  if (types_.kind(id) == SourceTypeKind::Struct) {
    for (const front::Field& field : types_.fields(id)) {
      text += fmt::format("  {}: {};\n", program_.names[field.name], spell(field.type, direction));
    }
    return fmt::format("export interface {} {{\n{}}}\n", name, text);
  }
  for (const front::Variant& variant : types_.variants(id)) {
    const std::string_view variant_name = program_.names[variant.name];
    if (types_.kind(id) == SourceTypeKind::Enum) {
      const SourceType& tag = types_[types_[id].element];
      text += fmt::format("\n  | {} /* {} */", tag.size == 8 ? "bigint" : tag_literal(tag, variant), variant_name);
      continue;
    }
    std::vector<std::string> values;
    for (const front::Field& field : types_.payload(variant)) values.push_back(spell(field.type, direction));
    text += fmt::format("\n  | {{ tag: {}; values{}: [{}] }}", js_string(variant_name),
                        values.empty() && direction == Direction::IntoNx ? "?" : "", fmt::join(values, ", "));
  }
  return fmt::format("export type {} ={};\n", name, text.empty() ? " never" : text);
}

std::string JsTypes::declarations() {
  std::string text;
  // Declaring one type names others.
  for (size_t next = 0; next < named_.size(); ++next) {
    const auto [id, direction] = named_[next];
    const front::Declaration& source = program_.declarations[types_[id].declaration];
    const std::string doc = source.node ? doc_comment(*program_.trees[source.file], source.node) : "";
    text += "\n" + c_comment(doc) + declaration(id, direction);
  }
  return text;
}

}  // namespace nx
