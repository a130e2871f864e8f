// ir/interp/decode.cpp: turns a body into steps. A comparison joins its only branch or check, an address its only load
// or store, and block parameters become moves. Cost: linear.
#include "ir/analysis/block_order.h"
#include "ir/eval/eval.h"
#include "ir/interp/code.h"
#include "ir/op_info.h"

namespace nx::interp {
namespace {

// The first of an opcode's two actions.
std::optional<Action> paired_action(Op op) {
  switch (op) {
    // clang-format off
#define NX_PLAIN(name) case Op::name: return Action::name;
#define NX_FLOAT(name) case Op::name: return Action::name##Single;
    NX_INTEGER_STEPS(NX_PLAIN)
    NX_COMPARE_STEPS(NX_PLAIN)
    NX_FLOAT_STEPS(NX_FLOAT)
#undef NX_PLAIN
#undef NX_FLOAT
    // clang-format on
    default: return std::nullopt;
  }
}

Action advanced(Action action, u32 distance) { return static_cast<Action>(static_cast<u32>(action) + distance); }

Action scalar_action(Op op, TypeId type) {
  if (const std::optional<Action> action = paired_action(op)) {
    const bool is_wide = type == kF64 || (op_info(op).family == Family::Integer && (type == kI64 || type == kBool));
    return advanced(*action, is_wide ? 1 : 0);
  }
  switch (op) {
    case Op::Sext:
    case Op::PtrToInt:
    case Op::IntToPtr:
    case Op::AddrOf:
    case Op::Copy: return Action::Move;
    case Op::Trunc: return Action::Truncate;
    case Op::Zext: return Action::ZeroExtend;
    case Op::Select: return Action::Select;
    default: return Action::Scalar;
  }
}

Action access_action(Op op, TypeId type) {
  const u32 size_class = std::countr_zero(size_of(type));
  if (op == Op::Store) return advanced(Action::Store8, size_class);
  return type == kF32 ? Action::LoadSingle : size_class == 3 ? Action::Load64 : advanced(Action::Load8, size_class);
}

class Decoder {
 public:
  Decoder(const Module& module, const Addresses& addresses, Code& code)
      : module_(module),
        addresses_(addresses),
        code_(code),
        body_(code.body),
        order_(body_, arena_),
        starts_(arena_, body_.block_ids().size()),
        is_joined_(arena_, body_.instr_ids().size(), false) {}

  void run() {
    number_registers();
    for (const BlockId block : order_.blocks()) {
      for (const InstrId id : body_.instrs_in(block)) join_operand(body_[id]);
    }
    for (const BlockId block : order_.blocks()) {
      starts_[block] = next_step();
      for (const InstrId id : body_.instrs_in(block)) {
        origin_ = id;
        if (!is_joined_[id]) decode_instruction(body_[id]);
      }
    }
    link();
  }

 private:
  u32 next_step() const { return static_cast<u32>(code_.steps.size()); }
  u32 take_registers(u32 count) { return std::exchange(code_.register_count, code_.register_count + count); }
  void give_register(ValueId id) { code_.registers[id] = take_registers(words_in(body_.type_of(id))); }
  u32 register_of(const Instr& instr, u32 position) const {
    return position < instr.operand_count ? code_.registers[body_.operands(instr)[position]] : zero_;
  }

  void add_constant(ValueId id) {
    const Value& value = body_[id];
    Datum datum{value.type, {value.bits}};
    if (value.kind == ValueKind::Global) datum.words[0] = addresses_.of(GlobalId(value.bits));
    if (value.kind == ValueKind::FuncAddr) datum.words[0] = addresses_.of(FuncId(value.bits));
    if (value.kind == ValueKind::ConstVector) datum = load_datum(value.type, body_.vector_bytes(id).data());
    code_.constants.insert(code_.constants.end(), datum.words.begin(), datum.words.begin() + words_in(value.type));
    give_register(id);
  }

  void number_registers() {
    code_.registers.assign(body_.value_ids().size(), 0);
    for (const ValueId id : body_.params(kEntryBlock)) {
      give_register(id);
      const Param& param = module_.signature_of(body_.function()).params[body_[id].position];
      if (param.passing == Passing::StackCopy) add_stack_slot({code_.registers[id], param.alignment, param.size, true});
    }
    code_.param_words = code_.register_count;
    zero_ = take_registers(1);
    code_.constants.push_back(0);
    for (const ValueId id : body_.value_ids()) {
      if (body_.is_constant(id) && body_[id].use_count > 0) add_constant(id);
    }
    for (const BlockId block : order_.blocks()) {
      for (const ValueId id : body_.params(block)) {
        if (block != kEntryBlock) give_register(id);
      }
      for (const InstrId instr : body_.instrs_in(block)) {
        for (const ValueId id : body_.results(instr)) give_register(id);
      }
    }
  }

  void add_stack_slot(const StackSlot& slot) {
    code_.stack_slots.push_back(slot);
    code_.stack_bytes += slot.size;
  }

  TypeId accessed_type(const Instr& instr) const {
    return instr.op == Op::Load ? instr.type : body_.type_of(body_.operands(instr)[1]);
  }
  bool is_quick_access(const Instr& instr) const {
    return (instr.op == Op::Load && instr.type != kBool && !is_vector(instr.type)) ||
           (instr.op == Op::Store && !is_vector(accessed_type(instr)));
  }

  // In SSA, nothing that the first operand was computed from can change before its user runs.
  void join_operand(const Instr& instr) {
    const bool tests = instr.op == Op::BrCond || instr.op == Op::Check;
    if (!tests && !is_quick_access(instr)) return;
    const Value& operand = body_[body_.operands(instr)[0]];
    if (!operand.instr || operand.use_count != 1) return;
    const Instr& source = body_[operand.instr];
    is_joined_[operand.instr] = tests ? op_info(source.op).family == Family::Compare && paired_action(source.op) &&
                                            !is_float(body_.type_of(body_.operands(source)[0]))
                                      : source.op == Op::Gep;
  }

  const Instr* joined_operand(const Instr& instr) const {
    const InstrId source = body_[body_.operands(instr)[0]].instr;
    return source && is_joined_[source] ? &body_[source] : nullptr;
  }

  Step& add(Step step) {
    step.origin = origin_;
    return code_.steps.emplace_back(step);
  }

  Step on_operands(Action action, const Instr& instr) const {
    return {.action = action,
            .op = instr.op,
            .to = instr.result ? code_.registers[instr.result] : 0,
            .a = register_of(instr, 0),
            .b = register_of(instr, 1),
            .c = register_of(instr, 2)};
  }

  Step address_step(const Instr& gep) const {
    Step step = on_operands(Action::Address, gep);
    step.c = gep.aux;
    step.imm = gep.imm;
    return step;
  }

  void add_access(const Instr& instr) {
    const Instr* gep = joined_operand(instr);
    Step step = gep != nullptr ? address_step(*gep) : Step{.a = register_of(instr, 0), .b = zero_};
    step.action = access_action(instr.op, accessed_type(instr));
    step.to = instr.op == Op::Load ? code_.registers[instr.result] : register_of(instr, 1);
    step.imm = static_cast<i64>(static_cast<u64>(step.imm) + static_cast<u64>(instr.imm));
    add(step);
  }

  void add_scalar(const Instr& instr) {
    const TypeId operand = body_.type_of(body_.operands(instr)[0]);
    Step& step = add(on_operands(scalar_action(instr.op, operand), instr));
    step.width = bit_width(instr.op == Op::Trunc ? instr.type : operand);
    step.imm = i64{operand.index} << 32 | instr.type.index;
  }

  bool is_scalar_function(const Instr& instr) const {
    const Family family = op_info(instr.op).family;
    return (family == Family::Integer || family == Family::Compare || family == Family::Float ||
            family == Family::Convert) &&
           !is_vector(instr.type);
  }

  void add_with_words(Action action, const Instr& instr, u32 first_operand) {
    Step& step = add(on_operands(action, instr));
    step.a = static_cast<u32>(code_.word_lists.size());
    for (const ValueId id : body_.operands(instr).subspan(first_operand)) {
      for (u32 i = 0; i < words_in(body_.type_of(id)); ++i) code_.word_lists.push_back(code_.registers[id] + i);
    }
    step.b = static_cast<u32>(code_.word_lists.size()) - step.a;
    step.c = instr.aux;
  }

  Step& add_test(const Instr& instr) {
    const Instr* comparison = joined_operand(instr);
    if (comparison == nullptr) return add(on_operands(Action::BranchNe, instr));
    return add(on_operands(advanced(scalar_action(comparison->op, kI8), 1), *comparison));
  }

  void add_moves(u32 to, u32 from, TypeId type) {
    for (u32 i = 0; to != from && i < words_in(type); ++i) add({.action = Action::Move, .to = to + i, .a = from + i});
  }

  void add_jump(const Instr& instr) {
    const BlockId target = body_.successors(instr.block)[0];
    const std::span<const ValueId> params = body_.params(target);
    const std::span<u32> sources = arena_.array<u32>(params.size());
    for (u32 i = 0; i < params.size(); ++i) {
      const Value& argument = body_[body_.operands(instr)[i]];
      sources[i] = register_of(instr, i);
      if (argument.kind != ValueKind::Param || argument.block != target || argument.position >= i) continue;
      // An earlier move would overwrite it.
      sources[i] = take_registers(words_in(argument.type));
      add_moves(sources[i], register_of(instr, i), argument.type);
    }
    for (u32 i = 0; i < params.size(); ++i) add_moves(code_.registers[params[i]], sources[i], body_.type_of(params[i]));
    if (order_.position(target) == order_.position(instr.block) + 1) return;
    branches_.push_back(next_step());
    add({.action = Action::Jump});
  }

  void decode_instruction(const Instr& instr) {
    if (is_quick_access(instr)) return add_access(instr);
    if (is_scalar_function(instr) || instr.op == Op::AddrOf) return add_scalar(instr);
    switch (instr.op) {
      case Op::Alloca: return add_stack_slot({code_.registers[instr.result], instr.aux, static_cast<u64>(instr.imm)});
      case Op::Gep: add(address_step(instr)); return;
      case Op::Br: return add_jump(instr);
      case Op::BrCond:
        branches_.push_back(next_step());
        add_test(instr);
        return;
      case Op::Switch:
        branches_.push_back(next_step());
        add(on_operands(Action::Switch, instr));
        return;
      case Op::Check:
        checks_.push_back(next_step());
        add_test(instr);
        return;
      case Op::Call: return add_with_words(Action::Call, instr, 0);
      case Op::Return: return add_with_words(Action::Return, instr, 0);
      case Op::CallIndirect:
      case Op::TailCall: return add_with_words(Action::Other, instr, 1);
      default: add(on_operands(Action::Other, instr));
    }
  }

  // Gives the branches their steps, and each check a step that traps.
  void link() {
    for (const u32 index : branches_) {
      Step& step = code_.steps[index];
      const BlockId block = body_[step.origin].block;
      const std::span<const BlockId> successors = body_.successors(block);
      step.to = starts_[successors.front()];
      step.c = starts_[successors.back()];
      if (step.action != Action::Switch) continue;
      step.b = static_cast<u32>(code_.cases.size());
      step.c = static_cast<u32>(body_.cases(block).size());
      for (const SwitchCase& item : body_.cases(block))
        code_.cases.push_back({item.low, item.high, starts_[successors[item.successor]]});
    }
    for (const u32 index : checks_) {
      code_.steps[index].to = index + 1;
      code_.steps[index].c = next_step();
      origin_ = code_.steps[index].origin;
      add({.op = Op::Check});
    }
  }

  const Module& module_;
  const Addresses& addresses_;
  Code& code_;
  const Body& body_;
  Arena arena_;
  BlockOrder order_;
  SideTable<BlockId, u32> starts_;
  SideTable<InstrId, bool> is_joined_;
  std::vector<u32> branches_;
  std::vector<u32> checks_;
  InstrId origin_;
  u32 zero_ = 0;
};

}  // namespace

void decode(const Module& module, const Addresses& addresses, Code& code) {
  code.body.resolve_all();
  Decoder(module, addresses, code).run();
}

}  // namespace nx::interp
