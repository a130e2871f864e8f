// backends/x86/select_call.cpp: the System V calling convention: parameters, calls, tail calls and results.
#include "backends/x86/scalar_arms.h"
#include "support/check.h"

namespace nx::x86 {
namespace {

constexpr Gpr kArgumentRegisters[] = {Rdi, Rsi, Rdx, Rcx, R8, R9};
constexpr Gpr kResultRegisters[kMostResults] = {Rax, Rdx, Rcx, Rsi};
constexpr u32 kVectorArgumentCount = 8;
constexpr u32 kMostRegisterArguments = std::size(kArgumentRegisters) + kVectorArgumentCount;
constexpr u32 kLongestUnrolledCopy = 128;

// A register, or else an offset among the stack arguments.
struct ArgumentPlace {
  PhysReg reg = PhysReg::None;
  u32 offset = 0;
};

struct ArgumentPlacer {
  u32 gprs = 0;
  u32 vectors = 0;
  u32 stack_bytes = 0;
  u32 stack_alignment = 0;

  ArgumentPlace next(const Param& param) {
    if (param.passing == Passing::StackCopy) return on_stack(param.size, param.alignment);
    if (register_kind(param.type).reg_class == RegClass::Float) {
      if (vectors < kVectorArgumentCount) return {physical_xmm(vectors++)};
    } else if (gprs < std::size(kArgumentRegisters)) {
      return {physical(kArgumentRegisters[gprs++])};
    }
    return on_stack(size_of(param.type), size_of(param.type));
  }

  ArgumentPlace on_stack(u32 size, u32 alignment) {
    const auto offset = static_cast<u32>(align_up(stack_bytes, std::max(alignment, 8U)));
    stack_bytes = static_cast<u32>(std::min(offset + align_up(size, 8), kMostArgumentBytes));
    stack_alignment = std::max(stack_alignment, alignment);
    return {PhysReg::None, offset};
  }

  bool overflows() const { return stack_bytes == kMostArgumentBytes; }
};

struct ResultPlacer {
  u32 gprs = 0;
  u32 vectors = 0;

  PhysReg next(TypeId type) {
    return register_kind(type).reg_class == RegClass::Int ? physical(kResultRegisters[gprs++])
                                                          : physical_xmm(vectors++);
  }
};

u8 wide_vector_mode(TypeId type) { return size_of(type) == 32 ? kPassesWideVectors : 0; }

void copy_to_stack(Selector& s, const Operand& to, ValueId pointer, u32 size) {
  if (size > kLongestUnrolledCopy) {
    const VReg start = s.new_gpr();
    s.emit(Opcode::Lea, {out(start), to});
    s.emit(Opcode::RepMovsb);
    return add_implicit(s,
                        {operands::use_fixed(start, physical(Rdi)), operands::use_fixed(s.reg(pointer), physical(Rsi)),
                         operands::use_fixed(s.integer(size), physical(Rcx))},
                        1U << Rdi | 1U << Rsi | 1U << Rcx);
  }
  const Operand from = s.address(pointer);
  const u32 chunk = std::min(std::bit_floor(size), 8U);
  for (u32 done = 0; done < size; done += chunk) {
    const u32 offset = std::min(done, size - chunk);
    const VReg bits = s.new_gpr();
    s.emit(Opcode::Mov, {out(bits, chunk), from.plus(offset).sized(chunk)});
    s.emit(Opcode::Mov, {to.plus(offset).sized(chunk), in(bits, chunk)});
  }
}

// A tail call's arguments take the place of the caller's own.
void pass_on_stack(Selector& s, ValueId value, const Param& param, u32 offset, bool is_tail) {
  const Operand to(Arg::anchored(is_tail ? Anchor::StackArguments : Anchor::CallArguments, 0, offset), {});
  const RegKind kind = register_kind(param.type);
  if (param.passing == Passing::StackCopy) {
    NX_CHECK(!is_tail);
    copy_to_stack(s, to, value, param.size);
  } else if (kind.reg_class == RegClass::Float) {
    s.store_vector(to.sized(kind.size), s.reg(value));
  } else {
    const std::optional<i64> number = s.immediate(value);
    s.emit(Opcode::Mov, {to, number ? imm(*number) : in(s.reg(value))});
  }
}

// The operands that a call has for its arguments.
struct RegisterArguments {
  std::array<MachineOperand, kMostRegisterArguments + 1> uses;
  u32 count = 0;
  u8 mode = 0;
};

RegisterArguments pass_arguments(Selector& s, const Instr& instr, const Signature& signature) {
  const bool is_tail = instr.op == Op::TailCall;
  const u32 first = instr.op == Op::Call ? 0 : 1;
  ArgumentPlacer placer;
  RegisterArguments passed;
  for (u32 position = 0; first + position < instr.operand_count; ++position) {
    const ValueId value = s.body().operands(instr)[first + position];
    const Param param = position < signature.params.size() ? signature.params[position] : Param{s.type_of(value)};
    const ArgumentPlace place = placer.next(param);
    if (place.reg == PhysReg::None) {
      pass_on_stack(s, value, param, place.offset, is_tail);
    } else {
      passed.uses[passed.count++] = operands::use_fixed(s.reg(value), place.reg);
      passed.mode |= wide_vector_mode(param.type);
    }
  }
  if (placer.overflows()) s.emit(Opcode::Ud2);
  if (signature.is_variadic)
    passed.uses[passed.count++] = operands::use_fixed(s.integer(placer.vectors), physical(Rax));
  if (!is_tail) {
    s.machine().outgoing_bytes = std::max(s.machine().outgoing_bytes, placer.stack_bytes);
    s.machine().require_alignment(placer.stack_alignment);
  }
  return passed;
}

// A parameter can stay where the caller put it, unless a tail call overwrites it there.
void receive_from_stack(Selector& s, ValueId value, const Param& param, u32 offset) {
  const RegKind kind = register_kind(param.type);
  if (param.passing == Passing::StackCopy) return s.bind(value, s.recipe(Recipe::StackArgumentAddress, offset));
  if (!s.machine().has_tail_calls) return s.bind(value, s.recipe(Recipe::StackArgument, offset, kind));
  const Operand from(Arg::anchored(Anchor::StackArguments, 0, offset, kind.size), {});
  s.emit(kind.reg_class == RegClass::Int ? Opcode::Mov : vector_load(kind.size), {out(s.reg(value), kind.size), from});
}

}  // namespace

void select_parameters(Selector& s) {
  const std::span<const ValueId> values = s.body().params(kEntryBlock);
  const std::span<const Param> params = s.module().signature_of(s.body().function()).params;
  s.emit(Opcode::Arguments);
  for (const bool is_on_stack : {false, true}) {
    ArgumentPlacer placer;
    for (size_t position = 0; position < values.size(); ++position) {
      const ArgumentPlace place = placer.next(params[position]);
      if (!s.is_wanted(values[position]) || is_on_stack != (place.reg == PhysReg::None)) continue;
      if (is_on_stack) {
        receive_from_stack(s, values[position], params[position], place.offset);
      } else {
        add_implicit(s, {operands::def_fixed(s.reg(values[position]), place.reg)});
      }
    }
    if (placer.stack_bytes == 0) break;
    if (is_on_stack && placer.overflows()) s.emit(Opcode::Ud2);
  }
}

void select_call(Selector& s, const Instr& instr) {
  const bool is_tail = instr.op == Op::TailCall;
  const Module& module = s.module();
  const Signature& signature =
      instr.op == Op::Call ? module.signature_of(FuncId(instr.aux)) : module.signatures[SignatureId(instr.aux)];
  const RegisterArguments passed = pass_arguments(s, instr, signature);
  const i64 callee = s.callee_of(instr);

  MachineInstr& call = s.emit(is_tail ? Opcode::TailCall : Opcode::Call);
  call.immediate = callee;
  call.mode = passed.mode;
  if (callee == kIndirect) {
    // The epilogue before a tail call leaves r11 alone.
    const VReg pointer = s.reg(s.body().operands(instr)[0]);
    s.code().add_operand(is_tail ? operands::use_fixed(pointer, physical(R11)) : operands::use(pointer));
  }
  for (u32 position = 0; position < passed.count; ++position) s.code().add_operand(passed.uses[position]);
  s.machine().has_tail_calls |= is_tail;
  if (is_tail) return;

  s.machine().has_calls = true;
  call.mode |= kTouchesFrame;
  call.clobbers = s.code().clobber_set(kCallerSaved);
  ResultPlacer placer;
  for (u32 position = 0; position < instr.result_count; ++position) {
    const ValueId result(instr.result.index + position);
    const PhysReg reg = placer.next(s.type_of(result));
    if (s.is_wanted(result)) s.code().add_operand(operands::def_fixed(s.reg(result), reg));
  }
}

void select_return(Selector& s, const Instr& instr) {
  MachineInstr& leave = s.emit(Opcode::Return);
  ResultPlacer placer;
  for (const ValueId value : s.body().operands(instr)) {
    s.code().add_operand(operands::use_fixed(s.reg(value), placer.next(s.type_of(value))));
    leave.mode |= wide_vector_mode(s.type_of(value));
  }
}

}  // namespace nx::x86
