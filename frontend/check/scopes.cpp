// frontend/check/scopes.cpp: the names at the top level of each file, and what they stand for.
//
// A `when` there may depend on a constant that another `when` declares. So each is noted under all the names that its
// branches could declare, and its choice is made when one of them is first looked for.
#include "frontend/check/body_checker.h"
#include "frontend/syntax/literals.h"

namespace nx::front {
namespace {

constexpr u32 kDeepestRecursion = 64;
constexpr u32 kMostTypeParameters = 1024;

std::optional<DeclarationKind> declared_by(NodeKind kind) {
  switch (kind) {
    case NodeKind::Function: return DeclarationKind::Function;
    case NodeKind::Struct: return DeclarationKind::Struct;
    case NodeKind::Enum: return DeclarationKind::Enum;
    case NodeKind::Alias: return DeclarationKind::Alias;
    case NodeKind::Const: return DeclarationKind::Constant;
    case NodeKind::Var: return DeclarationKind::Variable;
    default: return std::nullopt;
  }
}

}  // namespace

void Checker::declare_all(const SyntaxTree& tree, std::span<const NodeId> nodes) {
  const FileId file = tree.file->id();
  for (const NodeId node : nodes) {
    const NodeKind kind = tree.kind(node);
    if (const std::optional<DeclarationKind> declared = declared_by(kind)) {
      const DeclarationId declaration = declare(tree, node, *declared);
      if (kind == NodeKind::Struct || kind == NodeKind::Enum) declare_members(tree, declaration);
    } else if (kind == NodeKind::Import) {
      declare_import(tree, node);
    } else if (kind == NodeKind::When) {
      offer_choice(tree, node, choices_.add(Choice{file, node}));
    } else if (kind == NodeKind::Test) {
      files_[file].tests.push_back(node);
    } else {
      files_[file].is_incomplete = true;
    }
  }
}

void Checker::declare_import(const SyntaxTree& tree, NodeId node) {
  const NodeId path = tree.child(node, 0);
  const NodeId alias = tree.child(node, 1);
  const FileId imported = load_import(tree.span(path), string_value(tree.text(path)));
  FileScope& scope = files_[tree.file->id()];
  if (alias) {
    const DeclarationId module = declare(tree, alias, DeclarationKind::Module);
    declarations_[module] = {.progress = Progress::Done, .value = {imported ? kVoidType : kErrorType, imported.index}};
  } else if (imported) {
    scope.imports.push_back(imported);
    scope.import_nodes.push_back(node);
  } else {
    scope.is_incomplete = true;
  }
}

DeclarationId Checker::declare(const SyntaxTree& tree, NodeId node, DeclarationKind kind, DeclarationId owner) {
  const NameId name = tree.name(node);
  const DeclarationId declaration = program.declarations.add(Declaration{kind, name, tree.file->id(), node, owner});
  declarations_.add();
  KeyMap<DeclarationId>& names = owner ? functions_ : own_names_;
  const u64 key = owner ? pair_key(owner, name) : pair_key(tree.file->id(), name);
  if (const DeclarationId first = names.find(key)) {
    report_twice(tree, node, program.declarations[first].node);
  } else {
    names.add(key, declaration);
  }
  const std::span<const NodeId> parameters = type_parameters(declaration);
  if (parameters.size() > kMostTypeParameters) {
    error({tree.span(parameters[kMostTypeParameters])}, kTooManyTypeParameters, {kMostTypeParameters});
    has_given_up_ = true;
  }
  for (size_t second = 1; second < parameters.size() && !has_given_up_; ++second) {
    for (const NodeId first : parameters.first(second)) {
      if (tree.name(first) == tree.name(parameters[second])) report_twice(tree, parameters[second], first);
    }
  }
  if (!parameters.empty() && (tree[node].flags & (kIsExtern | kIsExport)) != 0) {
    error({name_span(declaration)}, kGenericForeign).with_fix("write a function for each type that C needs");
  }
  return declaration;
}

void Checker::declare_members(const SyntaxTree& tree, DeclarationId record) {
  std::vector<NodeId> parts;
  const std::span<const NodeId> members = tree.record_parts(program.declarations[record].node).members;
  for (const NodeId member : members) {
    if (tree.kind(member) == NodeKind::Function) continue;
    if (const PositionId first = find_member(record, tree.name(member))) {
      report_twice(tree, member, parts[first.index]);
    } else {
      positions_.add(pair_key(record, tree.name(member)), PositionId(static_cast<u32>(parts.size())));
    }
    parts.push_back(member);
    declarations_[record].has_payloads |= tree.kind(member) == NodeKind::Variant && tree.child(member, 0);
  }
  declarations_[record].members = program.arena.copy<NodeId>(parts);
  for (const NodeId member : members) {
    if (tree.kind(member) != NodeKind::Function) continue;
    declare(tree, member, DeclarationKind::Function, record);
    // A call tells a method from a field, but not a function from a variant.
    const PositionId other = find_member(record, tree.name(member));
    if (other && tree.kind(parts[other.index]) == NodeKind::Variant) report_twice(tree, member, parts[other.index]);
  }
}

void Checker::report_twice(const SyntaxTree& tree, NodeId second, NodeId first) {
  if (second < first) std::swap(first, second);
  error({tree.token_span(tree[second].token)}, kDeclaredTwice, {tree.name(second)})
      .with_note(tree.token_span(tree[first].token), "the first one is here")
      .with_fix("rename one of them");
}

void Checker::offer_choice(const SyntaxTree& tree, NodeId node, ChoiceId choice) {
  const NodeKind kind = tree.kind(node);
  if (kind == NodeKind::When || kind == NodeKind::Block) {
    for (const NodeId child : tree.children(node)) offer_choice(tree, child, choice);
  } else if (kind == NodeKind::Import) {
    const NodeId alias = tree.child(node, 1);
    choices_by_name_.add(pair_key(tree.file->id(), alias ? tree.name(alias) : NameId()), choice);
  } else if (declared_by(kind)) {
    choices_by_name_.add(pair_key(tree.file->id(), tree.name(node)), choice);
  }
}

// Whether there was any.
bool Checker::make_choices_for(u64 key) {
  const auto is_waiting = [&](ChoiceId choice) { return choices_[choice].progress == Progress::Waiting; };
  bool has_made_one = false;
  while (!are_scopes_complete_) {
    const ChoiceId choice = choices_by_name_.find(key, is_waiting);
    if (!choice) break;
    make_choice(choice);
    has_made_one = true;
  }
  return has_made_one;
}

void Checker::make_choice(ChoiceId choice) {
  if (std::exchange(choices_[choice].progress, Progress::Done) != Progress::Waiting) return;
  const Choice made = choices_[choice];
  const SyntaxTree& syntax = tree(made.file);
  const std::optional<NodeId> block = BodyChecker(*this, syntax).choose_branch(made.node);
  if (!block) files_[made.file].is_incomplete = true;
  if (block && *block) declare_all(syntax, syntax.children(*block));
  declare_new_files();
}

DeclarationId Checker::find_own(FileId file, NameId name) {
  const DeclarationId found = own_names_.find(pair_key(file, name));
  return !found && make_choices_for(pair_key(file, name)) ? own_names_.find(pair_key(file, name)) : found;
}

bool Checker::is_visible(DeclarationId declaration, FileId file) const {
  const Declaration& found = program.declarations[declaration];
  const bool is_main = found.name == known_name("main") && found.kind == DeclarationKind::Function && !found.owner;
  return found.file == file || (!is_private(found.name) && !is_main && found.kind != DeclarationKind::Module);
}

bool Checker::is_in_reach(DeclarationId declaration, FileId file) const {
  const Declaration& found = program.declarations[declaration];
  if (!found.file) return true;
  const bool is_offered = found.file == prelude_ || std::ranges::count(files_[file].imports, found.file) > 0;
  return !found.owner && (found.file == file || (is_offered && is_visible(declaration, file)));
}

DeclarationId Checker::find_name(const SyntaxTree& tree, NodeId name) {
  const Offers offers = search(tree.file->id(), tree.name(name));
  if (offers.second) {
    error({tree.span(name)}, kAmbiguousName, {tree.name(name)})
        .with_note(name_span(offers.first), "one is here")
        .with_note(name_span(offers.second), "and one is here")
        .with_fix("import one of the files with `as name`, and write `name.` before what it offers");
  }
  return offers.first;
}

Checker::Offers Checker::search(FileId file, NameId name) {
  Offers offers{visible_names_.find(pair_key(file, name))};
  if (offers.first) return offers;
  offers.first = find_own(file, name);
  if (!offers.first) offers = search_imports(file, name);
  if (!offers.first) offers.first = own_names_.find(pair_key(prelude_, name));
  if (!offers.first && make_choices_for(pair_key(file, NameId()))) offers = search_imports(file, name);
  if (offers.first && !offers.second && are_scopes_complete_) visible_names_.add(pair_key(file, name), offers.first);
  return offers;
}

Checker::Offers Checker::search_imports(FileId file, NameId name) {
  for (const bool from_std : {false, true}) {
    DeclarationId found;
    // Looking may make a choice, which may add imports.
    for (size_t at = 0; at < files_[file].imports.size(); ++at) {  // NOLINT(modernize-loop-convert)
      const FileId imported = files_[file].imports[at];
      const DeclarationId offer = files_[imported].is_std == from_std ? find_own(imported, name) : DeclarationId();
      if (!offer || offer == found || !is_visible(offer, file)) continue;
      if (found) return {found, offer};
      found = offer;
    }
    if (found) return {found};
  }
  return {};
}

DeclarationId Checker::find_hidden(FileId file, NameId name) {
  for (const FileId imported : files_[file].imports) {
    if (const DeclarationId found = own_names_.find(pair_key(imported, name))) return found;
  }
  for (const FileId other : files_.ids()) {
    const DeclarationId found = own_names_.find(pair_key(other, name));
    if (found && is_visible(found, file) && !is_runtime(other)) return found;
  }
  return {};
}

bool Checker::may_lack_names(FileId file) const {
  const auto is_incomplete = [&](FileId other) { return files_[other].is_incomplete; };
  return is_incomplete(file) || std::ranges::any_of(files_[file].imports, is_incomplete);
}

std::span<const NodeId> Checker::type_parameters(DeclarationId declaration) const {
  const Declaration& found = program.declarations[declaration];
  if (found.kind == DeclarationKind::Function) return tree(found.file).function_parts(found.node).type_parameters;
  if (found.kind != DeclarationKind::Struct && found.kind != DeclarationKind::Enum) return {};
  return tree(found.file).record_parts(found.node).type_parameters;
}

Known Checker::known(DeclarationId declaration, Site use) {
  if (depth_ > kDeepestRecursion) work_out_needs(declaration);
  const Progress progress = declarations_[declaration].progress;
  if (progress == Progress::Running) {
    error(use, kCycle, {program.declarations[declaration].name})
        .with_note(name_span(declaration), "it is declared here");
  } else if (progress == Progress::Waiting) {
    declarations_[declaration].progress = Progress::Running;
    const Known value = work_out(declaration);
    declarations_[declaration].value = value;
    declarations_[declaration].progress = Progress::Done;
  }
  return declarations_[declaration].value;
}

// A chain of constants or aliases may be too long to follow by recursion. This works it out from its far end.
void Checker::work_out_needs(DeclarationId declaration) {
  struct Visit {
    DeclarationId declaration;
    IdRange<NodeId> unread;
  };
  std::vector<Visit> path;
  const auto visit = [&](DeclarationId needed) {
    const Declaration found = program.declarations[needed];
    if (found.kind != DeclarationKind::Constant && found.kind != DeclarationKind::Alias) return;
    if (declarations_[needed].progress != Progress::Waiting || std::exchange(declarations_[needed].is_listed, true))
      return;
    path.push_back({needed, tree(found.file).subtree(found.node)});
  };
  for (visit(declaration); !path.empty();) {
    const DeclarationId current = path.back().declaration;
    if (path.back().unread.size() == 0) {
      path.pop_back();
      known(current, {name_span(current)});
    } else if (const NodeId node(path.back().unread.first++); tree_of(current).kind(node) == NodeKind::Name) {
      if (const DeclarationId needed = find_name(tree_of(current), node)) visit(needed);
    }
  }
}

Known Checker::work_out(DeclarationId declaration) {
  const Declaration found = program.declarations[declaration];
  const Site site{name_span(declaration)};
  if (found.kind == DeclarationKind::Struct || found.kind == DeclarationKind::Enum) {
    return {record_type(declaration, {}, site)};
  }
  if (found.kind == DeclarationKind::Function) {
    const InstanceId instance = instantiate(declaration, {}, site);
    return instance ? Known{program.instances[instance].type, instance.index} : Known{};
  }
  return BodyChecker(*this, tree(found.file)).check_global(found.node);
}

}  // namespace nx::front
