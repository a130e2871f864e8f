#include "opt/legalize/legal_builder.h"

#include "ir/op_info.h"
#include "opt/legalize/expansions.h"
#include "support/check.h"

namespace nx::legal {
namespace {

Op op_for_shape(Op op, TypeId type) {
  return is_vector(type) || op_info(op).lane_op == Op::None ? op : op_info(op).lane_op;
}

}  // namespace

Step step_of(const Body& body, InstrId id) {
  Step step{body[id].op, body[id].type, {}, body[id].imm};
  const std::span<const ValueId> operands = body.operands(id);
  NX_CHECK(operands.size() <= step.operands.size());
  for (size_t i = 0; i < operands.size(); ++i) step.operands[i] = body.resolve(operands[i]);
  return step;
}

std::span<const ValueId> operands_of(const Step& step) {
  return {step.operands.begin(), std::find(step.operands.begin(), step.operands.end(), ValueId())};
}

void LegalBuilder::move_before(InstrId id) {
  replaced_ = id;
  builder_.move_before(id);
}

bool LegalBuilder::is_native(Operation operation) const {
  if (is_wide(operation.result) || is_wide(operation.operand)) {
    const u32 bytes = machine_.vector_bytes;
    if (!can_split(operation.op, bytes)) return false;
    if (bytes == 0) return true;
    if (is_wide(operation.result)) operation.result = vector_type(lane_type(operation.result), bytes);
    if (is_wide(operation.operand)) operation.operand = vector_type(lane_type(operation.operand), bytes);
  }
  return machine_.legality.is_native(machine_.features, operation);
}

std::optional<ValueId> LegalBuilder::rewrite(const Step& step) {
  if (const std::optional<ValueId> result = specialize(*this, step)) return result;
  if (is_native({step.op, step.type, type_of(step.operands[0])})) return std::nullopt;
  return expand(*this, step);
}

ValueId LegalBuilder::emit(const Step& step) {
  if (const std::optional<ValueId> result = fold(step)) return *result;
  if (const std::optional<ValueId> result = rewrite(step)) return *result;
  // The builder's own folding could bring back what was just expanded.
  return body_[builder_.insert({step.op, step.type, operands_of(step), step.imm})].result;
}

std::optional<ValueId> LegalBuilder::fold(const Step& step) {
  if (!is_pure(step.op)) return std::nullopt;
  std::array<Datum, 3> data;
  size_t count = 0;
  for (const ValueId operand : operands_of(step)) {
    if (!body_.is_constant(operand) || type_of(operand) == kPtr) return std::nullopt;
    data[count++] = datum_of(operand);
  }
  const Datum result = evaluate(step.op, step.type, {data.data(), count}, step.imm);
  if (!is_vector(step.type)) return body_.constant(step.type, result.words[0]);
  std::array<u8, kLargestVectorBytes> bytes;
  store_datum(bytes.data(), result);
  return body_.vector_constant(step.type, bytes);
}

Datum LegalBuilder::datum_of(ValueId constant) const {
  const TypeId type = type_of(constant);
  return is_vector(type) ? load_datum(type, body_.vector_bytes(constant).data())
                         : scalar_datum(type, body_[constant].bits);
}

ValueId LegalBuilder::apply(Op op, std::initializer_list<Term> terms) {
  const TypeId type = type_of(terms.begin()->value);
  const OpInfo& info = op_info(op_for_shape(op, type));
  Step step{info.op, pattern_type(info.result, type, type)};
  size_t position = 0;
  for (const Term& term : terms) {
    const TypeId expected = pattern_type(info.operands[position].pattern, type, type);
    step.operands[position++] = term.value ? term.value : constant(expected, term.bits);
  }
  if (info.laws.identity == Identity::Zero && uniform_constant(step.operands[1]) == 0U) return step.operands[0];
  return emit(step);
}

ValueId LegalBuilder::convert(Op op, TypeId type, ValueId value) {
  return emit({op_for_shape(op, type), type, {value}});
}

ValueId LegalBuilder::resize(ValueId value, TypeId type, bool is_signed) {
  if (type_of(value) == type) return value;
  if (size_of(type) < size_of(type_of(value))) return convert(Op::VTrunc, type, value);
  return convert(is_signed ? Op::VSext : Op::VZext, type, value);
}

ValueId LegalBuilder::bitcast(ValueId value, TypeId type) {
  const Instr* source = body_.definition(value);
  if (source != nullptr && source->op == Op::Bitcast) value = body_.resolve(body_.operands(*source)[0]);
  return type_of(value) == type ? value : emit({Op::Bitcast, type, {value}});
}

ValueId LegalBuilder::choose(ValueId condition, ValueId if_true, ValueId if_false) {
  const TypeId type = type_of(if_true);
  if (!is_vector(type)) return emit({Op::Select, type, {condition, if_true, if_false}});
  return emit({Op::VSelect, type, {resize(condition, mask_type(type), true), if_true, if_false}});
}

ValueId LegalBuilder::float_constant(TypeId type, double value) {
  if (lane_type(type) == kF64) return constant(type, std::bit_cast<u64>(value));
  return constant(type, std::bit_cast<u32>(static_cast<float>(value)));
}

std::optional<u64> LegalBuilder::uniform_constant(ValueId value) const {
  if (!body_.is_constant(value) || type_of(value) == kPtr) return std::nullopt;
  const Datum datum = datum_of(value);
  for (u32 number = 1; number < lane_count(datum.type); ++number) {
    if (lane_of(datum, number) != lane_of(datum, 0)) return std::nullopt;
  }
  return lane_of(datum, 0);
}

ValueId LegalBuilder::lane(ValueId value, u32 number) {
  const TypeId type = type_of(value);
  return is_vector(type) ? emit({Op::VExtract, lane_type(type), {value}, number}) : value;
}

ValueId LegalBuilder::with_lane(ValueId vector, u32 number, ValueId value) {
  return emit({Op::VInsert, type_of(vector), {vector, value}, number});
}

ValueId LegalBuilder::shuffle(TypeId type, ValueId a, ValueId b, const LaneNumbers& numbers) {
  return emit({Op::VShuffle, type, {a, b, body_.vector_constant(vector_type(kI8, kLargestVectorBytes), numbers)}});
}

ValueId LegalBuilder::pick_lanes(TypeId type, ValueId a, ValueId b, u32 first, u32 stride) {
  LaneNumbers numbers{};
  for (u32 i = 0; i < lane_count(type); ++i) numbers[i] = static_cast<u8>(first + i * stride);
  return shuffle(type, a, b, numbers);
}

ValueId LegalBuilder::call(Routine routine, const Step& step) {
  const FuncId callee = builder_.module().routine(routine);
  if (!callee) throw MissingRoutine{routine};
  const IdRange<ValueId> results = builder_.call(callee, operands_of(step));
  return results.size() == 0 ? ValueId() : results[0];
}

ValueId LegalBuilder::spare_slot() {
  if (!spare_slot_) spare_slot_ = builder_.stack_slot(kLargestVectorBytes, 16);
  return spare_slot_;
}

BlockId LegalBuilder::open_branches() {
  const BlockId head = body_[replaced_].block;
  const BlockId rest = body_.split_block(replaced_);
  builder_.move_to_end(head);
  return rest;
}

}  // namespace nx::legal
