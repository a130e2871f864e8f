// frontend/check/checker.h: what is known about the program as a whole: its files and their names, the layout of its
// types, and the instances of its functions. Each declaration is worked out when it is first needed, so their order in
// the source does not matter. body_checker.h checks the code inside them.
#pragma once

#include <unordered_map>

#include <algorithm>
#include <optional>

#include "frontend/check/constant_table.h"
#include "frontend/check/words.h"
#include "frontend/frontend.h"
#include "frontend/messages.h"

namespace nx::front {

using OriginId = Id<struct OriginTag>;
using BindingId = Id<struct BindingTag>;
using UntypedId = Id<struct UntypedTag>;
using PositionId = Id<struct MemberPositionTag>;
using ChoiceId = Id<struct ChoiceTag>;

// A place in the source, and the instantiation for which it is being checked.
struct Site {
  Span span;
  OriginId origin;
};

// Why a generic function or type was instantiated.
struct Origin {
  Site site;
  InstanceId instance;  // one of these two
  SourceTypeId type;
  u32 depth = 0;
};

// The value of an untyped constant.
struct Untyped {
  i128 integer = 0;
  double real = 0;
  float single = 0;            // `real` as an f32; of a literal, rounded from its digits
  bool has_remainder = false;  // a division in it dropped one
  bool may_wrap = false;       // its outermost operator is `~`
};

// What a name of a constant, a global or a type stands for. After an error, `type` is the error type.
struct Known {
  SourceTypeId type = kErrorType;
  u32 reference = 0;  // an UntypedId, a ConstantId or a VariableId; of a function, its InstanceId
};

enum class BindingKind : u8 { Local, Constant, Type };

// A name inside a declaration: a variable, a constant or a type parameter.
struct Binding {
  NameId name;
  BindingKind kind = BindingKind::Local;
  NodeId declaration;
  Known value;  // for a Local, the reference is its LocalId
  bool is_used = false;
  BindingId hidden;  // the next one out with this name
};

// A binary operator whose left operand is being checked.
struct ChainLink {
  NodeId node;
  SourceTypeId expected;
};

enum class Progress : u8 { Waiting, Running, Done };

class Checker {
 public:
  static constexpr u64 kLargestType = (u64{1} << 31) - 1;

  Checker(Program& program, const FrontendOptions& options, SourceProvider& provider, SourceMap& sources,
          Diagnostics& diagnostics);
  void run();

  // checker.cpp. A message about the error type follows from an earlier one, and is dropped.
  Diagnostic& error(Site site, const Message& message, Words words = {});
  u32 error_count() const { return diagnostics_.error_count(); }
  const SyntaxTree& tree(FileId file) const { return *program.trees[file]; }
  const SyntaxTree& tree_of(DeclarationId declaration) const { return tree(program.declarations[declaration].file); }
  Span name_span(DeclarationId declaration) const;
  // Guards the stack against declarations that need each other in a long chain. `leave` follows a true `enter`.
  bool enter(const SyntaxTree& tree, NodeId node) {
    if (depth_ == kDeepestWalk) give_up_at(tree, node);
    depth_ += has_given_up_ ? 0 : 1;
    return !has_given_up_;
  }
  void leave() { --depth_; }

  // warnings.cpp
  bool warns_in(FileId file) const { return options_.warnings && !files_[file].is_std && !is_sketching; }
  Diagnostic& warning(Span span, const Message& message, Words words = {});

  // indexing.cpp
  bool has_index() const { return options_.index != nullptr; }
  void add_reference(Reference reference);

  // files.cpp
  // Finds a file as `import` does, from the file of `site`. Nothing after an error.
  // The bytes of a file, as a `str`. None after an error.
  ConstantId load_embedded(Span site, std::string path);
  bool is_runtime(FileId file) const;
  bool is_std(FileId file) const { return files_[file].is_std; }

  // scopes.cpp
  // Absent if there is none. Reports only that there are two.
  DeclarationId find_name(const SyntaxTree& tree, NodeId name);
  // For a name that may turn out to be a new one. Of two it gives the first, and reports nothing.
  DeclarationId peek_name(const SyntaxTree& tree, NodeId name) {
    return search(tree.file->id(), tree.name(name)).first;
  }
  DeclarationId find_own(FileId file, NameId name);
  // Whether a name may be missing only because of an error that was reported.
  bool may_lack_names(FileId file) const;
  // Where std/ names a `system_` function that the target lacks, this blames the program's call that leads there.
  bool report_missing_service(FileId file, std::string_view name);
  // A private name that an import would otherwise offer, or else one that a file imported with `as` has.
  DeclarationId find_hidden(FileId file, NameId name);
  bool is_visible(DeclarationId declaration, FileId file) const;
  // Whether `file` can use its name as it is.
  bool is_in_reach(DeclarationId declaration, FileId file) const;
  bool is_private(NameId name) const { return program.names[name].starts_with('_'); }
  DeclarationId find_function(DeclarationId record, NameId name) const {
    return functions_.find(pair_key(record, name));
  }
  PositionId find_member(DeclarationId record, NameId name) const { return positions_.find(pair_key(record, name)); }
  // The Field or Variant nodes of a struct or enum.
  std::span<const NodeId> members_of(DeclarationId record) const { return declarations_[record].members; }
  std::span<const NodeId> type_parameters(DeclarationId declaration) const;
  // Of anything but a generic declaration.
  Known known(DeclarationId declaration, Site use);

  // layout.cpp
  SourceTypeId record_type(DeclarationId declaration, TypeList arguments, Site use);
  SourceTypeId array_type(SourceTypeId element, u32 count, Site use);
  // False if it has no layout, which was reported.
  bool lay_out(SourceTypeId type, Site use);
  // The type itself, or an element, field or payload of it at any depth, whose kind is wanted. Absent if there is none.
  SourceTypeId find_part(SourceTypeId type, Site use, bool (*is_wanted)(SourceTypeKind));
  bool is_option(SourceTypeId type) const { return types[type].declaration == option_; }
  bool is_result(SourceTypeId type) const { return types[type].declaration == result_; }

  // instances.cpp. `arguments` are those of the function's struct or enum, then its own. Absent after an error.
  InstanceId instantiate(DeclarationId function, TypeList arguments, Site use, bool is_for_gpu = false);
  bool is_kernel(DeclarationId function) const;
  InstanceId need_runtime(RuntimeFunction function);

  // stages.cpp
  // Stage::Compute for any function that is no stage.
  Stage stage_of(DeclarationId function) const;
  void check_stage(DeclarationId function);

  Program& program;
  const SourceTypes& types;
  TypeTable type_table;
  ConstantTable constant_table;
  Pool<UntypedId, Untyped> untyped;  // the first is 0
  // The scopes of all declarations that are being checked, innermost last.
  std::vector<Binding> bindings;
  std::vector<BindingId> innermost_binding;  // by name
  std::vector<ChainLink> chain_links;
  bool is_sketching = false;  // only the index wants what is checked now, so its errors are dropped
  bool has_gpu_code = false;

 private:
  static constexpr u32 kDeepestWalk = 2048;

  struct FileScope {
    bool is_std = false;
    bool is_incomplete = false;
    std::vector<FileId> imports;       // without `as`
    std::vector<NodeId> import_nodes;  // of those
    std::vector<NodeId> tests;
  };

  // A `when` at the top level.
  struct Choice {
    FileId file;
    NodeId node;
    Progress progress = Progress::Waiting;
  };

  // What a name may stand for. It is ambiguous if there is a second.
  struct Offers {
    DeclarationId first;
    DeclarationId second;
  };

  struct DeclarationState {
    Progress progress = Progress::Waiting;
    bool has_payloads = false;
    bool is_instantiated = false;
    bool is_listed = false;  // by `work_out_needs`
    std::span<const NodeId> members;
    Known value;  // of a Module, the reference is its file; of a Builtin, which; of a Variant, its position
  };

  struct TypeState {
    Site first_use;
    OriginId origin;
    Progress progress = Progress::Waiting;
    u32 nesting = 0;  // of the types that it holds by value
  };

  struct InstanceState {
    DeclarationId declaration;  // absent for a test
    TypeList arguments;
    OriginId origin;
    Site first_use;
    InstanceId first_user;
  };

  // checker.cpp
  void check_declarations();
  void check_declaration(DeclarationId declaration);
  void choose_entry();
  void check_exports();
  void finish_pending();
  InstanceId last_checked_instance() const {
    return checked_instances_ == 0 ? InstanceId() : InstanceId(checked_instances_ - 1);
  }
  void finish_kernels();
  OriginId add_origin(DeclarationId generic, Origin origin);
  void give_up_at(const SyntaxTree& tree, NodeId node);
  Diagnostic& discard(const Message& message);

  // warnings.cpp
  void finish_warnings();
  void warn_of_unused(FileId file, std::span<const u32> counts, std::span<const std::vector<DeclarationId>> by_file);

  // indexing.cpp
  void finish_index();
  void sketch(DeclarationId declaration);

  // files.cpp
  FileId add_file(std::string path, FileContents contents, bool is_std);
  FileId load_root();
  std::string request_for(Span site, std::string_view path) const;
  std::optional<FileContents> read_relative(Span site, std::string& path, bool& is_std);
  FileId load_import(Span site, std::string path);
  void declare_new_files();

  // predeclared.cpp
  void predeclare();
  void predeclare(std::string_view name, DeclarationKind kind, Known value, DeclarationId owner = {});

  // scopes.cpp
  void declare_all(const SyntaxTree& tree, std::span<const NodeId> nodes);
  void declare_import(const SyntaxTree& tree, NodeId node);
  DeclarationId declare(const SyntaxTree& tree, NodeId node, DeclarationKind kind, DeclarationId owner = {});
  void declare_members(const SyntaxTree& tree, DeclarationId record);
  void report_twice(const SyntaxTree& tree, NodeId second, NodeId first);
  void offer_choice(const SyntaxTree& tree, NodeId node, ChoiceId choice);
  bool make_choices_for(u64 key);
  void make_choice(ChoiceId choice);
  Offers search(FileId file, NameId name);
  Offers search_imports(FileId file, NameId name);
  Known work_out(DeclarationId declaration);
  void work_out_needs(DeclarationId declaration);

  // layout.cpp
  TypeState& state_of(SourceTypeId type);
  bool lay_out_array(SourceTypeId type);
  bool lay_out_struct(SourceTypeId type);
  bool lay_out_enum(SourceTypeId type);
  bool lay_out_part(SourceTypeId whole, SourceTypeId part, Site use);
  bool set_size(SourceTypeId type, u64 size, u32 alignment, Site site);

  // instances.cpp
  InstanceId add_test(const SyntaxTree& tree, NodeId node);
  std::string instance_name(DeclarationId function, TypeList arguments) const;

  const FrontendOptions& options_;
  SourceProvider& provider_;
  SourceMap& sources_;
  Diagnostics& diagnostics_;
  Diagnostics unheard_;
  Diagnostics warnings_;

  FileId root_;
  FileId prelude_;
  FileId runtime_;
  DeclarationId option_;
  DeclarationId result_;

  Pool<FileId, FileScope> files_;
  Pool<FileId, std::string> identities_;
  KeyMap<FileId> files_by_identity_;
  // Both by `request_for`, so that a file is not read again for each line that names it.
  std::unordered_map<std::string, FileId> imported_;
  std::unordered_map<std::string, ConstantId> embedded_;
  u32 declared_files_ = 0;

  Pool<DeclarationId, DeclarationState> declarations_;
  KeyMap<DeclarationId> own_names_;      // by file and name
  KeyMap<DeclarationId> visible_names_;  // likewise; remembers searches once all choices are made
  KeyMap<DeclarationId> functions_;      // by struct or enum, and name
  KeyMap<PositionId> positions_;         // likewise, of fields and variants
  Pool<ChoiceId, Choice> choices_;
  KeyMap<ChoiceId> choices_by_name_;  // by file and a name that the choice may declare; without a name for imports
  bool are_scopes_complete_ = false;

  Pool<SourceTypeId, TypeState> type_states_;
  Pool<InstanceId, InstanceState> instance_states_;
  KeyMap<InstanceId> instances_;
  Pool<OriginId, Origin> origins_;
  u64 instantiated_tokens_ = 0;
  u32 checked_instances_ = 0;
  u32 checked_types_ = 0;
  u32 depth_ = 0;

  bool has_given_up_ = false;  // a limit was passed, so that going on might take forever
};

}  // namespace nx::front
