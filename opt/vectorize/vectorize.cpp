// opt/vectorize/vectorize.cpp: puts a vector loop in front of each innermost counted loop that gains from one.
//
//   guards ──► vector loop ──► narrower vector loop ──► scalar loop ──► exit
//      └──────────────────────────────────────────────────┘
//
// The vector loops do only turns in which no check fails and no exit is taken. The scalar loop stays, and does the
// rest; so every trap happens there, after exactly the effects that precede it. Floats are combined in source order.
// Needs: hoisted invariants and folded arithmetic, to be of use. Keeps valid: nothing. Cost: linear; loops over a
// fixed size are left alone. After Allen and Kennedy, "Automatic translation of FORTRAN programs to vector form", 1987.
#include <fmt/core.h>

#include "opt/passes.h"
#include "opt/vectorize/rewrite.h"

namespace nx::vectorize {
namespace {

// A value of a scalar loop that the code after it now gets from a parameter, since a vector loop may have made it.
struct ExitValue {
  ValueId param;
  LoopId loop;
  BlockId passer;  // outside the loop, but it passes the value on
};

using ExitValues = SideTable<ValueId, ExitValue>;

class LoopRewriter {
 public:
  LoopRewriter(PassContext& context, Plan& plan, ExitValues& exit_values)
      : context_(context),
        plan_(plan),
        body_(plan.body),
        exit_values_(exit_values),
        header_(plan.loops[plan.loop].header),
        params_(context.scratch.copy(body_.params(header_))),
        results_(context.scratch.array<ValueId>(plan.reductions.size())),
        code_(context.builder()),
        untouched_(body_.add_block()),
        guards_(context, plan, untouched_) {}

  void run() {
    const Instr& first = body_[body_[header_].first];
    code_.set_location(first.location, first.inline_site);
    body_[header_].is_remainder = true;
    resume_ = body_.add_block();
    const std::span<ValueId> passed =
        mapped(params_, [&](ValueId param) { return body_.add_param(resume_, body_.type_of(param)); });
    code_.move_to_end(resume_);
    code_.jump(header_, passed);
    for (u32 i = 0; i < results_.size(); ++i) results_[i] = guards_.first(plan_.reductions[i].param);
    code_.move_to_end(untouched_);
    resume_at(code_.constant(kI64, 0));

    const ValueId turns = guards_.count_safe_turns(plan_.tail_lanes != 0 ? plan_.tail_lanes : plan_.lanes);
    const BlockId start = body_.add_block();
    guards_.continue_at(start, {});
    code_.move_to_end(start);
    ValueId done = add_vector_loop(plan_.lanes, code_.constant(kI64, 0), turns);
    if (plan_.tail_lanes != 0) done = add_vector_loop(plan_.tail_lanes, done, turns);
    if (plan_.final_test) repeat_final_test(done);
    resume_at(done);
  }

 private:
  template <typename Mapping>
  std::span<ValueId> mapped(std::span<const ValueId> values, const Mapping& mapping) {
    const std::span<ValueId> result = context_.scratch.array<ValueId>(values.size());
    for (size_t i = 0; i < values.size(); ++i) result[i] = mapping(values[i]);
    return result;
  }

  // An affine value in that turn, or a reduction's result so far.
  ValueId state_of(ValueId value, ValueId turn) {
    return plan_.shape_of(value) == Shape::Reduction ? results_[plan_[value].reduction]
                                                     : guards_.in_turn(code_, value, turn);
  }

  void resume_at(ValueId turn) {
    code_.jump(resume_, mapped(params_, [&](ValueId param) { return state_of(param, turn); }));
  }

  // Gives the number of turns that are done after it.
  ValueId add_vector_loop(u32 lanes, ValueId from, ValueId turns) {
    const ValueId to = code_.binary(Op::And, turns, code_.constant(kI64, -i64{lanes}));
    if (plan_.tail_lanes == 0) {
      write_vector_loop(context_, plan_, guards_, code_, lanes, {from, to}, results_);
      return to;
    }
    const BlockId taken = body_.add_block();
    const BlockId skipped = body_.add_block();
    const BlockId joined = body_.add_block();
    const std::span<ValueId> results =
        mapped(results_, [&](ValueId result) { return body_.add_param(joined, body_.type_of(result)); });
    code_.branch(code_.compare(Op::Ne, from, to), taken, skipped);
    code_.move_to_end(skipped);
    code_.jump(joined, results_);
    code_.move_to_end(taken);
    write_vector_loop(context_, plan_, guards_, code_, lanes, {from, to}, results_);
    code_.jump(joined, results_);
    code_.move_to_end(joined);
    results_ = results;
    return to;
  }

  // Leaves the loop if the last turn that was done would have. The builder goes on where it would not.
  void repeat_final_test(ValueId done) {
    const FinalTest test = *plan_.final_test;
    const Instr comparison = *body_.definition(body_.operand(body_.terminator(test.block), 0));
    const ValueId last = code_.binary(Op::Sub, done, code_.constant(kI64, 1));
    const ValueId left = state_of(comparison.inline_operands[0], last);
    const ValueId holds = code_.compare(comparison.op, left, state_of(comparison.inline_operands[1], last));
    const std::array targets{body_.add_block(), body_.add_block()};
    code_.branch(holds, targets[0], targets[1]);

    const BlockId exit = body_.successors(test.block)[test.exit];
    const BlockId passer = body_.add_block();
    const BlockId joined = body_.add_block();
    ArenaVector<ValueId> read_later(context_.scratch);
    for (const ValueId value : plan_.values) {
      if (!plan_[value].is_read_later) continue;
      read_later.push_back(value);
      exit_values_[value] = {body_.add_param(joined, body_.type_of(value)), plan_.loop, passer};
    }
    body_.redirect_edge(test.block, test.exit, passer);
    code_.move_to_end(passer);
    code_.jump(joined, read_later.items());
    code_.move_to_end(joined);
    code_.jump(exit);
    code_.move_to_end(targets[test.exit]);
    code_.jump(joined, mapped(read_later.items(), [&](ValueId value) { return state_of(value, last); }));
    code_.move_to_end(targets[1 - test.exit]);
  }

  PassContext& context_;
  Plan& plan_;
  Body& body_;
  ExitValues& exit_values_;
  BlockId header_;
  std::span<const ValueId> params_;
  std::span<ValueId> results_;  // of the reductions, where the builder is
  Builder code_;
  BlockId untouched_;  // starts the scalar loop at its first turn
  BlockId resume_;
  Guards guards_;
};

void redirect_later_uses(Body& body, const LoopForest& loops, const ExitValues& exit_values) {
  for (const InstrId id : body.instr_ids()) {
    const BlockId block = body[id].block;
    for (u32 position = 0; block && position < body[id].operand_count; ++position) {
      const ValueId operand = body.operand(id, position);
      if (!exit_values.covers(operand)) continue;
      const ExitValue& exit = exit_values[operand];
      if (exit.param && block != exit.passer && !loops.contains(exit.loop, block))
        body.set_operand(id, position, exit.param);
    }
  }
}

// The place of the loop's first test, which is that of its `for` or `while`.
Location location_of(const Plan& plan) {
  const Body& body = plan.body;
  for (const BlockId block : plan.loops.blocks(plan.loop)) {
    for (const BlockId target : body.successors(block)) {
      if (!plan.loops.contains(plan.loop, target)) return body[body.terminator(block)].location;
    }
  }
  return body[body[plan.loops[plan.loop].header].first].location;
}

bool make_plan(PassContext& context, Plan& plan, LoopId loop) {
  plan.start(loop);
  if (!classify_loop(plan) || !choose_lanes(plan)) return false;
  if (!plan.aliases) plan.aliases.emplace(context);
  return check_dependences(plan) && is_profitable(plan);
}

std::string describe(const Plan& plan, bool is_accepted) {
  if (!is_accepted) return fmt::format("loop not vectorized: {}", plan.refusal);
  const u32 tests = plan.overlaps.size();
  return fmt::format("loop vectorized: {} lanes{}", plan.lanes,
                     tests == 0 ? "" : fmt::format(", after {} test{} for overlap", tests, tests == 1 ? "" : "s"));
}

}  // namespace
}  // namespace nx::vectorize

namespace nx {

Changed vectorize_loops(PassContext& context) {
  using namespace vectorize;
  Body& body = context.body;
  if (vector_register_bytes(context.module.target_of(body.function())) == 0) return Changed::Nothing;
  Plan plan(context);
  ExitValues exit_values(context.scratch, body.value_ids().size());
  Changed changed = Changed::Nothing;
  std::vector<std::pair<Location, std::string>> remarks;
  // From the last to the first, since the folding of one loop's guards may find new uses for an earlier one's values.
  const std::span<const BlockId> blocks = plan.loops.nested_order();
  for (size_t place = blocks.size(); place-- > 0;) {
    const BlockId header = blocks[place];
    const LoopId id = plan.loops.loop_of(header);
    if (!plan.loops.is_header(header) || !plan.loops[id].is_innermost || body[header].is_cold ||
        body[header].is_remainder)
      continue;
    const bool is_accepted = make_plan(context, plan, id);
    if (context.wants_remarks()) remarks.emplace_back(location_of(plan), describe(plan, is_accepted));
    if (!is_accepted) continue;
    LoopRewriter(context, plan, exit_values).run();
    changed = Changed::Blocks;
  }
  for (; !remarks.empty(); remarks.pop_back()) context.remark(remarks.back().first, remarks.back().second);
  if (changed == Changed::Nothing) return changed;
  redirect_later_uses(body, plan.loops, exit_values);
  return changed;
}

}  // namespace nx
