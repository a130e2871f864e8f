// frontend/check/body_checker.h: checks the code in one declaration, for one set of type arguments: its types,
// constant expressions and statements. It writes the facts of a body, and leaves none of anything else.
//
// Types flow up, with one exception: an expression without a typed operand is first given an untyped type, and
// `settle` pushes the final one down when its surroundings have decided. `expected` is only ever a hint.
#pragma once

#include "frontend/check/checker.h"
#include "ir/op_info.h"
#include "support/nearest_name.h"

namespace nx::front {

using NodeList = std::span<const NodeId>;

// What a name, or a path such as `geo.Stack<i64>.push`, stands for.
struct Entity {
  enum class Kind : u8 {
    Error,
    Value,      // an expression, which has been checked
    Selection,  // a Member of a value; only the value has been checked
    Module,
    Type,
    GenericType,  // without its arguments
    Function,
    Variant,
    Builtin,
    Intrinsic,
  };

  Kind kind = Kind::Error;
  SourceTypeId type;          // a Type; or the owner of a Function or Variant, unless its arguments are to be inferred
  DeclarationId declaration;  // a GenericType, a Function, or the enum of a Variant
  u32 number = 0;             // the FileId, variant's position, Builtin or first Op
  NodeList type_arguments;    // as written after a Function, Builtin or Intrinsic
};

// The type arguments of a generic declaration, as far as they are known.
struct Inference {
  const SyntaxTree* tree = nullptr;
  std::vector<NameId> names;
  std::vector<SourceTypeId> types;
  DeclarationId declaration;
  // For a type that is just an operand's, and so may yet give way to one that it converts to: that operand.
  std::vector<NodeId> sources;
};

// An expression, and the type that the generic declaration spells for it.
struct InferredOperand {
  NodeId value;
  NodeId type;
};

// How much an expression relies on its surroundings for a type. Those that rely less are checked first.
enum class Reliance : u8 {
  None,
  Float,    // it has a default, as `1.5` and `[1, 2.5]` have
  Integer,  // likewise, but it can also become a float
  Full,     // it has none, as `null` and `None`
};
inline constexpr Reliance kReliances[] = {Reliance::None, Reliance::Float, Reliance::Integer, Reliance::Full};

// Where the value of an expression lies.
struct Place {
  enum class Kind : u8 { Temporary, Constant, Local, Global, Pointee, SlicePart };

  Kind kind = Kind::Temporary;
  NodeId root;  // what names the variable, constant or temporary, or gives the pointer or slice
  bool is_writable = false;
};

// What the patterns of one arm or `let` share.
struct Matching {
  NodeId subject;
  bool may_bind = true;
};

class BodyChecker {
 public:
  // Binds the type parameters of `declaration`, which may be absent, to `arguments`; an absent one binds nothing.
  BodyChecker(Checker& checker, const SyntaxTree& tree, DeclarationId declaration = {}, TypeList arguments = {},
              OriginId origin = {});
  ~BodyChecker();
  BodyChecker(const BodyChecker&) = delete;
  BodyChecker& operator=(const BodyChecker&) = delete;

  // declarations.cpp
  SourceTypeId check_signature(DeclarationId function, Instance& instance);
  Known check_global(NodeId node);
  // The value of `@align`, or 1.
  u32 check_alignment(NodeList attributes, std::string_view of_what);
  // required_constants.cpp. With `type`, the result has it. Otherwise it may be untyped, unless it `needs_type`.
  Known check_constant(NodeId node, SourceTypeId type = {}, bool needs_type = false);
  std::optional<i128> check_integer_constant(NodeId node);
  // The Block that a `when` chooses, if any. Nothing after an error.
  std::optional<NodeId> choose_branch(NodeId when);
  // type_expressions.cpp
  SourceTypeId resolve_type(NodeId node, bool allows_void = false);
  // `void` may reach a result or a payload through a type parameter, but may not be written there.
  SourceTypeId resolve_result_type(NodeId node);
  // intrinsics.cpp
  void report_not_offered(NodeId call, const OpInfo& row, const Target& target);
  // statements.cpp
  void check_body(InstanceId instance);

  Diagnostic& error(NodeId node, const Message& message, Words words = {}) {
    return checker_.error({tree_.span(node), origin_}, message, words);
  }
  // At the node's own token.
  Diagnostic& error_at(NodeId node, const Message& message, Words words = {}) {
    return checker_.error(site(node), message, words);
  }
  Diagnostic& warning(NodeId node, const Message& message, Words words = {}) {
    return checker_.warning(tree_.span(node), message, words);
  }
  // For the index. What is absent may be given by another call.
  void note_use(NodeId name, Span declaration, SourceTypeId type = {}) {
    if (checker_.has_index()) checker_.add_reference({site(name).span, declaration, type});
  }
  std::string say(std::string_view format, Words words) const { return fill_in(program_, format, words); }
  Site site(NodeId node) const { return {tree_.token_span(tree_[node].token), origin_}; }

 private:
  struct OpenLoop {
    SourceLoopId loop;
    NameId label;
    bool is_in_condition = false;
    std::vector<LocalId> assigned;
  };

  // A block's names, for as long as it lives.
  class Scope {
   public:
    explicit Scope(BodyChecker& body);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    BodyChecker& body_;
    u32 outer_start_;
    u32 outer_defers_;
  };

  NodeFacts& facts(NodeId node) { return facts_[node.index - first_node_]; }
  bool has_facts(NodeId node) const { return node.index - first_node_ < facts_.size(); }
  SourceTypeId type_of(NodeId node) { return facts(node).converted; }
  SourceTypeKind kind_of(SourceTypeId type) const { return types_.kind(type); }
  SourceTypeId element_of(SourceTypeId type) const { return types_[type].element; }
  SourceTypeId record(NodeId node, SourceTypeId type, Meaning meaning = Meaning::None, u32 reference = 0) {
    facts(node) = {type, type, reference, meaning};
    return type;
  }
  SourceTypeId fail(NodeId node) { return record(node, kErrorType); }
  FileId file() const { return tree_.file->id(); }
  bool is_blank(NodeId node) const { return tree_.kind(node) == NodeKind::Name && tree_.name(node) == known_name("_"); }

  // names.cpp
  void bind(Binding binding);
  void unbind_down_to(u32 count);
  Binding* find_binding(NameId name);
  LocalId declare_local(NodeId node, SourceTypeId type, bool is_mutable = false);
  Entity resolve(NodeId node);
  Entity resolve_name(NodeId node);
  Entity resolve_declaration(NodeId node, DeclarationId declaration);
  Entity resolve_known(NodeId node, Known value);
  Entity resolve_member(NodeId node);
  Entity resolve_in_module(NodeId node, FileId module);
  Entity resolve_in_type(NodeId node, const Entity& owner);
  Entity resolve_generic(NodeId node);
  void use_member(NodeId member, DeclarationId owner, DeclarationId function = {});
  void use_names_in(NodeId unchecked);

  // suggestions.cpp
  void report_unknown_name(NodeId node);
  std::string unknown_name_advice(NameId name);
  NearestName nearest_in_reach(NameId name);
  void report_unknown_member(NodeId node, SourceTypeId type, DeclarationId owner, std::string_view noun);
  void report_misuse(NodeId node, const Entity& entity, std::string_view wanted);
  Diagnostic& report_mismatch(NodeId node, SourceTypeId wanted);
  std::string conversion_advice(NodeId node, SourceTypeId wanted);
  std::string sequence_advice(SourceTypeId type);
  std::string cast_advice(NodeId operand, SourceTypeId to);
  void explain_read_only(Diagnostic& diagnostic, const Place& place);
  static std::string did_you_mean(const NearestName& nearest);

  // type_expressions.cpp
  SourceTypeId resolve_any_type(NodeId node);
  SourceTypeId resolve_array_type(NodeId element, NodeId length);
  std::optional<u32> check_length(NodeId node);
  SourceTypeId resolve_function_type(NodeId node);

  // declarations.cpp
  void check_function_attribute(NodeId attribute, Instance& instance);
  bool is_never(NodeId result);
  bool has_arguments(NodeId attribute, size_t count);
  void report_unknown_attribute(NodeId attribute, std::string_view of_what, std::span<const std::string_view> known);
  void check_interrupt(NodeId function, std::span<const SourceTypeId> parameters, SourceTypeId result);
  std::string check_section_name(NodeId argument);
  void check_receiver_type(NodeId parameter, SourceTypeId type, DeclarationId owner);
  void check_foreign_type(NodeId node, SourceTypeId type);

  // expressions.cpp
  SourceTypeId check(NodeId node, SourceTypeId expected = {});
  SourceTypeId check_by_kind(NodeId node, SourceTypeId expected);
  // The result is neither open nor void.
  SourceTypeId check_value(NodeId node, SourceTypeId expected = {}) { return close(node, check(node, expected)); }
  bool check_as(NodeId node, SourceTypeId type);
  SourceTypeId check_integer(NodeId node, std::string_view role);
  void check_loosely(NodeList nodes);
  SourceTypeId value_of(NodeId node, const Entity& entity, SourceTypeId expected = {});
  SourceTypeId check_literal(NodeId node);
  SourceTypeId check_selection(NodeId node);
  SourceTypeId check_limit(NodeId node, SourceTypeId type);
  SourceTypeId check_index(NodeId node);
  SourceTypeId check_slice(NodeId node);
  SourceTypeId outcome_with(SourceTypeId payload, NodeId call);
  SourceTypeId check_try(NodeId node, SourceTypeId expected);

  // conversions.cpp. These take expressions that have been checked.
  SourceTypeId close(NodeId node, SourceTypeId type, SourceTypeId preferred = {});
  bool converts(NodeId node, SourceTypeId to);
  bool coerce(NodeId node, SourceTypeId to);
  void convert_to_slice(NodeId node, SourceTypeId slice);
  void splat(NodeId node, SourceTypeId vector);
  void settle(NodeId node, SourceTypeId type);
  void settle_constant(NodeId node, SourceTypeId type, bool may_wrap);
  SourceTypeId common_type(NodeList nodes, SourceTypeId expected);
  SourceTypeId check_cast(NodeId node);
  SourceTypeId close_for_cast(NodeId operand, SourceTypeId to);
  bool can_cast(SourceTypeId from, SourceTypeId to) const;

  // reliance.cpp
  Reliance reliance(NodeId node);
  Reliance least_reliance(NodeList nodes);
  Reliance reliance_of_operand(NodeId node);
  Reliance reliance_of_path(NodeId node);
  Reliance reliance_of_call(NodeId call);
  Reliance reliance_of_struct(NodeId literal);
  Reliance reliance_of_generic(DeclarationId declaration, std::span<const InferredOperand> operands);
  DeclarationId peek_declaration(NodeId node);
  std::optional<Entity> peek_generic_variant(NodeId node);

  // aggregates.cpp
  SourceTypeId check_alike(NodeList values, SourceTypeId expected, NodeList heads = {}, NodeId subject = {});
  SourceTypeId check_branch(NodeId node, SourceTypeId expected);
  bool leaves(NodeId node);
  SourceTypeId check_if_value(NodeId node, SourceTypeId expected);
  SourceTypeId check_array(NodeId node, SourceTypeId expected);
  SourceTypeId check_struct_literal(NodeId node, SourceTypeId expected);
  bool check_field_names(NodeList values, const Entity& owner, DeclarationId declaration);
  SourceTypeId fold_struct(NodeId literal, SourceTypeId type);
  SourceTypeId check_variant(NodeId node, const Entity& variant, SourceTypeId expected);
  SourceTypeId check_payload(NodeId node, SourceTypeId type, u32 position);
  SourceTypeId check_vector(NodeId call, SourceTypeId type);

  // operators.cpp
  SourceTypeId check_unary(NodeId node, SourceTypeId expected);
  SourceTypeId check_address(NodeId node, SourceTypeId expected);
  SourceTypeId check_chain(NodeId node, SourceTypeId expected);
  SourceTypeId check_right_operand(NodeId node, SourceTypeId expected);
  SourceTypeId type_binary(NodeId node);
  SourceTypeId type_shift(NodeId node);
  SourceTypeId type_pointer_arithmetic(NodeId node);
  SourceTypeId unify_operands(NodeId node);
  bool check_count(NodeId count, SourceTypeId shifted);
  void check_constant_count(NodeId count, SourceTypeId shifted);
  bool check_operator(NodeId node, SourceTypeId type);

  // folding.cpp
  bool is_constant(NodeId node) { return facts(node).meaning == Meaning::Constant; }
  bool is_untyped_constant(NodeId node) { return facts(node).meaning == Meaning::Untyped; }
  Constant constant_at(NodeId node) { return program_.constants[facts(node).constant()]; }
  Untyped untyped_at(NodeId node) { return checker_.untyped[UntypedId(facts(node).reference)]; }
  std::optional<i128> integer_at(NodeId node);
  SourceTypeId record_constant(NodeId node, ConstantId constant);
  SourceTypeId record_untyped(NodeId node, SourceTypeId type, const Untyped& value);
  SourceTypeId record_integer(NodeId node, i128 value, bool may_wrap = false);
  SourceTypeId record_bool(NodeId node, bool value);
  SourceTypeId fold_unary(NodeId node, SourceTypeId type);
  SourceTypeId fold_binary(NodeId node, SourceTypeId type);
  SourceTypeId fold_addresses(NodeId node, SourceTypeId type);
  SourceTypeId fold_pointer_offset(NodeId node, SourceTypeId type);
  ConstantId fold_scalars(NodeId node, SourceTypeId type, ConstantId left, ConstantId right);
  SourceTypeId fold_untyped(NodeId node);
  SourceTypeId fold_cast(NodeId node, SourceTypeId type);
  ConstantId fold_scalar_cast(NodeId node, ConstantId value, SourceTypeId type);
  template <typename LaneFolder>
  SourceTypeId fold_lanes(NodeId node, SourceTypeId type, LaneFolder fold_lane);
  SourceTypeId fold_index(NodeId node, SourceTypeId type);
  SourceTypeId fold_slice(NodeId node, SourceTypeId type);
  std::optional<std::vector<ConstantId>> constants_of(NodeList nodes);
  DataPlace data_place(NodeId node);

  // required_constants.cpp
  std::optional<std::string> check_text_constant(NodeId node);
  void report_not_constant(NodeId node);

  // places.cpp
  NodeId whole_of(NodeId node);
  Place place_of(NodeId node);
  void take_address(NodeId node);
  void point_into(NodeId subject);
  bool check_assignable(NodeId node);
  void check_escape(NodeId node);
  void check_referent(NodeId address, NodeId referent);

  // calls.cpp
  SourceTypeId check_call(NodeId call, SourceTypeId expected);
  SourceTypeId check_method_call(NodeId call, const Entity& selection, SourceTypeId expected);
  SourceTypeId check_function_call(NodeId call, const Entity& function, SourceTypeId expected, bool has_receiver);
  SourceTypeId check_pointer_call(NodeId call);
  SourceTypeId check_function_value(NodeId node, const Entity& function, SourceTypeId expected);
  bool check_arity(NodeId call, size_t least, size_t most, DeclarationId callee = {});
  void pass_arguments(NodeId call, SourceTypeId function, bool has_receiver, DeclarationId callee);
  void pass_variadic(NodeId argument);
  void pass_receiver(NodeId call, SourceTypeId parameter, DeclarationId method);
  SourceTypeId reject_call(NodeId call);

  // inference.cpp
  Inference start_inference(DeclarationId declaration, SourceTypeId owner = {});
  bool add_written_arguments(Inference& inference, NodeId node, NodeList written);
  std::vector<InferredOperand> field_operands(DeclarationId declaration, NodeId literal) const;
  NodeList payload_spellings(const Entity& variant) const;
  std::vector<InferredOperand> payload_operands(const Entity& variant, NodeList arguments) const;
  // All the type arguments of a function. It checks the arguments, unless it can tell without them.
  std::optional<std::vector<SourceTypeId>> infer_call(const Entity& function, NodeId callee, NodeList arguments,
                                                      NodeList parameters, SourceTypeId expected);
  // Checks each operand. `result` is the declaration's spelling of the result, or absent for the type itself.
  bool infer(Inference& inference, NodeId node, std::span<const InferredOperand> operands, NodeId result,
             SourceTypeId expected);
  void infer_from(Inference& inference, InferredOperand operand);
  void infer_from_expected(Inference& inference, NodeId result, SourceTypeId expected);
  void propose(Inference& inference, size_t parameter, SourceTypeId type, NodeId operand = {});
  void keep_to_lanes(Inference& inference, NodeId spelling, TypeList before);
  void infer_from_untyped(Inference& inference, std::span<const InferredOperand> operands);
  bool finish_inference(Inference& inference, NodeId node);
  void unify(Inference& inference, NodeId spelling, SourceTypeId type);
  SourceTypeId spelled_type(Inference& inference, NodeId spelling);

  // builtins.cpp
  SourceTypeId check_builtin(NodeId call, const Entity& entity, SourceTypeId expected);
  SourceTypeId check_arithmetic(NodeId call, Builtin builtin, SourceTypeId expected);
  SourceTypeId check_layout_query(NodeId call, const Entity& builtin);
  SourceTypeId check_bitcast(NodeId call, const Entity& builtin, SourceTypeId expected);
  SourceTypeId check_text_query(NodeId call, Builtin builtin);
  SourceTypeId check_cpu_has(NodeId call, const std::string& name);
  SourceTypeId check_embed(NodeId call, std::string path);
  // Of an Option or a Result.
  std::optional<Builtin> outcome_method(SourceTypeId type, NameId name) const;
  SourceTypeId check_outcome_method(NodeId call, SourceTypeId type, Builtin method);

  // formats.cpp
  SourceTypeId check_print(NodeId call, Builtin builtin);
  bool check_format_target(NodeId target, Format& format);
  std::optional<std::vector<FormatPiece>> check_format(NodeList nodes, bool ends_line);
  void check_placeholder(std::string_view text, NodeId argument, u32 position, std::vector<FormatPiece>& pieces);
  bool add_enum_pieces(SourceTypeId type, u32 position, u64 style, std::vector<FormatPiece>& pieces);

  // intrinsics.cpp
  Entity resolve_intrinsic(NodeId name);
  SourceTypeId check_has(NodeId call);
  SourceTypeId check_intrinsic(NodeId call, const Entity& intrinsic, SourceTypeId expected);
  SourceTypeId find_operand_type(NodeId call, const OpInfo& row, SourceTypeId expected);
  const OpInfo* choose_row(NodeId call, const OpInfo& first, SourceTypeId operand, SourceTypeId result);
  SourceTypeId pattern_type(Pattern pattern, SourceTypeId operand);
  void pass_operand(NodeId call, NodeId argument, const OperandInfo& info, SourceTypeId operand);
  void pass_to_system(NodeId argument);
  SourceTypeId check_lane_numbers(NodeId argument, SourceTypeId operand);
  void check_offered(NodeId call, const OpInfo& row);

  // kernels.cpp
  void check_kernel_attribute(NodeId attribute, Instance& instance);
  void check_kernel_signature(const Instance& instance, TypeList parameters);
  bool check_plain_data(NodeId node, SourceTypeId type, std::string_view role);
  void check_shared(NodeId attribute, NodeId declaration, Variable& variable);
  SourceTypeId check_launch(NodeId call);
  void check_block_counts(NodeId node);
  InstanceId instantiate_kernel(NodeId call, const Entity& kernel);
  InstanceId instantiate_callee(NodeId name, DeclarationId function, TypeList arguments);
  SourceTypeId check_indexed_atomic(NodeId call, const OpInfo& first);
  bool check_shuffled_struct(NodeId call, SourceTypeId type);

  // stages.cpp
  void check_stage_signature(Stage stage, Instance& instance, TypeList parameters, SourceTypeId result);
  void check_stage_argument(NodeId spelling, SourceTypeId type);

  // statements.cpp. Those that return a bool say whether the end of the statement can be reached.
  void check_end_of_body(NodeId block);
  bool check_block(NodeId block);
  bool check_statement(NodeId node);
  bool check_expression_statement(NodeId node);
  void check_binding(NodeId node);
  void check_assignment(NodeId node);
  void check_condition(NodeId node);
  bool check_if(NodeId node);
  bool check_loop(NodeId node, NameId label);
  void check_range_header(NodeId node);
  void check_each_header(NodeId node);
  void check_jump(NodeId node);
  void check_return(NodeId node);
  void check_tail_call(NodeId node);
  void check_defer(NodeId node);
  bool check_may_return(NodeId node);
  BodyFacts finish_facts();

  // patterns.cpp
  SourceTypeId check_subject(NodeId node);
  bool check_match(NodeId node);
  SourceTypeId check_match_value(NodeId node, SourceTypeId expected);
  void check_arm_head(NodeId arm, NodeId subject);
  void check_let_else(NodeId node);
  bool check_pattern(NodeId node, SourceTypeId type, const Matching& matching);
  bool check_integer_pattern(NodeId node, SourceTypeId type);
  bool check_text_pattern(NodeId node);
  bool names_constant(NodeId name);
  std::optional<u32> find_variant(NodeId name, SourceTypeId type);
  bool check_variant_pattern(NodeId node, SourceTypeId type, const Matching& matching);
  bool check_payload_pattern(NodeId node, SourceTypeId type, const Matching& matching);
  std::vector<bool> check_coverage(NodeId match);

  Checker& checker_;
  Program& program_;
  const SourceTypes& types_;
  TypeTable& type_table_;
  ConstantTable& constant_table_;
  const SyntaxTree& tree_;
  OriginId origin_;
  Target target_;      // with the function's own features
  u32 first_binding_;  // those before it belong to the declarations that wait for this one
  u32 scope_start_;

  std::span<NodeFacts> facts_;
  u32 first_node_ = 0;
  bool needs_constant_ = false;

  InstanceId instance_;
  SourceTypeId result_;
  Pool<LocalId, Local> locals_;
  Pool<LocalId, u32> loops_at_assignment_;  // how many had been opened when it was last assigned
  Pool<SourceLoopId, SourceLoop> loops_;
  std::vector<OpenLoop> open_loops_;
  u32 pending_defers_ = 0;
  u32 choices_made_ = 0;  // by `when`; what they make unreachable is not so on every target
  NodeId defer_;          // the innermost one around the code
  u32 loops_around_defer_ = 0;
};

}  // namespace nx::front
