#include "opt/vectorize/plan.h"

#include "ir/op_info.h"

namespace nx::vectorize {

Plan::Plan(PassContext& context)
    : body(context.body),
      loops(context.loops()),
      dominators(context.dominators()),
      target(context.module.target_of(body.function())),
      values(context.scratch),
      reductions(context.scratch),
      requirements(context.scratch),
      accesses(context.scratch),
      overlaps(context.scratch),
      places_(context.scratch, body.value_ids().size()),
      facts_(context.scratch) {}

void Plan::start(LoopId id) {
  loop = id;
  values.clear();
  reductions.clear();
  requirements.clear();
  accesses.clear();
  overlaps.clear();
  facts_.clear();
  final_test.reset();
  turns.reset();
}

Facts& Plan::add_value(ValueId value) {
  places_[value] = values.size();
  values.push_back(value);
  facts_.push_back({});
  return facts_.back();
}

Facts Plan::facts_of(ValueId value) const {
  return is_inside(value) ? facts_[places_[value]] : Facts{.start = start_of(body, value)};
}

Op as_less_than(Op op) {
  switch (op) {
    case Op::GtS: return Op::LtS;
    case Op::GeS: return Op::LeS;
    case Op::GtU: return Op::LtU;
    case Op::GeU: return Op::LeU;
    default: return op;
  }
}

Op vector_op_for(Op op) {
  switch (op) {
    case Op::Shl: return Op::VShlLanes;
    case Op::ShrS: return Op::VShrSLanes;
    case Op::ShrU: return Op::VShrULanes;
    case Op::FmaF32: return Op::VFFma;
    default: break;
  }
  for (const Op candidate : all_ops()) {
    if (op_info(candidate).lane_op == op && op_info(candidate).relation != Relation::LowLanes) return candidate;
  }
  return Op::None;
}

}  // namespace nx::vectorize
