#include "backends/common/function_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "support/utf8.h"

namespace nx {
namespace {

std::string constants_text(const Module& module, FuncId function, const FunctionCode& code,
                           std::span<const TableEntry> entries) {
  constexpr u32 kBytesPerLine = 16;
  const std::string pool = assembly_name(module, {SymbolRef::Kind::Constants, function.index});
  std::string text = fmt::format("    .section .rodata\n    .balign {}\n{}:\n", code.constants_alignment, pool);
  size_t offset = 0;
  const auto add_bytes_up_to = [&](size_t end) {
    for (u32 count = 0; offset < end; ++offset) {
      text += fmt::format("{}{:#04x}", count % kBytesPerLine == 0 ? "    .byte " : ", ", code.constants[offset]);
      if (++count % kBytesPerLine == 0 || offset + 1 == end) text += '\n';
    }
  };
  for (const TableEntry& entry : entries) {
    add_bytes_up_to(entry.entry);
    text += fmt::format("    .long {} - {} - {}\n", label_name(function, entry.target), pool, entry.table);
    offset += TableEntry::kBytes;
  }
  add_bytes_up_to(code.constants.size());
  return text;
}

}  // namespace

std::string label_name(FuncId function, Label label) { return fmt::format(".L{}_{}", function.index, label.index); }

std::string source_comment(const Module& module, Location location) {
  return fmt::format("    # at {}:{}\n", printable(module.files[location.file]), location.line);
}

std::string function_text(const Module& module, FuncId function, const FunctionCode& code,
                          std::string_view instructions, std::vector<TableEntry> entries) {
  const std::string name = function ? assembly_name(module, {SymbolRef::Kind::Function, function.index}) : "_start";
  std::string text = fmt::format("    .balign {}\n", code.alignment);
  if (!function || module.functions[function].linkage == Linkage::Export) text += "    .globl " + name + "\n";
  text += name + ":\n";
  text += instructions;
  std::sort(entries.begin(), entries.end(), [](const TableEntry& a, const TableEntry& b) { return a.entry < b.entry; });
  return code.constants.empty() ? text : text + constants_text(module, function, code, entries);
}

}  // namespace nx
