// frontend/check/required_constants.cpp: the places where an expression has to be constant.
#include "frontend/check/body_checker.h"

namespace nx::front {

Known BodyChecker::check_constant(NodeId node, SourceTypeId type, bool needs_type) {
  // Outside a body, facts are kept only for as long as the expression is checked.
  std::vector<NodeFacts> own_facts;
  const std::span<NodeFacts> outer_facts = facts_;
  const u32 outer_first = first_node_;
  if (!has_facts(node)) {
    const IdRange<NodeId> nodes = tree_.subtree(node);
    own_facts.resize(nodes.size());
    facts_ = own_facts;
    first_node_ = nodes.first;
  }
  const bool outer_need = std::exchange(needs_constant_, true);
  const u32 errors = checker_.error_count();
  const SourceTypeId found = check(node, type);
  if (type) coerce(node, type);
  if (!type && (needs_type || !is_untyped_number(found))) close(node, found);
  needs_constant_ = outer_need;

  Known value;
  if (type == kErrorType) {
    value = {};
  } else if (is_constant(node) || is_untyped_constant(node)) {
    value = {type_of(node), facts(node).reference};
  } else if (type_of(node) != kErrorType && errors == checker_.error_count()) {
    report_not_constant(node);
  }
  facts_ = outer_facts;
  first_node_ = outer_first;
  return value;
}

// At the innermost part that is to blame.
void BodyChecker::report_not_constant(NodeId node) {
  const auto varies = [&](NodeId part) {
    if (!part || !type_of(part) || is_constant(part) || is_untyped_constant(part)) return false;
    return tree_.kind(node) != NodeKind::Cast || part == tree_.child(node, 0);
  };
  while (tree_.kind(node) != NodeKind::Call || facts(node).meaning == Meaning::Variant ||
         facts(node).meaning == Meaning::Vector) {
    const NodeList parts = tree_.children(node).subspan(tree_.kind(node) == NodeKind::StructLiteral ? 1 : 0);
    const auto part = std::ranges::find_if(parts, varies);
    if (part == parts.end()) break;
    node = *part;
  }
  if (type_of(node) == kErrorType) return;
  const bool is_variable = facts(node).meaning == Meaning::Local || facts(node).meaning == Meaning::Global;
  Diagnostic& diagnostic = error(node, kNotConstant,
                                 {is_variable                          ? "a variable"
                                  : tree_.kind(node) == NodeKind::Call ? "a call"
                                                                       : "this"});
  diagnostic.with_fix(is_variable ? "declare it with `const`" : "compute it in a function, and keep it in a variable");
}

std::optional<i128> BodyChecker::check_integer_constant(NodeId node) {
  const Known value = check_constant(node);
  if (value.type == kUntypedInteger) return checker_.untyped[UntypedId(value.reference)].integer;
  if (kind_of(value.type) == SourceTypeKind::Integer) return constant_table_.integer(ConstantId(value.reference));
  error(node, kNeedsInteger, {"this constant", value.type});
  return std::nullopt;
}

std::optional<std::string> BodyChecker::check_text_constant(NodeId node) {
  const Known value = check_constant(node, kStrType);
  if (value.type == kErrorType) return std::nullopt;
  return constant_table_.text(ConstantId(value.reference));
}

std::optional<NodeId> BodyChecker::choose_branch(NodeId when) {
  const NodeList parts = tree_.children(when);
  for (size_t at = 0; at + 1 < parts.size(); at += 2) {
    const Known condition = check_constant(parts[at], kBoolType);
    if (condition.type == kErrorType) return std::nullopt;
    if (program_.constants[ConstantId(condition.reference)].bits != 0) return parts[at + 1];
  }
  return parts.size() % 2 == 1 ? parts.back() : NodeId();
}

}  // namespace nx::front
