// backends/common/print_assembly.cpp: joins the functions' assembly, and adds the module's data.
#include <fmt/core.h>

#include <algorithm>

#include "backends/common/object.h"

namespace nx {
namespace {

bool is_plain_text(u8 byte) { return byte >= ' ' && byte <= '~'; }

void print_data_bytes(std::string& out, std::span<const u8> bytes) {
  const bool is_text =
      std::all_of(bytes.begin(), bytes.end(), [](u8 byte) { return is_plain_text(byte) || byte == '\n'; });
  const size_t per_line = is_text ? 64 : 16;
  for (size_t start = 0; start < bytes.size(); start += per_line) {
    out += is_text ? "    .ascii \"" : "    .byte ";
    for (size_t i = start; i < std::min(start + per_line, bytes.size()); ++i) {
      const char byte = static_cast<char>(bytes[i]);
      if (!is_text) {
        out += fmt::format("{}{}", i > start ? ", " : "", bytes[i]);
      } else if (byte == '\n' || byte == '"' || byte == '\\') {
        out += {'\\', byte == '\n' ? 'n' : byte};
      } else {
        out += byte;
      }
    }
    out += is_text ? "\"\n" : "\n";
  }
}

// The bytes from `begin` up to `end` of a global, which are zero where `bytes` has ended.
void print_data_run(std::string& out, std::span<const u8> bytes, size_t begin, size_t end) {
  size_t last = std::max(begin, std::min(end, bytes.size()));
  while (last > begin && bytes[last - 1] == 0) --last;
  if (last > begin) print_data_bytes(out, bytes.subspan(begin, last - begin));
  if (last < end) out += fmt::format("    .zero {}\n", end - last);
}

void print_global_data(std::string& out, const Module& module, GlobalId id) {
  const Global& global = module.globals[id];
  const std::string name = assembly_name(module, {SymbolRef::Kind::Global, id.index});
  out += fmt::format("\n    .section {}\n    .balign {}\n", section_name(section_of(module, id)), global.alignment);
  if (global.linkage == Linkage::Export) out += fmt::format("    .globl {}\n", name);
  out += name + ":\n";
  size_t done = 0;
  for (const DataAddress& address : module.addresses_in(id)) {
    print_data_run(out, module.bytes_of(id), done, address.offset);
    out += fmt::format("    .quad {}{:+}\n", assembly_name(module, symbol_of(address)), address.addend);
    done = address.offset + 8;
  }
  print_data_run(out, module.bytes_of(id), done, global.size);
}

std::string section_directive(const Module& module, FuncId id) {
  const NameId section = module.functions[id].section;
  return section ? fmt::format("    .section {}, \"ax\", @progbits\n", module.names[section]) : "    .text\n";
}

// Intel syntax cannot say a name such as `mod` or `rax`, so the linker's name is tied to the stand-in before it starts.
std::string linker_aliases(const Module& module, const CompiledProgram& program) {
  std::string text;
  const auto add = [&](SymbolRef symbol, const std::string& name, Linkage linkage) {
    if (linkage == Linkage::Internal || assembly_name(module, symbol) != name + ".nx") return;
    text += linkage == Linkage::Extern ? fmt::format("    .set {0}.nx, {0}\n", name)
                                       : fmt::format("    .globl {0}\n    .set {0}, {0}.nx\n", name);
  };
  for (const FuncId id : program.functions)
    add({SymbolRef::Kind::Function, id.index}, module.name_of(id), module.functions[id].linkage);
  for (const GlobalId id : program.globals)
    add({SymbolRef::Kind::Global, id.index}, module.name_of(id), module.globals[id].linkage);
  return text;
}

std::string first_directive(const Module& module, const CompiledProgram& program) {
  if (module.target.arch == Arch::X86) return linker_aliases(module, program) + "    .intel_syntax noprefix\n";
  FeatureSet features = module.target.features;
  for (const FuncId id : program.functions) features.add(module.functions[id].features);
  // The linker must not address data through `gp`, which our start code does not set.
  return fmt::format("    .attribute arch, \"{}\"\n    .option norelax\n", riscv_isa_string(features));
}

}  // namespace

std::string print_assembly(const Module& module, const CompiledProgram& program) {
  std::string out = first_directive(module, program);
  if (program.entry_point) out += "\n    .text\n" + program.entry_point->assembly;
  for (const FuncId id : program.functions) {
    if (module.functions[id].linkage != Linkage::Extern)
      out += "\n" + section_directive(module, id) + program.code[id].assembly;
  }
  for (const GlobalId id : program.globals) {
    if (module.globals[id].linkage != Linkage::Extern) print_global_data(out, module, id);
  }
  return out + "\n    .section .note.GNU-stack, \"\", @progbits\n";
}

}  // namespace nx
