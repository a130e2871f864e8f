// backends/x86/select_switch.cpp: a switch as a binary search whose leaves are jump tables and short chains of tests.
// The recursion is as deep as the logarithm of the number of cases. Cost: linear.
#include "backends/x86/scalar_arms.h"

namespace nx::x86 {
namespace {

constexpr size_t kFewestTableCases = 5;
constexpr u64 kMostEntriesPerCase = 12;
constexpr size_t kLongestChain = 3;

u64 width_of(i64 low, i64 high) { return static_cast<u64>(high) - static_cast<u64>(low); }

// One block of the search.
struct SwitchStep {
  enum class Kind : u8 {
    Below,       // goes to `taken` if the value is below `low`
    Within,      // goes to `taken` if it is from `low` to `high`
    TableCheck,  // the same, and leaves its distance from `low` in `index`
    Table,
  };

  Kind kind = Kind::Within;
  MachineBlockId block;
  i64 low = 0;
  i64 high = 0;
  MachineBlockId taken;
  MachineBlockId otherwise;
  VReg index;
  std::span<const SwitchCase> cases;
};

class SwitchSelector {
 public:
  SwitchSelector(Selector& s, const Instr& instr)
      : s_(s), block_(instr.block), value_(instr.inline_operands[0]), size_(size_of(s.type_of(value_))) {}

  void run() {
    const std::span<const SwitchCase> cases = s_.body().cases(block_);
    if (cases.empty()) return s_.code().add_jump(target(0));
    plan(Selector::block_for(block_), cases);
    for (size_t position = steps_.size(); position-- > 1;) {
      s_.begin_extra_block(steps_[position].block);
      emit_step(steps_[position]);
      s_.end_extra_block();
    }
    emit_step(steps_[0]);
  }

 private:
  using Kind = SwitchStep::Kind;

  MachineBlockId target(u32 successor) const { return Selector::block_for(s_.body().successors(block_)[successor]); }

  void plan(MachineBlockId block, std::span<const SwitchCase> cases) {
    const i64 low = cases.front().low;
    const i64 high = cases.back().high;
    if (cases.size() >= kFewestTableCases && width_of(low, high) < kMostEntriesPerCase * cases.size()) {
      const MachineBlockId table = s_.new_block();
      const VReg index = s_.new_gpr();
      steps_.push_back({Kind::TableCheck, block, low, high, table, target(0), index});
      return steps_.push_back({Kind::Table, table, low, high, {}, {}, index, cases});
    }
    if (cases.size() <= kLongestChain) {
      const MachineBlockId rest = cases.size() > 1 ? s_.new_block() : target(0);
      steps_.push_back({Kind::Within, block, low, cases[0].high, target(cases[0].successor), rest});
      if (cases.size() > 1) plan(rest, cases.subspan(1));
      return;
    }
    const size_t half = cases.size() / 2;
    const MachineBlockId lower = s_.new_block();
    const MachineBlockId upper = s_.new_block();
    steps_.push_back({Kind::Below, block, cases[half].low, 0, lower, upper});
    plan(lower, cases.first(half));
    plan(upper, cases.subspan(half));
  }

  Operand number(i64 value, u32 size) {
    value = sign_extend(static_cast<u64>(value), 8 * size);
    return fits_signed(value, 32) ? imm(value) : in(s_.integer(value));
  }

  Condition compare_distance(const SwitchStep& step, VReg distance, u32 size) {
    s_.emit(Opcode::Cmp, {in(distance, size), number(static_cast<i64>(width_of(step.low, step.high)), size)});
    return Condition::BelowOrEqual;
  }

  void subtract(VReg result, VReg input, i64 low) {
    const u32 size = std::max(size_, 4U);
    s_.emit(Opcode::Sum, {out(result, size), in(input, size), number(static_cast<i64>(-static_cast<u64>(low)), size)});
  }

  Condition test_within(const SwitchStep& step) {
    if (step.low == step.high) {
      s_.emit(Opcode::Cmp, {in(s_.reg(value_), size_), number(step.low, size_)});
      return Condition::Equal;
    }
    const VReg distance = s_.new_gpr();
    subtract(distance, s_.reg(value_), step.low);
    return compare_distance(step, distance, size_);
  }

  Condition test_table_range(const SwitchStep& step) {
    const VReg wide = step.low < 0 ? s_.sign_extended(value_, 4) : s_.zero_extended(value_, 4);
    if (step.low == 0 && (size_ != 4 || s_.has_clean_top(value_))) {
      s_.code().add_copy(step.index, wide);
    } else {
      subtract(step.index, wide, step.low);
    }
    return compare_distance(step, step.index, std::max(size_, 4U));
  }

  void emit_table(const SwitchStep& step) {
    std::vector<MachineBlockId> entries(width_of(step.low, step.high) + 1, target(0));
    for (const SwitchCase& item : step.cases) {
      std::fill_n(&entries[width_of(step.low, item.low)], width_of(item.low, item.high) + 1, target(item.successor));
    }
    const u32 table = s_.machine().constants.add_zeros(4 * entries.size(), 4);
    const VReg base = s_.recipe(Recipe::PoolAddress, table);
    const VReg distance = s_.new_gpr();
    s_.emit(Opcode::Movsxd, {out(distance), indexed(base, step.index, 4, 0, 4)});
    s_.emit(Opcode::TableJump, {in(s_.binary(Opcode::Add, 8, distance, in(base)))}).immediate = table;
    s_.code().set_successors(step.block, entries);
  }

  void emit_step(const SwitchStep& step) {
    switch (step.kind) {
      case Kind::Below:
        s_.emit(Opcode::Cmp, {in(s_.reg(value_), size_), number(step.low, size_)});
        return emit_branch(s_, Condition::Less, step.taken, step.otherwise);
      case Kind::Within: return emit_branch(s_, test_within(step), step.taken, step.otherwise);
      case Kind::TableCheck: return emit_branch(s_, test_table_range(step), step.taken, step.otherwise);
      case Kind::Table: return emit_table(step);
    }
  }

  Selector& s_;
  BlockId block_;
  ValueId value_;
  u32 size_;
  std::vector<SwitchStep> steps_;  // in the order of the code
};

}  // namespace

void select_switch(Selector& s, const Instr& instr) { SwitchSelector(s, instr).run(); }

}  // namespace nx::x86
