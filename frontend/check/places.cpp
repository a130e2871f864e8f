// frontend/check/places.cpp: where values lie: what may be assigned, whose address is taken, and what must not leave
// its function.
#include "frontend/check/body_checker.h"

namespace nx::front {

// The array, vector or struct that directly holds the value, or what the parentheses do. Absent if there is none.
NodeId BodyChecker::whole_of(NodeId node) {
  const NodeKind kind = tree_.kind(node);
  if (kind != NodeKind::Paren && kind != NodeKind::Index && kind != NodeKind::Member) return {};
  const NodeId base = tree_.child(node, 0);
  if (kind == NodeKind::Paren) return base;
  // An imported file or a type has no type.
  const SourceTypeKind outer = type_of(base) ? kind_of(type_of(base)) : SourceTypeKind::Error;
  if (kind == NodeKind::Member) return outer == SourceTypeKind::Struct ? base : NodeId();
  return outer == SourceTypeKind::Array || outer == SourceTypeKind::Vector ? base : NodeId();
}

Place BodyChecker::place_of(NodeId node) {
  using Kind = Place::Kind;
  while (const NodeId whole = whole_of(node)) node = whole;
  const NodeFacts& found = facts(node);
  if (found.meaning == Meaning::Local) return {Kind::Local, node, locals_[found.local()].is_mutable};
  if (found.meaning == Meaning::Global) return {Kind::Global, node, true};
  if (found.meaning == Meaning::SliceLength || found.meaning == Meaning::SlicePointer) return {Kind::SlicePart, node};
  if (found.meaning == Meaning::Constant) return {Kind::Constant, node};
  const bool loads = tree_.kind(node) == NodeKind::Unary && tree_[node].op == TokenKind::Star;
  if (!loads && tree_.kind(node) != NodeKind::Index && found.meaning != Meaning::Field) return {Kind::Temporary, node};
  const NodeId pointer = tree_.child(node, 0);
  return {Kind::Pointee, pointer, !types_[type_of(pointer)].is_const};
}

void BodyChecker::take_address(NodeId node) {
  for (NodeId whole = whole_of(node); whole; whole = whole_of(node)) {
    // A part of a constant was folded to a copy, but its address is in the whole.
    if (is_constant(node) && tree_.kind(node) == NodeKind::Member) {
      const PositionId position = checker_.find_member(types_[type_of(whole)].declaration, tree_.name(node));
      record(node, type_of(node), Meaning::Field, position.index);
    } else if (is_constant(node)) {
      record(node, type_of(node));
    }
    node = whole;
  }
  if (facts(node).meaning == Meaning::Local) locals_[facts(node).local()].is_address_taken = true;
}

void BodyChecker::point_into(NodeId subject) {
  take_address(subject);
  facts(subject).conversion = Conversion::InPlace;
}

bool BodyChecker::check_assignable(NodeId node) {
  const Place place = place_of(node);
  if (!place.is_writable) {
    const std::string_view text = tree_.text(tree_.span(node));
    explain_read_only(error(node, kNotAssignable, {text.substr(0, text.find_first_of("\r\n"))}), place);
    return false;
  }
  if (place.kind != Place::Kind::Local) return true;
  const LocalId local = facts(place.root).local();
  locals_[local].is_assigned = true;
  // The loops that were open at the last assignment have it already.
  const u32 known_loops = std::exchange(loops_at_assignment_[local], loops_.size());
  for (size_t at = open_loops_.size(); at > 0 && open_loops_[at - 1].loop.index >= known_loops; --at) {
    open_loops_[at - 1].assigned.push_back(local);
  }
  return true;
}

// Of a value that is returned. It follows what is written in the expression itself, and not what variables hold.
void BodyChecker::check_escape(NodeId node) {
  const NodeFacts found = facts(node);
  if (found.meaning == Meaning::Constant || !found.type || found.type == kErrorType || types_.is_number(found.type))
    return;
  if (found.conversion == Conversion::ArrayToSlice) return check_referent(node, node);
  const NodeList parts = tree_.children(node);
  switch (tree_.kind(node)) {
    case NodeKind::Unary:
      if (tree_[node].op == TokenKind::Ampersand) check_referent(node, parts[0]);
      return;
    case NodeKind::Slice:
      return kind_of(type_of(parts[0])) == SourceTypeKind::Array ? check_referent(node, parts[0])
                                                                 : check_escape(parts[0]);
    case NodeKind::Cast:
    case NodeKind::Paren:
    case NodeKind::FieldValue:
    case NodeKind::ArrayRepeat: return check_escape(parts[0]);
    case NodeKind::Member: return found.meaning == Meaning::SlicePointer ? check_escape(parts[0]) : void();
    case NodeKind::IfValue:
    case NodeKind::MatchValue:
      for (const NodeId value : tree_.branch_values(node)) check_escape(value);
      return;
    case NodeKind::Call:
      // `format` gives a part of its buffer.
      if (found.meaning == Meaning::Print) return check_escape(parts[1]);
      if (found.meaning != Meaning::Variant) return;
      [[fallthrough]];
    case NodeKind::StructLiteral:
    case NodeKind::ArrayLiteral:
      for (const NodeId part : parts.subspan(tree_.kind(node) == NodeKind::ArrayLiteral ? 0 : 1)) check_escape(part);
      return;
    default: return;
  }
}

// `address` is returned, and points to `referent`.
void BodyChecker::check_referent(NodeId address, NodeId referent) {
  const Place place = place_of(referent);
  if (place.kind == Place::Kind::Constant || place.kind == Place::Kind::Global) return;
  if (place.kind == Place::Kind::Pointee) return check_escape(place.root);
  const bool is_local = place.kind == Place::Kind::Local;
  Diagnostic& diagnostic = error(address, kEscapingAddress, {is_local ? "a local" : "a temporary"});
  diagnostic.with_fix("return a copy, let the caller pass the memory, or take it from `alloc` or `new` in std/mem.nx");
  if (!is_local) return;
  const Local& local = locals_[facts(place.root).local()];
  diagnostic.with_note(site(local.declaration).span, say("`{}` is gone once the function returns", {local.name}));
}

}  // namespace nx::front
