// regalloc/splitting.cpp: heuristics only: any answer within the stated limits gives correct code.
// After Wimmer and Mössenböck, "Optimized Interval Splitting in a Linear Scan Register Allocator" (2005).
// Cost: a few binary searches for each enclosing loop; every walk has a fixed bound.
#include "regalloc/splitting.h"

namespace nx {
namespace {

constexpr u32 kMentionLookahead = 16;
constexpr u32 kBlockLookahead = 32;
constexpr u32 kBenefitScale = 16;  // bits, so that integer division keeps enough of a quotient

bool is_mentioned_in(const Variable& variable, Position from, Position to) {
  const u32 next = variable.next_mention(from);
  return next < variable.mentions.size() && variable.mentions[next].at < to;
}

// The end of the last mention by an instruction that is over by `position`, or 0.
Position last_use_end(const Variable& variable, Position position) {
  u32 index = variable.next_mention(position);
  for (u32 left = kMentionLookahead; index > 0; --index, --left) {
    const Mention& mention = variable.mentions[index - 1];
    if (mention.need != Need::Transfer || left == 0) return mention.end();
  }
  return 0;
}

u64 per_instruction(u64 weight, Position distance) { return (weight << kBenefitScale) / (instr_at(distance) + 2); }

}  // namespace

const Mention* next_use(const Variable& variable, Position position) {
  u32 left = kMentionLookahead;
  for (const Mention& mention : variable.mentions.subspan(variable.next_mention(position))) {
    if (mention.need != Need::Transfer || --left == 0) return &mention;
  }
  return nullptr;
}

// Belady's rule, weighted: the cost of the reload over the distance to it, in the innermost loop that has a use at all.
// The density of uses in that loop is added, because distance in the layout says little where a loop has many arms.
u64 SplitPolicy::benefit(const Variable& variable, Position position) const {
  const std::span<const Mention> mentions = variable.mentions;
  const u32 next = variable.next_mention(position);
  const auto distance_to_next = [&] { return std::max(mentions[next].at, position) - position; };
  if (!thorough_) return next == mentions.size() ? 0 : kNever - distance_to_next();
  // A reload for a use in a deeper loop goes ahead of that loop, hence the ceiling.
  const auto reload_cost = [&](const Mention& mention, u32 ceiling) -> u64 {
    return u64{std::min(flow_.block_at(mention.at).frequency, ceiling)} * (mention.need == Need::Register ? 2 : 1);
  };
  const u32 discount = variable.is_constant() ? 2 : 1;
  for (u32 index = flow_.block_at(position).loop; index != kNoIndex; index = flow_.loops[index].parent) {
    const FlowLoop& loop = flow_.loops[index];
    const u32 first = variable.next_mention(loop.from);
    const u32 last = variable.next_mention(loop.to);
    if (first == last) continue;
    const u64 density = per_instruction(u64{loop.frequency} * (last - first), loop.to - loop.from);
    if (next < last)
      return (density + per_instruction(reload_cost(mentions[next], loop.frequency), distance_to_next())) / discount;
    const Position round_the_loop = loop.to - position + mentions[first].at - loop.from;
    return (density + per_instruction(reload_cost(mentions[first], loop.frequency), round_the_loop)) / discount;
  }
  if (next == mentions.size()) return 0;
  return per_instruction(reload_cost(mentions[next], flow_.blocks[0].frequency), distance_to_next()) / discount;
}

Position SplitPolicy::eviction_point(const Variable& variable, Position held_from, Position position) const {
  const u32 next = variable.next_mention(position);
  if (next < variable.mentions.size()) position = std::min(position, variable.mentions[next].at);
  const Position last_use = last_use_end(variable, position);
  const FlowBlock& block = flow_.block_at(position);
  Position point = position;
  for (u32 index = thorough_ ? block.loop : kNoIndex; index != kNoIndex; index = flow_.loops[index].parent) {
    const FlowLoop& loop = flow_.loops[index];
    // If only some iterations come this way, the others should keep the register for the uses further on.
    if (loop.from < last_use || (block.frequency < loop.frequency && is_mentioned_in(variable, position, loop.to)))
      break;
    point = loop.from;
  }
  if (point <= held_from) return held_from;
  const FlowBlock& chosen = flow_.block_at(point);
  const bool held_in_vain = last_use <= held_from && (chosen.from <= held_from || block.loop == kNoIndex);
  return held_in_vain ? held_from : point;
}

Position SplitPolicy::reload_point(const Variable& variable, Position spilled_from, Position position) const {
  Position point = kNever;
  u32 left = kMentionLookahead;
  for (const Mention& mention : variable.mentions.subspan(variable.next_mention(position))) {
    const bool is_ahead = mention.at > position;
    if (thorough_ && is_ahead) point = flow_.loop_entry_between(position, mention.at);
    if (point != kNever) break;
    const bool is_new_result = is_ahead && mention.defines && mention.need != Need::Transfer;
    if (mention.need == Need::Register || is_new_result) point = mention.at;
    // Asking again now and then bounds this walk.
    if (point == kNever && left == 0 && instr_at(mention.at) > instr_at(position)) point = at_moment(mention.at, kUse);
    if (point != kNever) break;
    left -= left > 0 ? 1 : 0;
  }
  return thorough_ ? second_chance(variable, spilled_from, position, point) : point;
}

// A spill in one arm of a branch should not cost the other arms: ask again at the next block that can be reached from
// before the spill, where the value is still in its register.
Position SplitPolicy::second_chance(const Variable& variable, Position spilled_from, Position position,
                                    Position limit) const {
  const u32 first = flow_.block_number_at(position) + 1;
  const Position end = std::min({limit, variable.to(), flow_.cold_from});
  for (u32 number = first; number < first + kBlockLookahead && number < flow_.blocks.size(); ++number) {
    const FlowBlock& block = flow_.blocks[number];
    if (block.from >= end) break;
    if (block.in_edges.size == 0 || flow_.blocks[flow_.edges[flow_.edges_into(block)[0]].from].to > spilled_from)
      continue;
    if (variable.range_at(block.from) == nullptr) continue;
    const bool is_wanted = block.loop == kNoIndex
                               ? limit != kNever
                               : is_mentioned_in(variable, flow_.loops[block.loop].from, flow_.loops[block.loop].to);
    if (is_wanted) return block.from;
  }
  return limit;
}

Position SplitPolicy::conflict_point(const Variable& variable, Position from, Position conflict) const {
  // Choosing again at the entry of a loop keeps the move out of it.
  const Position entry = thorough_ ? flow_.loop_entry_between(from, conflict) : kNever;
  if (entry != kNever) return entry;
  if (moment_at(conflict) == kBefore || variable.range_at(conflict)->from == conflict) return conflict;
  // Only the moves ahead of an instruction can reach another register.
  return at_moment(conflict, kUse) > from ? at_moment(conflict, kUse) : conflict;
}

bool SplitPolicy::pays_without_use(const Variable& variable, Position from, Position conflict) const {
  const FlowBlock& block = flow_.block_at(from);
  if (!thorough_ || block.loop == kNoIndex || conflict < block.to) return false;
  const FlowLoop& loop = flow_.loops[block.loop];
  const bool is_avoidable = conflict >= loop.to || flow_.block_at(conflict).frequency < loop.frequency;
  return is_avoidable && is_mentioned_in(variable, loop.from, loop.to);
}

}  // namespace nx
