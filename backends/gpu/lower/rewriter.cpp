#include "backends/gpu/lower/rewriter.h"

#include "ir/op_info.h"

namespace nx::gpu {

Rewriter::Rewriter(const Lowering& context, const Body& old)
    : context_(context),
      old_(old),
      order_(old, arena_),
      builder_(context.module, body_),
      parts_(old.value_ids().size()),
      blocks_(old.block_ids().size()) {
  builder_.start_function(old.function());
  builder_.set_folding(true);
}

Body Rewriter::run() {
  blocks_[kEntryBlock.index] = kEntryBlock;
  for (const ValueId param : old_.params(kEntryBlock)) {
    const ValueId copy = body_.params(kEntryBlock)[old_[param].position];
    body_[copy].space = old_[param].position == 0 ? AddressSpace::Constant : AddressSpace::Global;
    parts_[param.index] = {number(copy)};
  }
  for (const BlockId block : order_.blocks().subspan(1)) {
    blocks_[block.index] = body_.add_block();
    for (const ValueId param : old_.params(block)) {
      for (const TypeId type : types_for(old_.type_of(param)))
        parts_[param.index].push_back(number(body_.add_param(blocks_[block.index], type)));
    }
  }
  start();
  for (const BlockId block : order_.blocks()) rewrite_block(block);
  return body_;
}

void Rewriter::move_regions(std::vector<Region>& regions) {
  for (Region& region : regions) {
    const Numbers& moved = parts_[region.base.index];
    region.base = moved.empty() ? ValueId() : moved[0].value();
  }
}

void Rewriter::rewrite_block(BlockId block) {
  const BlockId first = blocks_[block.index];
  if (block != kEntryBlock) builder_.move_to_end(first);
  for (const InstrId id : old_.instrs_in(block)) {
    builder_.set_location(old_[id].location);
    if (is_terminator(old_[id].op)) break;
    Numbers result = rewrite(old_[id]);
    for (const Number& part : result) part.value();
    if (old_[id].result_count > 0) parts_[old_[id].result.index] = std::move(result);
  }
  rewrite_terminator(block);
  if (!old_[block].merge) return;
  const bool branches = old_.successors(block).size() > 1;
  body_[branches ? builder_.block() : first].merge = blocks_[old_[block].merge.index];
}

void Rewriter::rewrite_terminator(BlockId block) {
  const Instr& last = old_[old_.terminator(block)];
  std::vector<BlockId> successors;
  for (const BlockId successor : old_.successors(block)) successors.push_back(blocks_[successor.index]);
  if (last.op == Op::Br) {
    Numbers arguments;
    for (const ValueId param : old_.params(old_.successors(block)[0])) {
      for (const Number& part : rewrite_argument(old_.operands(last)[old_[param].position], param))
        arguments.push_back(part);
    }
    jump(successors[0], arguments);
  } else if (last.op == Op::BrCond) {
    builder_.branch(operand(last, 0).value(), successors[0], successors[1]);
  } else if (last.op == Op::Switch) {
    std::vector<SwitchCase> cases(old_.cases(block).begin(), old_.cases(block).end());
    const ValueId selector = rewrite_selector(block, cases).value();
    builder_.switch_on(selector, successors, cases);
  } else {
    copy(last);
  }
}

const Numbers& Rewriter::parts(ValueId old_value) {
  Numbers& found = parts_[old_value.index];
  if (found.empty()) found = rewrite_constant(old_value);
  return found;
}

Numbers Rewriter::copy(const Instr& instr) {
  if (instr.op == Op::Alloca) return {number(builder_.stack_slot(static_cast<u32>(instr.imm), instr.aux))};
  std::vector<ValueId> operands;
  for (u32 i = 0; i < instr.operand_count; ++i) operands.push_back(operand(instr, i).value());
  const TypeId type = instr.type == kVoid ? kVoid : types_for(instr.type)[0];
  const InstrSpec spec{instr.op, type, operands, instr.imm, instr.aux};
  const bool is_arithmetic = op_info(instr.op).family < Family::Memory;
  const ValueId result = is_arithmetic ? builder_.emit(spec) : body_[builder_.insert(spec)].result;
  return result ? Numbers{number(result)} : Numbers{};
}

void Rewriter::jump(BlockId to, const Numbers& arguments) {
  std::vector<ValueId> values;
  for (const Number& argument : arguments) values.push_back(argument.value());
  builder_.jump(to, values);
}

Numbers Rewriter::add_params(BlockId block, const Numbers& like) {
  Numbers params;
  for (const Number& item : like) params.push_back(number(body_.add_param(block, item.type())));
  return params;
}

Numbers Rewriter::repeat(const Numbers& initial, const std::function<Number(const Numbers&)>& goes_on,
                         const std::function<Numbers(const Numbers&)>& step) {
  const BlockId header = body_.add_block();
  const BlockId turn = body_.add_block();
  const BlockId after = body_.add_block();
  Numbers state = add_params(header, initial);
  body_[header].merge = after;
  jump(header, initial);
  builder_.move_to_end(header);
  builder_.branch(goes_on(state).value(), turn, after);
  builder_.move_to_end(turn);
  jump(header, step(state));
  builder_.move_to_end(after);
  return state;
}

Numbers Rewriter::branch(const Number& condition, const std::function<Numbers()>& if_true,
                         const std::function<Numbers()>& if_false) {
  if (const std::optional<i64> known = condition.known()) return *known != 0 ? if_true() : if_false();
  const BlockId yes = body_.add_block();
  const BlockId no = body_.add_block();
  const BlockId after = body_.add_block();
  body_[builder_.block()].merge = after;
  builder_.branch(condition.value(), yes, no);
  builder_.move_to_end(yes);
  const Numbers first = if_true();
  Numbers results = add_params(after, first);
  jump(after, first);
  builder_.move_to_end(no);
  jump(after, if_false());
  builder_.move_to_end(after);
  return results;
}

}  // namespace nx::gpu
