// frontend/lower/places.cpp: where an expression's value is: locals, globals, fields, elements and lanes; and slicing.
#include "frontend/lower/body_lowerer.h"

namespace nx::front::lowering {

Place BodyLowerer::place(NodeId node) {
  const NodeFacts& found = facts(node);
  switch (found.meaning) {
    case Meaning::Local: return locals_[found.local()];
    case Meaning::Global: return {found.type, {}, {body().address_of(lowered_.variables[found.variable()])}};
    case Meaning::Constant: return constant_place(found.constant());
    case Meaning::Field: return field_place(node);
    default: break;
  }
  const Node& syntax = tree()[node];
  if (syntax.kind == NodeKind::Paren) return place(tree().child(node, 0));
  if (syntax.kind == NodeKind::Index) return element_place(node);
  if (syntax.kind == NodeKind::Try) return lower_try(node);
  if (syntax.kind == NodeKind::Unary && syntax.op == TokenKind::Star) {
    return {found.type, {}, {scalar(tree().child(node, 0))}};
  }
  if (shapes_.is_split(found.type)) return hold(found.type, split_value(node));
  const Place made = temporary(found.type);
  build_in_memory(made, node);
  return made;
}

// For a pointer that the program gets. If it points to a temporary, that lives to the end of the block.
Place BodyLowerer::lasting_place(NodeId node) {
  const size_t slot_count = used_slots_.size();
  const Place found = in_memory(place(node));
  if (used_slots_.size() > slot_count) keep_slots();
  return found;
}

Place BodyLowerer::field_place(NodeId node) {
  const NodeId base = tree().child(node, 0);
  const SourceType& base_type = types_[facts(base).type];
  const Place whole =
      base_type.kind == SourceTypeKind::Pointer ? Place{base_type.element, {}, {unconverted(base)[0]}} : place(base);
  return field_of(whole, types_.fields(whole.type)[facts(node).position()]);
}

Place BodyLowerer::field_of(const Place& whole, const Field& field) const {
  if (whole.is_in_memory()) return {field.type, {}, whole.address + field.offset, whole.is_stable};
  return {field.type, whole.variable(shapes_.first_part(whole.type, field)), {}, true};
}

Place BodyLowerer::element_place(NodeId node) {
  const Elements elements = elements_of(tree().child(node, 0));
  const ValueId index = index_value(tree().child(node, 1));
  locate(node);
  if (elements.length) check_bounds(Op::LtU, index, elements.length, TrapReason::Index);
  return element_at(elements, index);
}

Elements BodyLowerer::elements_of(NodeId node) {
  const SourceType& type = types_[facts(node).type];
  if (type.kind == SourceTypeKind::Array || type.kind == SourceTypeKind::Vector) {
    const Place whole = in_memory(place(node));
    return {type.element, whole.address, word(type.count), whole.is_stable};
  }
  const Operand value = unconverted(node);
  return {type.element, {value[0]}, type.kind == SourceTypeKind::Slice ? value[1] : ValueId()};
}

Operand BodyLowerer::lower_slice(NodeId node) {
  const size_t slot_count = used_slots_.size();
  const Elements elements = elements_of(tree().child(node, 0));
  if (used_slots_.size() > slot_count) keep_slots();
  const NodeId start_node = tree().child(node, 1);
  const NodeId end_node = tree().child(node, 2);
  const ValueId start = start_node ? index_value(start_node) : word(0);
  const ValueId end = end_node ? index_value(end_node) : elements.length;
  locate(node);
  if (elements.length && end_node) check_bounds(Op::LeU, end, elements.length, TrapReason::Slice);
  const bool starts_at_zero = start == word(0);
  if (elements.length && !starts_at_zero) check_bounds(Op::LeU, start, end, TrapReason::Slice);
  return {pointer_to(element_at(elements, start).address),
          starts_at_zero ? end : builder_->binary(Op::Sub, end, start)};
}

ValueId BodyLowerer::index_value(NodeId node) { return widen(scalar(node), type_of(node)); }

ValueId BodyLowerer::widen(ValueId value, SourceTypeId type) {
  const bool is_signed = types_[type].is_signed;
  const std::optional<i64> known = body().integer_constant(value);
  if (!known) return builder_->resize(value, kI64, is_signed);
  return is_signed ? word(*known) : body().constant(kI64, zero_extend(static_cast<u64>(*known), 8 * types_[type].size));
}

// The comparison is unsigned, so it catches what is negative too.
void BodyLowerer::check_bounds(Op comparison, ValueId value, ValueId limit, TrapReason reason) {
  if (instance_->is_unchecked) return;
  const std::optional<i64> known = body().integer_constant(value);
  const std::optional<i64> known_limit = body().integer_constant(limit);
  if (known && known_limit && *known >= 0 && *known < *known_limit) return;
  builder_->check(builder_->compare(comparison, value, limit), reason);
}

Place BodyLowerer::element_at(const Elements& elements, ValueId index) {
  const u32 stride = types_[elements.type].size;
  Place element{elements.type, {}, elements.first, elements.is_stable};
  const std::optional<i64> known = body().integer_constant(index);
  if (known && fits_signed(*known, 32) && fits_signed(elements.first.offset + *known * stride, 32)) {
    element.address.offset += *known * stride;
  } else if (stride != 0) {
    element.address.pointer = builder_->element(elements.first.pointer, index, stride);
  }
  return element;
}

bool BodyLowerer::is_lane(NodeId node) const {
  return tree().kind(node) == NodeKind::Index &&
         types_.kind(facts(tree().child(node, 0)).type) == SourceTypeKind::Vector;
}

ValueId BodyLowerer::read_lane(NodeId node) {
  const NodeId base = tree().child(node, 0);
  const SourceType& type = types_[facts(base).type];
  const Operand vector = unconverted(base);
  const ValueId index = index_value(tree().child(node, 1));
  locate(node);
  check_bounds(Op::LtU, index, word(type.count), TrapReason::Index);
  const std::optional<i64> lane = body().integer_constant(index);
  if (lane && static_cast<u64>(*lane) < type.count) {
    return builder_->emit(Op::VExtract, shapes_.value_type(type.element), {vector[0]}, *lane);
  }
  const Place memory = in_memory(hold(facts(base).type, vector));
  return read(element_at({type.element, memory.address}, index))[0];
}

}  // namespace nx::front::lowering
