// frontend/check/inference.cpp: finds the type arguments of a generic function, struct or enum by laying the types of
// the operands over their spelling in the declaration. A mismatch is not reported here, but when the operands convert.
#include "frontend/check/body_checker.h"

namespace nx::front {
namespace {

// The position of the type parameter that a spelling is. The innermost one of a name hides the others.
std::optional<size_t> find_parameter(const Inference& inference, NodeId spelling) {
  if (inference.tree->kind(spelling) != NodeKind::Name) return std::nullopt;
  for (size_t at = inference.names.size(); at-- > 0;) {
    if (inference.names[at] == inference.tree->name(spelling)) return at;
  }
  return std::nullopt;
}

bool is_complete(const Inference& inference, NodeId spelling) {
  for (const NodeId node : inference.tree->subtree(spelling)) {
    const std::optional<size_t> at = find_parameter(inference, node);
    if (at && !inference.types[*at]) return false;
  }
  return true;
}

}  // namespace

Inference BodyChecker::start_inference(DeclarationId declaration, SourceTypeId owner) {
  Inference inference{.tree = &checker_.tree_of(declaration), .declaration = declaration};
  for (const DeclarationId part : {program_.declarations[declaration].owner, declaration}) {
    for (const NodeId parameter : part ? checker_.type_parameters(part) : NodeList())
      inference.names.push_back(inference.tree->name(parameter));
  }
  inference.types.resize(inference.names.size());
  if (owner) std::ranges::copy(types_.arguments(owner), inference.types.begin());
  return inference;
}

// A function's later type arguments may be left to inference.
bool BodyChecker::add_written_arguments(Inference& inference, NodeId node, NodeList written) {
  const Declaration declared = program_.declarations[inference.declaration];
  const size_t count = checker_.type_parameters(inference.declaration).size();
  if (written.size() > count || (written.size() < count && declared.kind != DeclarationKind::Function)) {
    error(node, kArgumentCount, {declared.name, counted(count, "type argument"), written.size()})
        .with_note(checker_.name_span(inference.declaration), "it is declared here");
    return false;
  }
  const size_t first = inference.types.size() - count;
  for (size_t at = 0; at < written.size(); ++at) inference.types[first + at] = resolve_type(written[at], true);
  return std::ranges::count(inference.types, kErrorType) == 0;
}

std::vector<InferredOperand> BodyChecker::field_operands(DeclarationId declaration, NodeId literal) const {
  std::vector<InferredOperand> operands;
  for (const NodeId field : tree_.children(literal).subspan(1)) {
    const PositionId position = checker_.find_member(declaration, tree_.name(field));
    if (!position) continue;
    const NodeId declared = checker_.members_of(declaration)[position.index];
    operands.push_back({tree_.child(field, 0), checker_.tree_of(declaration).child(declared, 0)});
  }
  return operands;
}

NodeList BodyChecker::payload_spellings(const Entity& variant) const {
  const SyntaxTree& tree = checker_.tree_of(variant.declaration);
  return tree.items(tree.child(checker_.members_of(variant.declaration)[variant.number], 0));
}

std::vector<InferredOperand> BodyChecker::payload_operands(const Entity& variant, NodeList arguments) const {
  const NodeList spellings = payload_spellings(variant);
  std::vector<InferredOperand> operands;
  for (size_t at = 0; at < std::min(arguments.size(), spellings.size()); ++at)
    operands.push_back({arguments[at], spellings[at]});
  return operands;
}

std::optional<std::vector<SourceTypeId>> BodyChecker::infer_call(const Entity& function, NodeId callee,
                                                                 NodeList arguments, NodeList parameters,
                                                                 SourceTypeId expected) {
  Inference inference = start_inference(function.declaration, function.type);
  if (!add_written_arguments(inference, callee, function.type_arguments)) return std::nullopt;
  if (std::ranges::count(inference.types, SourceTypeId()) == 0) return std::move(inference.types);
  const SyntaxTree& tree = *inference.tree;
  std::vector<InferredOperand> operands;
  for (size_t at = 0; at < parameters.size(); ++at) operands.push_back({arguments[at], tree.child(parameters[at], 0)});
  const NodeId name = tree_.kind(callee) == NodeKind::Generic ? tree_.child(callee, 0) : callee;
  const NodeId result = tree.function_parts(program_.declarations[function.declaration].node).result;
  return infer(inference, name, operands, result, expected) ? std::optional(std::move(inference.types)) : std::nullopt;
}

bool BodyChecker::infer(Inference& inference, NodeId node, std::span<const InferredOperand> operands, NodeId result,
                        SourceTypeId expected) {
  std::vector<Reliance> reliances;
  for (const InferredOperand& operand : operands) {
    reliances.push_back(reliance(operand.value));
    if (reliances.back() == Reliance::None) infer_from(inference, operand);
  }
  if (expected && expected != kErrorType) {
    const std::vector<SourceTypeId> before = inference.types;
    infer_from_expected(inference, result, expected);
    for (size_t at = 0; at < operands.size(); ++at) {
      if (reliances[at] == Reliance::Float || reliances[at] == Reliance::Integer)
        keep_to_lanes(inference, operands[at].type, before);
    }
  }
  for (const Reliance turn : std::span(kReliances).subspan(1)) {
    for (size_t at = 0; at < operands.size(); ++at) {
      if (reliances[at] == turn) infer_from(inference, operands[at]);
    }
    infer_from_untyped(inference, operands);
  }
  const auto has_failed = [&](const InferredOperand& operand) { return type_of(operand.value) == kErrorType; };
  const bool is_unknown = std::ranges::count(inference.types, SourceTypeId()) > 0;
  if (is_unknown && (expected == kErrorType || std::ranges::any_of(operands, has_failed))) return false;
  return finish_inference(inference, node);
}

void BodyChecker::infer_from(Inference& inference, InferredOperand operand) {
  const SourceTypeId type = check(operand.value, spelled_type(inference, operand.type));
  if (type == kVoidType) close(operand.value, type);
  if (is_open(type) || type == kVoidType || type == kErrorType) return;
  const std::optional<size_t> at = find_parameter(inference, operand.type);
  at ? propose(inference, *at, type, operand.value) : unify(inference, operand.type, type);
}

void BodyChecker::infer_from_expected(Inference& inference, NodeId result, SourceTypeId expected) {
  if (!result) {
    const size_t count = types_[expected].declaration == inference.declaration ? inference.types.size() : 0;
    for (size_t at = 0; at < count; ++at) propose(inference, at, types_.arguments(expected)[at]);
    return;
  }
  // A result that is just `T` may convert, so its place does not overrule an operand.
  const std::optional<size_t> at = find_parameter(inference, result);
  if (!at || !inference.types[*at]) unify(inference, result, expected);
}

// Beside a vector, `f(1.0)` is a lane: an untyped operand's type is no vector, even if the place has just made it one.
void BodyChecker::keep_to_lanes(Inference& inference, NodeId spelling, TypeList before) {
  for (const NodeId node : inference.tree->subtree(spelling)) {
    const std::optional<size_t> at = find_parameter(inference, node);
    if (at && inference.types[*at] && !before[*at]) inference.types[*at] = types_.lane(inference.types[*at]);
  }
}

// The first type for a parameter stays, unless it came from an operand that converts to the new one.
void BodyChecker::propose(Inference& inference, size_t parameter, SourceTypeId type, NodeId operand) {
  inference.sources.resize(inference.types.size());
  NodeId& source = inference.sources[parameter];
  if (inference.types[parameter] && !(source && converts(source, type))) return;
  inference.types[parameter] = type;
  source = operand;
}

// An integer among floats becomes a float.
void BodyChecker::infer_from_untyped(Inference& inference, std::span<const InferredOperand> operands) {
  for (const SourceTypeId untyped : {kUntypedFloat, kUntypedInteger}) {
    for (const InferredOperand& operand : operands) {
      if (type_of(operand.value) == untyped)
        unify(inference, operand.type, untyped == kUntypedFloat ? kF64Type : kI64Type);
    }
  }
}

bool BodyChecker::finish_inference(Inference& inference, NodeId node) {
  const auto unknown = std::ranges::find(inference.types, SourceTypeId());
  if (unknown == inference.types.end()) return true;
  const NameId parameter = inference.names[static_cast<size_t>(unknown - inference.types.begin())];
  const Declaration declared = program_.declarations[inference.declaration];
  const bool is_owners = declared.owner && checker_.type_parameters(inference.declaration).empty();
  const NameId name = is_owners ? program_.declarations[declared.owner].name : declared.name;
  error(node, kCannotInfer, {parameter, name})
      .with_fix(say("write the type arguments, as in `{}<...>`, or give the result's place a type", {name}));
  return false;
}

void BodyChecker::unify(Inference& inference, NodeId spelling, SourceTypeId type) {
  using enum SourceTypeKind;
  const SyntaxTree& tree = *inference.tree;
  if (const std::optional<size_t> at = find_parameter(inference, spelling)) return propose(inference, *at, type);
  const NodeList parts = tree.children(spelling);
  const SourceType found = types_[type];
  NodeList spelled_arguments;
  switch (tree.kind(spelling)) {
    case NodeKind::PointerType:
    case NodeKind::SliceType:
    case NodeKind::ArrayType:
      if (found.kind == Pointer || found.kind == Slice || found.kind == Array)
        unify(inference, parts.back(), found.element);
      return;
    case NodeKind::FunctionType:
      if (found.kind != Function) return;
      if (parts[1]) unify(inference, parts[1], found.element);
      spelled_arguments = tree.children(parts[0]);
      break;
    case NodeKind::Generic:
      if (!found.declaration || program_.declarations[found.declaration].name != tree.name(parts[0])) return;
      spelled_arguments = parts.subspan(1);
      break;
    default: return;
  }
  for (size_t at = 0; at < std::min<size_t>(spelled_arguments.size(), found.arguments.size); ++at) {
    unify(inference, spelled_arguments[at], types_.arguments(type)[at]);
  }
}

// Absent while it names a type parameter that is still unknown.
SourceTypeId BodyChecker::spelled_type(Inference& inference, NodeId spelling) {
  if (const std::optional<size_t> at = find_parameter(inference, spelling)) return inference.types[*at];
  if (!is_complete(inference, spelling)) return {};
  return BodyChecker(checker_, *inference.tree, inference.declaration, inference.types, origin_)
      .resolve_type(spelling, true);
}

}  // namespace nx::front
