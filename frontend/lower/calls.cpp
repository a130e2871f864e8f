// frontend/lower/calls.cpp: both ends of a call: sending and receiving arguments and results as a Convention says.
#include "frontend/lower/body_lowerer.h"
#include "frontend/lower/repack.h"

namespace nx::front::lowering {
namespace {

Operand take(std::span<const ValueId>& values, size_t count) {
  Operand taken;
  for (const ValueId value : values.first(count)) taken.push(value);
  values = values.subspan(count);
  return taken;
}

}  // namespace

void BodyLowerer::receive_parameters() {
  const std::span<const ValueId> params = body().params(kEntryBlock);
  operands_.assign(params.begin(), params.end());
  std::span<const ValueId> values = operands_;
  result_pointer_ = convention_->result.route == Route::Borrowed ? take(values, 1)[0] : ValueId();
  u32 position = 0;
  for (const Passage& passage : lowered_.conventions.parameters(*convention_)) {
    declare_local(LocalId(position++), receive(passage, values));
  }
}

// Takes one argument or result off the front of `values`.
Operand BodyLowerer::receive(const Passage& passage, std::span<const ValueId>& values) {
  const std::span<const Part> parts = shapes_.parts(passage.type);
  switch (passage.route) {
    case Route::Parts: return take(values, parts.size());
    case Route::Borrowed:
    case Route::Copied: return read({passage.type, {}, {take(values, 1)[0]}});
    case Route::Widened: {
      const PlacedValue wide{0, take(values, 1)[0]};
      return Operand(repack(*builder_, {&wide, 1}, parts[0]));
    }
    case Route::Pieces: break;
  }
  const Operand pieces = take(values, passage.abi.piece_count);
  if (shapes_.is_split(passage.type)) return repack(*builder_, passage.abi.pieces(), pieces, parts);
  const ValueId slot = builder_->stack_slot(kLargestRegisterAggregate, kLargestRegisterAggregate);
  store_parts(passage.abi.pieces(), {slot}, pieces);
  return Operand(slot);
}

// Appends one argument or result to `operands_`.
void BodyLowerer::send(const Passage& passage, const Operand& value) {
  const bool is_split = shapes_.is_split(passage.type);
  Operand sent = value;
  if (passage.route == Route::Widened) {
    sent = Operand(builder_->resize(value[0], kI32, types_[passage.type].is_signed));
  } else if (passage.route == Route::Pieces && is_split) {
    sent = repack(*builder_, shapes_.parts(passage.type), value, passage.abi.pieces());
  } else if (passage.route == Route::Pieces) {
    // The last piece may reach past the value's end.
    const ValueId slot = builder_->stack_slot(kLargestRegisterAggregate, kLargestRegisterAggregate);
    copy_bytes({slot}, {value[0]}, types_[passage.type].size);
    sent = load_parts(passage.abi.pieces(), {slot});
  } else if (passage.route == Route::Copied || (passage.route == Route::Borrowed && is_split)) {
    const Place copy = temporary(passage.type);
    write(copy, value);
    sent = Operand(copy.address.pointer);
  }
  operands_.insert(operands_.end(), sent.values().begin(), sent.values().end());
}

Operand BodyLowerer::lower_call(NodeId node, const Place* result) {
  const size_t first = arguments_.size();
  const Callee callee = evaluate_call(node);
  const Operand value = call(callee, first, result);
  if (facts(node).meaning != Meaning::CallPointer && program_.instances[facts(node).instance()].never_returns) {
    builder_->insert({Op::Unreachable});
    body()[builder_->block()].is_cold = builder_->block() != kEntryBlock;
    is_reachable_ = false;
  }
  return value;
}

void BodyLowerer::push_arguments(std::span<const NodeId> nodes) {
  for (const NodeId node : nodes) {
    const Operand value = evaluate(node);
    arguments_.push_back({type_of(node), value});
  }
}

// Leaves the arguments on `arguments_`.
Callee BodyLowerer::evaluate_call(NodeId node) {
  const NodeFacts& found = facts(node);
  Callee callee;
  if (found.meaning == Meaning::CallPointer) {
    callee.type = type_of(tree().child(node, 0));
    callee.pointer = scalar(tree().child(node, 0));
  } else {
    callee = callee_of(found.instance());
  }
  if (found.meaning == Meaning::CallMethod) {
    const NodeId receiver = tree().receiver(node);
    push_arguments({&receiver, 1});
  }
  push_arguments(tree().arguments(node));
  locate(tree().called_name(node));
  return callee;
}

// Two files may declare one `extern` with different types. It is one function, so one of them calls its address.
Callee BodyLowerer::callee_of(InstanceId id) const {
  const Instance& instance = program_.instances[id];
  const FuncId function = lowered_.functions[id];
  const SignatureId signature = lowered_.conventions.of(instance.type, abi_of(instance)).signature;
  if (lowered_.module.functions[function].signature == signature) return {instance.type, abi_of(instance), function};
  return {instance.type, Abi::C, {}, body().address_of(function)};
}

// Fills `operands_`, and takes the arguments off `arguments_`.
void BodyLowerer::send_arguments(const Callee& callee, size_t first_argument, ValueId result_pointer) {
  const std::span<const Passage> passages =
      lowered_.conventions.parameters(lowered_.conventions.of(callee.type, callee.abi));
  operands_.clear();
  if (callee.pointer) operands_.push_back(callee.pointer);
  if (result_pointer) operands_.push_back(result_pointer);
  for (size_t i = 0; i < passages.size(); ++i) send(passages[i], arguments_[first_argument + i].value);
  if (types_[callee.type].is_variadic) send_variadic(std::span(arguments_).subspan(first_argument + passages.size()));
  arguments_.resize(first_argument);
}

void BodyLowerer::send_variadic(std::span<const Argument> arguments) {
  const VariadicPassing passing = variadic_passing(lowered_.module.target.arch);
  const u32 most_bytes = 8 * static_cast<u32>(arguments.size());
  const ValueId buffer = passing == VariadicPassing::InBuffer ? builder_->stack_slot(most_bytes, 8) : ValueId();
  u32 used = 0;
  for (const Argument& argument : arguments) {
    ValueId value = argument.value[0];
    const TypeId type = body().type_of(value);
    if (type == kF32) value = builder_->emit(Op::F32ToF64, kF64, {value});
    if (size_of(type) < 4) value = builder_->resize(value, kI32, types_[argument.type].is_signed);
    if (is_float(type) && passing == VariadicPassing::AsIntegers) value = builder_->bitcast(value, kI64);
    if (!buffer) {
      operands_.push_back(value);
      continue;
    }
    // C's pointers have four bytes there.
    if (type == kPtr) value = builder_->resize(builder_->emit(Op::PtrToInt, kI64, {value}), kI32, false);
    const u32 size = size_of(body().type_of(value));
    used = static_cast<u32>(align_up(used, size)) + size;
    builder_->store(buffer, value, used - size);
  }
  if (buffer) operands_.push_back(buffer);
}

Operand BodyLowerer::call(const Callee& callee, size_t first_argument, const Place* result) {
  const Convention& convention = lowered_.conventions.of(callee.type, callee.abi);
  const Passage& returned = convention.result;
  Place filled;
  if (returned.route == Route::Borrowed) filled = result != nullptr ? *result : temporary(returned.type);
  send_arguments(callee, first_argument, filled.type ? pointer_to(filled.address) : ValueId());
  const IdRange<ValueId> results = callee.pointer ? builder_->call_indirect(convention.signature, operands_)
                                                  : builder_->call(callee.function, operands_);
  if (filled.type) return result != nullptr ? Operand() : read(filled);

  Operand raw;
  for (const ValueId value : results) raw.push(value);
  std::span<const ValueId> values = raw.values();
  const Operand value = receive(returned, values);
  if (result != nullptr) write(*result, value);
  return value;
}

Operand BodyLowerer::call_runtime(RuntimeFunction function, std::initializer_list<Operand> arguments) {
  const size_t first = arguments_.size();
  for (const Operand& value : arguments) arguments_.push_back({.value = value});
  return call(callee_of(program_.runtime(function)), first, nullptr);
}

void BodyLowerer::lower_tail_call(NodeId node) {
  const size_t first = arguments_.size();
  Callee callee = evaluate_call(node);
  if (!callee.pointer) callee.pointer = body().address_of(callee.function);
  send_arguments(callee, first, result_pointer_);
  builder_->insert({Op::TailCall, kVoid, operands_, 0, convention_->signature.index});
  is_reachable_ = false;
}

// Where a `return` puts its value until the deferred code has run.
Place BodyLowerer::result_place() {
  const SourceTypeId type = convention_->result.type;
  return result_pointer_ && !shapes_.is_split(type) ? Place{type, {}, {result_pointer_}} : fresh(type);
}

void BodyLowerer::return_from(const Place& result) {
  const Location location = builder_->location();
  run_defers(0);
  if (!is_reachable_) return;
  builder_->set_location(location);
  operands_.clear();
  if (!result_pointer_) {
    send(convention_->result, read(result));
  } else if (!result.is_in_memory()) {
    write({result.type, {}, {result_pointer_}}, read(result));
  }
  if (instance_->stage) {
    send_stage_outputs();
  } else if (convention_->returns_result_pointer) {
    operands_.push_back(result_pointer_);
  }
  builder_->return_values(operands_);
  is_reachable_ = false;
}

}  // namespace nx::front::lowering
