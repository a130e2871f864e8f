// frontend/check/calls.cpp: calls of functions, methods and function pointers, and functions as values.
#include "frontend/check/body_checker.h"

namespace nx::front {

SourceTypeId BodyChecker::check_call(NodeId call, SourceTypeId expected) {
  using Kind = Entity::Kind;
  const NodeId callee = tree_.child(call, 0);
  const Entity entity = resolve(callee);
  switch (entity.kind) {
    case Kind::Function: return check_function_call(call, entity, expected, false);
    case Kind::Selection: return check_method_call(call, entity, expected);
    case Kind::Value: return check_pointer_call(call);
    case Kind::Variant: return check_variant(call, entity, expected);
    case Kind::Builtin: return check_builtin(call, entity, expected);
    case Kind::Intrinsic: return check_intrinsic(call, entity, expected);
    case Kind::Type:
      if (kind_of(entity.type) == SourceTypeKind::Vector) return check_vector(call, entity.type);
      break;
    case Kind::Error:
    case Kind::Module:
    case Kind::GenericType: break;
  }
  report_misuse(callee, entity, "a function");
  return reject_call(call);
}

SourceTypeId BodyChecker::reject_call(NodeId call) {
  for (const NodeId argument : tree_.arguments(call)) {
    if (!type_of(argument)) check(argument, kErrorType);
  }
  return fail(call);
}

SourceTypeId BodyChecker::check_method_call(NodeId call, const Entity& selection, SourceTypeId expected) {
  const NodeId member = tree_.called_name(call);
  const NameId name = tree_.name(member);
  const SourceTypeId receiver = type_of(tree_.receiver(call));
  const SourceTypeId type = types_.pointee_or_itself(receiver);
  const DeclarationId owner = types_[type].declaration;
  if (const std::optional<Builtin> builtin = outcome_method(type, name))
    return check_outcome_method(call, type, *builtin);

  const DeclarationId method = owner ? checker_.find_function(owner, name) : DeclarationId();
  const SyntaxTree* tree = method ? &checker_.tree_of(method) : nullptr;
  const NodeList parameters = method ? tree->function_parts(program_.declarations[method].node).parameters : NodeList();
  if (!parameters.empty() && tree->name(parameters[0]) == known_name("self")) {
    use_member(member, owner, method);
    return check_function_call(call, {Entity::Kind::Function, type, method, 0, selection.type_arguments}, expected,
                               true);
  }
  if (kind_of(type) == SourceTypeKind::Struct && checker_.find_member(owner, name)) {
    value_of(tree_.child(call, 0), selection);
    return check_pointer_call(call);
  }
  if (method) {
    error_at(member, kNotAMethod, {name})
        .with_note(checker_.name_span(method), "its first parameter is not `self`")
        .with_fix(say("write `{}.{}(...)`", {type, name}));
  } else {
    report_unknown_member(member, owner ? type : receiver, owner, "method");
  }
  return reject_call(call);
}

SourceTypeId BodyChecker::check_function_call(NodeId call, const Entity& function, SourceTypeId expected,
                                              bool has_receiver) {
  const NodeId name = tree_.called_name(call);
  const SyntaxTree& tree = checker_.tree_of(function.declaration);
  const NodeId declared = program_.declarations[function.declaration].node;
  const FunctionParts parts = tree.function_parts(declared);
  const NodeList parameters = parts.parameters.subspan(has_receiver ? 1 : 0);
  const size_t most = (tree[declared].flags & kIsVariadic) != 0 ? SIZE_MAX : parameters.size();
  if (!check_arity(call, parameters.size(), most, function.declaration)) return reject_call(call);

  const SourceTypeId hint = parts.result || expected == kErrorType ? expected : SourceTypeId();
  const std::optional<std::vector<SourceTypeId>> types =
      infer_call(function, tree_.child(call, 0), tree_.arguments(call), parameters, hint);
  const InstanceId instance = types ? instantiate_callee(name, function.declaration, *types) : InstanceId();
  if (!instance) return reject_call(call);
  if (program_.instances[instance].is_interrupt) {
    error_at(name, kInterruptCalled).with_fix("move its body to a function that both can call");
  }
  const SourceTypeId type = program_.instances[instance].type;
  note_use(name, {}, type);
  if (has_receiver) pass_receiver(call, types_.parameters(type)[0], function.declaration);
  pass_arguments(call, type, has_receiver, function.declaration);
  return record(call, element_of(type), has_receiver ? Meaning::CallMethod : Meaning::CallFunction, instance.index);
}

// The callee has been checked.
SourceTypeId BodyChecker::check_pointer_call(NodeId call) {
  const SourceTypeId type = type_of(tree_.child(call, 0));
  if (kind_of(type) != SourceTypeKind::Function) {
    error(tree_.child(call, 0), kNotCallable, {type});
    return reject_call(call);
  }
  const size_t count = types_.parameters(type).size();
  if (!check_arity(call, count, types_[type].is_variadic ? SIZE_MAX : count)) return reject_call(call);
  pass_arguments(call, type, false, {});
  return record(call, element_of(type), Meaning::CallPointer);
}

bool BodyChecker::check_arity(NodeId call, size_t least, size_t most, DeclarationId callee) {
  const size_t given = tree_.arguments(call).size();
  if (given >= least && given <= most) return true;
  const NodeId name = tree_.called_name(call);
  const std::string wanted = least == most   ? counted(least, "argument")
                             : given < least ? "at least " + counted(least, "argument")
                                             : "at most " + counted(most, "argument");
  const bool is_named = tree_.kind(name) == NodeKind::Name || tree_.kind(name) == NodeKind::Member;
  Diagnostic& diagnostic = error_at(name, kArgumentCount, {is_named ? tree_.text(name) : "func", wanted, given});
  if (callee) diagnostic.with_note(checker_.name_span(callee), "it is declared here");
  return false;
}

// Inference may have checked them already.
void BodyChecker::pass_arguments(NodeId call, SourceTypeId function, bool has_receiver, DeclarationId callee) {
  size_t position = has_receiver ? 1 : 0;
  for (const NodeId argument : tree_.arguments(call)) {
    if (position == types_.parameters(function).size()) {
      pass_variadic(argument);
      continue;
    }
    const SourceTypeId parameter = types_.parameters(function)[position++];
    if (!type_of(argument)) check(argument, parameter);
    if (!callee || converts(argument, parameter)) {
      coerce(argument, parameter);
      continue;
    }
    const SyntaxTree& tree = checker_.tree_of(callee);
    const NodeId declared = tree.function_parts(program_.declarations[callee].node).parameters[position - 1];
    report_mismatch(argument, parameter).with_note(tree.span(declared), "the parameter is declared here");
    fail(argument);
  }
}

void BodyChecker::pass_variadic(NodeId argument) {
  SourceTypeId type = check(argument);
  type = close(argument, type, type == kNullType ? kTextPointerType : SourceTypeId());
  if (types_.is_scalar(type)) return;
  if (converts(argument, kTextPointerType)) return void(coerce(argument, kTextPointerType));
  error(argument, kVariadicArgument, {type})
      .with_fix(kind_of(type) == SourceTypeKind::Slice ? "pass its `.ptr`" : "pass its address");
}

void BodyChecker::pass_receiver(NodeId call, SourceTypeId parameter, DeclarationId method) {
  const NodeId receiver = tree_.receiver(call);
  const SourceTypeId type = type_of(receiver);
  const bool is_pointer = kind_of(type) == SourceTypeKind::Pointer;
  if (type == parameter) return;
  // In a generic type, `self` may be spelled with other type arguments than the receiver has.
  if (types_.pointee_or_itself(type) != types_.pointee_or_itself(parameter)) {
    error(receiver, kTypeMismatch, {types_.pointee_or_itself(parameter), types_.pointee_or_itself(type)})
        .with_note(checker_.name_span(method), say("it takes `self: {}`", {parameter}));
    return;
  }
  if (kind_of(parameter) == SourceTypeKind::Pointer && !types_[parameter].is_const) {
    const Place place = is_pointer ? Place{Place::Kind::Pointee, receiver} : place_of(receiver);
    if (!place.is_writable) {
      Diagnostic& diagnostic = error(receiver, kReadOnlyReceiver, {program_.declarations[method].name});
      explain_read_only(diagnostic, place);
      diagnostic.with_note(checker_.name_span(method), say("it takes `self: {}`", {parameter}));
      return;
    }
  }
  if (!is_pointer) take_address(receiver);
  facts(receiver).converted = parameter;
  if (!is_pointer) facts(receiver).conversion = Conversion::AddressOf;
  if (kind_of(parameter) != SourceTypeKind::Pointer) facts(receiver).conversion = Conversion::Load;
}

SourceTypeId BodyChecker::check_function_value(NodeId node, const Entity& function, SourceTypeId expected) {
  Inference inference = start_inference(function.declaration, function.type);
  if (!add_written_arguments(inference, node, function.type_arguments)) return fail(node);
  if (expected && kind_of(expected) == SourceTypeKind::Function) {
    const FunctionParts parts = inference.tree->function_parts(program_.declarations[function.declaration].node);
    for (size_t at = 0; at < std::min(parts.parameters.size(), types_.parameters(expected).size()); ++at) {
      unify(inference, inference.tree->child(parts.parameters[at], 0), types_.parameters(expected)[at]);
    }
    if (parts.result) unify(inference, parts.result, element_of(expected));
  }
  if (expected == kErrorType || !finish_inference(inference, node)) return fail(node);
  const InstanceId instance = instantiate_callee(node, function.declaration, inference.types);
  if (!instance) return fail(node);
  program_.instances[instance].is_address_taken = true;
  note_use(tree_.kind(node) == NodeKind::Generic ? tree_.child(node, 0) : node, {}, program_.instances[instance].type);
  return record_constant(node, constant_table_.function(program_.instances[instance].type, instance));
}

}  // namespace nx::front
