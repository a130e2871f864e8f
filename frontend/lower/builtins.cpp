// frontend/lower/builtins.cpp: the predeclared functions, and intrinsics, whose rows say how to call them.
#include "frontend/lower/body_lowerer.h"
#include "frontend/lower/repack.h"
#include "ir/op_info.h"
#include "support/check.h"

namespace nx::front::lowering {
namespace {

Op arithmetic_op(Builtin builtin, const SourceType& lane) {
  const bool is_real = lane.kind == SourceTypeKind::Float;
  switch (builtin) {
    case Builtin::Min: return is_real ? Op::FMin : lane.is_signed ? Op::MinS : Op::MinU;
    case Builtin::Max: return is_real ? Op::FMax : lane.is_signed ? Op::MaxS : Op::MaxU;
    case Builtin::Abs: return is_real ? Op::FAbs : lane.is_signed ? Op::Abs : Op::Copy;
    case Builtin::Sqrt: return Op::FSqrt;
    case Builtin::Floor: return Op::FFloor;
    case Builtin::Ceil: return Op::FCeil;
    case Builtin::Trunc: return Op::FTrunc;
    case Builtin::RoundEven: return Op::FRoundEven;
    case Builtin::Fma: return Op::FFma;
    default: internal_error("predeclared function {} reached lowering", static_cast<int>(builtin));
  }
}

bool has_vector_part(std::span<const Part> parts) {
  return std::any_of(parts.begin(), parts.end(), [](Part part) { return is_vector(part.type); });
}

}  // namespace

Operand BodyLowerer::lower_builtin(NodeId node) {
  const NodeFacts& found = facts(node);
  switch (found.builtin()) {
    case Builtin::Bitcast: return lower_bitcast(node);
    case Builtin::Assert: lower_assert(node); return {};
    case Builtin::Panic: {
      const Operand text = evaluate(tree().arguments(node)[0]);
      locate(tree().called_name(node));
      trap(TrapReason::Panic, text.values());
      return {};
    }
    case Builtin::Unwrap: return lower_unwrap(node);
    case Builtin::Or: return lower_or(node);
    case Builtin::Succeeded: return Operand(is_success(fallible_receiver(node)));
    case Builtin::Failed: return Operand(builder_->emit(Op::Not, kBool, {is_success(fallible_receiver(node))}));
    case Builtin::CpuHas:
      return call_runtime(RuntimeFunction::CpuProbe, {Operand(word(all_features()[found.detail].probe))});
    case Builtin::ProgramMain: return Operand(call_main());
    case Builtin::SourceFiles: return {body().address_of(lowered_.source_files), word(lowered_.module.files.size())};
    default: return Operand(lower_arithmetic(node));
  }
}

ValueId BodyLowerer::lower_arithmetic(NodeId node) {
  const NodeFacts& found = facts(node);
  Operand values;
  for (const NodeId argument : tree().arguments(node)) values.push(scalar(argument));
  if (found.builtin() == Builtin::Rotl || found.builtin() == Builtin::Rotr) {
    return rotate(found.builtin(), values[0], values[1]);
  }
  const TypeId type = shapes_.value_type(found.type);
  const Op op = arithmetic_op(found.builtin(), types_[types_.lane(found.type)]);
  if (op == Op::Copy) return values[0];
  if (values.count == 1) return by_lane(op, type, {values[0]});
  if (values.count == 2) return by_lane(op, type, {values[0], values[1]});
  return by_lane(op, type, {values[0], values[1], values[2]});
}

ValueId BodyLowerer::rotate(Builtin builtin, ValueId value, ValueId count) {
  const TypeId type = body().type_of(value);
  const bool is_left = builtin == Builtin::Rotl;
  if (!is_vector(type)) return shift(is_left ? Op::Rotl : Op::Rotr, value, count);
  const std::optional<i64> known = body().integer_constant(count);
  const ValueId back =
      known ? body().constant(kI64, -static_cast<u64>(*known)) : by_lane(Op::Neg, body().type_of(count), {count});
  const ValueId moved = shift(is_left ? Op::Shl : Op::ShrU, value, count);
  return builder_->binary(Op::VOr, moved, shift(is_left ? Op::ShrU : Op::Shl, value, back));
}

Operand BodyLowerer::lower_bitcast(NodeId node) {
  const NodeId argument = tree().arguments(node)[0];
  const SourceTypeId from = type_of(argument);
  const SourceTypeId to = facts(node).type;
  const Operand value = evaluate(argument);
  if (is_vector(shapes_.value_type(from)) && is_vector(shapes_.value_type(to))) {
    return Operand(builder_->bitcast(value[0], shapes_.value_type(to)));
  }
  if (shapes_.is_split(from) && shapes_.is_split(to) && !has_vector_part(shapes_.parts(from)) &&
      !has_vector_part(shapes_.parts(to))) {
    return repack(*builder_, shapes_.parts(from), value, shapes_.parts(to));
  }
  return read({to, {}, in_memory(hold(from, value)).address});
}

void BodyLowerer::lower_assert(NodeId node) {
  const std::span<const NodeId> arguments = tree().arguments(node);
  const ValueId condition = scalar(arguments[0]);
  const Operand text = arguments.size() > 1 ? evaluate(arguments[1]) : Operand();
  locate(tree().called_name(node));
  if (text.count == 0) return builder_->check(condition, TrapReason::Assert);
  const BlockId holds = body().add_block();
  const BlockId fails = body().add_block();
  builder_->branch(condition, holds, fails);
  if (variables_.keeps_merges()) body()[builder_->block()].merge = holds;
  enter(fails);
  trap(TrapReason::Assert, text.values());
  enter(holds);
}

void BodyLowerer::trap(TrapReason reason, std::span<const ValueId> text) {
  builder_->insert({Op::Trap, kVoid, text, 0, static_cast<u32>(reason)});
  body()[builder_->block()].is_cold = builder_->block() != kEntryBlock;
  is_reachable_ = false;
}

// The Option or Result that `unwrap` or `or` is called on, or that their receiver points to.
Place BodyLowerer::fallible_receiver(NodeId call) {
  const NodeId receiver = tree().receiver(call);
  if (facts(receiver).conversion == Conversion::Load) return {type_of(receiver), {}, {unconverted(receiver)[0]}};
  return place(receiver);
}

ValueId BodyLowerer::is_success(const Place& subject) {
  const ValueId tag = tag_of(subject);
  return builder_->compare(Op::Ne, tag, builder_->constant(body().type_of(tag), kFailureVariant));
}

Place BodyLowerer::success_payload(const Place& subject) {
  return payload_of(subject, types_.payload(types_.variants(subject.type)[kSuccessVariant])[0]);
}

Operand BodyLowerer::lower_unwrap(NodeId node) {
  const Place subject = fallible_receiver(node);
  locate(tree().called_name(node));
  builder_->check(is_success(subject), TrapReason::Unwrap);
  return read(success_payload(subject));
}

Operand BodyLowerer::lower_or(NodeId node) {
  const Place subject = fallible_receiver(node);
  const ValueId has_value = is_success(subject);
  Operand value = read(stable(success_payload(subject)));
  const Operand fallback = evaluate(tree().arguments(node)[0]);
  for (u32 i = 0; i < value.count; ++i) value.items[i] = builder_->select(has_value, value[i], fallback[i]);
  return value;
}

ValueId BodyLowerer::call_main() {
  if (!program_.main) return word(0);
  const Operand status = call(callee_of(program_.main), arguments_.size(), nullptr);
  return status.count == 0 ? word(0) : builder_->resize(status[0], kI64, true);
}

Operand BodyLowerer::lower_intrinsic(NodeId node) {
  const NodeFacts& found = facts(node);
  const Op op = static_cast<Op>(found.position());
  const OpInfo& info = op_info(op);
  if (info.family == Family::Gpu) return lower_gpu_intrinsic(node);
  const std::span<const NodeId> arguments = tree().arguments(node);
  Operand values;
  i64 immediate = op == Op::VSetVl ? found.detail : 0;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Pattern pattern = i < info.operands.size() ? info.operands[i].pattern : Pattern::None;
    if (pattern == Pattern::LaneNumbers) {
      values.push(lane_numbers(arguments[i]));
      continue;
    }
    const ValueId value = scalar(arguments[i]);
    if (pattern == Pattern::Immediate) {
      immediate = static_cast<i64>(body()[value].bits);
    } else if (pattern == Pattern::AnyInteger || pattern == Pattern::None) {
      const bool is_pointer = body().type_of(value) == kPtr;
      values.push(is_pointer ? builder_->emit(Op::PtrToInt, kI64, {value}) : widen(value, type_of(arguments[i])));
    } else {
      values.push(value);
    }
  }
  locate(tree().called_name(node));
  if (op == Op::I16Dot) check_whole_groups(values[2]);
  const ValueId result = builder_->emit({op, shapes_.value_type(found.type), values.values(), immediate});
  return result ? Operand(result) : Operand();
}

void BodyLowerer::check_whole_groups(ValueId count) {
  const ValueId is_positive = builder_->compare(Op::GtS, count, word(0));
  const ValueId is_whole = builder_->compare(Op::Eq, builder_->binary(Op::And, count, word(15)), word(0));
  builder_->check(builder_->binary(Op::And, is_positive, is_whole), TrapReason::Argument);
}

ValueId BodyLowerer::lane_numbers(NodeId list) {
  const SourceType& type = types_[facts(list).type];
  const ConstantImage image = constant_image(types_, program_.constants, facts(list).constant());
  std::array<u8, kLargestVectorBytes> numbers{};
  for (u32 i = 0; i < type.count; ++i) numbers[i] = image.bytes[size_t{i} * types_[type.element].size];
  return body().vector_constant(vector_type(kI8, kLargestVectorBytes), numbers);
}

}  // namespace nx::front::lowering
