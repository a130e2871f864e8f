// frontend/check/checker.cpp: the order in which a program is checked, and how errors are reported.
#include "frontend/check/checker.h"

#include "frontend/check/body_checker.h"
#include "frontend/check/kernel_rules.h"
#include "support/activity.h"

namespace nx::front {
namespace {

constexpr u32 kMostInstantiationNotes = 4;

// Code generation may call these in any program.
constexpr RuntimeFunction kAlwaysNeeded[] = {RuntimeFunction::Trap,       RuntimeFunction::TrapWithText,
                                             RuntimeFunction::MemoryCopy, RuntimeFunction::MemoryFill,
                                             RuntimeFunction::FmaF32,     RuntimeFunction::FmaF64};

// The functions of a type have instances of their own.
u32 tokens_per_instance(const SyntaxTree& tree, NodeId generic) {
  const auto tokens_of = [&](NodeId node) { return tree[node].last_token.index - tree[node].token.index + 1; };
  if (tree.kind(generic) == NodeKind::Function) return tokens_of(generic);
  u32 count = 0;
  for (const NodeId member : tree.record_parts(generic).members) {
    count += tree.kind(member) == NodeKind::Function ? 1 : tokens_of(member);
  }
  return count;
}

}  // namespace

Checker::Checker(Program& program, const FrontendOptions& options, SourceProvider& provider, SourceMap& sources,
                 Diagnostics& diagnostics)
    : program(program),
      types(program.types),
      type_table(program.types),
      constant_table(program.constants, program.types, type_table),
      options_(options),
      provider_(provider),
      sources_(sources),
      diagnostics_(diagnostics) {
  program.target = options.target;
  untyped.add();
}

void Checker::run() {
  root_ = load_root();
  if (!root_) return;
  program.root_file = root_;
  // Room that stays unused costs nothing, while growing touches fresh pages for every copy.
  const u32 likely_literals = tree(root_).tokens.size() / 4;
  untyped.reserve(likely_literals);
  program.constants.pool.reserve(likely_literals);
  predeclare();
  const bool has_host = program.target.arch != Arch::Gpu;
  if (options_.with_runtime && has_host) runtime_ = load_import({}, "std/runtime/core.nx");
  declare_new_files();
  for (ChoiceId choice(0); choice.index < choices_.size(); ++choice.index) make_choice(choice);
  are_scopes_complete_ = true;

  check_declarations();
  if (has_host) choose_entry();
  check_exports();
  for (const RuntimeFunction function : kAlwaysNeeded) need_runtime(function);
  finish_pending();
  if (has_gpu_code && !diagnostics_.has_errors()) finish_kernels();
  if (options_.warnings && !diagnostics_.has_errors()) finish_warnings();
  if (has_index()) finish_index();
}

void Checker::check_declarations() {
  for (const DeclarationId declaration : program.declarations.ids()) {
    const Declaration found = program.declarations[declaration];
    const bool is_export = found.node && (tree(found.file)[found.node].flags & kIsExport) != 0;
    if (found.file && (!files_[found.file].is_std || options_.check_all_std || is_export))
      check_declaration(declaration);
  }
}

void Checker::check_declaration(DeclarationId declaration) {
  const Declaration found = program.declarations[declaration];
  if (found.kind == DeclarationKind::Function && stage_of(declaration) != Stage::Compute)
    return check_stage(declaration);
  if (!type_parameters(declaration).empty() || (found.owner && !type_parameters(found.owner).empty())) return;
  if (found.name == known_name("main") && found.kind == DeclarationKind::Function && !found.owner &&
      found.file != root_) {
    return;
  }
  // A table of the host's functions is host code too. What a kernel names is checked when it does.
  const bool is_data = found.kind == DeclarationKind::Constant || found.kind == DeclarationKind::Variable;
  const bool is_host_code = is_data || (found.kind == DeclarationKind::Function && !is_kernel(declaration));
  if (!is_host_code || program.target.arch != Arch::Gpu) known(declaration, {name_span(declaration)});
}

void Checker::choose_entry() {
  const SyntaxTree& root = tree(root_);
  for (const NodeId node : files_[root_].tests) {
    const InstanceId test = add_test(root, node);
    if (options_.entry == Entry::Test && options_.test_index + 1 == program.test_names.size()) program.main = test;
  }
  const DeclarationId main = find_own(root_, known_name("main"));
  const bool has_main = main && program.declarations[main].kind == DeclarationKind::Function;
  if (has_main && stage_of(main) != Stage::Compute) {
    error({name_span(main)}, kBadStage, {"`main`"}).with_fix("give it another name");
  } else if (has_main && declarations_[main].value.type != kErrorType) {
    const SourceTypeId type = declarations_[main].value.type;
    const SourceTypeId result = types[type].element;
    const InstanceId instance(declarations_[main].value.reference);
    if (!types.parameters(type).empty() || (result != kVoidType && result != kI64Type && result != kI32Type) ||
        !program.instances[instance].block || program.instances[instance].is_kernel()) {
      error({name_span(main)}, kBadMain)
          .with_fix("write `func main()` or `func main() -> i64`; `args()` is in std/os.nx");
    }
    if (options_.entry == Entry::Main || options_.entry == Entry::MainIfAny) program.main = instance;
  } else if (has_main && !type_parameters(main).empty()) {
    error({name_span(main)}, kBadMain).with_fix("remove its type parameters");
  } else if (!has_main && options_.entry == Entry::Main && !files_[root_].is_incomplete) {
    const bool is_empty = tree(root_).tokens.size() == 1 && tree(root_).comments.empty();
    error({{root_, 0, 0}}, is_empty ? kEmptyFile : kNoMain)
        .with_fix("add `func main() { ... }`, where the program starts");
  }
  if (program.main) need_runtime(RuntimeFunction::Start);
  if (program.main && is_board(program.target)) need_runtime(RuntimeFunction::Fault);
}

// Exported names share one space, whichever file they are in.
void Checker::check_exports() {
  KeyMap<DeclarationId> exported;
  for (const DeclarationId declaration : program.declarations.ids()) {
    const Declaration found = program.declarations[declaration];
    if (!found.node || (tree(found.file)[found.node].flags & kIsExport) == 0) continue;
    const DeclarationId first = exported.find(found.name.index);
    if (first && program.declarations[first].file != found.file) {
      error({name_span(declaration)}, kExportedTwice, {found.name})
          .with_note(name_span(first), "the other one is here");
    }
    exported.add(found.name.index, declaration);
  }
}

// Checking a body may ask for more instances and types, and laying out a type for more of both.
void Checker::finish_pending() {
  while (!has_given_up_) {
    if (checked_instances_ < program.instances.size()) {
      const InstanceId instance(checked_instances_++);
      const InstanceState state = instance_states_[instance];
      const InFunction in_function(state.declaration ? program.names[program.declarations[state.declaration].name]
                                                     : "test");
      BodyChecker(*this, *program.instances[instance].tree, state.declaration, state.arguments, state.origin)
          .check_body(instance);
    } else if (checked_types_ < types.pool.size()) {
      lay_out(SourceTypeId(checked_types_++), {});
    } else {
      return;
    }
  }
}

bool Checker::report_missing_service(FileId file, std::string_view name) {
  if (!files_[file].is_std || !name.starts_with("system_")) return false;
  for (InstanceId at = last_checked_instance(); at; at = instance_states_[at].first_user) {
    const Site use = instance_states_[at].first_use;
    if (!use.span.file || files_[use.span.file].is_std) continue;
    error(use, kNeedsSystem, {program.instances[at].name, target_name(program.target)})
        .with_fix("put the call in `when !target(\"none\") { ... }`, or choose a target with a system");
    return true;
  }
  return false;
}

void Checker::finish_kernels() {
  const DeclarationId main = find_own(root_, known_name("main"));
  std::vector<InstanceId> entries;
  for (const InstanceId id : program.instances.ids()) {
    const DeclarationId declaration = instance_states_[id].declaration;
    if (!program.instances[id].is_for_gpu && (!declaration || declaration == main)) entries.push_back(id);
  }
  check_kernel_rules(*this);
  check_host_rules(*this, entries);
}

OriginId Checker::add_origin(DeclarationId generic, Origin origin) {
  constexpr u32 kDeepest = 64;
  constexpr u32 kMost = 100'000;
  constexpr u32 kMostTokens = 20'000'000;
  const OriginId parent = origin.site.origin;
  // A type that a function names starts a chain of its own.
  const bool continues = parent && (origin.instance || origins_[parent].type);
  origin.depth = continues ? origins_[parent].depth + 1 : 1;
  instantiated_tokens_ += tokens_per_instance(tree_of(generic), program.declarations[generic].node);
  if (origin.depth > kDeepest) {
    error(origin.site, kInstantiationTooDeep, {kDeepest}).with_fix("end the recursion with `when`, or reuse one type");
  } else if (origins_.size() >= kMost) {
    error(origin.site, kTooManyInstances, {kMost});
  } else if (instantiated_tokens_ > kMostTokens) {
    error(origin.site, kInstancesTooLarge, {kMostTokens})
        .with_fix("move what is the same for all into a plain function");
  } else {
    return origins_.add(origin);
  }
  has_given_up_ = true;
  return {};
}

void Checker::give_up_at(const SyntaxTree& tree, NodeId node) {
  error({tree.token_span(tree[node].token)}, kDependsTooDeep, {kDeepestWalk})
      .with_fix("put the declarations that others need first");
  has_given_up_ = true;
}

Span Checker::name_span(DeclarationId declaration) const {
  const Declaration& found = program.declarations[declaration];
  return found.node ? tree(found.file).token_span(tree(found.file)[found.node].token) : Span();
}

Diagnostic& Checker::discard(const Message& message) {
  unheard_ = {};
  return unheard_.error({}, {message.code, ""});
}

Diagnostic& Checker::error(Site site, const Message& message, Words words) {
  bool follows = has_given_up_ || is_sketching;
  for (const Word& word : words) follows |= word.type == kErrorType;
  if (follows) return discard(message);
  // A fault inside a generic of the library is the caller's, so it is shown there.
  const auto is_library = [&](Span span) { return span.file && files_[span.file].is_std; };
  Site shown = site;
  while (is_library(shown.span) && shown.origin) shown = origins_[shown.origin].site;
  if (is_library(shown.span)) shown = site;

  Diagnostic& diagnostic =
      diagnostics_.error(shown.span, {message.code, "{}"}, fill_in(program, message.format, words));
  if (shown.origin != site.origin) diagnostic.with_note(site.span, "the type arguments do not suit this code");
  for (u32 count = 0; shown.origin && count < kMostInstantiationNotes; ++count) {
    const Origin& origin = origins_[shown.origin];
    const std::string name = origin.type ? type_name(program, origin.type) : program.instances[origin.instance].name;
    diagnostic.with_note(origin.site.span, fmt::format("in `{}`, which is instantiated here", name));
    shown = origin.site;
  }
  return diagnostic;
}

}  // namespace nx::front
