// opt/if_convert.cpp: replaces a branch around a little pure arithmetic by `select`, and joins two tests of one value
// that lead to the same place into one.
// Needs: split edges, and keeps them. Keeps valid: nothing. Cost: linear.
#include "ir/comparisons.h"
#include "ir/op_info.h"
#include "ir/target/costs.h"
#include "opt/edit/edges.h"
#include "opt/passes.h"

namespace nx {
namespace {

constexpr u32 kNotSpeculable = 1000;

class IfConversion {
 public:
  explicit IfConversion(PassContext& context)
      : context_(context),
        body_(context.body),
        builder_(context.builder()),
        costs_(costs_of(context.module.target_of(body_.function()))) {}

  // Backwards, so that an inner branch is gone by the time that the one around it is looked at.
  Changed run() {
    const std::span<const BlockId> blocks = context_.order().blocks();
    bool changed = false;
    for (size_t i = blocks.size(); i-- > 0;) {
      if (body_[blocks[i]].is_erased || body_[blocks[i]].is_cold || !ends_in(body_, blocks[i], Op::BrCond)) continue;
      changed |= join_tests(blocks[i], 0) || join_tests(blocks[i], 1);
      changed |= convert_diamond(blocks[i]);
    }
    return changed ? Changed::Blocks : Changed::Nothing;
  }

 private:
  ValueId condition_of(BlockId block) const { return body_.resolve(body_.operand(body_.terminator(block), 0)); }

  // Of all but the terminator.
  u32 speculation_cost(BlockId block) const {
    u32 cost = 0;
    for (InstrId id = body_[block].first; body_[id].next && cost < kNotSpeculable; id = body_[id].next) {
      cost += is_pure(body_[id].op) && !is_vector(body_[id].type) ? costs_.of(body_[id].op) : kNotSpeculable;
    }
    return body_[block].is_cold ? kNotSpeculable : cost;
  }

  void speculate(BlockId from, BlockId to) {
    while (body_[body_[from].first].next) body_.move(body_[from].first, to, body_.terminator(to));
  }

  u32 select_cost(ValueId condition, ValueId a, ValueId b) const {
    const TypeId type = body_.type_of(a);
    if (a == b) return 0;
    if (!is_float(type)) return is_vector(type) ? kNotSpeculable : costs_.of(Op::Select);
    const Instr* test = body_.definition(condition);
    const bool is_extreme = test != nullptr && test->op == Op::FLt &&
                            std::minmax(a, b) == std::minmax(test->inline_operands[0], test->inline_operands[1]);
    return is_extreme ? costs_.of(Op::FMin) : costs_.float_select;
  }

  bool convert_diamond(BlockId block) {
    const BlockId if_true = body_.successors(block)[0];
    const BlockId if_false = body_.successors(block)[1];
    if (!ends_in(body_, if_true, Op::Br) || !ends_in(body_, if_false, Op::Br)) return false;
    const BlockId join = body_.successors(if_true)[0];
    if (body_.successors(if_false)[0] != join) return false;
    const ValueId condition = condition_of(block);
    u32 cost = speculation_cost(if_true) + speculation_cost(if_false);
    for (const ValueId param : body_.params(join)) {
      cost += select_cost(condition, argument_from(body_, if_true, param), argument_from(body_, if_false, param));
    }
    if (cost > costs_.branch) return false;

    speculate(if_true, block);
    speculate(if_false, block);
    builder_.move_before(body_.terminator(block));
    ArenaVector<ValueId> arguments(context_.scratch);
    for (const ValueId param : body_.params(join)) {
      arguments.push_back(
          builder_.select(condition, argument_from(body_, if_true, param), argument_from(body_, if_false, param)));
    }
    replace_with_jump(body_, block, join, arguments.items());
    body_.erase_block(if_true);
    body_.erase_block(if_false);
    absorb_successor(body_, block, kMostAbsorbed);
    return true;
  }

  // The value that a condition compares with a constant by order, or none.
  ValueId ordered_value(ValueId condition) const {
    const Instr* test = body_.definition(condition);
    if (test == nullptr || !is_integer_comparison(test->op) || test->op == Op::Eq || test->op == Op::Ne) return {};
    return body_.is_constant(test->inline_operands[1]) ? body_.resolve(test->inline_operands[0]) : ValueId{};
  }

  // `low <= x && x < high` becomes one unsigned comparison. `side` is where the first test leads to the second.
  bool join_tests(BlockId block, u32 side) {
    const BlockId second = body_.successors(block)[side];
    const BlockId skipped = body_.successors(block)[1 - side];
    if (!ends_in(body_, second, Op::BrCond) || speculation_cost(second) > costs_.of(Op::LtS)) return false;
    const ValueId value = ordered_value(condition_of(block));
    if (!value || value != ordered_value(condition_of(second))) return false;
    const u32 second_side = are_same_jumps(body_, skipped, body_.successors(second)[1]) ? 0 : 1;
    if (!are_same_jumps(body_, skipped, body_.successors(second)[1 - second_side])) return false;

    speculate(second, block);
    builder_.move_before(body_.terminator(block));
    const auto leading_to = [&](BlockId from, u32 position) {
      return position == 0 ? condition_of(from) : builder_.unary(Op::Not, condition_of(from));
    };
    const ValueId first_passes = leading_to(block, side);
    const ValueId both_pass = builder_.binary(Op::And, first_passes, leading_to(second, second_side));
    const BlockId passed = body_.successors(second)[second_side];
    body_.erase_block(body_.successors(second)[1 - second_side]);
    body_.erase_block(second);
    body_.set_operand(body_.terminator(block), 0, both_pass);
    body_.redirect_edge(block, 0, passed);
    body_.redirect_edge(block, 1, skipped);
    return true;
  }

  // A longer block could not be speculated anyway, and moving it again and again would be quadratic.
  static constexpr u32 kMostAbsorbed = 8;

  PassContext& context_;
  Body& body_;
  Builder builder_;
  Costs costs_;
};

}  // namespace

Changed convert_ifs(PassContext& context) { return IfConversion(context).run(); }

}  // namespace nx
