// frontend/lower/body_lowerer.h: one walk over a checked function that writes its body, in SSA form from the start.
// Each group of methods below is in the file that its comment names. docs/lowering.md explains the design.
#pragma once

#include <vector>

#include "frontend/lower/lowered_program.h"
#include "frontend/lower/variables.h"
#include "ir/builder.h"

namespace nx::front::lowering {

struct Address {
  ValueId pointer;
  i64 offset = 0;

  Address operator+(i64 bytes) const { return {pointer, offset + bytes}; }
};

// Where a value is: in one variable for each of its parts, or else at an address.
struct Place {
  SourceTypeId type;
  VarId variables;
  Address address;
  bool is_stable = false;  // nothing but an assignment statement of this function can change it

  bool is_in_memory() const { return !variables; }
  VarId variable(u32 part) const { return VarId(variables.index + part); }
};

// The elements of an array, slice or pointer. A pointer has no length.
struct Elements {
  SourceTypeId type;
  Address first;
  ValueId length;
  bool is_stable = false;
};

// What a call calls: a function, or else a pointer.
struct Callee {
  SourceTypeId type;
  Abi abi = Abi::C;
  FuncId function;
  ValueId pointer;
};

struct Argument {
  SourceTypeId type;
  Operand value;
};

class BodyLowerer final : public BodyLoader {
 public:
  explicit BodyLowerer(const LoweredProgram& lowered)
      : lowered_(lowered), program_(lowered.program), types_(program_.types), shapes_(lowered.shapes) {}

  void load(FuncId function, Builder& builder) override;

 private:
  struct LoopTargets {
    JoinId exit;
    JoinId next;
    u32 defer_count = 0;  // of the blocks around the loop
  };
  // A loop whose end has yet to be written.
  struct OpenLoop {
    SourceLoopId id;
    BlockId header;
    VarId counter;
    u32 first_carried = 0;
  };
  struct Slot {
    ValueId address;
    u32 size = 0;
    u32 alignment = 0;
  };
  // The ways into an arm: with all of its patterns yet to be tested, or with only those in their payloads.
  struct ArmBlocks {
    BlockId untested;
    BlockId dispatched;
  };
  struct PendingTest {
    NodeId condition;
    BlockId block;
    BlockId if_true;
    BlockId if_false;
  };

  const SyntaxTree& tree() const { return *instance_->tree; }
  const NodeFacts& facts(NodeId node) const { return instance_->body[node]; }
  SourceTypeId type_of(NodeId node) const { return facts(node).converted; }
  Body& body() const { return builder_->body(); }
  ValueId word(i64 value) { return body().constant(kI64, static_cast<u64>(value)); }
  // What follows stands at the node's own token.
  void locate(NodeId node) {
    builder_->set_location(tree().file->locate(tree().offset(node), builder_->location().line));
  }

  // statements.cpp
  void lower_block(NodeId block);
  void lower_statement(NodeId node);
  void lower_declaration(NodeId node);
  void declare_local(LocalId id, const Operand& value);
  void declare_local(NodeId declaration, const Operand& value);
  void declare_local(NodeId declaration, const Place& original);
  void lower_assignment(NodeId node);
  bool assign_in_place(NodeId target, NodeId value);
  void assign_in_memory(NodeId target, NodeId value);
  void assign_lane(NodeId assignment, NodeId target, ValueId value);
  void lower_return(NodeId node);
  void run_defers(u32 down_to);

  // debug_variables.cpp
  void show_to_debugger(LocalId id);

  // branches.cpp
  bool enter(BlockId block);
  void arrive(JoinId join);
  void close_join();
  void lower_if(NodeId node, const Place* result);
  void lower_branch(NodeId node, const Place* result);
  BlockId test(NodeId condition, JoinId join, bool may_fold = true);
  void branch_on(NodeId condition, BlockId if_true, BlockId if_false);
  ValueId short_circuit(ValueId left, NodeId binary);
  Place lower_try(NodeId node);

  // loops.cpp
  void lower_while(NodeId node);
  void lower_for_range(NodeId node);
  void lower_reversed_range(NodeId node, ValueId low, ValueId high, ValueId step);
  void lower_for_each(NodeId node);
  OpenLoop begin_loop(NodeId node, ValueId first_count);
  void leave_unless(const OpenLoop& loop, ValueId condition);
  void lower_loop_body(const OpenLoop& loop, NodeId block);
  void end_loop(const OpenLoop& loop);
  void jump_with_carried(const OpenLoop& loop);
  void lower_jump(NodeId node);

  // match.cpp
  Place match_subject(NodeId match);
  void lower_match(NodeId node, const Place* result);
  void dispatch_to_arms(NodeId node, const Place& subject, std::span<ArmBlocks> blocks);
  void lower_arm(NodeId arm, const Place& subject, std::span<ArmBlocks> blocks, const Place* result);
  bool may_fail(NodeId arm) const;
  void find_enum_cases(SourceTypeId type, std::span<const NodeId> arms, std::vector<SwitchCase>& cases);
  u32 find_integer_cases(SourceTypeId type, std::span<const NodeId> arms, std::vector<SwitchCase>& cases);
  void dispatch(ValueId tag, std::span<const BlockId> successors, std::span<const SwitchCase> cases);
  ValueId is_between(ValueId value, u64 low, u64 high);
  ValueId tag_of(const Place& subject);
  Place payload_of(const Place& subject, const Field& field);
  ValueId is_variant_number(ValueId value, SourceTypeId from, SourceTypeId enum_type);

  // patterns.cpp
  bool is_test(NodeId pattern) const { return is_tested_pattern(facts(pattern).meaning); }
  std::span<const NodeId> payload_patterns(NodeId pattern) const;
  Place payload_place(NodeId pattern, size_t position, const Place& subject);
  ValueId matches(NodeId pattern, const Place& subject);
  void go_on_if(ValueId condition, BlockId if_false);
  void test_payload(NodeId pattern, const Place& subject, BlockId if_false);
  void bind_payload(NodeId pattern, const Place& subject);
  void bind(NodeId name, const Place& value);
  Place test_pattern(NodeId condition, JoinId join, BlockId if_false);
  Place subject_place(NodeId node);
  void lower_let_else(NodeId node);

  // printing.cpp
  Operand lower_print(NodeId node);
  void print_pieces(const Operand& output, std::span<const FormatPiece> pieces, std::span<const Place> values);
  void print_payload(const Operand& output, std::span<const FormatPiece> pieces, const Place& value);

  // places.cpp: `place` gives a node's value before its conversion, in a temporary if it has no place of its own.
  Place place(NodeId node);
  Place lasting_place(NodeId node);
  Place field_place(NodeId node);
  Place field_of(const Place& whole, const Field& field) const;
  Place element_place(NodeId node);
  Elements elements_of(NodeId node);
  Operand lower_slice(NodeId node);
  ValueId index_value(NodeId node);
  ValueId widen(ValueId value, SourceTypeId type);
  void check_bounds(Op comparison, ValueId value, ValueId limit, TrapReason reason);
  Place element_at(const Elements& elements, ValueId index);
  bool is_lane(NodeId node) const;
  ValueId read_lane(NodeId node);

  // memory.cpp
  Place temporary(SourceTypeId type);
  Place fresh(SourceTypeId type);
  Place hold(SourceTypeId type, const Operand& value);
  Place in_memory(const Place& original);
  Place copy_of(const Place& original);
  Place stable(const Place& original);
  ValueId pointer_to(Address address) { return builder_->offset(address.pointer, address.offset); }
  ValueId allocate_slot(u32 size, u32 alignment);
  void keep_slots() { kept_slots_ = used_slots_.size(); }
  void release_slots(size_t down_to);
  Operand load_parts(std::span<const Part> parts, Address address);
  void store_parts(std::span<const Part> parts, Address address, const Operand& value);
  Operand read(const Place& from);
  void write(const Place& to, const Operand& value);
  void copy_bytes(Address to, Address from, u32 size);
  void fill_bytes(Address to, ValueId byte, u32 size);
  Operand zero_operand(SourceTypeId type);
  void write_zero(const Place& to);
  void write_repeated(const Place& array, const Operand& element);

  // constants.cpp
  Operand constant_operand(ConstantId id);
  ValueId vector_constant(ConstantId id);
  Place constant_place(ConstantId id);
  GlobalId named_data(ConstantId id) const;
  void write_constant(const Place& to, ConstantId id);

  // expressions.cpp: `evaluate` and `evaluate_into` give a node's value after its conversion. What `evaluate` gives of
  // a type in memory is stable, and nothing else may reach the place that `evaluate_into` fills.
  bool is_read(NodeId node) const;
  bool has_call(NodeId root) const;
  Operand evaluate(NodeId node);
  ValueId scalar(NodeId node);
  void evaluate_into(const Place& to, NodeId node);
  Operand unconverted(NodeId node);
  Operand split_value(NodeId node);
  ValueId slice_part(NodeId slice, u32 position);
  void build_in_memory(const Place& to, NodeId node);
  Operand split_struct(NodeId node);
  void build_struct(const Place& to, NodeId node);
  Operand split_variant(SourceTypeId type, const Variant& variant, size_t first_argument);
  Operand lower_variant(NodeId node);
  void build_variant(const Place& to, NodeId node);
  ValueId lower_vector(NodeId node);

  // operators.cpp
  ValueId lower_unary(NodeId node);
  ValueId lower_binary(NodeId node);
  ValueId lower_text_equality(NodeId node);
  ValueId apply_operator(TokenKind op, SourceTypeId type, ValueId left, SourceTypeId right_type, ValueId right);
  void check_divisor(ValueId divisor);
  ValueId move_pointer(TokenKind op, SourceTypeId type, ValueId left, SourceTypeId right_type, ValueId right);
  ValueId shift(Op op, ValueId value, ValueId count);
  ValueId by_lane(Op op, TypeId type, std::initializer_list<ValueId> operands);
  ValueId splat(SourceTypeId type, ValueId lane);
  Operand lower_cast(NodeId node);

  // calls.cpp: a result that is not split goes to `result`.
  void receive_parameters();
  Operand receive(const Passage& passage, std::span<const ValueId>& values);
  void send(const Passage& passage, const Operand& value);
  Operand lower_call(NodeId node, const Place* result);
  void push_arguments(std::span<const NodeId> nodes);
  Callee evaluate_call(NodeId node);
  Callee callee_of(InstanceId instance) const;
  void send_arguments(const Callee& callee, size_t first_argument, ValueId result_pointer);
  void send_variadic(std::span<const Argument> arguments);
  Operand call(const Callee& callee, size_t first_argument, const Place* result);
  Operand call_runtime(RuntimeFunction function, std::initializer_list<Operand> arguments);
  void lower_tail_call(NodeId node);
  Place result_place();
  void return_from(const Place& result);

  // builtins.cpp
  Operand lower_builtin(NodeId node);
  ValueId lower_arithmetic(NodeId node);
  ValueId rotate(Builtin builtin, ValueId value, ValueId count);
  Operand lower_bitcast(NodeId node);
  void lower_assert(NodeId node);
  void trap(TrapReason reason, std::span<const ValueId> text);
  Place fallible_receiver(NodeId call);
  ValueId is_success(const Place& subject);
  Place success_payload(const Place& subject);
  Operand lower_unwrap(NodeId node);
  Operand lower_or(NodeId node);
  ValueId call_main();
  Operand lower_intrinsic(NodeId node);
  void check_whole_groups(ValueId count);
  ValueId lane_numbers(NodeId list);

  // kernels.cpp
  void receive_kernel_parameters();
  Operand receive_kernel_argument(const Field& field, u32& next_slice);
  void lower_launch(NodeId node);
  Operand block_counts(NodeId node);
  Operand lower_gpu_intrinsic(NodeId node);
  Operand by_word(Op op, Operand operands, u32 position, const Argument& moved);

  // stages.cpp
  void receive_stage_parameters();
  Operand receive_from_pipeline(const StageParameter& parameter, SourceTypeId type);
  void send_stage_outputs();

  const LoweredProgram& lowered_;
  const Program& program_;
  const SourceTypes& types_;
  const Shapes& shapes_;

  // Of the function that is being lowered.
  const Instance* instance_ = nullptr;
  const Convention* convention_ = nullptr;
  Builder* builder_ = nullptr;
  ValueId result_pointer_;
  NodeId block_;  // the innermost
  bool is_reachable_ = false;
  u32 deferred_nodes_ = 0;  // that have been lowered, each copy counted
  Variables variables_;
  Pool<LocalId, Place> locals_;
  Pool<SourceLoopId, LoopTargets> loops_;
  Pool<GlobalId, FuncId> global_named_by_;
  std::vector<Slot> used_slots_;
  std::vector<Slot> free_slots_;
  size_t kept_slots_ = 0;  // so many of the used ones last to the end of their block, and the others for one statement

  // Stacks: each user takes its own items off again.
  std::vector<NodeId> defers_;
  std::vector<NodeId> spine_;
  std::vector<PendingTest> tests_;
  std::vector<VarId> carried_;
  std::vector<Argument> arguments_;

  std::vector<ValueId> operands_;  // of the one instruction that is being put together
};

}  // namespace nx::front::lowering
