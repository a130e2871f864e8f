// backends/gpu/lower/rewriter.h: copies a body into a new one, where each value may become two of other types and each
// instruction any code. The control flow and its merge points stay.
#pragma once

#include <functional>

#include "backends/gpu/lower/lowering.h"
#include "backends/gpu/lower/number.h"

namespace nx::gpu {

using Numbers = std::vector<Number>;

class Rewriter {
 public:
  Rewriter(const Lowering& context, const Body& old);
  virtual ~Rewriter() = default;

  Body run();
  // After `run`.
  void move_regions(std::vector<Region>& regions);

 protected:
  // What stands for a value of this type.
  virtual std::vector<TypeId> types_for(TypeId type) const { return {type}; }
  virtual Numbers rewrite_constant(ValueId id) { return {number(body_.import_constant(old_, id))}; }
  // Gives what stands for the result. It sees no terminator.
  virtual Numbers rewrite(const Instr& instr) = 0;
  virtual Numbers rewrite_argument(ValueId argument, ValueId /*param*/) { return parts(argument); }
  // Of the switch that ends `block`. May change the cases.
  virtual Number rewrite_selector(BlockId block, std::vector<SwitchCase>& /*cases*/) {
    return operand(old_[old_.terminator(block)], 0);
  }
  // Runs in the entry block, before its first instruction.
  virtual void start() {}

  const Numbers& parts(ValueId old_value);
  Number operand(const Instr& instr, u32 position) { return parts(old_.operands(instr)[position])[0]; }
  Number number(ValueId value) { return {builder_, value}; }
  Number word(i64 bits) { return number(builder_.constant(kI32, bits)); }
  Number nullary(Op op) { return number(builder_.emit(op, kI32, {})); }
  // The same instruction on what stands for its operands.
  Numbers copy(const Instr& instr);

  // While `goes_on(state)`, the state becomes `step(state)`. Gives the last state.
  Numbers repeat(const Numbers& initial, const std::function<Number(const Numbers&)>& goes_on,
                 const std::function<Numbers(const Numbers&)>& step);
  Numbers branch(const Number& condition, const std::function<Numbers()>& if_true,
                 const std::function<Numbers()>& if_false);

  const Lowering& context_;
  const Body& old_;
  Arena arena_;
  BlockOrder order_;
  Body body_;
  Builder builder_;
  std::vector<Numbers> parts_;

 private:
  void rewrite_block(BlockId block);
  void rewrite_terminator(BlockId block);
  void jump(BlockId to, const Numbers& arguments);
  Numbers add_params(BlockId block, const Numbers& like);

  std::vector<BlockId> blocks_;
};

}  // namespace nx::gpu
