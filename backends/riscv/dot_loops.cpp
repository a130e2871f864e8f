#include "backends/riscv/dot_loops.h"

#include <bit>

#include "backends/riscv/assembler.h"

namespace nx::riscv {
namespace {

using enum Opcode;
using namespace operands;

// Each is made of its sequence's operands, in their order.
struct ExactDotRegisters {
  u8 result, a, b, left, a_in, b_in, left_in, step, sum, a_lanes, b_lanes, products;
};
struct RowRegisters {
  u8 sums, row, x, left, row_in, x_in, left_in, half, field_mask, exponent_mask, scale, rebias, bytes, codes, inputs,
      total;
};

template <typename Named>
Named named(std::span<const u8> regs) {
  std::array<u8, sizeof(Named)> all{};
  std::copy_n(regs.begin(), all.size(), all.begin());
  return std::bit_cast<Named>(all);
}

// Strip-mined, so it takes all the lanes that the processor has.
void expand_exact_dot(Assembler& as, std::span<const u8> regs, i64 /*immediate*/) {
  constexpr Shape kOneSum{2, 8};
  const auto r = named<ExactDotRegisters>(regs);
  const Label again = as.new_label();
  as.vector(VmvSx, {Fit::LaneSize, kOneSum}, {r.sum, kZero});
  as.bind(again);
  as.emit(Vsetvli, {r.step, r.left}, agnostic_type({32, 2}));
  as.emit(Vle16, {r.a_lanes, r.a});
  as.emit(Vle16, {r.b_lanes, r.b});
  as.emit(VwmulVv, {r.products, r.a_lanes, r.b_lanes});
  as.emit(Vsetvli, {kZero, kZero}, agnostic_type({32, 4}));
  as.emit(Vwredsum, {r.sum, r.products, r.sum});
  as.emit(Sub, {r.left, r.left, r.step});
  if (!as.features().has(Feature::Zba)) as.emit(Slli, {r.step, r.step}, 1);
  for (const u8 pointer : {r.a, r.b})
    as.emit(as.features().has(Feature::Zba) ? Sh1add : Add, {pointer, r.step, pointer});
  as.branch(Blt, kZero, r.left, again);
  as.vector(VmvXs, {Fit::LaneSize, kOneSum}, {r.result, r.sum});
}

// A half's fields are moved into an f32's places, and a product corrects the exponent, of subnormal halves too.
constexpr i64 kHalfFields = sign_extend(0x8FFFE000, 32);
constexpr i64 kHalfExponent = 0x0F800000;
constexpr i64 kRebias = std::bit_cast<u32>(0x1p112F);

void load_scale(Assembler& as, const RowRegisters& r) {
  if (as.features().has(Feature::Zfhmin)) {
    as.emit(Flh, {r.scale, r.row});
    return as.emit(FcvtSH, {r.scale, r.scale});
  }
  const Label finite = as.new_label();
  as.emit(Lh, {r.half, r.row});
  as.emit(Slli, {r.half, r.half}, 13);
  as.emit(And, {r.half, r.half, r.field_mask});
  as.emit(And, {kScratch, r.half, r.exponent_mask});
  as.branch(Bne, kScratch, r.exponent_mask, finite);
  as.load_integer(kScratch, 0x70000000);
  as.emit(Or, {r.half, r.half, kScratch});
  as.bind(finite);
  as.emit(FmvWX, {r.scale, r.half});
  as.emit(FmulS, {r.scale, r.scale, r.rebias});
}

void expand_row(Assembler& as, std::span<const u8> regs, i64 /*immediate*/) {
  constexpr Shape kSums{8, 4};
  const auto r = named<RowRegisters>(regs);
  const Label again = as.new_label();
  const Label done = as.new_label();
  as.vector(VmvVi, kSums, {r.sums});
  as.branch(Bge, kZero, r.left, done);
  if (!as.features().has(Feature::Zfhmin)) {
    as.load_integer(r.field_mask, kHalfFields);
    as.load_integer(r.exponent_mask, kHalfExponent);
    as.load_integer(r.half, kRebias);
    as.emit(FmvWX, {r.rebias, r.half});
  }
  as.bind(again);
  load_scale(as, r);
  for (i64 group = 0; group < 4; ++group) {
    as.access_vector(Vle8, kSums.with_lane_bytes(1), r.bytes, r.row, 2 + 8 * group);
    as.access_vector(Vle8, kSums, r.inputs, r.x, 32 * group);
    as.vector(Vsext4, kSums, {r.codes, r.bytes});
    as.vector(VfcvtFX, kSums, {r.codes, r.codes});
    as.vector(group == 0 ? VfmulVv : VfmaccVv, kSums, {r.total, r.codes, r.inputs});
  }
  as.vector(VfmaccVf, kSums, {r.sums, r.scale, r.total});
  as.emit(Addi, {r.row, r.row}, 34);
  as.emit(Addi, {r.x, r.x}, 128);
  as.emit(Addi, {r.left, r.left}, -1);
  as.branch(Bne, r.left, kZero, again);
  as.bind(done);
}

// The three operands, each in a register of its own that the loop may change.
void add_counters(Selector& s, const Instr& instr, Expander expand, MachineOperand result) {
  std::array<VReg, 3> copies;
  for (u32 i = 0; i < copies.size(); ++i) s.code().add_copy(copies[i] = s.new_gpr(), s.reg(instr.inline_operands[i]));
  s.sequence(expand, {result, tied(copies[0], 4), tied(copies[1], 5), tied(copies[2], 6), use(copies[0]),
                      use(copies[1]), use(copies[2])});
}

void add_temporaries(Selector& s, std::initializer_list<RegKind> kinds) {
  for (const RegKind kind : kinds) s.code().add_operand(temp(s.code().new_vreg(kind)));
}

}  // namespace

VReg select_exact_dot_loop(Selector& s, const Instr& instr) {
  const VReg result = s.new_gpr();
  add_counters(s, instr, expand_exact_dot, def(result));
  add_temporaries(s, {kGprKind, group_kind(16), group_kind(64), group_kind(64), group_kind(128)});
  return result;
}

VReg select_row_loop(Selector& s, const Instr& instr) {
  const RegKind eight = group_kind(32);
  const VReg sums = s.code().new_vreg(eight);
  add_counters(s, instr, expand_row, early_def(sums));
  add_temporaries(
      s, {kGprKind, kGprKind, kGprKind, register_kind(kF32), register_kind(kF32), group_kind(8), eight, eight, eight});
  return sums;
}

}  // namespace nx::riscv
