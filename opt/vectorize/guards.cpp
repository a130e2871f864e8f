// opt/vectorize/guards.cpp: counts the turns in which no check fails, no exit is taken and no accesses collide.
//
// Each requirement is tested for the first turn. It then holds until its two sides meet or one of them wraps. The
// counts are unsigned; one that overflows comes out too small, which only leaves more to the scalar loop.
#include "opt/vectorize/rewrite.h"

namespace nx::vectorize {
namespace {

u64 size_of_step(i64 step) { return step < 0 ? -static_cast<u64>(step) : static_cast<u64>(step); }

}  // namespace

Guards::Guards(PassContext& context, Plan& plan, BlockId scalar)
    : plan_(plan),
      code_(context.builder()),
      scalar_(scalar),
      firsts_(context.scratch.array<ValueId>(plan.values.size())) {
  const Loop& loop = plan.loops[plan.loop];
  for (const ValueId param : plan.body.params(loop.header)) firsts_[plan.place_of(param)] = plan.initial(param);
  const InstrId jump = plan.body.terminator(loop.entering);
  code_.move_before(jump);
  code_.move_to_end(loop.entering);
  plan.body.erase(jump);
}

ValueId Guards::first(ValueId value) {
  if (!plan_.is_inside(value)) return value;
  ValueId& known = firsts_[plan_.place_of(value)];
  if (known) return known;
  const Instr instr = *plan_.body.definition(value);
  std::array<ValueId, kInlineOperands> operands;
  for (u32 i = 0; i < instr.operand_count; ++i) operands[i] = first(instr.inline_operands[i]);
  return known =
             code_.emit({instr.op, instr.type, std::span(operands).first(instr.operand_count), instr.imm, instr.aux});
}

ValueId Guards::in_turn(Builder& code, ValueId value, ValueId turn) {
  const TypeId type = plan_.body.type_of(value);
  const i64 step = plan_.step_of(value);
  const ValueId start = first(value);
  if (step == 0) return start;
  const ValueId distance = code.binary(Op::Mul, turn, code.constant(kI64, step));
  return type == kPtr ? code.element(start, distance, 1)
                      : code.binary(Op::Add, start, code.resize(distance, type, true));
}

void Guards::expect(ValueId condition) {
  if (plan_.body.integer_constant(condition) == 1) return;
  const BlockId passed = plan_.body.add_block();
  const BlockId failed = plan_.body.add_block();
  code_.branch(condition, passed, failed);
  code_.move_to_end(failed);
  code_.jump(scalar_);
  code_.move_to_end(passed);
}

void Guards::continue_at(BlockId block, std::span<const ValueId> arguments) {
  code_.jump(block, arguments);
  code_.move_before(plan_.body.terminator(code_.block()));
}

ValueId Guards::first_number(ValueId value) {
  const ValueId start = first(value);
  return plan_.body.type_of(start) == kPtr ? code_.emit(Op::PtrToInt, kI64, {start}) : start;
}

// None stands for no limit.
ValueId Guards::fewer(ValueId a, ValueId b) { return a && b ? code_.binary(Op::MinU, a, b) : a ? a : b; }

ValueId Guards::steps_within(ValueId distance, i64 step) {
  return code_.binary(Op::DivU, code_.resize(distance, kI64, false), plan_.body.constant(kI64, size_of_step(step)));
}

// Like `turns_in_order`, it gives the number of the last good turn.
ValueId Guards::turns_until_wrap(ValueId value, bool is_signed) {
  const i64 step = plan_.step_of(value);
  const ValueId start = first_number(value);
  const TypeId type = plan_.body.type_of(start);
  const u64 least = is_signed ? u64{1} << (bit_width(type) - 1) : 0;
  if (step < 0) return steps_within(code_.binary(Op::Sub, start, plan_.body.constant(type, least)), step);
  return steps_within(code_.binary(Op::Sub, plan_.body.constant(type, least - 1), start), step);
}

// A side that moves toward the other cannot wrap before they meet.
ValueId Guards::turns_in_order(const Requirement& requirement) {
  const bool is_strict = requirement.kind == Requirement::Kind::Below;
  const ValueId a = first_number(requirement.a);
  const ValueId b = first_number(requirement.b);
  const i64 step_a = plan_.step_of(requirement.a);
  const i64 step_b = plan_.step_of(requirement.b);
  const Op test = requirement.is_signed ? (is_strict ? Op::LtS : Op::LeS) : (is_strict ? Op::LtU : Op::LeU);
  expect(code_.compare(test, a, b));
  ValueId last;
  if (step_a > step_b) {
    const ValueId gap =
        code_.binary(Op::Sub, code_.binary(Op::Sub, b, a), code_.constant(plan_.body.type_of(a), is_strict ? 1 : 0));
    const u64 closing = static_cast<u64>(step_a) - static_cast<u64>(step_b);
    last = code_.binary(Op::DivU, code_.resize(gap, kI64, false), plan_.body.constant(kI64, closing));
  }
  if (step_a < 0) last = fewer(last, turns_until_wrap(requirement.a, requirement.is_signed));
  if (step_b > 0) last = fewer(last, turns_until_wrap(requirement.b, requirement.is_signed));
  return last;
}

ValueId Guards::turns_allowed(u32 place) {
  using enum Requirement::Kind;
  const Requirement& requirement = plan_.requirements[place];
  ValueId count;
  switch (requirement.kind) {
    case True: expect(first(requirement.a)); break;
    case False: expect(code_.unary(Op::Not, first(requirement.a))); break;
    case NoWrap: count = turns_until_wrap(requirement.a, requirement.is_signed); break;
    case Below:
    case AtMost: count = turns_in_order(requirement); break;
    case Unequal: {
      const ValueId a = first_number(requirement.a);
      const ValueId b = first_number(requirement.b);
      const auto closing = static_cast<i64>(static_cast<u64>(plan_.step_of(requirement.a)) -
                                            static_cast<u64>(plan_.step_of(requirement.b)));
      expect(code_.compare(Op::Ne, a, b));
      if (closing != 0)
        count = steps_within(closing > 0 ? code_.binary(Op::Sub, b, a) : code_.binary(Op::Sub, a, b), closing);
    }
  }
  // The turn in which the final test fails is a whole turn too.
  const bool is_final = plan_.final_test && plan_.final_test->requirement == place;
  const i64 extra = (requirement.kind == Unequal ? 0 : 1) + (is_final ? 1 : 0);
  return count ? code_.binary(Op::Add, count, code_.constant(kI64, extra)) : count;
}

ValueId Guards::first_address(const Access& access) {
  return code_.binary(Op::Add, first_number(access.pointer), code_.constant(kI64, access.offset));
}

ValueId Guards::are_apart(const Access& earlier, const Access& later, ValueId turns) {
  const auto number = [&](u64 value) { return plan_.body.constant(kI64, value); };
  if (earlier.step == later.step && earlier.size == later.size) {
    const ValueId behind = first_address(earlier.step > 0 ? earlier : later);
    const ValueId ahead = code_.binary(Op::Sub, first_address(earlier.step > 0 ? later : earlier), behind);
    return code_.compare(Op::GeU, code_.binary(Op::Sub, ahead, number(1)), number(u64{plan_.lanes} * earlier.size - 1));
  }
  const auto extent = [&](const Access& access) {
    const ValueId bytes = access.step == 0 ? number(access.size) : code_.binary(Op::Mul, turns, number(access.size));
    const ValueId start = first_address(access);
    if (access.step >= 0) return std::array{start, code_.binary(Op::Add, start, bytes)};
    const ValueId end = code_.binary(Op::Add, start, number(access.size));
    return std::array{code_.binary(Op::Sub, end, bytes), end};
  };
  const std::array extents{extent(earlier), extent(later)};
  const ValueId is_below = code_.compare(Op::LeU, extents[0][1], extents[1][0]);
  return code_.binary(Op::Or, is_below, code_.compare(Op::LeU, extents[1][1], extents[0][0]));
}

ValueId Guards::count_safe_turns(u32 fewest) {
  ValueId turns;
  ValueId tested;
  const auto test_count = [&] {
    if (turns != tested) expect(code_.compare(Op::GeU, turns, code_.constant(kI64, fewest)));
    tested = turns;
  };
  // The loop's own test, which is mostly the last, comes first: a short run then pays for no other.
  for (u32 place = plan_.requirements.size(); place-- > 0;) {
    if (!plan_.requirements[place].is_anchored) turns = fewer(turns, turns_allowed(place));
    if (!tested) test_count();
  }
  for (u32 place = 0; place < plan_.requirements.size(); ++place) {
    if (plan_.requirements[place].is_anchored) turns = fewer(turns, turns_allowed(place));
  }
  if (!turns) turns = code_.constant(kI64, 0);
  test_count();
  for (const Overlap pair : plan_.overlaps)
    expect(are_apart(plan_.accesses[pair.earlier], plan_.accesses[pair.later], turns));
  return turns;
}

}  // namespace nx::vectorize
