// frontend/check/reliance.cpp: judges by its looks how much an expression needs its surroundings for a type. Among
// values that have to meet in one type, those that have their own are then checked first.
#include "frontend/check/body_checker.h"

namespace nx::front {
namespace {

Reliance reliance_of_type(SourceTypeId type) {
  return type == kUntypedFloat ? Reliance::Float : type == kUntypedInteger ? Reliance::Integer : Reliance::None;
}

}  // namespace

Reliance BodyChecker::reliance(NodeId node) {
  Reliance least = Reliance::Full;
  for (; tree_.kind(node) == NodeKind::Binary && least != Reliance::None; node = tree_.child(node, 0)) {
    if (!is_shift(tree_[node].op)) least = std::min(least, reliance(tree_.child(node, 1)));
  }
  return least == Reliance::None ? least : std::min(least, reliance_of_operand(node));
}

Reliance BodyChecker::least_reliance(NodeList nodes) {
  Reliance least = Reliance::Full;
  for (size_t at = 0; at < nodes.size() && least != Reliance::None; ++at) least = std::min(least, reliance(nodes[at]));
  return least;
}

Reliance BodyChecker::reliance_of_operand(NodeId node) {
  switch (tree_.kind(node)) {
    case NodeKind::Literal: {
      const TokenKind kind = tree_[node].op;
      if (kind == TokenKind::String || kind == TokenKind::True || kind == TokenKind::False) return Reliance::None;
      return kind == TokenKind::Null ? Reliance::Full : kind == TokenKind::Float ? Reliance::Float : Reliance::Integer;
    }
    case NodeKind::Name:
    case NodeKind::Member: return reliance_of_path(node);
    case NodeKind::Call: return reliance_of_call(node);
    case NodeKind::StructLiteral: return reliance_of_struct(node);
    case NodeKind::IfValue:
    case NodeKind::MatchValue: return least_reliance(tree_.branch_values(node));
    case NodeKind::ArrayRepeat: return reliance(tree_.child(node, 0));
    case NodeKind::Paren:
    case NodeKind::Unary:
    case NodeKind::ArrayLiteral: return least_reliance(tree_.children(node));
    default: return Reliance::None;
  }
}

Reliance BodyChecker::reliance_of_path(NodeId node) {
  if (const Binding* binding = tree_.kind(node) == NodeKind::Name ? find_binding(tree_.name(node)) : nullptr)
    return reliance_of_type(binding->value.type);
  if (peek_generic_variant(node)) return Reliance::Full;
  const DeclarationId declaration = peek_declaration(node);
  if (!declaration) return Reliance::None;
  const DeclarationKind kind = program_.declarations[declaration].kind;
  if (kind == DeclarationKind::Constant) return reliance_of_type(checker_.known(declaration, site(node)).type);
  const bool is_generic = kind == DeclarationKind::Function && !checker_.type_parameters(declaration).empty();
  return is_generic ? Reliance::Full : Reliance::None;
}

Reliance BodyChecker::reliance_of_call(NodeId call) {
  if (const std::optional<Entity> variant = peek_generic_variant(tree_.child(call, 0)))
    return reliance_of_generic(variant->declaration, payload_operands(*variant, tree_.arguments(call)));
  const NodeId name = tree_.called_name(call);
  const DeclarationId callee = tree_.kind(name) == NodeKind::Name ? peek_declaration(name) : DeclarationId();
  if (!callee || program_.declarations[callee].kind != DeclarationKind::Builtin) return Reliance::None;
  const auto builtin = static_cast<Builtin>(checker_.known(callee, site(name)).reference);
  return builtin == Builtin::Sizeof || builtin == Builtin::Alignof ? Reliance::Integer : Reliance::None;
}

Reliance BodyChecker::reliance_of_struct(NodeId literal) {
  const DeclarationId declaration = peek_declaration(tree_.child(literal, 0));
  if (!declaration || program_.declarations[declaration].kind != DeclarationKind::Struct ||
      checker_.type_parameters(declaration).empty()) {
    return Reliance::None;
  }
  return reliance_of_generic(declaration, field_operands(declaration, literal));
}

// Of the literal of a generic type. It has a type of its own if each type argument comes from an operand that has one.
Reliance BodyChecker::reliance_of_generic(DeclarationId declaration, std::span<const InferredOperand> operands) {
  const SyntaxTree& tree = checker_.tree_of(declaration);
  const NodeList parameters = checker_.type_parameters(declaration);
  std::vector<Reliance> by_parameter(parameters.size(), Reliance::Full);
  for (const InferredOperand& operand : operands) {
    const Reliance found = reliance(operand.value);
    for (const NodeId part : tree.subtree(operand.type)) {
      for (size_t at = 0; at < parameters.size() && tree.kind(part) == NodeKind::Name; ++at) {
        if (tree.name(part) == tree.name(parameters[at])) by_parameter[at] = std::min(by_parameter[at], found);
      }
    }
  }
  return std::ranges::max(by_parameter);
}

// What `name` or `module.name` declares at the top level of a file. Nothing is recorded. Absent for any other node.
DeclarationId BodyChecker::peek_declaration(NodeId node) {
  if (tree_.kind(node) == NodeKind::Name)
    return find_binding(tree_.name(node)) != nullptr ? DeclarationId() : checker_.peek_name(tree_, node);
  if (tree_.kind(node) != NodeKind::Member || tree_.kind(tree_.child(node, 0)) != NodeKind::Name) return {};
  const DeclarationId module = peek_declaration(tree_.child(node, 0));
  if (!module || program_.declarations[module].kind != DeclarationKind::Module) return {};
  const Known imported = checker_.known(module, site(node));
  return imported.type == kErrorType ? DeclarationId()
                                     : checker_.find_own(FileId(imported.reference), tree_.name(node));
}

// A variant such as `Some` or `Tree.Leaf`, whose enum lacks its type arguments.
std::optional<Entity> BodyChecker::peek_generic_variant(NodeId node) {
  const bool is_member = tree_.kind(node) == NodeKind::Member;
  const DeclarationId found = peek_declaration(is_member ? tree_.child(node, 0) : node);
  if (!found || program_.declarations[found].kind != (is_member ? DeclarationKind::Enum : DeclarationKind::Variant))
    return std::nullopt;
  const DeclarationId owner = is_member ? found : program_.declarations[found].owner;
  const PositionId position = checker_.find_member(owner, tree_.name(node));
  if (!position || checker_.type_parameters(owner).empty()) return std::nullopt;
  return Entity{Entity::Kind::Variant, {}, owner, position.index};
}

}  // namespace nx::front
