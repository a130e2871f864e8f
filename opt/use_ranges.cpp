// opt/use_ranges.cpp: removes the checks and decides the conditions that range analysis proves, picks cheaper opcodes
// for values that are not negative, and records in each indexed access how far it can reach.
// Needs: split edges. Keeps valid: the analyses. Cost: bounded for each instruction.
#include "ir/comparisons.h"
#include "opt/analysis/accesses.h"
#include "opt/analysis/prover.h"
#include "opt/passes.h"

namespace nx {
namespace {

constexpr u32 kCheckFuel = 24;
constexpr u32 kConditionFuel = 3;

class RangeUses {
 public:
  explicit RangeUses(PassContext& context)
      : context_(context), body_(context.body), ranges_(context), prover_(context, ranges_), edits_(context.scratch) {}

  Changed run() {
    for (const BlockId block : context_.order().blocks()) {
      for (const InstrId id : body_.instrs_in(block)) examine(id, ranges_.facts().point_of(id));
    }
    Changed changed = Changed::Nothing;
    for (const Edit& edit : edits_) {
      apply(edit);
      changed |= edit.kind == Edit::Kind::SetCondition ? Changed::Instrs : Changed::Little;
    }
    return changed;
  }

 private:
  // They wait until the end, since the analysis reads the instructions.
  struct Edit {
    enum class Kind : u8 { Erase, SetCondition, Replace, SetOpcode, Divide, DivideNarrow };
    Kind kind;
    InstrId instr;
    ValueId value;
    Op op = Op::None;
  };

  void examine(InstrId id, Point point) {
    switch (body_[id].op) {
      case Op::Check: return examine_check(id, point);
      case Op::BrCond:
      case Op::Select: return examine_condition(id, point);
      case Op::Load:
      case Op::Store: return record_reach(id, point);
      case Op::DivS:
      case Op::RemS:
      case Op::DivU:
      case Op::RemU: return examine_division(id, point);
      case Op::And:
      case Op::MinS:
      case Op::MaxS:
      case Op::Abs: return examine_limiter(id, point);
      case Op::Sext:
      case Op::Zext: return examine_extension(id, point);
      default: return;
    }
  }

  const Instr* comparison(ValueId condition) const {
    const Instr* test = body_.definition(condition);
    return test != nullptr && is_integer_comparison(test->op) && is_integer(body_.type_of(test->inline_operands[0]))
               ? test
               : nullptr;
  }

  void examine_check(InstrId id, Point point) {
    const Instr* test = comparison(body_.operand(id, 0));
    if (test == nullptr) return;
    const ValueId a = test->inline_operands[0];
    const ValueId b = test->inline_operands[1];
    const bool holds = is_bounds_check(body_[id]) ? prover_.proves_in_bounds(a, test->op, b, point, kCheckFuel)
                                                  : prover_.proves(a, test->op, b, point, kCheckFuel);
    if (!holds) return;
    edits_.push_back({Edit::Kind::Erase, id});
    context_.remark(body_[id].location, "check removed: the ranges of its operands show that it holds");
  }

  void examine_condition(InstrId id, Point point) {
    const Instr* test = comparison(body_.operand(id, 0));
    if (test == nullptr) return;
    const ValueId a = test->inline_operands[0];
    const ValueId b = test->inline_operands[1];
    const u32 fuel = body_.is_constant(b) ? 0 : kConditionFuel;
    for (const bool answer : {true, false}) {
      if (!prover_.proves(a, answer ? test->op : negated_comparison(test->op), b, point, fuel)) continue;
      return edits_.push_back({Edit::Kind::SetCondition, id, body_.constant(kBool, answer)});
    }
  }

  void examine_division(InstrId id, Point point) {
    const Instr& instr = body_[id];
    const Interval dividend = ranges_.at(instr.inline_operands[0], point);
    const Interval divisor = ranges_.at(instr.inline_operands[1], point);
    if (!dividend.is_natural() || !divisor.is_natural()) return;
    const Op op = instr.op == Op::DivS || instr.op == Op::DivU ? Op::DivU : Op::RemU;
    if (op == Op::RemU && dividend.high < divisor.low)
      return edits_.push_back({Edit::Kind::Replace, id, instr.inline_operands[0]});
    const bool is_narrow = instr.type == kI64 && !body_.is_constant(instr.inline_operands[1]) &&
                           (dividend.high | divisor.high) <= UINT32_MAX;
    if (is_narrow || op != instr.op)
      edits_.push_back({is_narrow ? Edit::Kind::DivideNarrow : Edit::Kind::Divide, id, {}, op});
  }

  // An operation that changes only values which its operand never has.
  void examine_limiter(InstrId id, Point point) {
    const Instr& instr = body_[id];
    if (instr.type == kBool) return;
    const Interval a = ranges_.at(instr.inline_operands[0], point, 0);
    const Interval b = instr.op == Op::Abs ? a : ranges_.at(instr.inline_operands[1], point, 0);
    const auto keep = [&](u32 position) {
      edits_.push_back({Edit::Kind::Replace, id, instr.inline_operands[position]});
    };
    if (instr.op == Op::MinS || instr.op == Op::MaxS) {
      if (a.high <= b.low || b.high <= a.low) keep((a.high <= b.low) == (instr.op == Op::MinS) ? 0 : 1);
    } else if (a.is_natural() &&
               (instr.op == Op::Abs || (b.low == b.high && a.high <= b.low && (b.low & (b.low + u64{1})) == 0))) {
      keep(0);
    }
  }

  // Of a 32-bit value, RISC-V keeps the sign extension in the register, and x86-64 the zeros.
  void examine_extension(InstrId id, Point point) {
    const Instr& instr = body_[id];
    const ValueId narrow = instr.inline_operands[0];
    if (body_.type_of(narrow) == kBool) return;
    const Interval interval = ranges_.at(narrow, point, 1);
    if (instr.op == Op::Zext && !interval.is_natural()) return;
    const Instr* cut = body_.definition(narrow);
    if (cut != nullptr && cut->op == Op::Trunc && body_.type_of(cut->inline_operands[0]) == instr.type &&
        full_interval(cut->type).holds(ranges_.at(cut->inline_operands[0], point, 0))) {
      return edits_.push_back({Edit::Kind::Replace, id, cut->inline_operands[0]});
    }
    const Op cheaper =
        context_.module.target.arch == Arch::Riscv && body_.type_of(narrow) == kI32 ? Op::Sext : Op::Zext;
    if (interval.is_natural() && instr.op != cheaper) edits_.push_back({Edit::Kind::SetOpcode, id, {}, cheaper});
  }

  void record_reach(InstrId id, Point point) {
    constexpr u32 kMostIndices = 4;
    Instr& access = body_[id];
    ValueId base = access.inline_operands[0];
    i128 low = access.imm;
    i128 high = low + size_of(accessed_type(body_, access));
    for (u32 i = 0; i < kMostIndices; ++i) {
      const Instr* gep = body_.definition(base);
      if (gep == nullptr || gep->op != Op::Gep) return;
      const Interval index = gep->operand_count == 2 ? ranges_.at(gep->inline_operands[1], point, 1) : Interval{};
      low += gep->imm + i128{index.low} * gep->aux;
      high += gep->imm + i128{index.high} * gep->aux;
      if (low < INT32_MIN || high > INT32_MAX || low > high) return;
      base = gep->inline_operands[0];
      access.reach = {base, static_cast<i32>(low), static_cast<i32>(high)};
    }
  }

  void apply(const Edit& edit) {
    switch (edit.kind) {
      case Edit::Kind::Erase: return body_.erase(edit.instr);
      case Edit::Kind::SetCondition: return body_.set_operand(edit.instr, 0, edit.value);
      case Edit::Kind::SetOpcode: body_[edit.instr].op = edit.op; return;
      case Edit::Kind::Replace: return replace(edit.instr, edit.value);
      case Edit::Kind::Divide: return divide_in(body_[edit.instr].type, edit);
      case Edit::Kind::DivideNarrow: return divide_in(kI32, edit);
    }
  }

  void divide_in(TypeId type, const Edit& edit) {
    Builder builder = context_.builder();
    builder.move_before(edit.instr);
    const ValueId dividend = builder.resize(body_.operand(edit.instr, 0), type, false);
    const ValueId divisor = builder.resize(body_.operand(edit.instr, 1), type, false);
    const ValueId result = builder.binary(edit.op, dividend, divisor);
    replace(edit.instr, builder.resize(result, body_[edit.instr].type, false));
  }

  void replace(InstrId id, ValueId value) {
    body_.replace(body_[id].result, value);
    body_.erase(id);
  }

  PassContext& context_;
  Body& body_;
  Ranges ranges_;
  Prover prover_;
  ArenaVector<Edit> edits_;
};

}  // namespace

Changed use_ranges(PassContext& context) { return RangeUses(context).run(); }

}  // namespace nx
