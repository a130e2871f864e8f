// backends/gpu/ptx/vector_accesses.h: finds the loads, or stores, of a block that one aligned access can do at once.
//
// A load stands where its first part did, and so before the bounds checks of the others. That cannot fault, since it
// stays within the aligned 16 bytes that the first part is in. A store stands where its last part did.
#pragma once

#include "backends/gpu/prepare.h"
#include "ir/analysis/pointer_origins.h"

namespace nx::gpu {

struct VectorAccess {
  struct Part {
    InstrId instr;
    u32 offset = 0;  // within the access
  };

  InstrId leader;  // the part in whose place it stands
  i64 offset = 0;  // from the leader's pointer
  u32 bytes = 0;   // 2, 4, 8 or 16
  std::vector<Part> parts;
};

class VectorAccesses {
 public:
  // It takes every region to start at a multiple of `alignment`, and makes no access wider than that.
  VectorAccesses(const Module& module, const PreparedKernel& kernel, const BlockOrder& order,
                 const SideTable<ValueId, PointerOrigin>& origins, u32 alignment);

  // Null for an instruction that stays as it is.
  const VectorAccess* holding(InstrId id) const {
    return numbers_[id.index] != 0 ? &accesses_[numbers_[id.index] - 1] : nullptr;
  }
  // Whether it counts on more alignment of a slice than every host gives.
  bool needs_aligned_slices() const { return needs_aligned_slices_; }

 private:
  std::vector<VectorAccess> accesses_;
  std::vector<u32> numbers_;  // for each instruction, of its access from 1
  bool needs_aligned_slices_ = false;
};

}  // namespace nx::gpu
