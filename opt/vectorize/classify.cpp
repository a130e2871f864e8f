// opt/vectorize/classify.cpp: gives each value of a loop its shape, and lists the loop's accesses and requirements.
#include <algorithm>

#include "ir/comparisons.h"
#include "ir/op_info.h"
#include "opt/analysis/accesses.h"
#include "opt/vectorize/plan.h"

namespace nx::vectorize {
namespace {

// This also bounds every recursion over a loop's values, and the pairs of accesses.
constexpr u32 kMostInstrs = 256;
constexpr std::string_view kCarried = "a value is carried from one iteration to the next";

// What must hold for the comparison `a op b` to give the answer `holds`.
std::optional<Requirement> compared(Op op, bool holds, ValueId a, ValueId b) {
  using enum Requirement::Kind;
  if (!holds) op = negated_comparison(op);
  if (op == Op::Ne) return Requirement{.kind = Unequal, .a = a, .b = b};
  if (!is_integer_comparison(op) || op == Op::Eq) return std::nullopt;
  const Op less = as_less_than(op);
  if (less != op) std::swap(a, b);
  const bool is_strict = less == Op::LtS || less == Op::LtU;
  return Requirement{
      .kind = is_strict ? Below : AtMost, .is_signed = less == Op::LtS || less == Op::LeS, .a = a, .b = b};
}

bool is_reducing(Op op) {
  return op_info(op).laws.associative || op == Op::Sub || op == Op::FAdd || op == Op::FSub || op == Op::FMul;
}

class Classifier {
 public:
  explicit Classifier(Plan& plan) : plan_(plan), body_(plan.body), loop_(plan.loops[plan.loop]) {}

  bool run() {
    if (!loop_.entering || !loop_.latch || body_.params(loop_.header).empty())
      return plan_.refuse("it does not count its iterations");
    for (const ValueId param : body_.params(loop_.header)) add_carried(param);
    for (const BlockId block : plan_.loops.blocks(plan_.loop)) {
      if (!add_block(block)) return false;
    }
    if (exit_count_ == 0) return plan_.refuse("it does not count its iterations");
    count_uses();
    for (const Reduction& reduction : plan_.reductions) {
      if (!is_complete(reduction)) return plan_.refuse(kCarried);
    }
    if (exit_count_ > 1 || !can_finish()) plan_.final_test.reset();
    return true;
  }

 private:
  // What the constants that are added to a parameter on its way round come to.
  std::optional<i64> step_round(ValueId param) const {
    u64 step = 0;
    ValueId value = plan_.next(param);
    if (value == param) return 0;  // of any type
    for (u32 length = 0; value != param; ++length) {
      const Instr* source = body_.definition(value);
      if (source == nullptr || length == kMostInstrs) return std::nullopt;
      const bool adds = source->op == Op::Add || source->op == Op::Sub;
      const std::optional<i64> added = adds ? body_.integer_constant(source->inline_operands[1]) : std::nullopt;
      if (!added && (source->op != Op::Gep || source->operand_count != 1)) return std::nullopt;
      step += source->op == Op::Sub ? -static_cast<u64>(*added) : static_cast<u64>(added.value_or(source->imm));
      value = source->inline_operands[0];
    }
    return sign_extend(step, bit_width(body_.type_of(param)));
  }

  void add_carried(ValueId param) {
    ValueFacts& facts = plan_.add_value(param);
    if (const std::optional<i64> step = step_round(param)) {
      facts.step = *step;
      facts.start = start_of(body_, plan_.initial(param));
      return;
    }
    facts.shape = Shape::Reduction;
    facts.reduction = plan_.reductions.size();
    plan_.reductions.push_back({param, plan_.next(param)});
  }

  bool add_block(BlockId block) {
    if (block != loop_.header) {
      if (body_.predecessors(block).size() > 1 && plan_.runs_every_turn(block)) merge_stores(block);
      for (const ValueId param : body_.params(block)) {
        if (!add_merged(block, param)) return false;
      }
    }
    for (const InstrId id : body_.instrs_in(block)) {
      if (++instr_count_ > kMostInstrs) return plan_.refuse("it is too large");
      if (!add_instr(id)) return false;
    }
    return true;
  }

  Access* last_access_in(BlockId block) {
    for (u32 place = plan_.accesses.size(); place-- > 0;) {
      if (body_[plan_.accesses[place].instr].block == block) return &plan_.accesses[place];
    }
    return nullptr;
  }

  void merge_stores(BlockId join) {
    const std::span<const BlockId> arms = body_.predecessors(join);
    const auto ends_in_store = [&](BlockId arm) {
      const Access* last = last_access_in(arm);
      return last != nullptr && last->is_store && last->is_same_place(plan_.accesses.back());
    };
    if (!std::all_of(arms.begin(), arms.end(), ends_in_store)) return;
    for (const BlockId arm : arms) last_access_in(arm)->is_deferred = true;
    plan_.accesses.back().is_deferred = false;
    plan_.accesses.back().is_certain = true;
  }

  // A choice among the running results of one reduction is one of them.
  bool add_choice(ValueId result, ValueId first, ValueId other) {
    const ValueFacts a = plan_.facts_of(first);
    const ValueFacts b = plan_.facts_of(other);
    plan_[result].shape = a.shape == Shape::Reduction ? Shape::Reduction : Shape::Varying;
    plan_[result].reduction = a.reduction;
    const bool agree = (a.shape == Shape::Reduction) == (b.shape == Shape::Reduction) && a.reduction == b.reduction;
    return agree || plan_.refuse(kCarried);
  }

  bool add_merged(BlockId block, ValueId param) {
    plan_.add_value(param);
    const std::span<const BlockId> sources = body_.predecessors(block);
    return std::all_of(sources.begin(), sources.end(), [&](BlockId source) {
      return add_choice(param, plan_.argument(sources[0], param), plan_.argument(source, param));
    });
  }

  bool add_instr(InstrId id) {
    const Instr& instr = body_[id];
    switch (instr.op) {
      case Op::Br: return true;
      case Op::BrCond: return add_branch(instr);
      case Op::Check: return add_check(instr.inline_operands[0]);
      case Op::Load:
      case Op::Store: return add_access(id);
      case Op::Call:
      case Op::CallIndirect: return plan_.refuse("it has a call");
      default: break;
    }
    if ((op_info(instr.op).effects & ~effects::kPartial) != 0) return plan_.refuse("an operation has no vector form");
    if (is_vector(instr.type) || is_vector(body_.type_of(instr.inline_operands[0])))
      return plan_.refuse("it already uses vectors");
    return add_computed(instr);
  }

  bool add_computed(const Instr& instr) {
    ValueFacts& facts = plan_.add_value(instr.result);
    const bool is_partial = has_effect(instr.op, effects::kPartial);
    Shape shape = is_partial && !plan_.runs_every_turn(instr.block) ? Shape::Varying : Shape::Affine;
    facts.is_anchored = is_partial;
    for (const ValueId operand : body_.operands(instr)) {
      shape = std::max(shape, plan_.shape_of(operand));
      facts.is_anchored |= is_anchored(operand);
    }
    if (shape == Shape::Reduction) return add_reducing(instr);
    if (shape == Shape::Varying || !derive_affine(plan_, instr, facts)) {
      facts = {.shape = Shape::Varying};
    } else if ((instr.op == Op::Sext || instr.op == Op::Zext) && facts.step != 0) {
      add_requirement(
          {.kind = Requirement::Kind::NoWrap, .is_signed = instr.op == Op::Sext, .a = instr.inline_operands[0]});
    }
    return true;
  }

  bool add_reducing(const Instr& instr) {
    const ValueId a = instr.inline_operands[0];
    const ValueId b = instr.inline_operands[1];
    const auto is_running = [&](ValueId value) { return plan_.shape_of(value) == Shape::Reduction; };
    if (instr.op == Op::Select && !is_running(a)) return add_choice(instr.result, b, instr.inline_operands[2]);
    if (!is_reducing(instr.op) || instr.type == kBool || is_running(a) == is_running(b)) return plan_.refuse(kCarried);
    if (is_running(b) && !op_info(instr.op).laws.commutative) return plan_.refuse(kCarried);
    const u32 place = plan_[is_running(a) ? a : b].reduction;
    Reduction& reduction = plan_.reductions[place];
    const Op op = instr.op == Op::Sub ? Op::Add : instr.op;
    // Floats are combined one lane after another, which works for one operation in each turn.
    const bool is_alone = instr.result == reduction.next && (a == reduction.param || b == reduction.param);
    if ((reduction.op != Op::None && reduction.op != op) || (is_float(instr.type) && !is_alone))
      return plan_.refuse(kCarried);
    reduction.op = op;
    plan_[instr.result] = {.shape = Shape::Reduction, .reduction = place};
    return true;
  }

  bool is_complete(const Reduction& reduction) const {
    const ValueFacts next = plan_.facts_of(reduction.next);
    return reduction.op != Op::None && next.shape == Shape::Reduction &&
           next.reduction == plan_[reduction.param].reduction;
  }

  bool add_access(InstrId id) {
    const Instr& instr = body_[id];
    const bool is_store = instr.op == Op::Store;
    const TypeId type = accessed_type(body_, instr);
    const ValueFacts pointer = plan_.facts_of(instr.inline_operands[0]);
    if (is_vector(type)) return plan_.refuse("it already uses vectors");
    if (pointer.shape != Shape::Affine) return plan_.refuse("an address depends on the data");
    if (is_store && plan_.shape_of(instr.inline_operands[1]) == Shape::Reduction) return plan_.refuse(kCarried);
    if (is_store && pointer.step == 0) return plan_.refuse("every iteration stores to the same place");
    Access access{id, is_store, size_of(type), instr.inline_operands[0], instr.imm, pointer.step, pointer.start};
    access.address.constant += static_cast<u64>(instr.imm);
    access.is_certain = plan_.runs_every_turn(instr.block);
    plan_.accesses.push_back(access);
    plan_.final_test.reset();
    has_stored_ |= is_store;
    if (is_store) return true;
    if (pointer.step != 0) {
      plan_.add_value(instr.result).shape = Shape::Varying;
      return true;
    }
    // It moves before the loop, and before the tests for overlap: so no store may have had a say in its address.
    if (!plan_.runs_every_turn(instr.block)) return plan_.refuse("a load is conditional");
    if (has_stored_ && pointer.is_anchored) return plan_.refuse("a store may change an address");
    plan_.add_value(instr.result) = {.is_anchored = true, .start = start_of(body_, instr.result)};
    return true;
  }

  bool add_check(ValueId condition) {
    const u32 first = plan_.requirements.size();
    if (!require(condition, true)) return plan_.refuse("a check depends on the data");
    for (Requirement& added : plan_.requirements.items().subspan(first)) added.is_check = true;
    return true;
  }

  bool add_branch(const Instr& instr) {
    const std::span<const BlockId> targets = body_.successors(instr.block);
    const ValueId condition = instr.inline_operands[0];
    const bool stays_if_true = plan_.loops.contains(plan_.loop, targets[0]);
    if (stays_if_true && plan_.loops.contains(plan_.loop, targets[1])) return true;
    ++exit_count_;
    const u32 first = plan_.requirements.size();
    if (!require(condition, stays_if_true)) return plan_.refuse("an exit depends on the data");
    const Instr* test = body_.definition(condition);
    if (!plan_.is_uniform(condition) && op_info(test->op).family == Family::Compare &&
        plan_.runs_every_turn(instr.block)) {
      plan_.final_test = {instr.block, stays_if_true ? 1U : 0U, first};
    }
    return true;
  }

  bool is_anchored(ValueId value) const { return value && plan_.is_inside(value) && plan_[value].is_anchored; }

  void add_requirement(Requirement requirement) {
    requirement.is_anchored = is_anchored(requirement.a) || is_anchored(requirement.b);
    plan_.requirements.push_back(requirement);
  }

  // False if it is not known beforehand for how many turns the condition is as it should be.
  bool require(ValueId condition, bool holds) {
    plan_.final_test.reset();
    if (plan_.is_uniform(condition)) {
      add_requirement({.kind = holds ? Requirement::Kind::True : Requirement::Kind::False, .a = condition});
      return true;
    }
    const Instr* test = body_.definition(condition);
    if (test == nullptr || ++instr_count_ > kMostInstrs) return false;
    const ValueId a = test->inline_operands[0];
    const ValueId b = test->inline_operands[1];
    if (test->op == Op::Not) return require(a, !holds);
    if (test->op == (holds ? Op::And : Op::Or)) return require(a, holds) && require(b, holds);
    const std::optional<Requirement> requirement = compared(test->op, holds, a, b);
    if (!requirement || plan_.shape_of(a) != Shape::Affine || plan_.shape_of(b) != Shape::Affine) return false;
    add_requirement(*requirement);
    return true;
  }

  void count_uses() {
    for (const BlockId block : plan_.loops.blocks(plan_.loop)) {
      for (const InstrId id : body_.instrs_in(block)) {
        for (const ValueId operand : body_.operands(id)) {
          if (plan_.is_inside(operand)) ++plan_[operand].uses_inside;
        }
      }
    }
    for (const ValueId value : plan_.values)
      plan_[value].is_read_later = plan_[value].uses_inside < body_[value].use_count;
  }

  // Whether a vector loop knows all that the code after the loop reads, as it is at the last test.
  bool can_finish() const {
    if (!plan_.final_test) return false;
    for (const Reduction& reduction : plan_.reductions) {
      if (!plan_.dominators.dominates(body_.defining_block(reduction.next), plan_.final_test->block)) return false;
    }
    return std::all_of(plan_.values.begin(), plan_.values.end(), [&](ValueId value) {
      const ValueFacts& facts = plan_[value];
      return !facts.is_read_later || facts.shape == Shape::Affine ||
             (facts.shape == Shape::Reduction && value == plan_.reductions[facts.reduction].next);
    });
  }

  Plan& plan_;
  const Body& body_;
  const Loop& loop_;
  u32 instr_count_ = 0;
  u32 exit_count_ = 0;
  bool has_stored_ = false;
};

}  // namespace

bool classify_loop(Plan& plan) { return Classifier(plan).run(); }

}  // namespace nx::vectorize
