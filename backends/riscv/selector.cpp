// backends/riscv/selector.cpp: the registers of values and constants, and the making of machine instructions.
#include "backends/riscv/selector.h"

#include <bit>

#include "backends/riscv/integer_sequence.h"
#include "ir/op_info.h"
#include "support/check.h"

namespace nx::riscv {
namespace {

// A longer one is slower than a load from the constants.
constexpr u32 kLongestIntegerSequence = 3;

// An f32 is kept with the ones above it, so all floats are moved alike.
constexpr RegKind kFloatKind{RegClass::Float, 8};

VReg select_value(Selector& s, const Instr& instr) {
  switch (op_info(instr.op).family) {
    case Family::Integer: return select_integer(s, instr);
    case Family::Compare: return select_compare(s, instr);
    case Family::Float: return select_float(s, instr);
    case Family::Convert: return select_convert(s, instr);
    case Family::Memory: return select_memory(s, instr);
    case Family::Atomic: return select_atomic(s, instr);
    case Family::Crypto: return select_crypto(s, instr);
    case Family::System: return select_system(s, instr);
    case Family::Vector: return select_vector(s, instr);
    case Family::MemorySimd: return select_memory_simd(s, instr);
    case Family::Dot: return select_dot(s, instr);
    case Family::Control: select_control(s, instr); return {};
    case Family::Wide:
    case Family::Gpu: break;
  }
  no_arm(instr);
}

}  // namespace

RegKind register_kind(TypeId type) {
  return is_vector(type) ? group_kind(size_of(type)) : is_float(type) ? kFloatKind : kGprKind;
}

void no_arm(const Instr& instr) {
  internal_error("RISC-V has no arm for `{}` of {}", op_info(instr.op).mnemonic, type_name(instr.type));
}

void Selector::run(Body& body, const BlockLayout& layout) {
  machine_.function.clear();
  machine_.expanders.clear();
  machine_.constants.clear();
  machine_.frame_objects.assign(kIncomingArguments + 1, {});
  wanted_lanes_.clear();
  select_function(body, layout);
  machine_.variable_objects.clear();
  for (const SourceVariable& variable : body.variables) {
    const VReg slot = reg(variable.slot);
    const VRegInfo& info = code().vregs[slot];
    machine_.variable_objects.push_back(info.is_constant() ? code().constants[info.constant].index : kNoFrameObject);
  }
}

void Selector::select_instr(const Instr& instr) {
  if (const VReg result = select_value(*this, instr)) bind(instr.result, result);
}

VReg Selector::make_reg(ValueId id) {
  const Value& value = body()[id];
  switch (value.kind) {
    case ValueKind::ConstInt:
    case ValueKind::ConstFloat: return make_scalar_constant(value.type, value.bits);
    case ValueKind::ConstVector: return make_vector_constant(id);
    case ValueKind::Global: return recipe(Recipe::Global, static_cast<i64>(value.bits));
    case ValueKind::FuncAddr: return recipe(Recipe::Function, static_cast<i64>(value.bits));
    case ValueKind::Param:
    case ValueKind::Instr: break;
  }
  const std::optional<ValueLoc> place = frame_address(id);
  return place ? code().new_constant(*place) : code().new_vreg(register_kind(type_of(id)));
}

// A stack slot, or a fixed place in one.
std::optional<ValueLoc> Selector::frame_address(ValueId value) {
  const auto plain_alloca = [&](ValueId id) {
    const Instr* alloca = made_by(id, Op::Alloca);
    return alloca != nullptr && alloca->aux <= kStackAlignment ? alloca : nullptr;
  };
  if (const Instr* alloca = plain_alloca(value)) return ValueLoc::frame_address(add_frame_object(*this, *alloca));
  const Instr* gep = made_by(value, Op::Gep);
  if (gep == nullptr || gep->operand_count != 1 || plain_alloca(gep->inline_operands[0]) == nullptr)
    return std::nullopt;
  const VReg slot = reg(gep->inline_operands[0]);
  return ValueLoc::frame_address(code().constants[code().vregs[slot].constant].index, gep->imm);
}

VReg Selector::recipe(Recipe recipe, i64 payload, RegKind kind) {
  return code().new_constant(ValueLoc::remat(kind, static_cast<u32>(recipe), payload));
}

VReg Selector::make_scalar_constant(TypeId type, u64 bits) {
  const i64 number = type == kF32 ? sign_extend(bits, 32) : static_cast<i64>(bits);
  const u32 steps = integer_sequence(number, features()).size;
  if (!is_float(type) && steps <= kLongestIntegerSequence) return recipe(Recipe::Integer, number);
  if (is_float(type) && steps == 1) return recipe(type == kF32 ? Recipe::Single : Recipe::Double, number, kFloatKind);
  const auto bytes = std::bit_cast<std::array<u8, 8>>(bits);
  const u32 offset = machine_.constants.add(std::span(bytes).first(size_of(type)), size_of(type));
  return recipe(type == kF32 ? Recipe::PooledSingle : Recipe::Pooled, offset, register_kind(type));
}

VReg Selector::make_vector_constant(ValueId value) {
  const u32 lane_bytes = size_of(lane_type(type_of(value)));
  const RegKind kind = register_kind(type_of(value));
  const auto with_lanes = [&](Recipe first) { return static_cast<Recipe>(static_cast<u32>(first) + lane_bytes); };
  if (const ValueId scalar = repeated_scalar(value)) {
    const i64 lane = sign_extend(body()[scalar].bits, 8 * lane_bytes);
    if (fits_signed(lane, 32)) return recipe(with_lanes(Recipe::Splat), lane, kind);
  }
  return recipe(with_lanes(Recipe::PooledVector), machine_.constants.add(body().vector_bytes(value), 8), kind);
}

VReg Selector::table(std::span<const u8> bytes, u32 alignment) {
  return pool_address(machine_.constants.add(bytes, alignment));
}

MachineInstr& Selector::add(u16 opcode, MachineOperand result, Args sources, i64 immediate, VReg old) {
  MachineInstr& instr = code().add(opcode);
  instr.immediate = immediate;
  u32 shift = result.vreg ? kSourceBits : 0;
  if (result.vreg) code().add_operand(result);
  if (old) code().add_operand(operands::use(old));
  for (const Arg& source : sources) {
    instr.extra |= static_cast<u16>((source.vreg ? instr.operand_count : u16{source.source}) << shift);
    shift += kSourceBits;
    if (source.vreg) {
      code().add_operand(operands::use(source.vreg));
    } else if (source.source != kFromZero) {
      instr.displacement = static_cast<i32>(source.which);
      if (source.source == kFromFrameObject) instr.mode |= kTouchesFrame;
    }
  }
  return instr;
}

VReg Selector::op(Opcode opcode, Args sources, i64 immediate) {
  const OpcodeInfo& info = info_of(opcode);
  const VReg result = code().new_vreg(info.registers[0] == 'd' ? kGprKind : kFloatKind);
  // The compressed forms overwrite their first source.
  const bool is_hinted = info.registers[0] == 'd' && info.registers[1] == 's' && sources.begin()->vreg;
  add(machine_opcode(opcode), is_hinted ? operands::hinted(result, 1) : operands::def(result), sources, immediate);
  return result;
}

// The emitter reaches any place in the frame or in a global by itself.
Address Selector::near_address(const Address& address) {
  if (fits_signed(address.offset, 12) || (!address.base.vreg && address.base.source != kFromZero)) return address;
  const i64 low = sign_extend(static_cast<u64>(address.offset), 12);
  return {op(Opcode::Add, {address.base, integer(static_cast<i64>(static_cast<u64>(address.offset) - low))}), low};
}

VReg Selector::load(Opcode opcode, const Address& from) {
  const Address near = near_address(from);
  return op(opcode, {near.base}, near.offset);
}

void Selector::store(Opcode opcode, Arg value, const Address& to) {
  const Address near = near_address(to);
  effect(opcode, {value, near.base}, near.offset);
}

VReg Selector::add_integer(VReg a, i64 value) {
  if (value == 0) return a;
  return fits_signed(value, 12) ? op(Opcode::Addi, {a}, value) : op(Opcode::Add, {a, integer(value)});
}

VReg Selector::materialize(const Address& address) {
  if (address.base.vreg) return add_integer(address.base.vreg, address.offset);
  return load(Opcode::Addi, address);
}

MachineInstr& Selector::conditional(Pseudo pseudo, const Condition& condition) {
  MachineInstr& instr = add(machine_opcode(pseudo), {}, {condition.a, condition.b});
  instr.condition = static_cast<u8>(condition.branch);
  return instr;
}

VReg Selector::choose(const Condition& condition, VReg if_true, VReg if_false) {
  const VReg result = code().new_vreg(code().vregs[if_true].kind);
  MachineInstr& instr =
      add(machine_opcode(Pseudo::Select), operands::tied(result, 1), {if_true, condition.a, condition.b}, 0, if_false);
  instr.extra >>= 2 * kSourceBits;
  instr.condition = static_cast<u8>(condition.branch);
  return result;
}

MachineInstr& Selector::sequence(Expander expand, std::initializer_list<MachineOperand> operands, i64 immediate) {
  MachineInstr& instr = code().add(machine_opcode(Pseudo::Sequence), operands);
  instr.displacement = static_cast<i32>(machine_.expanders.size());
  instr.immediate = immediate;
  machine_.expanders.push_back(expand);
  return instr;
}

}  // namespace nx::riscv
