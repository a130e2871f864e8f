// backends/common/assembly_name.cpp: symbols as the GNU assembler reads them.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "backends/common/function_code.h"

namespace nx {
namespace {

bool is_name_character(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_' || letter == '.';
}

// Intel syntax reads these as registers or operators in any case, and even in quotes.
bool is_intel_word(std::string name) {
  constexpr std::string_view kWords =
      " al ah ax eax rax bl bh bx ebx rbx cl ch cx ecx rcx dl dh dx edx rdx sil si esi rsi dil di edi rdi bpl bp ebp"
      " rbp spl sp esp rsp eip rip cs ds es fs gs ss st and or xor not mod shl shr eq ne lt le gt ge offset ptr flat"
      " byte word dword fword qword tbyte oword mmword xmmword ymmword zmmword near far short ";
  constexpr std::string_view kNumberedRegisters = " r k mm xmm ymm zmm tmm cr dr db bnd ";
  for (char& letter : name) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const size_t digit = name.find_first_of("0123456789");
  const std::string_view words = digit == std::string::npos ? kWords : kNumberedRegisters;
  return words.find(" " + name.substr(0, digit) + " ") != std::string_view::npos;
}

std::string quoted_symbol(std::string_view name) {
  std::string text = "\"";
  for (const char letter : name) {
    const bool is_unsafe = letter == '"' || letter == '\\' || static_cast<unsigned char>(letter) < ' ';
    text += is_unsafe ? fmt::format("${:02x}", static_cast<unsigned char>(letter)) : std::string(1, letter);
  }
  return text + '"';
}

}  // namespace

std::string assembly_name(const Module& module, SymbolRef symbol) {
  if (symbol.kind == SymbolRef::Kind::Constants) return fmt::format(".LC{}", symbol.index);
  if (symbol.kind == SymbolRef::Kind::ZeroData) return std::string(kZeroDataNames[symbol.index]);
  const bool is_function = symbol.kind == SymbolRef::Kind::Function;
  const FuncId function(symbol.index);
  const GlobalId global(symbol.index);
  const std::string& name = is_function ? module.name_of(function) : module.name_of(global);
  const Linkage linkage = is_function ? module.functions[function].linkage : module.globals[global].linkage;

  const bool starts_well = !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0;
  if (!starts_well || !std::all_of(name.begin(), name.end(), is_name_character)) return quoted_symbol(name);
  const bool is_taken =
      (name == "_start" && linkage == Linkage::Internal) || (module.target.arch == Arch::X86 && is_intel_word(name));
  return is_taken ? name + ".nx" : name;
}

}  // namespace nx
