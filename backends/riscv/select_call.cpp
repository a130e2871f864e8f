// backends/riscv/select_call.cpp: parameters, calls and returns. The front end has applied LP64D's rules for
// aggregates, so each value takes the next register of its class. Vectors, which C never sees, take v8 to v23.
#include "backends/riscv/selector.h"

namespace nx::riscv {
namespace {

// No argument is there, and the epilogue leaves it alone.
constexpr u8 kTailTarget = kT1;

// A register, or else a place among the stack arguments.
struct Place {
  PhysReg reg = PhysReg::None;
  u32 offset = 0;

  bool is_register() const { return reg != PhysReg::None; }
};

class Places {
 public:
  Place next(TypeId type) {
    const RegKind kind = register_kind(type);
    const auto reg_class = static_cast<size_t>(kind.reg_class);
    const auto number = static_cast<u32>(align_up(next_[reg_class], kind.units()));
    if (number + kind.units() <= kEnds[reg_class]) {
      next_[reg_class] = number + kind.units();
      return {phys_reg(kind.reg_class, number)};
    }
    const u32 offset = stack_bytes_;
    stack_bytes_ += std::max(size_of(type), 8U);
    return {PhysReg::None, offset};
  }

  u32 stack_bytes() const { return stack_bytes_; }

 private:
  static constexpr std::array<u32, kRegClassCount> kEnds{kA7 + 1, kA7 + 1, 24};

  std::array<u32, kRegClassCount> next_{kA0, kA0, 8};
  u32 stack_bytes_ = 0;
};

// A stack argument fills its eight bytes, as C expects.
void store_argument(Selector& s, ValueId value, const Address& to) {
  if (register_kind(s.type_of(value)) == kGprKind) return s.store(Opcode::Sd, s.arg(value), to);
  store_value(s, value, to);
}

// Gives the bytes that they take.
u32 store_stack_arguments(Selector& s, std::span<const ValueId> arguments, u32 area) {
  Places places;
  for (const ValueId value : arguments) {
    const Place place = places.next(s.type_of(value));
    if (!place.is_register()) store_argument(s, value, {{kFromFrameObject, area}, place.offset});
  }
  return places.stack_bytes();
}

void use_in_registers(Selector& s, std::span<const ValueId> values) {
  Places places;
  for (const ValueId value : values) {
    const Place place = places.next(s.type_of(value));
    if (place.is_register()) s.code().add_operand(operands::use_fixed(s.reg(value), place.reg));
  }
}

// The last instruction defines them. C leaves the bits above a small struct's field as they are, so what may come from
// C is extended.
template <typename Values>
void define_in_registers(Selector& s, const Values& values, bool may_be_from_c) {
  const auto needs_extension = [&](ValueId value) {
    return may_be_from_c && (s.type_of(value) == kI32 || s.type_of(value) == kBool);
  };
  std::vector<std::pair<ValueId, VReg>> unextended;
  Places places;
  for (const ValueId value : values) {
    const Place place = places.next(s.type_of(value));
    if (!place.is_register() || !s.is_wanted(value)) continue;
    const VReg received = needs_extension(value) ? unextended.emplace_back(value, s.new_gpr()).second : s.reg(value);
    s.code().add_operand(operands::def_fixed(received, place.reg));
  }
  for (const auto& [value, received] : unextended) {
    s.bind(value, s.type_of(value) == kI32 ? s.op(Opcode::Addiw, {received}) : s.op(Opcode::Andi, {received}, 1));
  }
}

}  // namespace

void Selector::receive_parameters() {
  const std::span<const ValueId> params = body().params(kEntryBlock);
  code().add(machine_opcode(Pseudo::Parameters));
  const Function& function = module().functions[body().function()];
  define_in_registers(*this, params, function.linkage != Linkage::Internal || function.is_address_taken);
  Places places;
  for (const ValueId value : params) {
    const Place place = places.next(type_of(value));
    if (place.is_register() || !is_wanted(value)) continue;
    bind(value, load_value(*this, type_of(value), {{kFromFrameObject, kIncomingArguments}, place.offset}));
  }
}

void select_call(Selector& s, const Instr& instr) {
  const std::span<const ValueId> arguments = s.body().operands(instr).subspan(instr.op == Op::Call ? 0 : 1);
  const i64 callee = s.callee_of(instr);
  const VReg target = callee == kIndirect ? s.reg(s.body().operands(instr)[0]) : VReg();
  const bool is_tail = instr.op == Op::TailCall;
  const u32 stack_bytes = store_stack_arguments(s, arguments, is_tail ? kIncomingArguments : kOutgoingArguments);
  MachineInstr& call = s.code().add(machine_opcode(is_tail ? Pseudo::TailCall : Pseudo::Call));
  call.immediate = callee;
  if (target) s.code().add_operand(is_tail ? operands::use_fixed(target, gpr(kTailTarget)) : operands::use(target));
  use_in_registers(s, arguments);
  if (is_tail) return;

  call.mode = kTouchesFrame;
  call.clobbers = s.code().clobber_set(kCallClobbers);
  const bool may_be_c =
      callee == kIndirect || s.module().functions[FuncId(static_cast<u32>(callee))].linkage == Linkage::Extern;
  define_in_registers(s, IdRange<ValueId>{instr.result.index, instr.result.index + instr.result_count}, may_be_c);
  u32& outgoing = s.machine().frame_objects[kOutgoingArguments].size;
  outgoing = std::max(outgoing, stack_bytes);
}

void select_return(Selector& s, const Instr& instr) {
  s.code().add(machine_opcode(Pseudo::Return));
  use_in_registers(s, s.body().operands(instr));
}

}  // namespace nx::riscv
