#include "opt/vectorize/plan.h"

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

ValueFacts& Plan::add_value(ValueId value) {
  places_[value] = values.size();
  values.push_back(value);
  facts_.push_back({});
  return facts_.back();
}

ValueFacts Plan::facts_of(ValueId value) const {
  return is_inside(value) ? facts_[places_[value]] : ValueFacts{.start = start_of(body, value)};
}

}  // namespace nx::vectorize
