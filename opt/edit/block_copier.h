// opt/edit/block_copier.h: copies blocks as they are, within one body or into another.
#pragma once

#include "ir/body.h"
#include "support/arena.h"

namespace nx {

class BlockCopier {
 public:
  // It can copy what `from` holds now.
  BlockCopier(const Body& from, Body& to, Arena& arena);

  // Makes the copies part of an inlined call, or of none, and takes over the inline sites of another body.
  void import_inline_sites(InlineSiteId call);
  // Each block comes after those that dominate it. Edges that leave the blocks go where they went. Stack slots go to
  // the entry block. `first_copy`, if given, is an empty block that becomes the copy of the first.
  void copy(std::span<const BlockId> blocks, BlockId first_copy = {});

  // By the last `copy`. What it did not copy stands for itself.
  BlockId operator[](BlockId id) const {
    return blocks_.covers(id) && blocks_[id].round == round_ ? blocks_[id].copy : id;
  }
  ValueId operator[](ValueId id);

 private:
  template <typename IdType>
  struct Entry {
    IdType copy;
    u32 round = 0;
  };

  void copy_instr(InstrId id, BlockId block);
  void copy_edges(BlockId block);

  const Body& from_;
  Body& to_;
  SideTable<BlockId, Entry<BlockId>> blocks_;
  SideTable<ValueId, Entry<ValueId>> values_;
  ArenaVector<ValueId> operands_;
  u32 round_ = 1;
  InlineSiteId outer_site_;
  u32 first_site_ = 0;
};

}  // namespace nx
