// backends/x86/select_switch.cpp: the comparisons and jump tables of a switch.
#include "backends/common/labels.h"
#include "backends/x86/scalar_arms.h"

namespace nx::x86 {
namespace {

class SwitchSelector {
 public:
  SwitchSelector(Selector& s, const Instr& instr)
      : s_(s), value_(instr.inline_operands[0]), size_(size_of(s.type_of(value_))) {}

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

 private:
  using Kind = SwitchStep::Kind;

  Operand number(i64 value, u32 size) {
    value = sign_extend(static_cast<u64>(value), 8 * size);
    return fits_signed(value, 32) ? imm(value) : in(s_.integer(value));
  }

  Condition compare_distance(const SwitchStep& step, VReg distance, u32 size) {
    s_.emit(Opcode::Cmp, {in(distance, size), number(static_cast<i64>(step.width()), size)});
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
    const u32 table = s_.machine().constants.add_zeros(TableEntry::kBytes * step.entries.size(), TableEntry::kBytes);
    const VReg base = s_.recipe(Recipe::PoolAddress, table);
    const VReg distance = s_.new_gpr();
    s_.emit(Opcode::Movsxd, {out(distance), indexed(base, step.index, 4, 0, 4)});
    s_.emit(Opcode::TableJump, {in(s_.binary(Opcode::Add, 8, distance, in(base)))}).immediate = table;
    s_.code().set_successors(step.block, step.entries);
  }

  Selector& s_;
  ValueId value_;
  u32 size_;
};

}  // namespace

void select_switch(Selector& s, const Instr& instr) {
  s.select_switch([&](const SwitchStep& step) { SwitchSelector(s, instr).emit_step(step); });
}

}  // namespace nx::x86
