// frontend/lower/expressions.cpp: the dispatch over expressions, implicit conversions, and the literals of aggregates.
#include "frontend/lower/body_lowerer.h"
#include "frontend/lower/repack.h"
#include "support/check.h"

namespace nx::front::lowering {

// Whether the expression's value already lies somewhere, so that it is read and not made.
bool BodyLowerer::is_read(NodeId node) const {
  const Meaning meaning = facts(node).meaning;
  if (meaning != Meaning::None)
    return meaning == Meaning::Local || meaning == Meaning::Global || meaning == Meaning::Field;
  const Node& syntax = tree()[node];
  return syntax.kind == NodeKind::Index || syntax.kind == NodeKind::Try ||
         (syntax.kind == NodeKind::Unary && syntax.op == TokenKind::Star);
}

bool BodyLowerer::has_call(NodeId root) const {
  for (const NodeId node : tree().subtree(root)) {
    if (tree().kind(node) == NodeKind::Call) return true;
  }
  return false;
}

Operand BodyLowerer::evaluate(NodeId node) {
  const NodeFacts& found = facts(node);
  switch (found.conversion) {
    case Conversion::None:
    case Conversion::InPlace: break;
    case Conversion::ArrayToSlice: return {pointer_to(lasting_place(node).address), word(types_[found.type].count)};
    case Conversion::Splat: return Operand(splat(found.converted, unconverted(node)[0]));
    case Conversion::AddressOf: return Operand(pointer_to(lasting_place(node).address));
    case Conversion::Load: return read(stable({found.converted, {}, {unconverted(node)[0]}}));
  }
  return unconverted(node);
}

// Most operands are a variable, a number or an operator, so these take a short way.
ValueId BodyLowerer::scalar(NodeId node) {
  const NodeFacts& found = facts(node);
  if (found.conversion != Conversion::None) return evaluate(node)[0];
  if (found.meaning == Meaning::Local && !locals_[found.local()].is_in_memory()) {
    return variables_[locals_[found.local()].variables];
  }
  if (found.meaning == Meaning::Constant && program_.constants[found.constant()].kind == ConstantKind::Bits) {
    return body().constant(shapes_.value_type(found.type), program_.constants[found.constant()].bits);
  }
  if (found.meaning == Meaning::None && tree().kind(node) == NodeKind::Binary) return lower_binary(node);
  return unconverted(node)[0];
}

Operand BodyLowerer::unconverted(NodeId node) {
  const NodeFacts& found = facts(node);
  if (found.meaning == Meaning::Constant) return constant_operand(found.constant());
  if (!shapes_.is_split(found.type)) return read(stable(place(node)));
  if (!is_read(node)) return split_value(node);
  return is_lane(node) ? Operand(read_lane(node)) : read(place(node));
}

void BodyLowerer::evaluate_into(const Place& to, NodeId node) {
  const NodeFacts& found = facts(node);
  if (shapes_.is_split(to.type) || found.type == kVoidType) {
    const Operand value = evaluate(node);
    if (is_reachable_) write(to, value);
  } else if (found.meaning == Meaning::Constant) {
    write_constant(to, found.constant());
  } else if (is_read(node)) {
    write(to, read(place(node)));
  } else {
    build_in_memory(to, node);
  }
}

// Of a split type, and neither a constant nor read from a place.
Operand BodyLowerer::split_value(NodeId node) {
  const NodeFacts& found = facts(node);
  switch (found.meaning) {
    case Meaning::SliceLength: return Operand(slice_part(tree().child(node, 0), 1));
    case Meaning::SlicePointer: return Operand(slice_part(tree().child(node, 0), 0));
    case Meaning::FixedLength: return Operand(word(types_[place(tree().child(node, 0)).type].count));
    case Meaning::CallFunction:
    case Meaning::CallMethod:
    case Meaning::CallPointer: return lower_call(node, nullptr);
    case Meaning::Builtin: return lower_builtin(node);
    case Meaning::Intrinsic: return lower_intrinsic(node);
    case Meaning::Print: return lower_print(node);
    case Meaning::TextEquality: return Operand(lower_text_equality(node));
    case Meaning::Launch: lower_launch(node); return {};
    case Meaning::Vector: return Operand(lower_vector(node));
    case Meaning::Variant: return lower_variant(node);
    default: break;
  }
  switch (tree().kind(node)) {
    case NodeKind::Paren: return evaluate(tree().child(node, 0));
    case NodeKind::Unary: return Operand(lower_unary(node));
    case NodeKind::Binary: return Operand(lower_binary(node));
    case NodeKind::Cast: return lower_cast(node);
    case NodeKind::Slice: return lower_slice(node);
    case NodeKind::StructLiteral: return split_struct(node);
    case NodeKind::IfValue:
    case NodeKind::MatchValue: {
      const Place result = fresh(found.type);
      tree().kind(node) == NodeKind::IfValue ? lower_if(node, &result) : lower_match(node, &result);
      return read(result);
    }
    default: internal_error("`{}` is no expression", tree().text(node));
  }
}

// Of a slice in memory, only the part that is asked for is loaded.
ValueId BodyLowerer::slice_part(NodeId slice, u32 position) {
  if (!is_read(slice)) return unconverted(slice)[position];
  const Place whole = place(slice);
  if (!whole.is_in_memory()) return variables_[whole.variable(position)];
  return load_parts(shapes_.parts(whole.type).subspan(position, 1), whole.address)[0];
}

// Of a type that is not split, and neither a constant nor read from a place.
void BodyLowerer::build_in_memory(const Place& to, NodeId node) {
  const NodeFacts& found = facts(node);
  if (found.meaning == Meaning::Variant) return build_variant(to, node);
  if (found.meaning == Meaning::Builtin) return write(to, lower_builtin(node));
  if (found.meaning == Meaning::Intrinsic) return write(to, lower_intrinsic(node));
  const std::span<const NodeId> children = tree().children(node);
  switch (tree().kind(node)) {
    case NodeKind::Paren:
    case NodeKind::Cast: return evaluate_into(to, children[0]);
    case NodeKind::Call: lower_call(node, &to); return;
    case NodeKind::IfValue: return lower_if(node, &to);
    case NodeKind::MatchValue: return lower_match(node, &to);
    case NodeKind::StructLiteral: return build_struct(to, node);
    case NodeKind::ArrayRepeat: return write_repeated(to, evaluate(children[0]));
    case NodeKind::ArrayLiteral: {
      const SourceTypeId element = types_[to.type].element;
      for (u32 i = 0; i < children.size(); ++i) {
        evaluate_into({element, {}, to.address + i64{i} * types_[element].size}, children[i]);
      }
      return;
    }
    default: internal_error("`{}` is no expression", tree().text(node));
  }
}

Operand BodyLowerer::split_struct(NodeId node) {
  const SourceTypeId type = facts(node).type;
  Operand whole;
  whole.count = static_cast<u32>(shapes_.parts(type).size());
  for (const NodeId given : tree().children(node).subspan(1)) {
    const Operand value = evaluate(tree().child(given, 0));
    const u32 first = shapes_.first_part(type, types_.fields(type)[facts(given).position()]);
    for (u32 i = 0; i < value.count; ++i) whole.items[first + i] = value[i];
  }
  for (u32 i = 0; i < whole.count; ++i) {
    if (!whole[i]) whole.items[i] = builder_->constant(shapes_.parts(type)[i].type, 0);
  }
  return whole;
}

void BodyLowerer::build_struct(const Place& to, NodeId node) {
  const std::span<const Field> fields = types_.fields(to.type);
  const std::span<const NodeId> given_fields = tree().children(node).subspan(1);
  if (given_fields.size() < fields.size()) write_zero(to);
  for (const NodeId given : given_fields) {
    evaluate_into(field_of(to, fields[facts(given).position()]), tree().child(given, 0));
  }
}

// Takes the payload off `arguments_`. A void field may be missing there.
Operand BodyLowerer::split_variant(SourceTypeId type, const Variant& variant, size_t first_argument) {
  const std::span<const Part> parts = shapes_.parts(type);
  // Each part of a payload is at least a byte, and each part of the enum that holds several is at most a word.
  std::array<PlacedValue, size_t{8} * kMostParts> sources;
  size_t count = 0;
  sources[count++] = {0, body().constant(parts[0].type, variant.number)};
  size_t next = first_argument;
  for (const Field& field : types_.payload(variant)) {
    if (field.type == kVoidType) {
      if (next < arguments_.size() && arguments_[next].type == kVoidType) ++next;
      continue;
    }
    const Operand& value = arguments_[next++].value;
    for (u32 i = 0; i < value.count; ++i)
      sources[count++] = {field.offset + shapes_.parts(field.type)[i].offset, value[i]};
  }
  arguments_.resize(first_argument);
  Operand whole;
  for (const Part part : parts) whole.push(repack(*builder_, {sources.data(), count}, part));
  return whole;
}

Operand BodyLowerer::lower_variant(NodeId node) {
  const NodeFacts& found = facts(node);
  const size_t first = arguments_.size();
  push_arguments(tree().arguments(node));
  return split_variant(found.type, types_.variants(found.type)[found.position()], first);
}

void BodyLowerer::build_variant(const Place& to, NodeId node) {
  const Variant& variant = types_.variants(to.type)[facts(node).position()];
  const std::span<const NodeId> values = tree().arguments(node);
  size_t next = 0;
  for (const Field& field : types_.payload(variant)) {
    if (field.type != kVoidType) evaluate_into(payload_of(to, field), values[next++]);
  }
  const ValueId tag = body().constant(shapes_.value_type(types_[to.type].element), variant.number);
  builder_->store(to.address.pointer, tag, to.address.offset);
}

ValueId BodyLowerer::lower_vector(NodeId node) {
  const SourceTypeId type = facts(node).type;
  const std::span<const NodeId> lanes = tree().arguments(node);
  ValueId vector = splat(type, scalar(lanes[0]));
  for (u32 i = 1; i < lanes.size(); ++i) {
    vector = builder_->emit(Op::VInsert, shapes_.value_type(type), {vector, scalar(lanes[i])}, i);
  }
  return vector;
}

}  // namespace nx::front::lowering
