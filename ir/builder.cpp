#include "ir/builder.h"

#include "ir/rules/fold.h"

namespace nx {

void Builder::start_function(FuncId function) {
  body_.reset(function);
  for (const Param& param : module_.signature_of(function).params) body_.add_param(kEntryBlock, param.type);
  move_to_end(kEntryBlock);
  set_location(module_.functions[function].location);
}

void Builder::move_before(InstrId id) {
  const Instr& instr = body_[id];
  block_ = instr.block;
  before_ = id;
  set_location(instr.location, instr.inline_site);
}

InstrId Builder::insert(const InstrSpec& spec) {
  const InstrId id = body_.insert(spec, block_, before_);
  body_[id].location = location_;
  body_[id].inline_site = inline_site_;
  return id;
}

ValueId Builder::emit(const InstrSpec& spec) {
  if (folds_left_ == 0 || spec.operands.size() > Expression::kMostOperands) return body_[insert(spec)].result;
  Expression expression = expression_of(body_, spec);
  if (spec.op == Op::Check && body_.integer_constant(expression.operands[0]) == 1) return {};
  --folds_left_;
  const ValueId value = fold(*this, expression);
  ++folds_left_;
  if (value) return value;
  Instr& instr = body_[insert(expression.spec())];
  // Within another fold, the rules had less room than they will have later.
  if (folds_left_ == kDeepestFold) instr.folded_as = fingerprint(instr);
  return instr.result;
}

ValueId Builder::resize(ValueId value, TypeId type, bool is_signed) {
  const TypeId from = body_.type_of(value);
  if (from == type) return value;
  if (size_of(type) < size_of(from)) return emit(Op::Trunc, type, {value});
  return emit(is_signed && from != kBool ? Op::Sext : Op::Zext, type, {value});
}

ValueId Builder::stack_slot(u32 size, u32 alignment) {
  const InstrId id = body_.insert({Op::Alloca, kPtr, {}, size, alignment}, kEntryBlock, body_[kEntryBlock].first);
  body_[id].location = location_;
  body_[id].inline_site = inline_site_;
  return body_[id].result;
}

IdRange<ValueId> Builder::call(FuncId callee, std::span<const ValueId> arguments) {
  const InstrId id = insert({Op::Call, kVoid, arguments, 0, callee.index});
  body_.add_results(id, module_.signature_of(callee).results);
  return body_.results(id);
}

IdRange<ValueId> Builder::call_indirect(SignatureId signature, std::span<const ValueId> pointer_and_arguments) {
  const InstrId id = insert({Op::CallIndirect, kVoid, pointer_and_arguments, 0, signature.index});
  body_.add_results(id, module_.signatures[signature].results);
  return body_.results(id);
}

void Builder::jump(BlockId to, std::span<const ValueId> arguments) {
  insert({Op::Br, kVoid, arguments});
  body_.add_edge(block_, to);
}

void Builder::branch(ValueId condition, BlockId if_true, BlockId if_false) {
  insert({Op::BrCond, kVoid, {&condition, 1}});
  body_.add_edge(block_, if_true);
  body_.add_edge(block_, if_false);
}

void Builder::switch_on(ValueId value, std::span<const BlockId> successors, std::span<const SwitchCase> cases) {
  insert({Op::Switch, kVoid, {&value, 1}});
  for (const BlockId successor : successors) body_.add_edge(block_, successor);
  for (const SwitchCase& added : cases) body_.add_case(block_, added);
}

}  // namespace nx
