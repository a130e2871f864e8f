#include "frontend/lower/variables.h"

#include "support/check.h"

namespace nx::front::lowering {

void Variables::start_function(Builder& builder) {
  builder_ = &builder;
  keeps_merges_ = builder.module().target.arch == Arch::Gpu;
  current_ = {};
  variables_.clear();
  joins_.clear();
  edges_.clear();
  log_.clear();
  changes_.clear();
  headers_.clear();
}

VarId Variables::declare(const Operand& values) {
  const VarId first = variables_.next_id();
  for (const ValueId value : values.values()) variables_.add(Var{value, current_});
  return first;
}

void Variables::assign(VarId variable, ValueId value) {
  Var& state = variables_[variable];
  if (state.logged_in != current_) {
    log_.push_back({variable, state.value, state.logged_in});
    state.logged_in = current_;
  }
  state.value = value;
}

JoinId Variables::open() {
  current_ = joins_.add(Join{.parent = current_,
                             .log_size = static_cast<u32>(log_.size()),
                             .variable_count = variables_.size(),
                             .header_count = static_cast<u32>(headers_.size())});
  return current_;
}

void Variables::arrive(JoinId id) {
  Join& join = joins_[id];
  Range changes{static_cast<u32>(changes_.size()), 0};
  for (size_t i = join.log_size; i < log_.size(); ++i) {
    const VarId variable = log_[i].variable;
    if (variable.index >= join.variable_count) continue;
    changes_.push_back({variable, variables_[variable].value});
    ++changes.size;
  }
  const EdgeId edge = edges_.add(Edge{builder_->block(), builder_->location(), changes});
  (join.last_edge ? edges_[join.last_edge].next : join.first_edge) = edge;
  join.last_edge = edge;
  ++join.edge_count;
}

void Variables::name_as_merge_of(JoinId join, BlockId block) {
  NX_CHECK(join == current_);
  if (keeps_merges_) headers_.push_back(block);
}

void Variables::rewind() {
  for (const u32 size = joins_[current_].log_size; log_.size() > size; log_.pop_back()) {
    const Logged& logged = log_.back();
    variables_[logged.variable].value = logged.value;
    variables_[logged.variable].logged_in = logged.logged_in;
  }
}

bool Variables::close() {
  rewind();
  const Join join = joins_[current_];
  current_ = join.parent;
  if (join.edge_count == 0) {
    headers_.resize(join.header_count);
    return false;
  }

  find_merged(join);
  Body& body = builder_->body();
  const BlockId block = meeting_block(join, !unchanged_.empty());
  for (const Merged& merged : merged_) {
    assign(merged.variable, merged.differs ? body.add_param(block, body.type_of(merged.value)) : merged.value);
  }
  connect(join, block);
  for (; headers_.size() > join.header_count; headers_.pop_back()) body[headers_.back()].merge = block;
  builder_->move_to_end(block);
  return true;
}

// Fills `merged_`, and `unchanged_` with what a path passes for each parameter that it has not assigned.
void Variables::find_merged(const Join& join) {
  merged_.clear();
  for (EdgeId edge = join.first_edge; edge; edge = edges_[edge].next) {
    for (const Change& change : items_in(changes_, edges_[edge].changes)) {
      Var& state = variables_[change.variable];
      if (state.seen_on == edge || state.value == change.value) continue;
      state.seen_on = edge;
      if (state.position >= merged_.size() || merged_[state.position].variable != change.variable) {
        state.position = static_cast<u32>(merged_.size());
        merged_.push_back({change.variable, change.value});
      }
      Merged& merged = merged_[state.position];
      merged.differs = merged.differs || merged.value != change.value;
      ++merged.path_count;
    }
  }
  unchanged_.clear();
  for (Merged& merged : merged_) {
    merged.differs = merged.differs || merged.path_count < join.edge_count;
    merged.parameter = static_cast<u32>(unchanged_.size());
    if (merged.differs) unchanged_.push_back(variables_[merged.variable].value);
  }
}

// A path whose last block is empty and passes nothing lends that block, which saves most joins a jump.
BlockId Variables::meeting_block(const Join& join, bool has_parameters) {
  Body& body = builder_->body();
  const BlockId last = edges_[join.last_edge].from;
  const bool is_free = !body[last].first && body.params(last).empty() && last != kEntryBlock;
  return is_free && !has_parameters && !keeps_merges_ ? last : body.add_block();
}

void Variables::connect(const Join& join, BlockId block) {
  const Location location = builder_->location();
  for (EdgeId id = join.first_edge; id; id = edges_[id].next) {
    const Edge& edge = edges_[id];
    if (edge.from == block) continue;
    arguments_ = unchanged_;
    for (const Change& change : items_in(changes_, edge.changes)) {
      const u32 position = variables_[change.variable].position;
      if (position >= merged_.size() || merged_[position].variable != change.variable) continue;
      if (merged_[position].differs) arguments_[merged_[position].parameter] = change.value;
    }
    builder_->move_to_end(edge.from);
    builder_->set_location(edge.location);
    builder_->jump(block, arguments_);
  }
  builder_->set_location(location);
}

}  // namespace nx::front::lowering
