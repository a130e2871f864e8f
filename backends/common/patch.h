// backends/common/patch.h: writes an address or a distance into the bytes that a relocation names.
#pragma once

#include "backends/common/function_code.h"

namespace nx {

struct RelocationSite {
  u8* bytes;
  u64 address;
};

// `target` includes the addend; for a kind that `needs_slot`, it is the slot. False if it is out of reach.
[[nodiscard]] bool patch(RelocationKind kind, RelocationSite site, u64 target);

// Whether the instruction after this `auipc` is an integer or float store, whose offset has other bits than a load's.
inline bool is_riscv_store_pair(const u8* pair) { return (pair[4] & 0x7B) == 0x23; }

}  // namespace nx
