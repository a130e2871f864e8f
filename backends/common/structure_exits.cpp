// backends/common/structure_exits.cpp: turns each jump over several constructs into single steps. The jump notes its
// goal in the exit variable and leaves the innermost construct; after each End on the way, a test takes the next step.
// Cost: linear. A construct gains at most three tests, however many jumps cross it.
#include "backends/common/structure.h"

namespace nx {
namespace {

class ExitLimiter {
 public:
  ExitLimiter(Structure structure, Arena& arena)
      : old_(structure),
        moved_to_(arena.uninitialized<u32>(structure.size())),
        level_of_(arena.uninitialized<u32>(structure.size())),
        levels_(arena),
        statements_(arena, static_cast<u32>(structure.size())) {}

  Structure run() {
    for (u32 position = 0; position < old_.size(); ++position) {
      const Statement& statement = old_[position];
      moved_to_[position] = statements_.size();
      switch (statement.kind) {
        case StatementKind::Block:
        case StatementKind::Loop:
        case StatementKind::Switch: enter(position); break;
        case StatementKind::Else:
        case StatementKind::Case: add_linked(statement, statement.link); break;
        case StatementKind::End: leave(statement); break;
        case StatementKind::Break:
        case StatementKind::Continue: jump(statement.kind, statement.link); break;
        default: statements_.push_back(statement);
      }
    }
    return statements_.items();
  }

 private:
  // An open construct that an unlabelled `break` would leave.
  struct Level {
    u32 opening;
    u32 repeated;        // the level that an unlabelled `continue` would name
    u32 outermost_goal;  // the lowest level that a jump from inside it aims at
    // What the jumps from the level inside it want of it.
    bool awaits_break = false;
    bool awaits_continue = false;
  };

  static u32 exit_number(StatementKind kind, u32 goal) { return 2 * goal + (kind == StatementKind::Break ? 1 : 2); }

  void add_linked(Statement statement, u32 old_opening) {
    statement.link = moved_to_[old_opening];
    statements_.push_back(statement);
  }

  void enter(u32 position) {
    const u32 level = level_of_[position] = levels_.size();
    const bool is_transparent = old_[position].kind == StatementKind::Switch && level > 0;
    levels_.push_back({position, is_transparent ? levels_.back().repeated : level, level});
    statements_.push_back(old_[position]);
  }

  void jump(StatementKind kind, u32 opening) {
    const u32 goal = level_of_[opening];
    Level& innermost = levels_.back();
    if (kind == StatementKind::Break ? innermost.opening == opening : innermost.repeated == goal) {
      add_linked({kind}, opening);
      return;
    }
    (kind == StatementKind::Break ? levels_[goal].awaits_break : levels_[goal].awaits_continue) = true;
    innermost.outermost_goal = std::min(innermost.outermost_goal, goal);
    statements_.push_back({.kind = StatementKind::SetExit, .number = exit_number(kind, goal)});
    add_linked({StatementKind::Break}, innermost.opening);
  }

  void leave(const Statement& end) {
    statements_[moved_to_[end.link]].link = statements_.size();
    add_linked(end, end.link);
    if (levels_.empty() || levels_.back().opening != end.link) return;
    const Level left = levels_.pop_back();
    if (levels_.empty()) return;

    const u32 level = levels_.size() - 1;
    Level& around = levels_.back();
    if (std::exchange(around.awaits_continue, false)) add_test(StatementKind::Continue, level);
    if (std::exchange(around.awaits_break, false)) add_test(StatementKind::Break, level);
    if (left.outermost_goal < level) {
      around.outermost_goal = std::min(around.outermost_goal, left.outermost_goal);
      const u32 opening = statements_.size();
      statements_.push_back({StatementKind::IfAnyExit});
      end_test(opening, StatementKind::Break);
    }
  }

  void add_test(StatementKind kind, u32 level) {
    const u32 opening = statements_.size();
    statements_.push_back({.kind = StatementKind::IfExit, .number = exit_number(kind, level)});
    statements_.push_back({StatementKind::SetExit});
    end_test(opening, kind);
  }

  void end_test(u32 opening, StatementKind kind) {
    add_linked({kind}, levels_.back().opening);
    statements_[opening].link = statements_.size();
    statements_.push_back({.kind = StatementKind::End, .link = opening});
  }

  Structure old_;
  std::span<u32> moved_to_;
  std::span<u32> level_of_;
  ArenaVector<Level> levels_;
  ArenaVector<Statement> statements_;
};

}  // namespace

Structure limit_to_single_exits(Structure structure, Arena& arena) { return ExitLimiter(structure, arena).run(); }

}  // namespace nx
