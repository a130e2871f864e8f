// opt/edit/ssa_builder.h: turns variables, which many blocks assign, into values and block parameters.
#pragma once

#include "opt/pass.h"

namespace nx {

using VariableId = Id<struct VariableTag>;
using ReadId = Id<struct ReadTag>;

// The caller follows each variable within a block, and says here only what crosses a block's ends.
// Every block named must be reachable, and the edges split.
class SsaBuilder {
 public:
  explicit SsaBuilder(PassContext& context);

  // One that is not `always_assigned` may be read before any assignment, and is then zero.
  VariableId add_variable(TypeId type, bool always_assigned);
  // At most once for each variable and block.
  void assign_at_end(VariableId variable, BlockId block, ValueId value);
  ReadId read_at_start(VariableId variable, BlockId block);

  // Adds the parameters that the reads need.
  void build();
  ValueId operator[](ReadId id) const { return accesses_[id.index].value; }

 private:
  static constexpr u32 kNoIndex = ~u32{0};

  struct Variable {
    TypeId type;
    bool always_assigned = false;
    u32 first_assignment = kNoIndex;
    u32 first_read = kNoIndex;
  };
  struct Access {
    BlockId block;
    ValueId value;
    u32 next = kNoIndex;
  };
  // A block that assigns the current variable, or where its values meet.
  struct Source {
    BlockId block;
    ValueId at_end;
    ValueId param;  // made when it is first read
    bool is_join = false;
    u32 above = kNoIndex;  // the nearest source that dominates it
  };
  struct Frontier {
    BlockId block;
    u32 next = kNoIndex;
  };

  void find_frontiers();
  BlockId scope_of(const Variable& variable) const;
  void find_sources(const Variable& variable);
  void link_sources();
  ValueId value_at(BlockId block, bool at_end, TypeId type);

  Body& body_;
  Arena& arena_;
  const Dominators& dominators_;
  ArenaVector<Variable> variables_;
  ArenaVector<Access> accesses_;
  SideTable<BlockId, u32> first_frontier_;
  ArenaVector<Frontier> frontiers_;
  ArenaVector<Source> sources_;
  SideTable<BlockId, u32> source_of_;
  ArenaVector<ValueId> unfilled_params_;
};

}  // namespace nx
