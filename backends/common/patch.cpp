#include "backends/common/patch.h"

#include <array>
#include <cstring>

#include "support/check.h"

namespace nx {
namespace {

bool patch_relative32(RelocationSite site, u64 target) {
  const i64 distance = static_cast<i64>(target - site.address);
  std::memcpy(site.bytes, &distance, 4);
  return fits_signed(distance, 32);
}

// The low 12 bits are signed, so the high part is rounded.
bool patch_riscv_pair(RelocationSite site, u64 target) {
  const i64 distance = static_cast<i64>(target - site.address);
  const u32 low = static_cast<u32>(distance) & 0xFFF;
  std::array<u32, 2> words{};
  std::memcpy(words.data(), site.bytes, sizeof words);
  words[0] |= static_cast<u32>(distance + 0x800) & 0xFFFF'F000;
  words[1] |= is_riscv_store_pair(site.bytes) ? (low >> 5) << 25 | (low & 31) << 7 : low << 20;
  std::memcpy(site.bytes, words.data(), sizeof words);
  return fits_signed(distance + 0x800, 32);
}

bool patch_riscv_jump(RelocationSite site, u64 target) {
  const u64 distance = target - site.address;
  u32 word = 0;
  std::memcpy(&word, site.bytes, sizeof word);
  word |= static_cast<u32>((distance & 0x10'0000) << 11 | (distance & 0x7FE) << 20 | (distance & 0x800) << 9 |
                           (distance & 0xF'F000));
  std::memcpy(site.bytes, &word, sizeof word);
  return fits_signed(static_cast<i64>(distance), 21);
}

}  // namespace

bool patch(RelocationKind kind, RelocationSite site, u64 target) {
  switch (kind) {
    case RelocationKind::Absolute64: std::memcpy(site.bytes, &target, sizeof target); return true;
    case RelocationKind::Relative32:
    case RelocationKind::X86Call:
    case RelocationKind::X86Slot: return patch_relative32(site, target);
    case RelocationKind::RiscvJump: return patch_riscv_jump(site, target);
    case RelocationKind::RiscvCall:
    case RelocationKind::RiscvAddress:
    case RelocationKind::RiscvSlot: return patch_riscv_pair(site, target);
    case RelocationKind::WasmAddress:
    case RelocationKind::WasmFunction:
    case RelocationKind::WasmType: break;
  }
  internal_error("a WebAssembly relocation in machine code");
}

}  // namespace nx
