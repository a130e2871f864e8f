// opt/edit/ssa_builder.cpp: places joins on iterated dominance frontiers, one variable at a time, and makes only the
// parameters that a read reaches. After Cytron et al., "Efficiently Computing Static Single Assignment Form".
#include "opt/edit/ssa_builder.h"

namespace nx {

SsaBuilder::SsaBuilder(PassContext& context)
    : body_(context.body),
      arena_(context.scratch),
      dominators_(context.dominators()),
      variables_(arena_),
      accesses_(arena_),
      frontiers_(arena_),
      sources_(arena_),
      unfilled_params_(arena_) {}

VariableId SsaBuilder::add_variable(TypeId type, bool always_assigned) {
  variables_.push_back({type, always_assigned});
  return VariableId(variables_.size() - 1);
}

void SsaBuilder::assign_at_end(VariableId variable, BlockId block, ValueId value) {
  accesses_.push_back({block, value, std::exchange(variables_[variable.index].first_assignment, accesses_.size())});
}

ReadId SsaBuilder::read_at_start(VariableId variable, BlockId block) {
  accesses_.push_back({block, {}, std::exchange(variables_[variable.index].first_read, accesses_.size())});
  return ReadId(accesses_.size() - 1);
}

void SsaBuilder::build() {
  find_frontiers();
  source_of_ = {arena_, body_.block_ids().size(), kNoIndex};
  for (const Variable& variable : variables_) {
    if (variable.first_read == kNoIndex) continue;
    find_sources(variable);
    link_sources();
    for (u32 i = variable.first_read; i != kNoIndex; i = accesses_[i].next) {
      accesses_[i].value = value_at(accesses_[i].block, false, variable.type);
    }
    while (!unfilled_params_.empty()) {
      const BlockId join = body_[unfilled_params_.pop_back()].block;
      for (const BlockId predecessor : body_.predecessors(join)) {
        body_.append_operand(body_.terminator(predecessor), value_at(predecessor, true, variable.type));
      }
    }
  }
}

void SsaBuilder::find_frontiers() {
  first_frontier_ = {arena_, body_.block_ids().size(), kNoIndex};
  for (const BlockId join : dominators_.preorder()) {
    for (BlockId block : body_.predecessors(join)) {
      for (; block != dominators_.parent(join); block = dominators_.parent(block)) {
        u32& first = first_frontier_[block];
        if (first != kNoIndex && frontiers_[first].block == join) break;
        frontiers_.push_back({join, std::exchange(first, frontiers_.size())});
      }
    }
  }
}

// A block that dominates every access, and into which the variable carries nothing. Joins outside it do not matter.
BlockId SsaBuilder::scope_of(const Variable& variable) const {
  BlockId scope = accesses_[variable.first_read].block;
  for (u32 i = variable.first_read; i != kNoIndex; i = accesses_[i].next) {
    scope = dominators_.common(
        scope, dominators_.parent(accesses_[i].block) ? dominators_.parent(accesses_[i].block) : kEntryBlock);
  }
  BlockId assigned_scope;
  for (u32 i = variable.first_assignment; i != kNoIndex; i = accesses_[i].next) {
    scope = dominators_.common(scope, accesses_[i].block);
    if (scope == accesses_[i].block) assigned_scope = scope;
  }
  return variable.always_assigned || assigned_scope == scope ? scope : kEntryBlock;
}

void SsaBuilder::find_sources(const Variable& variable) {
  for (const Source& source : sources_) source_of_[source.block] = kNoIndex;
  sources_.clear();
  const auto source_in = [&](BlockId block) -> Source& {
    if (source_of_[block] == kNoIndex) {
      source_of_[block] = sources_.size();
      sources_.push_back({block});
    }
    return sources_[source_of_[block]];
  };
  for (u32 i = variable.first_assignment; i != kNoIndex; i = accesses_[i].next) {
    source_in(accesses_[i].block).at_end = accesses_[i].value;
  }
  const BlockId scope = scope_of(variable);
  for (u32 source = 0; source < sources_.size(); ++source) {
    for (u32 i = first_frontier_[sources_[source].block]; i != kNoIndex; i = frontiers_[i].next) {
      const BlockId join = frontiers_[i].block;
      if (join != scope && dominators_.dominates(scope, join)) source_in(join).is_join = true;
    }
  }
}

void SsaBuilder::link_sources() {
  std::sort(sources_.begin(), sources_.end(), [&](const Source& a, const Source& b) {
    return dominators_.position(a.block) < dominators_.position(b.block);
  });
  for (u32 i = 1; i < sources_.size(); ++i) {
    u32 above = i - 1;
    while (above != kNoIndex && !dominators_.dominates(sources_[above].block, sources_[i].block)) {
      above = sources_[above].above;
    }
    sources_[i].above = above;
  }
}

ValueId SsaBuilder::value_at(BlockId block, bool at_end, TypeId type) {
  const Source* after = std::partition_point(sources_.begin(), sources_.end(), [&](const Source& source) {
    return dominators_.position(source.block) <= dominators_.position(block);
  });
  for (u32 i = static_cast<u32>(after - sources_.begin()) - 1; i != kNoIndex; i = sources_[i].above) {
    Source& source = sources_[i];
    if (!dominators_.dominates(source.block, block)) continue;
    if (source.at_end && (at_end || source.block != block)) return source.at_end;
    if (!source.is_join) continue;
    if (!source.param) {
      source.param = body_.add_param(source.block, type);
      unfilled_params_.push_back(source.param);
    }
    return source.param;
  }
  return body_.repeated_constant(type, 0);
}

}  // namespace nx
