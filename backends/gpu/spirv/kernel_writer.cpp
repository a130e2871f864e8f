// backends/gpu/spirv/kernel_writer.cpp: the structurizer's statements as SPIR-V's constructs. A Block is a switch with
// only a default. A value is an id where the construct that makes it is still open, and otherwise goes through a
// variable, as block parameters do; drivers turn those back into SSA. Cost: linear.
#include "backends/gpu/spirv/kernel_writer.h"

#include "backends/common/structure.h"
#include "backends/gpu/spirv/environment.h"
#include "backends/gpu/spirv/spirv.h"
#include "backends/gpu/spirv/table.h"
#include "backends/messages.h"
#include "ir/op_info.h"

namespace nx::gpu::spirv {
namespace {

// From section 2.17 of the specification. A check nests one deeper.
constexpr size_t kDeepestNesting = 1022;
constexpr size_t kMostCases = 16383;

class KernelWriter {
 public:
  KernelWriter(ModuleWriter& module, const PreparedKernel& kernel, const LinkErrors& errors)
      : body_(kernel.body),
        errors_(errors),
        module_(module),
        out_(module),
        environment_(errors.module, kernel, out_),
        statements_(limit_to_single_exits(structurize(body_, arena_), arena_)),
        values_(body_.value_ids().size()),
        constructs_(statements_.size()),
        watches_traps_(kernel.watches_traps) {}

  bool run() {
    plan_variables();
    for (position_ = 0; position_ < statements_.size() && !has_failed_; ++position_) write(statements_[position_]);
    environment_.finish();
    return !has_failed_;
  }

 private:
  struct ValueRefs {
    Ref id = 0;
    Ref variable = 0;
    u32 scope_end = 0;  // the first statement that cannot use `id`
  };

  struct Construct {
    Ref merge = 0;
    Ref header = 0;  // of a loop
    Ref other = 0;   // a loop's continue target, or where an `if` goes otherwise
    Words cases;
  };

  void plan_variables() {
    const std::vector<u32> scope_ends = find_scope_ends(statements_);
    for (u32 position = 0; position < statements_.size(); ++position) {
      const Statement& statement = statements_[position];
      if (!statement.block || statement.kind == StatementKind::Case) continue;
      if (statement.kind != StatementKind::Code) {
        plan_operands(body_.terminator(statement.block), position);
        continue;
      }
      for (const ValueId param : body_.params(statement.block)) values_[param.index].scope_end = scope_ends[position];
      for (const InstrId id : body_.instrs_in(statement.block)) {
        plan_operands(id, position);
        if (body_[id].result) values_[body_[id].result.index].scope_end = scope_ends[position];
      }
    }
  }

  void plan_operands(InstrId id, u32 position) {
    for (const ValueId used : body_.operands(id)) {
      const bool is_plain = !body_.is_constant(used) && body_.type_of(used) != kPtr;
      if (is_plain && position >= values_[used.index].scope_end) variable_of(used);
    }
  }

  Ref type_of(ValueId id) { return module_.scalar_type(body_.type_of(id)); }

  Ref variable_of(ValueId id) {
    Ref& variable = values_[id.index].variable;
    if (variable == 0) variable = out_.local(type_of(id));
    return variable;
  }

  Ref read(ValueId id) {
    if (body_.is_constant(id)) return module_.scalar_constant(body_.type_of(id), body_[id].bits);
    const ValueRefs& value = values_[id.index];
    return position_ < value.scope_end ? value.id : out_.value(spv::OpLoad, type_of(id), {value.variable});
  }

  Words read_operands(const Instr& instr) {
    Words operands;
    for (const ValueId id : body_.operands(instr)) operands.push_back(read(id));
    return operands;
  }

  Ref selector(const Statement& statement) { return read(body_.operand(body_.terminator(statement.block), 0)); }

  Ref exit_variable() {
    if (exit_variable_ == 0) exit_variable_ = out_.local(module_.word_type(), module_.word(0));
    return exit_variable_;
  }
  Ref test_exit(spv::Op comparison, u32 number) {
    return out_.truth(comparison, {out_.word(spv::OpLoad, {exit_variable()}), module_.word(number)});
  }

  void write(const Statement& statement) {
    if (opens_construct(statement.kind)) enter();
    switch (statement.kind) {
      case StatementKind::Code: return write_code(statement.block);
      case StatementKind::Pass: return pass_arguments(statement.block);
      case StatementKind::Leave: return leave(body_[body_.terminator(statement.block)]);
      case StatementKind::Block: return open_block();
      case StatementKind::Loop: return open_loop();
      case StatementKind::If: return open_if(selector(statement), statement.is_negated);
      case StatementKind::IfExit: return open_if(test_exit(spv::OpIEqual, statement.number), false);
      case StatementKind::IfAnyExit: return open_if(test_exit(spv::OpINotEqual, 0), false);
      case StatementKind::Switch: return open_switch(statement);
      case StatementKind::Else: return next_part(statement.link, std::exchange(constructs_[statement.link].other, 0));
      case StatementKind::Case: return next_part(statement.link, constructs_[statement.link].cases[statement.number]);
      case StatementKind::End: return close(statement.link);
      case StatementKind::Break: return jump(constructs_[statement.link].merge);
      case StatementKind::Continue: return jump(constructs_[statement.link].other);
      case StatementKind::SetExit:
        return out_.statement(spv::OpStore, {exit_variable(), module_.word(statement.number)});
    }
  }

  void write_code(BlockId block) {
    for (const ValueId param : block == kEntryBlock ? std::span<const ValueId>() : body_.params(block))
      values_[param.index].id = out_.value(spv::OpLoad, type_of(param), {variable_of(param)});
    for (const InstrId id : body_.instrs_in(block)) {
      const Instr& instr = body_[id];
      if (instr.location.line != 0) location_ = instr.location;
      if (instr.op == Op::Alloca || is_terminator(instr.op)) continue;
      const std::optional<const Spelling*> spelling = dispatch(kSpirv, body_, instr, errors_);
      has_failed_ = !spelling;
      if (has_failed_) return;
      const Ref result =
          *spelling != nullptr ? write_spelling(out_, **spelling, instr, read_operands(instr)) : arm(instr);
      if (!instr.result) continue;
      ValueRefs& value = values_[instr.result.index];
      value.id = result;
      if (value.variable != 0) out_.statement(spv::OpStore, {value.variable, result});
    }
  }

  Ref arm(const Instr& instr) {
    const std::span<const ValueId> operands = body_.operands(instr);
    if (uses_texture(instr.op))
      return environment_.ports().read_texture(instr.op, texture_selector(body_, instr).value(), read_operands(instr));
    switch (instr.op) {
      case Op::GpuStageInput: return environment_.ports().read(instr.imm);
      case Op::GpuStageOutput: environment_.ports().write(instr.imm, read(operands[0])); return 0;
      case Op::Gep: return environment_.word_at(operands[0], read(operands[1]));
      case Op::GpuMayGoOn: return environment_.may_go_on(read(operands[0]));
      case Op::Check: {
        const Ref merge = out_.start_if(out_.truth(spv::OpLogicalNot, {read(operands[0])}));
        leave(instr);
        out_.end_if(merge);
        return 0;
      }
      default: return environment_.position(instr.op);
    }
  }

  void pass_arguments(BlockId block) {
    const Words arguments = read_operands(body_[body_.terminator(block)]);
    for (const ValueId param : body_.params(body_.successors(block)[0]))
      out_.statement(spv::OpStore, {variable_of(param), arguments[body_[param].position]});
  }

  void leave(const Instr& instr) {
    const bool traps = has_effect(instr.op, effects::kTraps);
    if (traps) environment_.report_trap(instr.imm);
    const bool has_code_behind = instr.op == Op::Check || depth_ > 0;
    const Ref merge = traps && watches_traps_ && has_code_behind ? out_.start_if(environment_.has_any_site()) : 0;
    if (out_.is_open()) out_.end_block(spv::OpReturn);
    if (merge != 0) out_.end_if(merge);
  }

  void jump(Ref label) {
    if (out_.is_open()) out_.end_block(spv::OpBranch, {label});
  }

  void enter() {
    constructs_[position_].merge = module_.new_id();
    if (++depth_ <= kDeepestNesting) return;
    has_failed_ = true;
    errors_.diagnostics.error(errors_.span_of(location_), messages::kKernelTooDeep, kDeepestNesting, kSpirv.name)
        .with_fix("use a `match` or a table in place of a long chain of `else if`");
  }

  void select(spv::Op branch, const Words& operands) {
    out_.statement(spv::OpSelectionMerge, {constructs_[position_].merge, spv::SelectionControlMaskNone});
    out_.end_block(branch, operands);
  }

  void open_block() {
    const Ref inside = module_.new_id();
    select(spv::OpSwitch, {module_.word(0), inside});
    out_.start_block(inside);
  }

  void open_loop() {
    Construct& loop = constructs_[position_];
    loop.header = module_.new_id();
    loop.other = module_.new_id();
    const Ref inside = module_.new_id();
    jump(loop.header);
    out_.start_block(loop.header);
    out_.statement(spv::OpLoopMerge, {loop.merge, loop.other, spv::LoopControlMaskNone});
    jump(inside);
    out_.start_block(inside);
  }

  void open_if(Ref condition, bool is_negated) {
    const Ref inside = module_.new_id();
    const Ref otherwise = constructs_[position_].other = module_.new_id();
    select(spv::OpBranchConditional, {condition, is_negated ? otherwise : inside, is_negated ? inside : otherwise});
    out_.start_block(inside);
  }

  void open_switch(const Statement& statement) {
    Words& labels = constructs_[position_].cases;
    for (size_t i = 0; i < body_.successors(statement.block).size(); ++i) labels.push_back(module_.new_id());
    Words operands{selector(statement), labels[0]};
    for (const SwitchCase& item : body_.cases(statement.block)) {
      for (i64 value = item.low; item.successor != 0 && value <= item.high; ++value)
        operands.insert(operands.end(), {static_cast<u32>(value), labels[item.successor]});
    }
    if (operands.size() / 2 - 1 <= kMostCases) return select(spv::OpSwitch, operands);
    has_failed_ = true;
    errors_.diagnostics.error(errors_.span_of(location_), messages::kBeyondSpirv, "this `match`", kMostCases, "cases")
        .with_fix("look the value up in a slice");
  }

  void next_part(u32 opening, Ref label) {
    jump(constructs_[opening].merge);
    out_.start_block(label);
  }

  void close(u32 opening) {
    const Construct& construct = constructs_[opening];
    if (construct.header != 0) {
      jump(construct.other);
      out_.start_block(construct.other);
      jump(construct.header);
    } else if (construct.other != 0) {
      next_part(opening, construct.other);
    }
    next_part(opening, construct.merge);
    --depth_;
  }

  const Body& body_;
  const LinkErrors& errors_;
  ModuleWriter& module_;
  FunctionWriter out_;
  Environment environment_;
  Arena arena_;
  Structure statements_;
  std::vector<ValueRefs> values_;
  std::vector<Construct> constructs_;  // at the position of each opening statement
  bool watches_traps_;
  Ref exit_variable_ = 0;
  u32 position_ = 0;
  u32 depth_ = 0;
  Location location_;
  bool has_failed_ = false;
};

}  // namespace

bool write_kernel(ModuleWriter& module, const PreparedKernel& kernel, const LinkErrors& errors) {
  return KernelWriter(module, kernel, errors).run();
}

}  // namespace nx::gpu::spirv
