#include "backends/elf/riscv_attributes.h"

namespace nx::elf {
namespace {

constexpr char kTagFile = 1, kTagStackAlignment = 4, kTagArchitecture = 5, kTagUnalignedAccess = 6;

// The length counts itself, and `before`.
std::string with_length(const std::string& before, const std::string& rest) {
  std::string bytes = before;
  for (u32 shift = 0; shift < 32; shift += 8) bytes += static_cast<char>((before.size() + 4 + rest.size()) >> shift);
  return bytes + rest;
}

}  // namespace

void add_riscv_attributes(File& file, const Object& object) {
  if (object.target.arch != Arch::Riscv) return;
  const std::string attributes = std::string{kTagStackAlignment, 16, kTagArchitecture} +
                                 riscv_isa_string(object.used_features) + std::string{'\0', kTagUnalignedAccess, 1};
  const std::string bytes = "A" + with_length("", std::string("riscv") + '\0' + with_length({kTagFile}, attributes));
  file.add_section(".riscv.attributes", {.sh_type = SHT_RISCV_ATTRIBUTES, .sh_addralign = 1},
                   std::vector<u8>(bytes.begin(), bytes.end()));
}

}  // namespace nx::elf
