// backends/gpu/text/lockstep.cpp: makes every barrier uniform, whatever decides on the way to it.
//
// The constructs that hold a barrier lose their branches: all threads pass through all of their parts, and repeat such
// a loop while any thread wants to. The code between barriers is skipped by a thread that is asleep, and a jump out of
// it puts the thread to sleep until the jump's goal. A label is a statement's position, from 1. Cost: linear.
#include "backends/gpu/text/outline.h"

namespace nx::gpu {
namespace {

class Lockstep {
 public:
  Lockstep(const Body& body, const Outline& labelled, std::vector<Step>& steps, Arena& arena)
      : body_(body),
        labelled_(labelled),
        old_(labelled.statements),
        steps_(steps),
        statements_(arena),
        moved_to_(old_.size()),
        parts_(old_.size()) {
    for (u32 position = 0; position < old_.size(); ++position) {
      const StatementKind kind = old_[position].kind;
      if (kind == StatementKind::Else || kind == StatementKind::Case || kind == StatementKind::End)
        parts_[old_[position].link].push_back(position);
    }
  }

  Structure run() {
    for (u32 position = 0; position < old_.size(); ++position) visit(position);
    close_stretch();
    return statements_.items();
  }

 private:
  u32 add(const Statement& statement) {
    statements_.push_back(statement);
    return statements_.size() - 1;
  }
  void add_step(StepKind kind, u32 position, BlockId block = {}) {
    add({.number = static_cast<u32>(steps_.size())});
    steps_.push_back({kind, position + 1, block});
  }
  void add_end(u32 opening) {
    const u32 end = add({.kind = StatementKind::End, .link = opening});
    statements_[opening].link = end;
  }

  // A stretch is code without a barrier, for the threads that are awake.
  void open_stretch() {
    if (stretch_) return;
    stretch_ = add({StatementKind::Block});
    add_step(StepKind::BreakIfAsleep, 0);
  }
  void close_stretch() {
    if (stretch_) add_end(*std::exchange(stretch_, {}));
  }
  void leave_stretch(StepKind kind, u32 position, BlockId block = {}) {
    open_stretch();
    add_step(kind, position, block);
    add({.kind = StatementKind::Break, .link = *stretch_});
  }
  void wake_at(u32 position) {
    close_stretch();
    add_step(StepKind::Wake, position);
  }

  void visit(u32 position) {
    const Statement& statement = old_[position];
    if (statement.kind == StatementKind::Leave) return leave_stretch(StepKind::Finish, 0, statement.block);
    if (statement.kind == StatementKind::Code && is_barrier(body_[body_[statement.block].first].op)) {
      close_stretch();
      add(statement);
    } else if (statement.kind == StatementKind::Code || statement.kind == StatementKind::Pass) {
      open_stretch();
      add(statement);
    } else if (labelled_.holds_barrier(opens_construct(statement.kind) ? position : statement.link)) {
      flatten(position);
    } else if (opens_construct(statement.kind)) {
      open_stretch();
      moved_to_[position] = add(statement);
    } else if (statement.kind == StatementKind::End) {
      add_end(moved_to_[statement.link]);
    } else {
      statements_[add(statement)].link = moved_to_[statement.link];
    }
  }

  // A statement that is part of a construct with a barrier, or jumps to one.
  void flatten(u32 position) {
    const Statement& statement = old_[position];
    switch (statement.kind) {
      case StatementKind::If:
      case StatementKind::Switch: return choose_part(position);
      case StatementKind::Loop:
        close_stretch();
        moved_to_[position] = add(statement);
        return wake_at(position);
      case StatementKind::Break: return leave_stretch(StepKind::Sleep, old_[statement.link].link);
      case StatementKind::Continue: return leave_stretch(StepKind::Sleep, statement.link);
      case StatementKind::Else:
      case StatementKind::Case:
        if (is_reached_from_above(position)) leave_stretch(StepKind::Sleep, old_[statement.link].link);
        return wake_at(position);
      case StatementKind::End:
        if (old_[statement.link].kind == StatementKind::Loop) end_loop(statement.link);
        return wake_at(position);
      default: return;
    }
  }

  bool is_reached_from_above(u32 position) const {
    const StatementKind kind = old_[position - 1].kind;
    return kind != StatementKind::Break && kind != StatementKind::Continue && kind != StatementKind::Leave &&
           kind != StatementKind::Switch;
  }

  void choose_part(u32 position) {
    open_stretch();
    const u32 opening = add(old_[position]);
    if (old_[position].kind == StatementKind::If) {
      statements_[opening].is_negated = !old_[position].is_negated;
      leave_stretch(StepKind::Sleep, parts_[position][0]);
    }
    for (const u32 part : parts_[position]) {
      if (old_[part].kind != StatementKind::Case) continue;
      statements_[add(old_[part])].link = opening;
      add_step(StepKind::Sleep, part);
    }
    add_end(opening);
    if (old_[position].kind == StatementKind::Switch) close_stretch();
  }

  void end_loop(u32 opening) {
    close_stretch();
    add_step(StepKind::BreakUnlessAny, opening);
    add({.kind = StatementKind::Continue, .link = moved_to_[opening]});
    add_end(moved_to_[opening]);
  }

  const Body& body_;
  const Outline& labelled_;
  Structure old_;
  std::vector<Step>& steps_;
  ArenaVector<Statement> statements_;
  std::vector<u32> moved_to_;
  std::vector<std::vector<u32>> parts_;  // of a construct: its Else or Cases, and its End
  std::optional<u32> stretch_;
};

}  // namespace

Structure put_in_lockstep(const Body& body, const Outline& labelled, std::vector<Step>& steps, Arena& arena) {
  return Lockstep(body, labelled, steps, arena).run();
}

}  // namespace nx::gpu
