#include "ir/target/board.h"

#include <algorithm>
#include <cctype>

namespace nx {

bool is_code_section_name(std::string_view name) {
  constexpr std::string_view kTakenPrefixes[] = {".bss",    ".data",   ".rodata",  ".eh_frame", ".debug",
                                                 ".note",   ".rela",   ".dyn",     ".hash",     ".riscv",
                                                 ".symtab", ".strtab", ".shstrtab"};
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<u8>(letter)) != 0 || letter == '_' || letter == '.';
  };
  const auto starts_it = [&](std::string_view prefix) { return name.starts_with(prefix); };
  return !name.empty() && name != ".text" && std::ranges::all_of(name, is_plain) &&
         std::ranges::none_of(kTakenPrefixes, starts_it);
}

}  // namespace nx
