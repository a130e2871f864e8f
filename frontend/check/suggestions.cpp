// frontend/check/suggestions.cpp: the errors that need a search or a guess to be helpful.
#include "frontend/check/body_checker.h"

namespace nx::front {
namespace {

// Searching for a near name reads every name, so a file full of unknown ones would take quadratic time.
constexpr u32 kMostSearches = 100;

struct ForeignWord {
  std::string_view word;
  std::string_view fix;
};

constexpr ForeignWord kForeignWords[] = {
    {"int", "write `i64` or `i32`"},
    {"usize", "sizes and indices are `i64`"},
    {"isize", "sizes and indices are `i64`"},
    {"size_t", "sizes and indices are `i64`"},
    {"float", "write `f32` or `f64`"},
    {"double", "write `f64`"},
    {"char", "write `u8` for a byte, or `u32` for a code point"},
    {"string", "write `str`"},
    {"String", "write `str`"},
    {"nil", "write `null`"},
    {"NULL", "write `null`"},
    {"nullptr", "write `null`"},
    {"printf", "write `print` or `println`, with `{}` for each argument"},
    {"never", "it stands only as the result of a declared function"},
    {"loop", "write `while true`"},
    {"Self", "write the type's name"},
    {"self", "a method declares it as its first parameter, as in `self: *Point`"},
    {"alloc", "add `import \"std/mem.nx\"`"},
    {"free", "add `import \"std/mem.nx\"`"},
    {"new", "add `import \"std/mem.nx\"`"},
    {"delete", "add `import \"std/mem.nx\"`"},
    {"copy", "add `import \"std/mem.nx\"`"},
    {"equal", "add `import \"std/mem.nx\"`"},
    {"args", "add `import \"std/os.nx\"`"},
    {"exit", "add `import \"std/os.nx\"`"},
    {"read", "add `import \"std/os.nx\"`"},
    {"write", "add `import \"std/os.nx\"`"},
    {"read_file", "add `import \"std/os.nx\"`"},
    {"now_ns", "add `import \"std/os.nx\"`"},
    {"parse_i64", "add `import \"std/text.nx\"`"},
};

std::string_view noun_for(Entity::Kind kind) {
  using enum Entity::Kind;
  switch (kind) {
    case Module: return "an imported file";
    case Type:
    case GenericType: return "a type";
    case Function: return "a function";
    case Variant: return "a variant";
    case Builtin: return "a predeclared function";
    case Intrinsic: return "an intrinsic";
    case Error:
    case Value:
    case Selection: break;
  }
  return "a value";
}

}  // namespace

std::string BodyChecker::did_you_mean(const NearestName& nearest) {
  return nearest.best().empty() ? "" : fmt::format("did you mean `{}`?", nearest.best());
}

void BodyChecker::report_unknown_name(NodeId node) {
  const NameId name = tree_.name(node);
  if (is_blank(node)) return void(error(node, kBlankValue));
  if (checker_.may_lack_names(file()) || checker_.report_missing_service(file(), tree_.text(node))) return;
  if (checker_.error_count() > kMostSearches) return void(error(node, kUnknownName, {name}));
  const DeclarationId hidden = checker_.find_hidden(file(), name);
  if (hidden && checker_.is_private(name)) {
    error(node, kPrivateName, {name}).with_note(checker_.name_span(hidden), "it is declared here");
    return;
  }
  std::string fix = unknown_name_advice(name);
  if (hidden && fix.empty()) fix = "import that file here; if it is imported `as name`, write `name.` first";
  Diagnostic& diagnostic =
      error(node, kUnknownName, {name}).with_fix(fix.empty() ? did_you_mean(nearest_in_reach(name)) : fix);
  if (hidden) diagnostic.with_note(checker_.name_span(hidden), "another file has one");
}

// For a variant without its enum, a word of another language, or a member without `self`.
std::string BodyChecker::unknown_name_advice(NameId name) {
  for (const DeclarationId other : program_.declarations.ids()) {
    const Declaration& found = program_.declarations[other];
    if (found.kind == DeclarationKind::Enum && checker_.is_in_reach(other, file()) && checker_.find_member(other, name))
      return say("write `{}.{}`", {found.name, name});
  }
  const auto* foreign = std::ranges::find(kForeignWords, program_.names[name], &ForeignWord::word);
  if (foreign != std::end(kForeignWords)) return std::string(foreign->fix);
  const Binding* self = find_binding(known_name("self"));
  const DeclarationId owner =
      self != nullptr ? types_[types_.pointee_or_itself(self->value.type)].declaration : DeclarationId();
  const bool is_member = owner && (checker_.find_member(owner, name) || checker_.find_function(owner, name));
  return is_member ? say("write `self.{}`", {name}) : "";
}

NearestName BodyChecker::nearest_in_reach(NameId name) {
  NearestName nearest(program_.names[name]);
  for (size_t at = first_binding_; at < checker_.bindings.size(); ++at)
    nearest.consider(program_.names[checker_.bindings[at].name]);
  for (const DeclarationId other : program_.declarations.ids()) {
    if (checker_.is_in_reach(other, file())) nearest.consider(program_.names[program_.declarations[other].name]);
  }
  return nearest;
}

void BodyChecker::report_unknown_member(NodeId node, SourceTypeId type, DeclarationId owner, std::string_view noun) {
  const NameId name = tree_.name(node);
  Diagnostic& diagnostic =
      error_at(node, kUnknownMember, {type ? Word(type) : Word(program_.declarations[owner].name), noun, name});
  NearestName nearest(tree_.text(node));
  if (owner && program_.declarations[owner].node && checker_.error_count() <= kMostSearches) {
    const SyntaxTree& tree = checker_.tree_of(owner);
    for (const NodeId member : tree.record_parts(program_.declarations[owner].node).members) {
      if (&tree == &tree_ || !checker_.is_private(tree.name(member))) nearest.consider(tree.text(member));
    }
    const std::vector<std::string_view> methods = outcome_methods(program_, type ? type : kErrorType);
    for (const std::string_view method : methods) nearest.consider(method);
    if (methods.empty()) diagnostic.with_note(checker_.name_span(owner), "the type is declared here");
  }
  const SourceTypeKind kind = type ? kind_of(type) : SourceTypeKind::Error;
  const bool has_length =
      kind == SourceTypeKind::Array || kind == SourceTypeKind::Slice || kind == SourceTypeKind::Vector;
  if (has_length && noun == "field") nearest.consider("len");
  if (kind == SourceTypeKind::Pointer && (name == known_name("len") || name == known_name("ptr"))) {
    diagnostic.with_fix(
        say("load through the pointer first: `(*{}).{}`", {tree_.text(tree_.span(tree_.child(node, 0))), name}));
  } else if (kind == SourceTypeKind::Array && name == known_name("ptr")) {
    diagnostic.with_fix("make a slice first: `a[..].ptr`");
  } else if (has_length && name == known_name("len")) {
    diagnostic.with_fix("`len` is no method: remove the parentheses");
  } else if (owner && noun == "field" && checker_.find_function(owner, name)) {
    diagnostic.with_fix(say("to call it, write `{}(...)`", {name}));
  } else {
    diagnostic.with_fix(did_you_mean(nearest));
  }
}

void BodyChecker::report_misuse(NodeId node, const Entity& entity, std::string_view wanted) {
  if (entity.kind == Entity::Kind::Error) return;
  const NodeId name = tree_.kind(node) == NodeKind::Generic ? tree_.child(node, 0) : node;
  Diagnostic& diagnostic = error(node, kWrongKindOfName, {tree_.text(name), noun_for(entity.kind), wanted});
  const bool is_only_called = entity.kind == Entity::Kind::Builtin || entity.kind == Entity::Kind::Intrinsic;
  if (is_only_called && wanted == "a value") diagnostic.with_fix("call it, or wrap it in a function");
  if (entity.kind != Entity::Kind::Type || wanted != "a function") return;
  if (kind_of(entity.type) == SourceTypeKind::Struct)
    diagnostic.with_fix(say("write `{}{{field: value}}`", {entity.type}));
  if (types_.is_scalar(entity.type)) diagnostic.with_fix(say("to convert, write `value as {}`", {entity.type}));
}

Diagnostic& BodyChecker::report_mismatch(NodeId node, SourceTypeId wanted) {
  const SourceTypeId type = type_of(node);
  if (type == kVoidType) return error(node, kNoValue);
  Diagnostic& diagnostic = error(node, kTypeMismatch, {wanted, type}).with_fix(conversion_advice(node, wanted));
  if (kind_of(wanted) != SourceTypeKind::Pointer && kind_of(wanted) != SourceTypeKind::Slice) return diagnostic;
  if (element_of(type) != element_of(wanted) || types_[wanted].is_const) return diagnostic;
  // The address or slice is const because of what it was taken of.
  const NodeId bare = tree_.without_parens(node);
  if (kind_of(type) == SourceTypeKind::Array) {
    if (kind_of(wanted) == SourceTypeKind::Slice) explain_read_only(diagnostic, place_of(node));
  } else if (types_[type].is_const && (tree_[bare].op == TokenKind::Ampersand || tree_.kind(bare) == NodeKind::Slice)) {
    const NodeId operand = tree_.child(bare, 0);
    if (tree_.kind(bare) == NodeKind::Unary || kind_of(type_of(operand)) == SourceTypeKind::Array) {
      explain_read_only(diagnostic, place_of(operand));
    }
  }
  return diagnostic;
}

std::string BodyChecker::conversion_advice(NodeId node, SourceTypeId wanted) {
  using enum SourceTypeKind;
  const SourceTypeId type = type_of(node);
  const bool is_number = types_.is_number(type) || is_untyped_number(type);
  if (wanted == kBoolType && is_number) return "compare it, as in `x != 0`";
  if (wanted == kBoolType && types_.is_address(type)) return "compare it, as in `p != null`";
  if (kind_of(wanted) == Vector && (type == element_of(wanted) || is_untyped_number(type))) {
    return say("to repeat it in every lane, write `{}(...)`", {wanted});
  }
  if (kind_of(wanted) == Pointer && element_of(wanted) == type) return "take its address with `&`";
  if (kind_of(type) == Pointer && element_of(type) == wanted) return "load what it points to with `*`";
  if (kind_of(type) == Slice && kind_of(wanted) == Pointer && element_of(type) == element_of(wanted))
    return "write `.ptr` after it";
  if (kind_of(type) == Array && kind_of(wanted) == Pointer && element_of(type) == element_of(wanted))
    return "write `&a[0]`";
  if (kind_of(type) == kind_of(wanted) && types_[type].is_const && element_of(type) == element_of(wanted)) {
    return say("if nothing is written through it, make the other type `{}` too", {type});
  }
  if (checker_.is_option(wanted) && type == kNullType) return "write `None`";
  if (checker_.is_option(wanted) || checker_.is_result(wanted)) {
    const SourceTypeId payload = types_.arguments(wanted)[0];
    if (converts(node, payload)) return checker_.is_option(wanted) ? "wrap it: `Some(...)`" : "wrap it: `Ok(...)`";
  }
  if ((checker_.is_option(type) || checker_.is_result(type)) && types_.arguments(type)[0] == wanted) {
    return "take the value out with `match`, `if let`, `?` or `.unwrap()`";
  }
  // `as` would make a call through the wrong type.
  if (kind_of(type) == Function && kind_of(wanted) == Function) return "wrap it in a function of that type";
  const bool casts = is_open(type) ? is_number && types_.is_number(wanted) : can_cast(type, wanted);
  return casts ? say("convert it with `as {}`", {wanted}) : "";
}

// For a value that is no array or slice, where one is needed.
std::string BodyChecker::sequence_advice(SourceTypeId type) {
  const DeclarationId owner = types_[types_.pointee_or_itself(type)].declaration;
  if (owner && checker_.find_function(owner, known_name("items"))) return "write `.items()` after it";
  return kind_of(type) == SourceTypeKind::Pointer ? "make a slice, as in `p[0..n]`, or load an array with `*p`" : "";
}

std::string BodyChecker::cast_advice(NodeId operand, SourceTypeId to) {
  const SourceTypeId from = type_of(operand);
  if (to == kBoolType) return conversion_advice(operand, to);
  if (kind_of(from) == SourceTypeKind::Slice && types_.is_address(to)) return "convert its `.ptr`";
  if (can_cast(from, kI64Type) && can_cast(kI64Type, to)) return say("go through an integer: `as i64 as {}`", {to});
  const bool has_same_size = types_[from].size == types_[to].size && types_[to].size > 0;
  return has_same_size ? say("to read the same bytes as that type, write `bitcast<{}>(...)`", {to}) : "";
}

void BodyChecker::explain_read_only(Diagnostic& diagnostic, const Place& place) {
  switch (place.kind) {
    case Place::Kind::Temporary:
      diagnostic.with_label("a temporary value").with_fix("keep it in a `var` first");
      return;
    case Place::Kind::Constant: diagnostic.with_label("a constant").with_fix("copy it into a `var`"); return;
    case Place::Kind::SlicePart: diagnostic.with_fix("assign the whole slice, as in `s = s[..n]`"); return;
    case Place::Kind::Pointee:
      diagnostic.with_label(say("it is reached through a `{}`", {type_of(place.root)}));
      diagnostic.with_fix(type_of(place.root) == kStrType ? "copy the text into an array or an allocated slice"
                                                          : "remove `const` from that type, or work on a copy");
      return;
    case Place::Kind::Global: return;
    case Place::Kind::Local: break;
  }
  const Local& local = locals_[facts(place.root).local()];
  const NodeKind kind = tree_.kind(local.declaration);
  const std::string_view role = kind == NodeKind::Let         ? "declared with `let`"
                                : kind == NodeKind::Parameter ? "a parameter"
                                                              : "a copy";
  diagnostic.with_note(site(local.declaration).span, say("`{}` is {}", {local.name, role}));
  if (kind == NodeKind::Let) {
    diagnostic.with_fix("declare it with `var`");
  } else {
    diagnostic.with_fix(local.name == known_name("self")
                            ? say("to change the caller's value, write `self: *{}`", {local.type})
                            : say("make a variable of it: `var {0} = {0}`", {local.name}));
  }
}

}  // namespace nx::front
