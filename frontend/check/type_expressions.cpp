// frontend/check/type_expressions.cpp: from the spelling of a type to the type.
#include "frontend/check/body_checker.h"

namespace nx::front {

SourceTypeId BodyChecker::resolve_type(NodeId node, bool allows_void) {
  if (!checker_.enter(tree_, node)) return kErrorType;
  SourceTypeId type = resolve_any_type(node);
  checker_.leave();
  if (type == kVoidType && !allows_void) {
    error(node, kVoidMisused).with_fix("leave out `->` where there is no result; an untyped pointer is a `*u8`");
    type = kErrorType;
  }
  return has_facts(node) ? record(node, type) : type;
}

SourceTypeId BodyChecker::resolve_result_type(NodeId node) {
  return resolve_type(node, tree_.kind(node) == NodeKind::Name && find_binding(tree_.name(node)) != nullptr);
}

SourceTypeId BodyChecker::resolve_any_type(NodeId node) {
  const bool is_const = (tree_[node].flags & kIsConst) != 0;
  switch (tree_.kind(node)) {
    case NodeKind::PointerType: return type_table_.pointer_to(resolve_type(tree_.child(node, 0)), is_const);
    case NodeKind::SliceType: return type_table_.slice_of(resolve_type(tree_.child(node, 0)), is_const);
    case NodeKind::ArrayType: return resolve_array_type(tree_.child(node, 1), tree_.child(node, 0));
    case NodeKind::FunctionType: return resolve_function_type(node);
    default: break;
  }
  const Entity entity = resolve(node);
  if (entity.kind == Entity::Kind::Type) return entity.type;
  if (entity.kind == Entity::Kind::GenericType) {
    const size_t count = checker_.type_parameters(entity.declaration).size();
    error(node, kArgumentCount, {tree_.name(node), counted(count, "type argument"), "0"})
        .with_fix(say("write `{}<...>`", {tree_.name(node)}));
  } else {
    report_misuse(node, entity, "a type");
  }
  return kErrorType;
}

SourceTypeId BodyChecker::resolve_array_type(NodeId element, NodeId length) {
  const std::optional<u32> count = check_length(length);
  const SourceTypeId type = resolve_type(element);
  return count ? checker_.array_type(type, *count, {tree_.span(length), origin_}) : kErrorType;
}

std::optional<u32> BodyChecker::check_length(NodeId node) {
  const std::optional<i128> count = check_integer_constant(node);
  if (!count) return std::nullopt;
  if (*count >= 0 && *count <= Checker::kLargestType) return static_cast<u32>(*count);
  error(node, kBadLength, {*count});
  return std::nullopt;
}

SourceTypeId BodyChecker::resolve_function_type(NodeId node) {
  std::vector<SourceTypeId> parameters;
  for (const NodeId parameter : tree_.children(tree_.child(node, 0))) parameters.push_back(resolve_type(parameter));
  const NodeId result = tree_.child(node, 1);
  return type_table_.function(parameters, result ? resolve_result_type(result) : kVoidType, false);
}

}  // namespace nx::front
