// frontend/check/inference.cpp: finds the type arguments of a generic function, struct or enum by laying the types of
// the operands over their spelling in the declaration. A mismatch is not reported here, but when the operands convert.
#include "frontend/check/body_checker.h"

namespace nx::front {
namespace {

// The innermost parameter of a name hides the others.
SourceTypeId* slot_for(Inference& inference, NodeId spelling) {
  if (inference.tree->kind(spelling) != NodeKind::Name) return nullptr;
  for (size_t at = inference.names.size(); at > 0; --at) {
    if (inference.names[at - 1] == inference.tree->name(spelling)) return &inference.types[at - 1];
  }
  return nullptr;
}

bool is_complete(Inference& inference, NodeId spelling) {
  for (const NodeId node : inference.tree->subtree(spelling)) {
    const SourceTypeId* slot = slot_for(inference, node);
    if (slot != nullptr && !*slot) return false;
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
  inference.given = owner ? types_.arguments(owner).size() : 0;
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
  if (!written.empty()) inference.given = first + written.size();
  return std::ranges::count(inference.types, kErrorType) == 0;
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
    if (result) unify(inference, result, expected);
    const DeclarationId record = types_[expected].declaration;
    if (!result && record == inference.declaration) {
      for (size_t at = 0; at < before.size(); ++at)
        inference.types[at] = before[at] ? before[at] : types_.arguments(expected)[at];
    }
    // Beside a vector, `f(1.0)` is a lane.
    for (const InferredOperand& operand : operands) {
      SourceTypeId* slot = slot_for(inference, operand.type);
      if (slot != nullptr && *slot && !before[static_cast<size_t>(slot - inference.types.data())])
        *slot = types_.lane(*slot);
    }
  }
  for (const Reliance turn : {Reliance::Default, Reliance::Full}) {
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
  // Two views that differ only in `const` meet in the const one.
  SourceTypeId* slot = slot_for(inference, operand.type);
  const size_t position = slot == nullptr ? 0 : static_cast<size_t>(slot - inference.types.data());
  if (slot != nullptr && *slot && position >= inference.given && types_[type].is_const &&
      kind_of(type) == kind_of(*slot) && element_of(type) == element_of(*slot)) {
    *slot = type;
  }
  unify(inference, operand.type, type);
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
  if (SourceTypeId* slot = slot_for(inference, spelling)) {
    if (!*slot) *slot = type;
    return;
  }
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
  if (const SourceTypeId* slot = slot_for(inference, spelling)) return *slot;
  if (!is_complete(inference, spelling)) return {};
  return BodyChecker(checker_, *inference.tree, inference.declaration, inference.types, origin_)
      .resolve_type(spelling, true);
}

}  // namespace nx::front
