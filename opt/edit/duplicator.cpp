#include "opt/edit/duplicator.h"

#include "opt/edit/edges.h"
#include "opt/edit/ssa_builder.h"
#include "opt/passes.h"

namespace nx {

Duplicator::Duplicator(PassContext& context)
    : context_(context),
      body_(context.body),
      copier_(body_, body_, context.scratch),
      region_of_(context.scratch, body_.block_ids().size()),
      home_of_(context.scratch, body_.value_ids().size()),
      copies_(context.scratch) {}

BlockId Duplicator::duplicate(std::span<const BlockId> region) {
  has_duplicated_ = true;
  copier_.copy(region);
  for (const BlockId block : region) {
    region_of_[block] = region[0];
    for (const ValueId param : body_.params(block)) record(param, block);
    for (const InstrId id : body_.instrs_in(block)) {
      for (const ValueId result : body_.results(id)) record(result, block);
    }
  }
  return copier_[region[0]];
}

void Duplicator::record(ValueId value, BlockId block) {
  home_of_[value] = block;
  copies_.push_back({value, copier_[value], copier_[block]});
}

Changed Duplicator::finish() {
  if (!has_duplicated_) return Changed::Nothing;
  body_.resolve_all();
  split_critical_edges(body_);
  context_.forget_analyses();
  erase_unreachable_blocks(context_);
  restore_ssa();
  return Changed::Blocks;
}

void Duplicator::restore_ssa() {
  struct Use {
    InstrId instr;
    u32 position;
    ReadId read;
  };
  const BlockOrder& order = context_.order();
  SsaBuilder ssa(context_);
  SideTable<ValueId, VariableId> variable_of(context_.scratch, body_.value_ids().size());
  ArenaVector<Use> uses(context_.scratch);
  for (const BlockId block : order.blocks()) {
    const BlockId region = region_of_.covers(block) ? region_of_[block] : BlockId{};
    for (const InstrId id : body_.instrs_in(block)) {
      for (u32 i = 0; i < body_[id].operand_count; ++i) {
        const ValueId value = body_.operand(id, i);
        if (!home_of_.covers(value) || !home_of_[value] || region_of_[home_of_[value]] == region) continue;
        if (!variable_of[value]) {
          variable_of[value] = ssa.add_variable(body_.type_of(value), true);
          if (order.is_reachable(home_of_[value])) ssa.assign_at_end(variable_of[value], home_of_[value], value);
        }
        uses.push_back({id, i, ssa.read_at_start(variable_of[value], block)});
      }
      // The base may now be one of several values.
      ValueId& base = body_[id].reach.base;
      if (base && home_of_.covers(base = body_.resolve(base)) && home_of_[base] && region_of_[home_of_[base]] != region)
        base = {};
    }
  }
  if (uses.empty()) return;
  for (const Copy& copy : copies_) {
    if (!variable_of[copy.original] || !order.is_reachable(copy.block)) continue;
    ssa.assign_at_end(variable_of[copy.original], copy.block, copy.value);
  }
  ssa.build();
  for (const Use& use : uses) body_.set_operand(use.instr, use.position, ssa[use.read]);
}

}  // namespace nx
