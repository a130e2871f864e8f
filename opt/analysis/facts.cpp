// opt/analysis/facts.cpp: lists the facts in one walk and sorts them by value. Cost: linear; a look-up is logarithmic.
#include "opt/analysis/facts.h"

#include "ir/comparisons.h"

namespace nx {

Facts::Facts(PassContext& context)
    : body_(context.body),
      arena_(context.scratch),
      points_(arena_, body_.instr_ids().size()),
      subtree_ends_(arena_, body_.block_ids().size()),
      about_(arena_, body_.value_ids().size()),
      found_(arena_) {
  number_instrs(context.dominators());
  for (const BlockId block : context.dominators().preorder()) {
    first_ = points_[body_[block].first];
    end_ = subtree_ends_[block];
    if (body_.predecessors(block).size() == 1) add_from_edge(block);
    for (const InstrId id : body_.instrs_in(block)) {
      if (body_[id].op != Op::Check) continue;
      first_ = points_[id] + 1;
      add_condition(body_.operand(id, 0), true, is_bounds_check(body_[id]));
    }
  }
  sort_by_value();
}

void Facts::number_instrs(const Dominators& dominators) {
  Point next = 0;
  for (const BlockId block : dominators.preorder()) {
    for (const InstrId id : body_.instrs_in(block)) points_[id] = next++;
  }
  for (const BlockId block : dominators.preorder()) subtree_ends_[block] = end_of(dominators.subtree(block).back()) + 1;
}

void Facts::add_from_edge(BlockId block) {
  constexpr size_t kMostCases = 32;
  const BlockId from = body_.predecessors(block)[0];
  const Instr& branch = body_[body_.terminator(from)];
  const ValueId operand = branch.inline_operands[0];
  if (branch.op == Op::BrCond) return add_condition(operand, body_.successors(from)[0] == block, false);
  if (branch.op != Op::Switch || body_.successors(from)[0] == block || body_.cases(from).size() > kMostCases) return;
  const SwitchCase* lowest = nullptr;
  const SwitchCase* highest = nullptr;
  for (const SwitchCase& arm : body_.cases(from)) {
    if (body_.successors(from)[arm.successor] != block) continue;
    if (lowest == nullptr) lowest = &arm;
    highest = &arm;
  }
  if (lowest == nullptr) return;
  add_comparison(operand, Op::GeS, body_.constant(body_.type_of(operand), lowest->low), false);
  add_comparison(operand, Op::LeS, body_.constant(body_.type_of(operand), highest->high), false);
}

void Facts::add_condition(ValueId condition, bool holds, bool is_within_length, u32 depth) {
  constexpr u32 kDeepest = 3;
  const Instr* test = body_.definition(condition);
  if (test == nullptr || depth > kDeepest) return;
  const ValueId a = test->inline_operands[0];
  const ValueId b = test->inline_operands[1];
  if (test->op == Op::Not) {
    add_condition(a, !holds, false, depth + 1);
  } else if (test->op == (holds ? Op::And : Op::Or)) {
    add_condition(a, holds, false, depth + 1);
    add_condition(b, holds, false, depth + 1);
  } else if (is_integer_comparison(test->op) && is_integer(body_.type_of(a))) {
    const Op relation = holds ? test->op : negated_comparison(test->op);
    is_within_length &= body_.type_of(a) == kI64 && (relation == Op::LtU || relation == Op::LeU || relation == Op::GtU);
    add_comparison(a, relation, b, is_within_length);
    add_comparison(b, swapped_comparison(relation), a, is_within_length);
  }
}

void Facts::add_comparison(ValueId value, Op relation, ValueId other, bool is_within_length) {
  if (body_.is_constant(value)) return;
  found_.push_back({value, other, relation, is_within_length, 0, first_, end_});
  const Instr* sum = body_.definition(value);
  if (sum == nullptr || sum->op != Op::Add || body_.is_constant(sum->inline_operands[0])) return;
  const std::optional<i64> shift = body_.integer_constant(sum->inline_operands[1]);
  if (!shift || !fits_signed(*shift, 32)) return;
  found_.push_back(
      {sum->inline_operands[0], other, relation, is_within_length, static_cast<i32>(*shift), first_, end_});
}

void Facts::sort_by_value() {
  for (const Fact& fact : found_) ++about_[fact.value].offset;
  facts_ = arena_.uninitialized<Fact>(found_.size());
  u32 next = 0;
  for (Fact fact : found_) {
    Range& run = about_[fact.value];
    if (run.size == 0) next += std::exchange(run.offset, next);
    if (run.size > 0) fact.outer = FactId(run.offset + run.size - 1);
    while (fact.outer && (*this)[fact.outer].end <= fact.first) fact.outer = (*this)[fact.outer].outer;
    facts_[run.offset + run.size++] = fact;
  }
}

FactId Facts::innermost(ValueId value, Point point) const {
  constexpr u32 kMostSkipped = 32;
  if (!has_any(value)) return {};
  const std::span<const Fact> run = facts_.subspan(about_[value].offset, about_[value].size);
  const auto after =
      std::partition_point(run.begin(), run.end(), [&](const Fact& fact) { return fact.first <= point; });
  if (after == run.begin()) return {};
  FactId id(about_[value].offset + static_cast<u32>(after - run.begin()) - 1);
  for (u32 skipped = 0; id && (*this)[id].end <= point; ++skipped)
    id = skipped < kMostSkipped ? (*this)[id].outer : FactId{};
  return id;
}

}  // namespace nx
