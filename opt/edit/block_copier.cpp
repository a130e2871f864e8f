#include "opt/edit/block_copier.h"

#include "ir/module.h"

namespace nx {

BlockCopier::BlockCopier(const Body& from, Body& to, Arena& arena)
    : from_(from),
      to_(to),
      blocks_(arena, from.block_ids().size()),
      values_(arena, from.value_ids().size()),
      operands_(arena) {}

void BlockCopier::import_inline_sites(InlineSiteId call) {
  outer_site_ = call;
  first_site_ = to_.inline_site_ids().size();
  for (const InlineSiteId id : from_.inline_site_ids()) {
    InlineSite site = from_[id];
    site.parent = site.parent ? InlineSiteId(first_site_ + site.parent.index) : call;
    to_.add_inline_site(site);
  }
}

void BlockCopier::copy(std::span<const BlockId> blocks, BlockId first_copy) {
  ++round_;
  for (const BlockId block : blocks) {
    const BlockId copy = first_copy && block == blocks[0] ? first_copy : to_.add_block();
    blocks_[block] = {copy, round_};
    to_[copy].is_cold = from_[block].is_cold;
    to_[copy].is_remainder = from_[block].is_remainder;
    for (u32 i = 0; i < from_[block].params.size; ++i) {
      const ValueId param = from_.params(block)[i];
      const ValueId added = to_.add_param(copy, from_.type_of(param));
      to_[added].name = from_[param].name;
      values_[param] = {added, round_};
    }
  }
  for (const BlockId block : blocks) {
    for (const InstrId id : from_.instrs_in(block)) copy_instr(id, blocks_[block].copy);
    copy_edges(block);
  }
}

ValueId BlockCopier::operator[](ValueId id) {
  id = from_.resolve(id);
  if (values_.covers(id) && values_[id].round == round_) return values_[id].copy;
  if (&from_ == &to_) return id;
  if (!from_.is_constant(id)) return {};
  values_[id] = {to_.import_constant(from_, id), round_};
  return values_[id].copy;
}

void BlockCopier::copy_instr(InstrId id, BlockId block) {
  operands_.clear();
  for (const ValueId operand : from_.operands(id)) operands_.push_back((*this)[operand]);
  const Instr old = from_[id];
  const InstrSpec spec{old.op, old.result_count == 1 ? old.type : kVoid, operands_.items(), old.imm, old.aux};
  const InstrId copy =
      old.op == Op::Alloca ? to_.insert(spec, kEntryBlock, to_[kEntryBlock].first) : to_.insert(spec, block);
  if (old.result_count > 1) {
    std::array<TypeId, kMostResults> types;
    for (u32 i = 0; i < old.result_count; ++i) types[i] = from_.type_of(from_.results(id)[i]);
    to_.add_results(copy, {types.data(), old.result_count});
  }
  for (u32 i = 0; i < old.result_count; ++i) values_[from_.results(id)[i]] = {to_.results(copy)[i], round_};
  if (old.reach.base) to_[copy].reach = {(*this)[old.reach.base], old.reach.low, old.reach.high};
  to_[copy].location = old.location;
  to_[copy].inline_site = old.inline_site ? InlineSiteId(first_site_ + old.inline_site.index) : outer_site_;
}

void BlockCopier::copy_edges(BlockId block) {
  const BlockId copy = blocks_[block].copy;
  for (u32 i = 0; i < from_[block].successors.size; ++i) to_.add_edge(copy, (*this)[from_.successors(block)[i]]);
  for (u32 i = 0; i < from_[block].cases.size; ++i) to_.add_case(copy, from_.cases(block)[i]);
  if (from_[block].merge) to_[copy].merge = (*this)[from_[block].merge];
}

}  // namespace nx
