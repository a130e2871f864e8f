// backends/riscv/select_vector.cpp: vector arithmetic, comparisons, reductions and partial accesses.
#include <bit>

#include "backends/riscv/vector_code.h"
#include "ir/op_info.h"

namespace nx::riscv {
namespace {

using enum Opcode;

// How far the search for a partial load goes up a chain of arithmetic.
constexpr u32 kLongestPartialChain = 6;

// The forms of an instruction by where its scalar stands. An immediate form follows its scalar form in the table.
struct Forms {
  Opcode vectors = Unimp;
  Opcode scalar_last = Unimp;
  Opcode scalar_first = Unimp;
};

constexpr Forms ordered(Opcode vectors, Opcode reversed = Unimp) { return {vectors, variant(vectors, 1), reversed}; }
constexpr Forms commuting(Opcode vectors) { return ordered(vectors, variant(vectors, 1)); }

Forms forms_of(Op op) {
  switch (op) {
    case Op::VAdd: return commuting(VaddVv);
    case Op::VSub: return ordered(VsubVv, VrsubVx);
    case Op::VMul: return commuting(VmulVv);
    case Op::VDiv: return ordered(VdivVv);
    case Op::VDivU: return ordered(VdivuVv);
    case Op::VAnd: return commuting(VandVv);
    case Op::VOr: return commuting(VorVv);
    case Op::VXor: return commuting(VxorVv);
    case Op::VShl:
    case Op::VShlLanes: return ordered(VsllVv);
    case Op::VShrS:
    case Op::VShrSLanes: return ordered(VsraVv);
    case Op::VShrU:
    case Op::VShrULanes: return ordered(VsrlVv);
    case Op::VMinS: return commuting(VminVv);
    case Op::VMinU: return commuting(VminuVv);
    case Op::VMaxS: return commuting(VmaxVv);
    case Op::VMaxU: return commuting(VmaxuVv);
    case Op::VAddSatS: return commuting(VsaddVv);
    case Op::VAddSatU: return commuting(VsadduVv);
    case Op::VSubSatS: return ordered(VssubVv);
    case Op::VSubSatU: return ordered(VssubuVv);
    case Op::VFAdd: return commuting(VfaddVv);
    case Op::VFSub: return ordered(VfsubVv, VfrsubVf);
    case Op::VFMul: return commuting(VfmulVv);
    case Op::VFDiv: return ordered(VfdivVv, VfrdivVf);
    default: return {};
  }
}

Forms comparison_forms(Op op) {
  switch (op) {
    case Op::VEq: return commuting(VmseqVv);
    case Op::VNe: return commuting(VmsneVv);
    case Op::VLtS: return ordered(VmsltVv, VmsgtVx);
    case Op::VLtU: return ordered(VmsltuVv, VmsgtuVx);
    case Op::VLeS: return ordered(VmsleVv);
    case Op::VLeU: return ordered(VmsleuVv);
    case Op::VFEq: return commuting(VmfeqVv);
    case Op::VFNe: return commuting(VmfneVv);
    case Op::VFLt: return ordered(VmfltVv, VmfgtVf);
    case Op::VFLe: return ordered(VmfleVv, VmfgeVf);
    default: return {};
  }
}

struct Chosen {
  Opcode opcode;
  Arg first;
  Arg second;
  i64 immediate = 0;
  bool has_immediate = false;
};

Chosen with_scalar(Selector& s, Opcode opcode, ValueId vector, ValueId scalar) {
  const Opcode next = variant(opcode, 1);
  const std::optional<i64> constant = s.body().integer_constant(scalar);
  const bool has_immediate_form =
      info_of(next).immediate != 0 && info_of(next).bits >> 26 == info_of(opcode).bits >> 26;
  if (constant && has_immediate_form && immediate_range(next).holds(*constant))
    return {next, s.reg(vector), {}, *constant, true};
  return {opcode, s.reg(vector), s.low_bits(scalar)};
}

Chosen choose_form(Selector& s, const Forms& forms, ValueId a, ValueId b) {
  if (const ValueId scalar = s.repeated_scalar(b)) return with_scalar(s, forms.scalar_last, a, scalar);
  if (const ValueId scalar = forms.scalar_first != Unimp ? s.repeated_scalar(a) : ValueId()) {
    return with_scalar(s, forms.scalar_first, b, scalar);
  }
  return {forms.vectors, s.reg(a), s.reg(b)};
}

// `vsetvli` would give more lanes than the type has wherever VLEN is above 128.
bool is_clamped(const Selector& s, ValueId count, Shape shape) {
  const Instr* source = s.made_by(count, Op::VSetVl);
  return source != nullptr && source->imm <= shape.lanes;
}

VReg clamp(Selector& s, ValueId count, i64 lanes) {
  if (s.has(Feature::Zbb)) return s.op(Min, {s.op(Max, {s.arg(count), {}}), s.integer(lanes)});
  const VReg raised = s.choose({Blt, s.reg(count)}, s.integer(0), s.reg(count));
  return s.choose({Blt, s.integer(lanes), raised}, s.integer(lanes), raised);
}

VReg length_of(Selector& s, ValueId count, Shape shape) {
  return is_clamped(s, count, shape) ? s.reg(count) : clamp(s, count, shape.lanes);
}

// If so, `count` is known where `value` is made.
bool stems_from_partial_load(const Selector& s, ValueId value, ValueId count, u32 depth = 0) {
  const Instr* instr = s.body().definition(value);
  if (instr == nullptr || depth == kLongestPartialChain || op_info(instr->op).family != Family::Vector) return false;
  if (instr->op == Op::VLoadFirst) return instr->inline_operands[1] == count;
  const std::span<const ValueId> operands = s.body().operands(*instr);
  return std::any_of(operands.begin(), operands.end(),
                     [&](ValueId operand) { return stems_from_partial_load(s, operand, count, depth + 1); });
}

// Where all users of a result look at the same first lanes only, so does the instruction. A strip-mined loop then runs
// under one `vsetvli`.
VectorCode code_for_wanted_lanes(Selector& s, const Instr& instr) {
  const ValueId count = s.wanted_lanes(instr.result);
  if (!count) return VectorCode(s);
  for (const ValueId operand : s.body().operands(instr)) s.want_lanes(operand, count);
  const bool is_known = is_clamped(s, count, shape_of(instr.type)) && stems_from_partial_load(s, instr.result, count);
  return VectorCode(s, is_known ? s.reg(count) : VReg());
}

VReg select_arithmetic(Selector& s, const Instr& instr, const Forms& forms) {
  VectorCode v = code_for_wanted_lanes(s, instr);
  const Shape shape = shape_of(instr.type);
  const Chosen chosen = choose_form(s, forms, instr.inline_operands[0], instr.inline_operands[1]);
  if (chosen.has_immediate) return v.op(chosen.opcode, shape, {chosen.first}, chosen.immediate);
  return v.op(chosen.opcode, shape, {chosen.first, chosen.second});
}

VReg select_fused(Selector& s, const Instr& instr) {
  VectorCode v = code_for_wanted_lanes(s, instr);
  const Chosen chosen = choose_form(s, commuting(VfmaccVv), instr.inline_operands[0], instr.inline_operands[1]);
  return v.update(chosen.opcode, shape_of(instr.type), s.reg(instr.inline_operands[2]), {chosen.second, chosen.first});
}

void compare_into_mask(VectorCode& v, const Instr& compare) {
  const Shape shape = shape_of(compare.type);
  const Chosen chosen =
      choose_form(v.s, comparison_forms(compare.op), compare.inline_operands[0], compare.inline_operands[1]);
  if (chosen.has_immediate) return v.set_mask(chosen.opcode, shape, {chosen.first}, chosen.immediate);
  v.set_mask(chosen.opcode, shape, {chosen.first, chosen.second});
}

const Instr* near_comparison(const Selector& s, ValueId value) {
  const Instr* instr = s.body().definition(value);
  return instr != nullptr && comparison_forms(instr->op).vectors != Unimp && s.is_near(value) ? instr : nullptr;
}

VReg select_blend(VectorCode& v, const Instr& instr) {
  const Shape shape = shape_of(instr.type);
  const VReg a = v.s.reg(instr.inline_operands[1]);
  const VReg b = v.s.reg(instr.inline_operands[2]);
  if (const Instr* compare = near_comparison(v.s, instr.inline_operands[0])) {
    compare_into_mask(v, *compare);
    return v.op(VmergeVv, shape, {b, a});
  }
  const VReg differences = v.op(VandVv, shape, {v.op(VxorVv, shape, {a, b}), v.s.reg(instr.inline_operands[0])});
  return v.op(VxorVv, shape, {differences, b});
}

// The bits of v0 above the lanes are unspecified.
VReg select_mask_bits(VectorCode& v, ValueId value) {
  Selector& s = v.s;
  const Shape shape = shape_of(s.type_of(value));
  if (const Instr* compare = near_comparison(s, value)) {
    compare_into_mask(v, *compare);
  } else {
    v.set_mask(VmsltVx, shape, {s.reg(value), {}});
  }
  const VReg bits = v.first_lane(integer_type(std::max<u32>(shape.lane_bytes, shape.lanes / 8U)), {});
  return shape.lanes == 64 ? bits : s.op(And, {bits, s.integer(static_cast<i64>(low_mask(shape.lanes)))});
}

VReg select_splat(VectorCode& v, Shape shape, ValueId scalar) {
  return v.op(is_float(v.s.type_of(scalar)) ? VfmvVf : VmvVx, shape, {v.s.low_bits(scalar)});
}

VReg select_partial_load(Selector& s, const Instr& instr) {
  const Shape shape = shape_of(instr.type);
  const ValueId count = instr.inline_operands[1];
  VectorCode v(s, length_of(s, count, shape));
  const Address from = s.address(instr.inline_operands[0]);
  if (s.wanted_lanes(instr.result) == count) return v.load(shape, from);
  const Opcode opcode = variant(Vle8, static_cast<u32>(std::countr_zero(shape.lane_bytes)));
  return v.update(opcode, shape, v.zero(shape.bytes()), {s.materialize(from)});
}

void select_partial_store(Selector& s, const Instr& instr) {
  const ValueId value = instr.inline_operands[1];
  const ValueId count = instr.inline_operands[2];
  const Shape shape = shape_of(s.type_of(value));
  s.want_lanes(value, count);
  VectorCode(s, length_of(s, count, shape)).store(shape, s.reg(value), s.address(instr.inline_operands[0]));
}

VReg select_reduction(VectorCode& v, const Instr& instr) {
  const Shape shape = shape_of(v.s.type_of(instr.inline_operands[0]));
  const VReg x = v.s.reg(instr.inline_operands[0]);
  switch (instr.op) {
    case Op::VReduceMinS: return v.reduce(Vredmin, shape, x);
    case Op::VReduceMinU: return v.reduce(Vredminu, shape, x);
    case Op::VReduceMaxS: return v.reduce(Vredmax, shape, x);
    case Op::VReduceMaxU: return v.reduce(Vredmaxu, shape, x);
    case Op::VReduceMinF: return v.fold(Op::VFMin, shape, x, shape.lanes);
    case Op::VReduceMaxF: return v.fold(Op::VFMax, shape, x, shape.lanes);
    default: return is_float(instr.type) ? v.fold(Op::VFAdd, shape, x, shape.lanes) : v.reduce(Vredsum, shape, x);
  }
}

// The opcodes whose operands and result are all vectors of one size.
VReg select_composed(VectorCode& v, const Instr& instr) {
  const Shape shape = shape_of(instr.type);
  const VReg a = v.s.reg(instr.inline_operands[0]);
  const VReg b = instr.operand_count > 1 ? v.s.reg(instr.inline_operands[1]) : a;
  switch (instr.op) {
    case Op::VNot: return v.op(VxorVi, shape, {a}, -1);
    case Op::VNeg: return v.op(VrsubVi, shape, {a});
    case Op::VAbs: return v.op(VmaxVv, shape, {a, v.op(VrsubVi, shape, {a})});
    case Op::VFNeg: return v.op(VfsgnjnVv, shape, {a, a});
    case Op::VFAbs: return v.op(VfsgnjxVv, shape, {a, a});
    case Op::VFSqrt: return v.op(Vfsqrt, shape, {a});
    case Op::VFMin:
    case Op::VFMax: return v.float_extreme(instr.op, shape, a, b);
    case Op::VDotPairs: return v.dot_pairs(shape, a, b);
    case Op::VDotPairsU8:
      return v.combine_pairs(VsaddVv, shape,
                             v.apart(VwmulsuVv, {static_cast<u8>(shape.bytes()), 1}, 2 * shape.bytes(), {b, a}));
    case Op::VApplySign: {
      const VReg sign = v.op(VminVx, shape, {v.op(VmaxVx, shape, {b, v.s.integer(-1)}), v.s.integer(1)});
      return v.op(VmulVv, shape, {a, sign});
    }
    default: no_arm(instr);
  }
}

}  // namespace

Opcode lane_opcode(Op op) { return forms_of(op).vectors; }

VReg select_vector(Selector& s, const Instr& instr) {
  VectorCode v(s);
  if (const Forms forms = forms_of(instr.op); forms.vectors != Unimp) return select_arithmetic(s, instr, forms);
  if (comparison_forms(instr.op).vectors != Unimp) {
    compare_into_mask(v, instr);
    return v.op(VmergeVi, shape_of(instr.type), {s.constant(instr.type, 0)}, -1);
  }
  switch (instr.op) {
    case Op::VFFma: return select_fused(s, instr);
    case Op::VSelect: return select_blend(v, instr);
    case Op::VMaskBits: return select_mask_bits(v, instr.inline_operands[0]);
    case Op::VSplat: return select_splat(v, shape_of(instr.type), instr.inline_operands[0]);
    case Op::VSetVl: return clamp(s, instr.inline_operands[0], instr.imm);
    case Op::VLoadFirst: return select_partial_load(s, instr);
    case Op::VStoreFirst: select_partial_store(s, instr); return {};
    case Op::VShuffle: return select_shuffle(s, instr);
    case Op::VExtract:
    case Op::VInsert:
    case Op::VLookup: return select_lane_access(s, instr);
    default: break;
  }
  if (op_info(instr.op).result == Pattern::R) return select_vector_conversion(s, instr);
  return is_vector(instr.type) ? select_composed(v, instr) : select_reduction(v, instr);
}

}  // namespace nx::riscv
