// backends/common/switch_plan.cpp: halves the cases until they are dense or few. The recursion is as deep as the
// logarithm of their number. Cost: linear.
#include "backends/common/switch_plan.h"

namespace nx {
namespace {

constexpr size_t kFewestTableCases = 5;
constexpr u64 kMostEntriesPerCase = 12;
constexpr size_t kLongestChain = 3;

class SwitchPlanner {
 public:
  SwitchPlanner(const Body& body, BlockId block, MachineFunction& code)
      : successors_(body.successors(block)), origin_(code.blocks[MachineBlockId(block.index)]), code_(code) {}

  void plan(MachineBlockId block, std::span<const SwitchCase> cases) {
    const SwitchStep all{Kind::TableCheck, block, cases.front().low, cases.back().high};
    if (cases.size() >= kFewestTableCases && all.width() < kMostEntriesPerCase * cases.size()) {
      return plan_table(all, cases);
    }
    if (cases.size() <= kLongestChain) {
      const MachineBlockId rest = cases.size() > 1 ? new_block() : target(0);
      steps_.push_back({Kind::Within, block, cases[0].low, cases[0].high, target(cases[0].successor), rest});
      if (cases.size() > 1) plan(rest, cases.subspan(1));
      return;
    }
    const size_t half = cases.size() / 2;
    const MachineBlockId lower = new_block();
    const MachineBlockId upper = new_block();
    steps_.push_back({Kind::Below, block, cases[half].low, 0, lower, upper});
    plan(lower, cases.first(half));
    plan(upper, cases.subspan(half));
  }

  std::vector<SwitchStep> take_steps() { return std::move(steps_); }

 private:
  using Kind = SwitchStep::Kind;

  MachineBlockId target(u32 successor) const { return MachineBlockId(successors_[successor].index); }
  MachineBlockId new_block() { return code_.new_block(origin_.loop_depth, origin_.cold); }

  void plan_table(SwitchStep check, std::span<const SwitchCase> cases) {
    check.taken = new_block();
    check.otherwise = target(0);
    check.index = code_.new_vreg({});
    SwitchStep table{Kind::Table, check.taken, check.low, check.high, {}, {}, check.index};
    table.entries.assign(table.width() + 1, target(0));
    for (const SwitchCase& item : cases) {
      std::fill_n(table.entries.begin() + (item.low - table.low), item.high - item.low + 1, target(item.successor));
    }
    steps_.push_back(std::move(check));
    steps_.push_back(std::move(table));
  }

  std::span<const BlockId> successors_;
  MachineBlock origin_;
  MachineFunction& code_;
  std::vector<SwitchStep> steps_;
};

}  // namespace

std::vector<SwitchStep> plan_switch(const Body& body, BlockId block, MachineFunction& code) {
  SwitchPlanner planner(body, block, code);
  if (!body.cases(block).empty()) planner.plan(MachineBlockId(block.index), body.cases(block));
  return planner.take_steps();
}

}  // namespace nx
