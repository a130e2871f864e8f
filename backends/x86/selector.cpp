// backends/x86/selector.cpp: finds the arm for each instruction, and the register for each value and constant.
#include "backends/x86/selector.h"

#include <algorithm>

#include "backends/x86/scalar_arms.h"
#include "ir/op_info.h"
#include "support/check.h"

namespace nx::x86 {
namespace {

constexpr u32 kStackAlignment = 16;

ValueLoc make_recipe(RegKind kind, Recipe recipe, i64 payload = 0) {
  return ValueLoc::remat(kind, static_cast<u32>(recipe), payload);
}

}  // namespace

RegKind register_kind(TypeId type) { return is_vector(type) || is_float(type) ? vector_kind(size_of(type)) : kGprKind; }

void no_arm(const Instr& instr) {
  internal_error("x86-64 has no arm for `{}` of {}", op_info(instr.op).mnemonic, type_name(instr.type));
}

void MachineCode::clear() {
  function.clear();
  args.clear();
  expansions.clear();
  constants.clear();
  frame_objects.clear();
  outgoing_bytes = 0;
  stack_alignment = 0;
  has_calls = false;
  has_tail_calls = false;
}

void MachineCode::require_alignment(u32 alignment) {
  if (alignment > kStackAlignment) stack_alignment = std::max(stack_alignment, alignment);
}

void Selector::run(Body& body, const BlockLayout& layout) {
  machine_.clear();
  // A failed check calls these with the stack as it happens to be.
  if (body.function() == module().routine(Routine::Trap) ||
      body.function() == module().routine(Routine::TrapWithText)) {
    machine_.stack_alignment = kStackAlignment;
  }
  select_function(body, layout);
  machine_.variable_objects.clear();
  for (const SourceVariable& variable : body.variables) {
    machine_.variable_objects.push_back(frame_object(*body.definition(variable.slot)));
  }
  const auto is_wide = [](const VRegInfo& info) { return info.kind.size == 32; };
  machine_.has_wide_vectors = std::any_of(code().vregs.begin(), code().vregs.end(), is_wide);
}

void Selector::receive_parameters() { select_parameters(*this); }

void Selector::select_instr(const Instr& instr) {
  switch (op_info(instr.op).family) {
    case Family::Integer: return select_integer(*this, instr);
    case Family::Compare: return select_compare(*this, instr);
    case Family::Float: return select_float(*this, instr);
    case Family::Convert: return select_convert(*this, instr);
    case Family::Memory: return select_memory(*this, instr);
    case Family::Control: return select_control(*this, instr);
    case Family::Atomic: return select_atomic(*this, instr);
    case Family::Wide: return select_wide(*this, instr);
    case Family::Crypto: return select_crypto(*this, instr);
    case Family::System: return select_system(*this, instr);
    case Family::Vector: return select_vector(*this, instr);
    case Family::MemorySimd: return select_memory_simd(*this, instr);
    case Family::Dot: return select_dot(*this, instr);
    case Family::Gpu: internal_error("`{}` runs only on a GPU", op_info(instr.op).mnemonic);
  }
}

VReg Selector::make_reg(ValueId value) {
  if (body().is_constant(value)) return make_constant(value);
  const std::optional<ValueLoc> address = frame_address(value);
  return address ? code().new_constant(*address) : code().new_vreg(register_kind(type_of(value)));
}

// A stack slot, or a fixed place in one.
std::optional<ValueLoc> Selector::frame_address(ValueId value) {
  const Instr* instr = body().definition(value);
  if (instr == nullptr) return std::nullopt;
  if (instr->op == Op::Alloca) {
    machine_.require_alignment(instr->aux);
    machine_.frame_objects.push_back({static_cast<u32>(instr->imm), instr->aux});
    return ValueLoc::frame_address(static_cast<u32>(machine_.frame_objects.size() - 1));
  }
  if (instr->op != Op::Gep || instr->operand_count != 1 || !is_foldable_offset(instr->imm)) return std::nullopt;
  const Instr* base = body().definition(instr->inline_operands[0]);
  if (base == nullptr || base->op != Op::Alloca) return std::nullopt;
  return ValueLoc::frame_address(frame_object(*base), instr->imm);
}

u32 Selector::frame_object(const Instr& alloca) {
  const VReg address = reg(alloca.result);
  return code().constants[code().vregs[address].constant].index;
}

VReg Selector::make_constant(ValueId id) {
  const Value& value = body()[id];
  const auto bits = static_cast<i64>(value.bits);
  switch (value.kind) {
    case ValueKind::ConstInt:
      return recipe(Recipe::Integer, static_cast<i64>(zero_extend(bits, bit_width(value.type))));
    case ValueKind::Global: return recipe(Recipe::Global, bits);
    case ValueKind::FuncAddr: return recipe(Recipe::Function, bits);
    case ValueKind::ConstFloat: {
      const auto bytes = std::bit_cast<std::array<u8, 8>>(value.bits);
      return pooled_constant(std::span(bytes).first(size_of(value.type)));
    }
    case ValueKind::ConstVector: return pooled_constant(body().vector_bytes(id));
    case ValueKind::Param:
    case ValueKind::Instr: break;
  }
  internal_error("value {} is no constant", id.index);
}

VReg Selector::recipe(Recipe recipe, i64 payload, RegKind kind) {
  return code().new_constant(make_recipe(kind, recipe, payload),
                             recipe == Recipe::Pooled || recipe == Recipe::StackArgument);
}

VReg Selector::pooled_constant(std::span<const u8> bytes) {
  const auto size = static_cast<u32>(bytes.size());
  const auto all_are = [&](u8 byte) { return std::count(bytes.begin(), bytes.end(), byte) == size; };
  if (all_are(0)) return recipe(Recipe::Zero, 0, vector_kind(size));
  if (all_are(0xFF) && (size < 32 || has(Feature::Avx2))) return recipe(Recipe::Ones, 0, vector_kind(size));
  return recipe(Recipe::Pooled, machine_.constants.add(bytes, size), vector_kind(size));
}

Operand Selector::table(std::span<const u8> bytes, u32 alignment) {
  return memory(recipe(Recipe::PoolAddress, machine_.constants.add(bytes, alignment)));
}

}  // namespace nx::x86
