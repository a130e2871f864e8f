#include "ir/text/spelling.h"

#include <fmt/core.h>

#include <algorithm>

namespace nx::text {

AttributeNames attribute_names(Op op) {
  switch (op) {
    case Op::Alloca: return {"size", "align"};
    case Op::Gep: return {"offset", "scale"};
    case Op::Load:
    case Op::Store: return {.imm = "offset"};
    case Op::Check:
    case Op::Trap: return {.aux = "reason"};
    case Op::VExtract:
    case Op::VInsert: return {.imm = "lane"};
    case Op::VSetVl: return {.imm = "lanes"};
    case Op::CsrRead:
    case Op::CsrWrite: return {.imm = "csr"};
    default: return {};
  }
}

std::string quoted(std::string_view bytes) {
  std::string text = "\"";
  for (const char c : bytes) {
    if (c >= ' ' && c <= '~' && c != '"' && c != '\\') {
      text += c;
    } else {
      text += fmt::format("\\{:02X}", static_cast<u8>(c));
    }
  }
  return text + '"';
}

std::string symbol(char sigil, std::string_view name) {
  const bool is_plain = !name.empty() && std::all_of(name.begin(), name.end(), is_name_character);
  return sigil + (is_plain ? std::string(name) : quoted(name));
}

std::string location_suffix(Location location) {
  if (!location.file) return "";
  return fmt::format(" at {}:{}:{}", location.file.index, location.line, location.column);
}

std::string signature_text(const Signature& signature, std::span<const std::string> names) {
  std::string text = "(";
  for (size_t i = 0; i < signature.params.size(); ++i) {
    const Param& param = signature.params[i];
    if (i > 0) text += ", ";
    if (i < names.size()) text += names[i] + ": ";
    text += type_name(param.type);
    text += optional_word(kPassingWords, param.passing);
    if (param.passing != Passing::Value) text += fmt::format(" size={} align={}", param.size, param.alignment);
  }
  if (signature.is_variadic) text += signature.params.empty() ? "..." : ", ...";
  text += ')';
  for (size_t i = 0; i < signature.results.size(); ++i) {
    text += i == 0 ? " -> " : ", ";
    text += type_name(signature.results[i]);
  }
  return text;
}

std::string function_heading(const Module& module, FuncId id, std::span<const std::string> names) {
  const Function& function = module.functions[id];
  std::string text = "func " + symbol('@', module.name_of(id)) + signature_text(module.signature_of(id), names);
  text += optional_word(kLinkageWords, function.linkage) + optional_word(kInliningWords, function.inlining);
  if (function.is_interrupt) text += " interrupt";
  if (function.section) text += " section=" + quoted(module.names[function.section]);
  FeatureSet added = function.features;
  added.remove(module.target.features);
  if (added != FeatureSet{}) text += " features=" + quoted(feature_list(added));
  if (function.source_type) text += fmt::format(" type={}", function.source_type.index);
  return text + location_suffix(function.location);
}

}  // namespace nx::text
