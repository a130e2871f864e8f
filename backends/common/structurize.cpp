// backends/common/structurize.cpp: writes the tree of regions out as statements. Each follower stands just after a
// Block that holds everything before it, so a forward edge is a Break and a back edge a Continue. No code is copied
// and no variable is added.
// Needs: reducible control flow. Cost: n log n. Ramsey, "Beyond Relooper", 2022.
#include "backends/common/structure.h"
#include "backends/common/structure_regions.h"
#include "support/check.h"

namespace nx {
namespace {

// Past this depth the smaller arm of an If always ends in a jump and the larger follows it, so that a long chain of
// `else if` does not nest.
constexpr u32 kDeepestElse = 12;
constexpr u32 kNoLabel = ~u32{0};

class Structurizer {
 public:
  Structurizer(const Body& body, Arena& arena)
      : body_(body),
        arena_(arena),
        order_(body, arena),
        regions_(body, order_, arena),
        break_label_(arena, body.block_ids().size(), kNoLabel),
        continue_label_(arena, body.block_ids().size(), kNoLabel),
        tasks_(arena),
        open_(arena),
        statements_(arena, 4 * order_.size()) {}

  Structure run() {
    write_region(regions_.outer(kEntryBlock), {});
    while (!tasks_.empty()) perform(tasks_.pop_back());
    return without_unused_blocks();
  }

 private:
  // What is still to write, the next on top.
  struct Task {
    enum class Kind : u8 { Region, Edge, Else, Case, End };

    Kind kind;
    BlockId next;  // what running off the end of this part leads to, if anything
    BlockId from;
    u32 number = 0;  // of the region, or of the successor of `from`
  };

  struct OpenConstruct {
    u32 position;
    BlockId follow;    // for which it is the label of a Break
    u32 hidden_label;  // what was that before
  };

  void perform(const Task& task) {
    switch (task.kind) {
      case Task::Kind::Region: write_region(RegionId(task.number), task.next); break;
      case Task::Kind::Edge: write_edge(task.from, body_.successors(task.from)[task.number], task.next); break;
      case Task::Kind::Else: write_part(StatementKind::Else, 0); break;
      case Task::Kind::Case: write_part(StatementKind::Case, task.number); break;
      case Task::Kind::End: close(); break;
    }
  }

  void write_region(RegionId id, BlockId next) {
    const Region& region = regions_[id];
    for (RegionId follower = region.last_follower; follower; follower = regions_[follower].previous_follower) {
      tasks_.push_back({Task::Kind::Region, next, {}, follower.index});
      next = regions_[follower].block;
      open({StatementKind::Block}, next);
    }
    if (region.wraps_loop) {
      continue_label_[region.block] = statements_.size();
      open({.kind = StatementKind::Loop, .block = region.block}, next);
      tasks_.push_back({Task::Kind::Region, {}, {}, regions_.inner(region.block).index});
    } else {
      write_block(region.block, next);
    }
  }

  void write_block(BlockId block, BlockId next) {
    statements_.push_back({.kind = StatementKind::Code, .block = block});
    const Instr& last = body_[body_.terminator(block)];
    if (last.op == Op::BrCond) {
      write_if(block, next);
    } else if (last.op == Op::Switch) {
      open({.kind = StatementKind::Switch, .block = block}, next);
      for (auto number = static_cast<u32>(body_.successors(block).size()); number-- > 0;) {
        tasks_.push_back({Task::Kind::Edge, next, block, number});
        tasks_.push_back({Task::Kind::Case, {}, block, number});
      }
    } else if (last.op == Op::Br) {
      if (last.operand_count > 0) statements_.push_back({.kind = StatementKind::Pass, .block = block});
      tasks_.push_back({Task::Kind::Edge, next, block, 0});
    } else {
      statements_.push_back({.kind = StatementKind::Leave, .block = block});
    }
  }

  // How much would be written at this edge; 0 for a jump.
  u32 size_at_edge(BlockId from, BlockId to) const {
    const Region& region = regions_[regions_.outer(to)];
    return order_.is_back_edge(from, to) || region.is_follower ? 0 : region.size;
  }

  // Whether an arm is one block that goes anywhere but to `next`.
  bool departs_at_once(BlockId arm, BlockId next) const {
    const std::span<const BlockId> successors = body_.successors(arm);
    return regions_[regions_.outer(arm)].size == 1 &&
           std::find(successors.begin(), successors.end(), next) == successors.end();
  }

  bool only_repeats(BlockId from, BlockId arm) const {
    if (order_.is_back_edge(from, arm)) return true;
    return body_[body_[arm].first].op == Op::Br && order_.is_back_edge(arm, body_.successors(arm)[0]);
  }

  void write_if(BlockId block, BlockId next) {
    const std::span<const BlockId> arms = body_.successors(block);
    const std::array sizes{size_at_edge(block, arms[0]), size_at_edge(block, arms[1])};
    const auto open_if = [&](u32 arm) { open({StatementKind::If, arm == 1, block}, {}); };
    const auto add_arm = [&](u32 arm, BlockId after) { tasks_.push_back({Task::Kind::Edge, after, block, arm}); };

    // A jump that repeats a loop counts as the smallest arm, as at the end of `do … while`.
    const bool second_is_smaller =
        only_repeats(block, arms[1]) || (sizes[1] < sizes[0] && !only_repeats(block, arms[0]));
    const u32 smaller = second_is_smaller ? 1 : 0;
    const bool may_nest = next && open_.size() < kDeepestElse;
    if (may_nest && (arms[0] == next || arms[1] == next)) {
      const u32 taken = arms[0] == next ? 1 : 0;
      open_if(taken);
      add_arm(taken, next);
    } else if (may_nest && sizes[smaller] > 0 && !departs_at_once(arms[smaller], next)) {
      open_if(0);
      add_arm(1, next);
      tasks_.push_back({Task::Kind::Else});
      add_arm(0, next);
    } else {
      add_arm(1 - smaller, next);
      open_if(smaller);
      add_arm(smaller, {});
    }
  }

  void write_edge(BlockId from, BlockId to, BlockId next) {
    if (order_.is_back_edge(from, to)) {
      statements_.push_back({.kind = StatementKind::Continue, .link = continue_label_[to]});
    } else if (!regions_[regions_.outer(to)].is_follower) {
      write_region(regions_.outer(to), next);
    } else if (to != next) {
      NX_CHECK(break_label_[to] != kNoLabel);
      statements_.push_back({.kind = StatementKind::Break, .link = break_label_[to]});
    }
  }

  // Also schedules its End, so the tasks for its inside are added after this.
  void open(const Statement& opening, BlockId follow) {
    const u32 position = statements_.size();
    open_.push_back({position, follow, follow ? std::exchange(break_label_[follow], position) : kNoLabel});
    statements_.push_back(opening);
    tasks_.push_back({Task::Kind::End});
  }

  void write_part(StatementKind kind, u32 number) {
    const u32 opening = open_.back().position;
    statements_.push_back({.kind = kind, .block = statements_[opening].block, .link = opening, .number = number});
  }

  void close() {
    statements_[open_.back().position].link = statements_.size();
    write_part(StatementKind::End, 0);
    const OpenConstruct closed = open_.pop_back();
    if (closed.follow) break_label_[closed.follow] = closed.hidden_label;
  }

  Structure without_unused_blocks() {
    const std::span<bool> is_left = arena_.array<bool>(statements_.size());
    for (const Statement& statement : statements_) {
      if (statement.kind == StatementKind::Break) is_left[statement.link] = true;
    }
    const std::span<u32> moved_to = arena_.uninitialized<u32>(statements_.size());
    const std::span<Statement> kept = arena_.uninitialized<Statement>(statements_.size());
    u32 count = 0;
    for (u32 position = 0; position < statements_.size(); ++position) {
      const Statement& statement = statements_[position];
      const u32 opening = statement.kind == StatementKind::End ? statement.link : position;
      moved_to[position] = count;
      if (statements_[opening].kind != StatementKind::Block || is_left[opening]) kept[count++] = statement;
    }
    for (Statement& statement : kept.first(count)) statement.link = moved_to[statement.link];
    return kept.first(count);
  }

  const Body& body_;
  Arena& arena_;
  const BlockOrder order_;
  const Regions regions_;
  SideTable<BlockId, u32> break_label_;  // the innermost open construct that the block follows
  SideTable<BlockId, u32> continue_label_;
  ArenaVector<Task> tasks_;
  ArenaVector<OpenConstruct> open_;
  ArenaVector<Statement> statements_;
};

}  // namespace

Structure structurize(const Body& body, Arena& arena) { return Structurizer(body, arena).run(); }

}  // namespace nx
