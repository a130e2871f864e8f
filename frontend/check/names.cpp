// frontend/check/names.cpp: the scopes inside a declaration, and what names and paths stand for.
#include "frontend/check/body_checker.h"

namespace nx::front {

BodyChecker::BodyChecker(Checker& checker, const SyntaxTree& tree, DeclarationId declaration, TypeList arguments,
                         OriginId origin)
    : checker_(checker),
      program_(checker.program),
      types_(checker.types),
      type_table_(checker.type_table),
      constant_table_(checker.constant_table),
      tree_(tree),
      origin_(origin),
      target_(checker.program.target),
      first_binding_(static_cast<u32>(checker.bindings.size())),
      scope_start_(first_binding_) {
  if (arguments.empty()) return;
  size_t next = 0;
  for (const DeclarationId part : {program_.declarations[declaration].owner, declaration}) {
    for (const NodeId parameter : part ? checker.type_parameters(part) : NodeList()) {
      scope_start_ = static_cast<u32>(checker.bindings.size());
      const SourceTypeId argument = arguments[next++];
      if (argument) bind({tree.name(parameter), BindingKind::Type, parameter, {argument}});
    }
  }
}

BodyChecker::~BodyChecker() { unbind_down_to(first_binding_); }

BodyChecker::Scope::Scope(BodyChecker& body)
    : body_(body),
      outer_start_(std::exchange(body.scope_start_, static_cast<u32>(body.checker_.bindings.size()))),
      outer_defers_(body.pending_defers_) {}

BodyChecker::Scope::~Scope() {
  body_.unbind_down_to(std::exchange(body_.scope_start_, outer_start_));
  body_.pending_defers_ = outer_defers_;
}

void BodyChecker::bind(Binding binding) {
  if (binding.name == known_name("_")) return;
  BindingId& innermost = checker_.innermost_binding[binding.name.index];
  binding.hidden = innermost;
  if (checker_.has_index()) note_use(binding.declaration, site(binding.declaration).span, binding.value.type);
  if (innermost && innermost.index >= scope_start_) {
    error_at(binding.declaration, kDeclaredTwice, {binding.name})
        .with_note(site(checker_.bindings[innermost.index].declaration).span, "the first one is here")
        .with_fix("rename one of them");
  }
  innermost = BindingId(static_cast<u32>(checker_.bindings.size()));
  checker_.bindings.push_back(binding);
}

void BodyChecker::unbind_down_to(u32 count) {
  for (std::vector<Binding>& bindings = checker_.bindings; bindings.size() > count; bindings.pop_back()) {
    const Binding& binding = bindings.back();
    checker_.innermost_binding[binding.name.index] = binding.hidden;
    if (binding.is_used || binding.kind == BindingKind::Type || !checker_.warns_in(file())) continue;
    if (tree_.kind(binding.declaration) == NodeKind::Parameter || checker_.is_private(binding.name)) continue;
    checker_.warning(site(binding.declaration).span, kUnusedName, {binding.name})
        .with_fix(say("remove it, or name it `_` or `_{}`", {binding.name}));
  }
}

Binding* BodyChecker::find_binding(NameId name) {
  const BindingId found = checker_.innermost_binding[name.index];
  return found && found.index >= first_binding_ ? &checker_.bindings[found.index] : nullptr;
}

LocalId BodyChecker::declare_local(NodeId node, SourceTypeId type, bool is_mutable) {
  if (is_blank(node)) {
    record(node, type);
    return {};
  }
  const LocalId local = locals_.add(Local{tree_.name(node), node, type, is_mutable});
  loops_at_assignment_.add(loops_.size());
  record(node, type, Meaning::Local, local.index);
  bind({tree_.name(node), BindingKind::Local, node, {type, local.index}});
  return local;
}

Entity BodyChecker::resolve(NodeId node) {
  const NodeKind kind = tree_.kind(node);
  if (kind == NodeKind::Name) return resolve_name(node);
  if (kind != NodeKind::Member && kind != NodeKind::Generic) {
    return {check(node) == kErrorType ? Entity::Kind::Error : Entity::Kind::Value};
  }
  if (!checker_.enter(tree_, node)) return {};
  const Entity entity = kind == NodeKind::Member ? resolve_member(node) : resolve_generic(node);
  checker_.leave();
  return entity;
}

Entity BodyChecker::resolve_name(NodeId node) {
  if (Binding* binding = find_binding(tree_.name(node))) {
    binding->is_used = true;
    if (checker_.has_index()) note_use(node, site(binding->declaration).span, binding->value.type);
    if (binding->kind == BindingKind::Constant) return resolve_known(node, binding->value);
    if (binding->value.type == kErrorType) return {};
    if (binding->kind == BindingKind::Type) return {Entity::Kind::Type, binding->value.type};
    record(node, binding->value.type, Meaning::Local, binding->value.reference);
    return {Entity::Kind::Value};
  }
  if (const DeclarationId declaration = checker_.find_name(tree_, node)) return resolve_declaration(node, declaration);
  if (tree_.text(node).starts_with("__")) return resolve_intrinsic(node);
  report_unknown_name(node);
  return {};
}

Entity BodyChecker::resolve_known(NodeId node, Known value) {
  if (value.type == kErrorType) return {};
  if (has_facts(node))
    record(node, value.type, is_open(value.type) ? Meaning::Untyped : Meaning::Constant, value.reference);
  return {Entity::Kind::Value};
}

Entity BodyChecker::resolve_declaration(NodeId node, DeclarationId declaration) {
  using Kind = Entity::Kind;
  const DeclarationKind kind = program_.declarations[declaration].kind;
  if (checker_.has_index()) note_use(node, checker_.name_span(declaration));
  if (kind == DeclarationKind::Function) return {Kind::Function, {}, declaration};
  if (!checker_.type_parameters(declaration).empty()) return {Kind::GenericType, {}, declaration};
  const Known value = checker_.known(declaration, site(node));
  if (value.type == kErrorType) return {};
  if (value.type != kVoidType) note_use(node, {}, value.type);
  switch (kind) {
    case DeclarationKind::Constant: return resolve_known(node, value);
    case DeclarationKind::Variable:
      if (has_facts(node)) record(node, value.type, Meaning::Global, value.reference);
      return {Kind::Value};
    case DeclarationKind::Module: return {.kind = Kind::Module, .number = value.reference};
    case DeclarationKind::Builtin: return {.kind = Kind::Builtin, .number = value.reference};
    case DeclarationKind::Variant:
      return {Kind::Variant, {}, program_.declarations[declaration].owner, value.reference};
    case DeclarationKind::Function:
    case DeclarationKind::Struct:
    case DeclarationKind::Enum:
    case DeclarationKind::Alias:
    case DeclarationKind::Type: break;
  }
  return {Kind::Type, value.type};
}

Entity BodyChecker::resolve_member(NodeId node) {
  using Kind = Entity::Kind;
  const NodeId base = tree_.child(node, 0);
  const Entity outer = resolve(base);
  if (outer.kind == Kind::Module) return resolve_in_module(node, FileId(outer.number));
  if (outer.kind == Kind::Type || outer.kind == Kind::GenericType) return resolve_in_type(node, outer);
  if (!has_facts(base)) {
    report_misuse(base, outer, "an imported file");
    return {};
  }
  return {close(base, value_of(base, outer)) == kErrorType ? Kind::Error : Kind::Selection};
}

Entity BodyChecker::resolve_in_module(NodeId node, FileId module) {
  const DeclarationId declaration = checker_.find_own(module, tree_.name(node));
  if (declaration && checker_.is_visible(declaration, file())) return resolve_declaration(node, declaration);
  if (declaration) {
    error_at(node, kPrivateName, {tree_.name(node)}).with_note(checker_.name_span(declaration), "it is declared here");
  } else if (!checker_.may_lack_names(module)) {
    NearestName nearest(tree_.text(node));
    for (const Declaration& other : program_.declarations) {
      if (other.file == module && !other.owner && !checker_.is_private(other.name))
        nearest.consider(program_.names[other.name]);
    }
    error_at(node, kNotInFile, {checker_.tree(module).file->path(), tree_.name(node)}).with_fix(did_you_mean(nearest));
  }
  return {};
}

Entity BodyChecker::resolve_in_type(NodeId node, const Entity& owner) {
  const NameId name = tree_.name(node);
  if (owner.type && types_.is_number(owner.type) && (name == known_name("MIN") || name == known_name("MAX"))) {
    if (has_facts(node)) check_limit(node, owner.type);
    return {Entity::Kind::Value};
  }
  const DeclarationId declaration = owner.type ? types_[owner.type].declaration : owner.declaration;
  if (declaration) {
    const DeclarationId function = checker_.find_function(declaration, name);
    const PositionId position = checker_.find_member(declaration, name);
    if (function || (position && program_.declarations[declaration].kind == DeclarationKind::Enum)) {
      use_member(node, declaration, function);
      if (function) return {Entity::Kind::Function, owner.type, function};
      return {Entity::Kind::Variant, owner.type, declaration, position.index};
    }
  }
  const bool is_enum = declaration && program_.declarations[declaration].kind == DeclarationKind::Enum;
  report_unknown_member(node, owner.type, declaration, is_enum ? "variant or function" : "function");
  return {};
}

Entity BodyChecker::resolve_generic(NodeId node) {
  using Kind = Entity::Kind;
  const NodeId base = tree_.child(node, 0);
  const NodeList written = tree_.children(node).subspan(1);
  Entity entity = resolve(base);
  if (entity.kind == Kind::Selection || entity.kind == Kind::Function || entity.kind == Kind::Builtin ||
      entity.kind == Kind::Intrinsic) {
    entity.type_arguments = written;
    return entity;
  }
  if (entity.kind != Kind::GenericType) {
    if (entity.kind != Kind::Error) error(base, kNotGeneric, {tree_.text(base)});
    return {};
  }
  Inference inference = start_inference(entity.declaration);
  if (!add_written_arguments(inference, node, written)) return {};
  const SourceTypeId type = checker_.record_type(entity.declaration, inference.types, site(base));
  return type == kErrorType ? Entity{} : Entity{Kind::Type, type};
}

// What `when` leaves out uses its names on another target.
void BodyChecker::use_names_in(NodeId unchecked) {
  for (const NodeId node : tree_.subtree(unchecked)) {
    Binding* binding = tree_.kind(node) == NodeKind::Name ? find_binding(tree_.name(node)) : nullptr;
    if (binding != nullptr) binding->is_used = true;
  }
}

// Of a field or variant, or else of `function`.
void BodyChecker::use_member(NodeId member, DeclarationId owner, DeclarationId function) {
  if (checker_.has_index()) {
    const SyntaxTree& tree = checker_.tree_of(owner);
    const NodeId declared = function
                                ? program_.declarations[function].node
                                : checker_.members_of(owner)[checker_.find_member(owner, tree_.name(member)).index];
    note_use(member, tree.token_span(tree[declared].token));
  }
  if (program_.declarations[owner].file == file() || !checker_.is_private(tree_.name(member))) return;
  error_at(member, kPrivateName, {tree_.name(member)})
      .with_note(checker_.name_span(owner), "its type is declared here");
}

}  // namespace nx::front
