// backends/gpu/ptx/spellings.cpp: PTX's tables for the dispatch. A spelling is a run of instructions, `#` its result.
//
// An i8 or i16 has a register of 32 bits, whose other bits are zero. Scratch registers are %s, %t, %u and %v (32 bits),
// %wide (64) and the predicates %yes and %also. %last is the highest lane that the thread's warp has.
#include <fmt/format.h>

#include "backends/gpu/ptx/ptx.h"
#include "backends/gpu/spelling_table.h"
#include "ir/op_info.h"

namespace nx::gpu {
namespace {

// clang-format off
// Rows that need no more than zeros above a narrow operand. `<n>` is the register's width, and `<m>` the type's
// less one.
constexpr Spelling kPtxUnsignedRows[] = {
    {Op::Add, "add.s<n> #, $0, $1"},
    {Op::Sub, "sub.s<n> #, $0, $1"},
    {Op::Mul, "mul.lo.s<n> #, $0, $1"},
    {Op::DivU, "div.u<n> #, $0, $1"},
    {Op::RemU, "rem.u<n> #, $0, $1"},
    {Op::Neg, "neg.s<n> #, $0"},
    {Op::And, "and.b<n> #, $0, $1"},
    {Op::Or, "or.b<n> #, $0, $1"},
    {Op::Xor, "xor.b<n> #, $0, $1"},
    {Op::Not, "not.b<n> #, $0"},
    {Op::Shl, "cvt.u32.u<n> %v, $1; and.b32 %v, %v, <m>; shl.b<n> #, $0, %v"},
    {Op::ShrU, "cvt.u32.u<n> %v, $1; and.b32 %v, %v, <m>; shr.u<n> #, $0, %v"},
    {Op::Rotl, "cvt.u32.u<n> %v, $1; and.b32 %v, %v, <m>; shl.b<n> #, $0, %v; neg.s32 %v, %v; and.b32 %v, %v, <m>; "
               "shr.u<n> <scratch>, $0, %v; or.b<n> #, #, <scratch>"},
    {Op::Rotr, "cvt.u32.u<n> %v, $1; and.b32 %v, %v, <m>; shr.u<n> #, $0, %v; neg.s32 %v, %v; and.b32 %v, %v, <m>; "
               "shl.b<n> <scratch>, $0, %v; or.b<n> #, #, <scratch>"},
    {Op::MinU, "min.u<n> #, $0, $1"},
    {Op::MaxU, "max.u<n> #, $0, $1"},
    {Op::Select, "selp.b<n> #, $1, $2, $0"},
    {Op::Eq, "setp.eq.u<n> #, $0, $1"},
    {Op::Ne, "setp.ne.u<n> #, $0, $1"},
    {Op::LtU, "setp.lt.u<n> #, $0, $1"},
    {Op::LeU, "setp.le.u<n> #, $0, $1"},
    {Op::GtU, "setp.gt.u<n> #, $0, $1"},
    {Op::GeU, "setp.ge.u<n> #, $0, $1"},
};

constexpr Spelling kPtxSignedRows[] = {
    {Op::DivS, "div.s<n> #, $0, $1; setp.eq.s<n> %yes, $1, -1; @%yes neg.s<n> #, $0"},
    {Op::RemS, "rem.s<n> #, $0, $1; setp.eq.s<n> %yes, $1, -1; @%yes mov.b<n> #, 0"},
    {Op::ShrS, "cvt.u32.u<n> %v, $1; and.b32 %v, %v, <m>; shr.s<n> #, $0, %v"},
    {Op::MinS, "min.s<n> #, $0, $1"},
    {Op::MaxS, "max.s<n> #, $0, $1"},
    {Op::Abs, "abs.s<n> #, $0"},
    {Op::LtS, "setp.lt.s<n> #, $0, $1"},
    {Op::LeS, "setp.le.s<n> #, $0, $1"},
    {Op::GtS, "setp.gt.s<n> #, $0, $1"},
    {Op::GeS, "setp.ge.s<n> #, $0, $1"},
};

// With `.rn` the assembler fuses nothing.
constexpr Spelling kPtxFloatRows[] = {
    {Op::FAdd, "add.rn.f<n> #, $0, $1"},
    {Op::FSub, "sub.rn.f<n> #, $0, $1"},
    {Op::FMul, "mul.rn.f<n> #, $0, $1"},
    {Op::FDiv, "div.rn.f<n> #, $0, $1"},
    {Op::FFma, "fma.rn.f<n> #, $0, $1, $2"},
    {Op::FNeg, "mov.f<n> #, $0; xor.b<n> #, #, (1 << <m>)"},  // `neg` and `abs` may change a NaN
    {Op::FAbs, "mov.f<n> #, $0; and.b<n> #, #, ~(1 << <m>)"},
    {Op::FSqrt, "sqrt.rn.f<n> #, $0"},
    {Op::FFloor, "cvt.rmi.f<n>.f<n> #, $0"},
    {Op::FCeil, "cvt.rpi.f<n>.f<n> #, $0"},
    {Op::FTrunc, "cvt.rzi.f<n>.f<n> #, $0"},
    {Op::FRoundEven, "cvt.rni.f<n>.f<n> #, $0"},
    {Op::FEq, "setp.eq.f<n> #, $0, $1"},
    {Op::FNe, "setp.neu.f<n> #, $0, $1"},
    {Op::FLt, "setp.lt.f<n> #, $0, $1"},
    {Op::FLe, "setp.le.f<n> #, $0, $1"},
    {Op::Select, "selp.f<n> #, $1, $2, $0"},
};

constexpr Spelling kPtxRows[] = {
    {Op::And, "and.pred #, $0, $1", kBool},
    {Op::Or, "or.pred #, $0, $1", kBool},
    {Op::Xor, "xor.pred #, $0, $1", kBool},
    {Op::Not, "not.pred #, $0", kBool},
    {Op::Ne, "xor.pred #, $0, $1", kBool},
    {Op::Eq, "xor.pred #, $0, $1; not.pred #, #", kBool},
    {Op::Select, "and.pred #, $0, $1; not.pred %yes, $0; and.pred %yes, %yes, $2; or.pred #, #, %yes", kBool},
    {Op::Zext, "selp.b64 #, 1, 0, $0", kBool, kI64},
    {Op::Zext, "selp.b32 #, 1, 0, $0", kBool},
    {Op::Rotl, "shf.l.wrap.b32 #, $0, $0, $1", kI32},
    {Op::Rotr, "shf.r.wrap.b32 #, $0, $0, $1", kI32},
    {Op::Clz32, "clz.b32 #, $0", kI32},
    {Op::Ctz32, "brev.b32 #, $0; clz.b32 #, #", kI32},
    {Op::Popcnt32, "popc.b32 #, $0"},
    {Op::BitReverse32, "brev.b32 #, $0"},
    {Op::FmaF32, "fma.rn.f32 #, $0, $1, $2"},
    {Op::InverseSqrtF32, "sqrt.rn.f32 #, $0; rcp.rn.f32 #, #"},
    {Op::Bitcast, "mov.b64 #, $0", kI64},
    {Op::Bitcast, "mov.b64 #, $0", kF64},
    {Op::Bitcast, "mov.b32 #, $0"},
    {Op::PtrToInt, "mov.b64 #, $0"},
    {Op::IntToPtr, "mov.b64 #, $0"},
    {Op::F32ToF64, "cvt.f64.f32 #, $0"},
    {Op::F64ToF32, "cvt.rn.f32.f64 #, $0"},
    {Op::F16ToF32, "cvt.u16.u32 %half, $0; cvt.f32.f16 #, %half"},

    {Op::GpuAtomicAdd, "atom.add.u32 #, [$0], $1"},
    {Op::GpuAtomicMinS, "atom.min.s32 #, [$0], $1"},
    {Op::GpuAtomicMinU, "atom.min.u32 #, [$0], $1"},
    {Op::GpuAtomicMaxS, "atom.max.s32 #, [$0], $1"},
    {Op::GpuAtomicMaxU, "atom.max.u32 #, [$0], $1"},
    {Op::GpuAtomicAnd, "atom.and.b32 #, [$0], $1"},
    {Op::GpuAtomicOr, "atom.or.b32 #, [$0], $1"},
    {Op::GpuAtomicXor, "atom.xor.b32 #, [$0], $1"},
    {Op::GpuAtomicExchange, "atom.exch.b32 #, [$0], $1"},
    {Op::GpuAtomicCas, "atom.cas.b32 #, [$0], $1, $2"},
    {Op::GpuIsShared, "isspacep.shared #, $0"},
    {Op::GpuIsPrivate, "isspacep.local #, $0"},

    {Op::GpuBlockIdX, "mov.u32 #, %ctaid.x"},
    {Op::GpuBlockIdY, "mov.u32 #, %ctaid.y"},
    {Op::GpuBlockIdZ, "mov.u32 #, %ctaid.z"},
    {Op::GpuThreadIdX, "mov.u32 #, %tid.x"},
    {Op::GpuThreadIdY, "mov.u32 #, %tid.y"},
    {Op::GpuThreadIdZ, "mov.u32 #, %tid.z"},
    {Op::GpuNumLanes, "mov.u32 #, 32"},
    {Op::GpuLaneId, "and.b32 #, %index, 31"},
    {Op::GpuLaneMask, "activemask.b32 %t; cvt.u64.u32 #, %t"},
    {Op::GpuBallot, "cvt.u32.u64 %s, $0; vote.sync.ballot.b32 %t, $1, %s; and.b32 %t, %t, %s; cvt.u64.u32 #, %t"},
    {Op::GpuReadFirstLane, "cvt.u32.u64 %s, $0; brev.b32 %t, %s; clz.b32 %t, %t; "
                           "shfl.sync.idx.b32 #, $1, %t, %last, %s"},
    {Op::GpuShuffleIdx, "cvt.u32.u64 %s, $0; max.u32 %u, $3, 1; rem.u32 %t, $1, %u; neg.s32 %u, %u; "
                        "and.b32 %u, %u, %index; add.s32 %t, %t, %u; shfl.sync.idx.b32 #, $2, %t, %last, %s"},
    {Op::GpuMatchAny, "cvt.u32.u64 %s, $0; match.any.sync.b32 %t, $1, %s; cvt.u64.u32 #, %t"},
    {Op::GpuMatchAll, "cvt.u32.u64 %s, $0; match.all.sync.b32 %t|%yes, $1, %s; selp.b64 #, $0, 0, %yes"},
    {Op::GpuSyncLane, "cvt.u32.u64 %s, $0; bar.warp.sync %s"},
    {Op::SubgroupBallot, "vote.sync.ballot.b32 %t, $0, -1; cvt.u64.u32 #, %t"},
    {Op::SubgroupAll, "vote.sync.all.pred #, $0, -1"},
    {Op::SubgroupAny, "vote.sync.any.pred #, $0, -1"},
    // A shuffle reads only five bits of its distance, and gives the lane's own value beyond the clamp.
    {Op::SubgroupShuffle, "shfl.sync.idx.b32 #, $0, $1, %last, -1"},
    {Op::SubgroupShuffleUp, "setp.lt.u32 %yes, $1, 32; selp.b32 %t, $1, 0, %yes; shfl.sync.up.b32 #, $0, %t, 0, -1"},
    {Op::SubgroupShuffleDown, "setp.lt.u32 %yes, $1, 32; selp.b32 %t, $1, 0, %yes; "
                              "shfl.sync.down.b32 #, $0, %t, %last, -1"},
    {Op::SubgroupShuffleXor, "setp.lt.u32 %yes, $1, 32; selp.b32 %t, $1, 0, %yes; "
                             "shfl.sync.bfly.b32 #, $0, %t, %last, -1"},
    {Op::GpuSyncThreads, "bar.sync 0"},
    {Op::WorkgroupBarrier, "bar.sync 0"},
    {Op::StorageBarrier, "bar.sync 0"},

    {Op::GpuSin, "sin.approx.f32 #, $0"},
    {Op::GpuCos, "cos.approx.f32 #, $0"},
    {Op::GpuTan, "sin.approx.f32 %s, $0; cos.approx.f32 %t, $0; div.rn.f32 #, %s, %t"},
    {Op::GpuExp, "mul.rn.f32 #, $0, 1.442695041; ex2.approx.f32 #, #"},
    {Op::GpuExp2, "ex2.approx.f32 #, $0"},
    {Op::GpuLog, "lg2.approx.f32 #, $0; mul.rn.f32 #, #, 0.693147181"},
    {Op::GpuLog2, "lg2.approx.f32 #, $0"},
    {Op::GpuLog10, "lg2.approx.f32 #, $0; mul.rn.f32 #, #, 0.301029996"},
    {Op::GpuPow, "lg2.approx.f32 #, $0; mul.rn.f32 #, #, $1; ex2.approx.f32 #, #"},
    {Op::GpuSinh, "mul.rn.f32 %s, $0, 1.442695041; neg.f32 %t, %s; ex2.approx.f32 %s, %s; ex2.approx.f32 %t, %t; "
                  "sub.rn.f32 #, %s, %t; mul.rn.f32 #, #, 0.5"},
    {Op::GpuCosh, "mul.rn.f32 %s, $0, 1.442695041; neg.f32 %t, %s; ex2.approx.f32 %s, %s; ex2.approx.f32 %t, %t; "
                  "add.rn.f32 #, %s, %t; mul.rn.f32 #, #, 0.5"},
    {Op::GpuTanh, "mul.rn.f32 #, $0, 2.885390082; ex2.approx.f32 #, #; add.rn.f32 #, #, 1.0; rcp.rn.f32 #, #; "
                  "fma.rn.f32 #, #, -2.0, 1.0"},
};
// clang-format on

constexpr Op kPtxArms[] = {Op::Gep, Op::Load, Op::Store, Op::GpuMayGoOn};
constexpr Op kPtxComposed[] = {Op::Ctz32,   Op::InverseSqrtF32, Op::SubgroupAdd, Op::GpuTan,   Op::GpuAsin,
                               Op::GpuAcos, Op::GpuAtan,        Op::GpuAtan2,    Op::GpuSinh,  Op::GpuCosh,
                               Op::GpuTanh, Op::GpuExp,         Op::GpuLog,      Op::GpuLog10, Op::GpuPow};

u32 register_bits(TypeId type) { return type == kPtr ? 64 : std::max(bit_width(type), 32U); }

std::string narrowed(const std::string& text, TypeId type) {
  return register_bits(type) == 8 * size_of(type)
             ? text
             : fmt::format("{}; and.b32 #, #, {}", text, low_mask(bit_width(type)));
}

std::string with_signed_operands(std::string text, TypeId type) {
  if (bit_width(type) >= 32) return text;
  for (const auto& [mark, scratch] : {std::pair{"$0", "%s"}, {"$1", "%t"}}) {
    if (text.find(mark) == std::string::npos) continue;
    text = fmt::format("bfe.s32 {}, {}, 0, {}; {}", scratch, mark, bit_width(type), with_replaced(text, mark, scratch));
  }
  return text;
}

void add_integer_row(SpellingTable& table, const Spelling& row, TypeId type, bool is_signed) {
  std::string text = with_replaced(row.text, "<n>", std::to_string(register_bits(type)));
  text = with_replaced(with_width(text, 8 * size_of(type)), "<scratch>", size_of(type) == 8 ? "%wide" : "%u");
  if (is_signed) text = with_signed_operands(text, type);
  table.add(row.op, op_info(row.op).result == Pattern::T ? narrowed(text, type) : text, type);
}

void add_conversions(SpellingTable& table, TypeId type) {
  const u32 bits = register_bits(type);
  for (const TypeId to : kIntegerTypes) {
    const auto convert = [&](char sign) {
      return fmt::format("cvt.{0}{1}.{0}{2} #, $0", sign, register_bits(to), bits);
    };
    if (bit_width(to) < bit_width(type)) table.add(Op::Trunc, narrowed(convert('u'), to), type, to);
    if (bit_width(to) <= bit_width(type)) continue;
    table.add(Op::Zext, convert('u'), type, to);
    table.add(Op::Sext, narrowed(with_signed_operands(convert('s'), type), to), type, to);
  }
  for (const TypeId real : kFloatTypes) {
    const u32 real_bits = bit_width(real);
    table.add(Op::UToF, fmt::format("cvt.rn.f{}.u{} #, $0", real_bits, bits), type, real);
    table.add(Op::IToF, with_signed_operands(fmt::format("cvt.rn.f{}.s{} #, $0", real_bits, bits), type), type, real);
    // These saturate, but not all make a NaN zero.
    const std::string no_nan = fmt::format("; setp.nan.f{} %yes, $0, $0; @%yes mov.b{} #, 0", real_bits, bits);
    const u64 most = low_mask(bit_width(type));
    const std::string signed_limits = fmt::format("; min.s32 #, #, {}; max.s32 #, #, -{}", most / 2, most / 2 + 1);
    const bool is_narrow = bit_width(type) < 32;
    table.add(
        Op::FToI,
        narrowed(fmt::format("cvt.rzi.s{}.f{} #, $0{}{}", bits, real_bits, no_nan, is_narrow ? signed_limits : ""),
                 type),
        real, type);
    table.add(Op::FToU,
              fmt::format("cvt.rzi.u{}.f{} #, $0{}{}", bits, real_bits, no_nan,
                          is_narrow ? fmt::format("; min.u32 #, #, {}", most) : ""),
              real, type);
  }
}

// Down a tree to lane 0, which tells the others. A butterfly would be wrong in a warp that is not full.
void add_lane_sums(SpellingTable& table) {
  const auto sum = [](u32 bits, std::string_view step, std::string_view broadcast) {
    std::string text = fmt::format("mov.b{} #, $0; ", bits);
    for (u32 distance = 16; distance > 0; distance /= 2) text += with_replaced(step, "<d>", std::to_string(distance));
    return text.append(broadcast);
  };
  const std::string down = "shfl.sync.down.b32 %t|%yes, #, <d>, %last, -1; ";
  const std::string_view broadcast = "shfl.sync.idx.b32 #, #, 0, 31, -1";
  table.add(Op::SubgroupAdd, sum(32, down + "@%yes add.s32 #, #, %t; ", broadcast), kI32);
  table.add(Op::SubgroupAdd, sum(32, down + "@%yes add.rn.f32 #, #, %t; ", broadcast), kF32);
  table.add(
      Op::SubgroupAdd,
      sum(64,
          "mov.b64 {%s, %t}, #; shfl.sync.down.b32 %s, %s, <d>, %last, -1; "
          "shfl.sync.down.b32 %t|%yes, %t, <d>, %last, -1; mov.b64 %wide, {%s, %t}; @%yes add.rn.f64 #, #, %wide; ",
          "mov.b64 {%s, %t}, #; shfl.sync.idx.b32 %s, %s, 0, 31, -1; shfl.sync.idx.b32 %t, %t, 0, 31, -1; "
          "mov.b64 #, {%s, %t}"),
      kF64);
}

// The angle of the point (%s, %t), by formula 4.4.49 of Abramowitz and Stegun, which is within 2e-8 in the first
// octant.
void add_inverse_angles(SpellingTable& table) {
  std::string angle =
      "abs.f32 %u, %s; abs.f32 %v, %t; setp.gt.f32 %yes, %v, %u; min.f32 #, %u, %v; max.f32 %u, %u, %v; "
      "setp.neu.f32 %also, %u, 0.0; @%also div.rn.f32 #, #, %u; mul.rn.f32 %u, #, #; mov.f32 %v, 0.0028662257; ";
  for (const char* coefficient : {"-0.0161657367", "0.0429096138", "-0.07528964", "0.1065626393", "-0.1420889944",
                                  "0.1999355085", "-0.3333314528", "1.0"})
    angle += fmt::format("fma.rn.f32 %v, %v, %u, {}; ", coefficient);
  angle +=
      "mul.rn.f32 #, #, %v; @%yes sub.rn.f32 #, 1.570796327, #; setp.lt.s32 %yes, %s, 0; "
      "@%yes sub.rn.f32 #, 3.141592654, #; copysign.f32 #, %t, #; setp.nan.f32 %yes, %s, %t; @%yes add.rn.f32 #, %s, "
      "%t";
  const std::string other_side = "sub.rn.f32 %u, 1.0, $0; add.rn.f32 %v, 1.0, $0; mul.rn.f32 %u, %u, %v; ";
  table.add(Op::GpuAtan2, "mov.f32 %s, $1; mov.f32 %t, $0; " + angle);
  table.add(Op::GpuAtan, "mov.f32 %s, 1.0; mov.f32 %t, $0; " + angle);
  table.add(Op::GpuAsin, other_side + "sqrt.rn.f32 %s, %u; mov.f32 %t, $0; " + angle);
  table.add(Op::GpuAcos, other_side + "mov.f32 %s, $0; sqrt.rn.f32 %t, %u; " + angle);
}

SpellingTable ptx_spellings() {
  SpellingTable table;
  table.add(kPtxRows);
  for (const TypeId type : kIntegerTypes) {
    for (const Spelling& row : kPtxUnsignedRows) add_integer_row(table, row, type, false);
    for (const Spelling& row : kPtxSignedRows) add_integer_row(table, row, type, true);
    add_conversions(table, type);
  }
  for (const Spelling& row : kPtxUnsignedRows) {
    if (row.op == Op::Select || op_info(row.op).family == Family::Compare) add_integer_row(table, row, kPtr, false);
  }
  for (const TypeId type : kFloatTypes) {
    for (const Spelling& row : kPtxFloatRows) table.add(row.op, with_width(row.text, bit_width(type)), type);
  }
  add_lane_sums(table);
  add_inverse_angles(table);
  return table;
}

}  // namespace

const Language& ptx_language() {
  static const SpellingTable table = ptx_spellings();
  static const Language language{.name = "PTX",
                                 .form = Form::Pointers,
                                 .has_f64 = true,
                                 .lanes_drift = true,
                                 .spellings = table.rows(),
                                 .arms = kPtxArms,
                                 .composed = kPtxComposed};
  return language;
}

}  // namespace nx::gpu
