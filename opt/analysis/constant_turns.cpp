#include "opt/analysis/constant_turns.h"

#include <unordered_map>

#include "ir/rules/fold.h"
#include "opt/edit/edges.h"

namespace nx {
namespace {

// The exit must be a `br_cond` that every iteration reaches.
std::optional<ConstantTurns> find_only_exit(PassContext& context, LoopId id) {
  std::optional<ConstantTurns> found;
  for (const BlockId block : context.loops().blocks(id)) {
    for (const BlockId successor : context.body.successors(block)) {
      if (context.loops().contains(id, successor)) continue;
      if (found) return std::nullopt;
      found = {block, successor};
    }
  }
  if (!found || !ends_in(context.body, found->exit, Op::BrCond)) return std::nullopt;
  return context.dominators().dominates(found->exit, context.loops()[id].latch) ? found : std::nullopt;
}

// The constants that values have in one iteration. A value that has none stands for itself.
class Iteration {
 public:
  Iteration(Body& body, std::span<const BlockId> blocks, std::span<const ValueId> arguments) : body_(body) {
    for (u32 i = 0; i < arguments.size(); ++i) {
      if (body.is_constant(arguments[i])) constants_[body.params(blocks[0])[i].index] = arguments[i];
    }
    for (const BlockId block : blocks) {
      for (const InstrId id : body.instrs_in(block)) evaluate(body[id]);
    }
  }

  ValueId operator[](ValueId id) const {
    const auto found = constants_.find(id.index);
    return found != constants_.end() ? found->second : id;
  }

 private:
  void evaluate(const Instr& instr) {
    if (instr.result_count != 1 || instr.operand_count == 0 || instr.operand_count > Expression::kMostOperands) return;
    Expression expression = expression_of(body_, instr);
    for (u32 i = 0; i < instr.operand_count; ++i) expression.operands[i] = (*this)[expression.operands[i]];
    if (const ValueId constant = fold_constants(body_, expression)) constants_[instr.result.index] = constant;
  }

  Body& body_;
  std::unordered_map<u32, ValueId> constants_;
};

}  // namespace

std::optional<ConstantTurns> find_constant_turns(PassContext& context, LoopId id, u32 most) {
  Body& body = context.body;
  const Loop& loop = context.loops()[id];
  if (!loop.entering || !loop.latch) return std::nullopt;
  std::optional<ConstantTurns> found = find_only_exit(context, id);
  if (!found) return std::nullopt;
  const std::span<ValueId> arguments = context.scratch.copy(body.operands(body.terminator(loop.entering)));
  for (; found->turns <= most; ++found->turns) {
    const Iteration iteration(body, context.loops().blocks(id), arguments);
    const std::optional<i64> condition =
        body.integer_constant(iteration[body.operand(body.terminator(found->exit), 0)]);
    if (!condition) break;
    if (body.successors(found->exit)[taken_successor(body, found->exit, *condition)] == found->outside) return found;
    for (u32 i = 0; i < arguments.size(); ++i) arguments[i] = iteration[body.operand(body.terminator(loop.latch), i)];
  }
  return std::nullopt;
}

}  // namespace nx
