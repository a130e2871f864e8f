// opt/edit/duplicator.h: copies regions of a body, and afterwards gives each use outside a region the right copy.
#pragma once

#include "opt/edit/block_copier.h"
#include "opt/pass.h"

namespace nx {

// A region is entered only at its first block. Any two regions are the same or share no block, and none holds a block
// or value that is newer than the Duplicator. The context's analyses go on describing the old blocks until `finish`.
class Duplicator {
 public:
  explicit Duplicator(PassContext& context);

  // Gives the copy of the first block, which nothing enters yet. See BlockCopier::copy.
  BlockId duplicate(std::span<const BlockId> region);
  // By the last `duplicate`.
  BlockId operator[](BlockId id) const { return copier_[id]; }
  ValueId operator[](ValueId id) { return copier_[id]; }

  // Once the caller has led edges to the copies: splits edges, erases what is now unreachable, and restores SSA.
  Changed finish();

 private:
  struct Copy {
    ValueId original;
    ValueId value;
    BlockId block;
  };

  void record(ValueId value, BlockId block);
  void restore_ssa();

  PassContext& context_;
  Body& body_;
  BlockCopier copier_;
  SideTable<BlockId, BlockId> region_of_;
  SideTable<ValueId, BlockId> home_of_;  // the block that defines a value of a region
  ArenaVector<Copy> copies_;
  bool has_duplicated_ = false;
};

}  // namespace nx
