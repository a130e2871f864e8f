// ir/op_info.cpp: builds the opcode table from opcodes.def, and gives the rows their vocabulary.
#include "ir/op_info.h"

#include <algorithm>

namespace nx {
namespace rows {

using enum Pattern;
using enum Feature;
using namespace types;
using namespace effects;
using types::kBool, types::kI8, types::kI16, types::kI32, types::kI64, types::kF32, types::kF64, types::kPtr;

constexpr TypeSet kIntegers = kScalar | kInteger;
constexpr TypeSet kBits = kIntegers | kBool;
constexpr TypeSet kWords = kScalar | kI64 | kU64;
constexpr TypeSet kLongs = kWords | kI32 | kU32;
constexpr TypeSet kFloats = kScalar | kFloat;
constexpr TypeSet kComparable = kIntegers | kPtr;
constexpr TypeSet kScalars = kScalar | kNumber | kBool | kPtr;
constexpr TypeSet kPlainScalars = kScalar | kNumber | kBool;
constexpr TypeSet kVectors = kVector | kNumber;
constexpr TypeSet kIntegerVectors = kVector | kInteger;
constexpr TypeSet kFloatVectors = kVector | kFloat;
constexpr TypeSet kValues = kScalars | kVector;

constexpr TypeId kI8x32 = vector_type(nx::kI8, 32), kI16x16 = vector_type(nx::kI16, 32);
constexpr TypeId kI32x8 = vector_type(nx::kI32, 32), kI64x4 = vector_type(nx::kI64, 32);

// An operand as a row writes it: a pattern, or a pointer with what it touches.
struct Operand {
  OperandInfo info;

  constexpr Operand(Pattern pattern = None) : info{pattern} {}  // NOLINT(google-explicit-constructor)
  constexpr Operand per(u8 count) const { return sized(Extent::PerCount, count); }
  constexpr Operand lanes(u8 count) const { return sized(Extent::Lanes, count); }
  constexpr Operand of_t() const {
    Operand result = sized(Extent::SizeOfT, 0);
    result.info.pattern = PtrToT;
    return result;
  }
  constexpr Operand floats() const {
    Operand result = *this;
    result.info.holds_f32 = true;
    return result;
  }
  constexpr Operand sized(Extent extent, u8 count) const {
    Operand result = *this;
    result.info.extent = extent;
    result.info.count = count;
    return result;
  }
};

constexpr Operand pointer(bool is_read, bool is_written, u16 bytes) {
  Operand result;
  result.info = {.pattern = Ptr, .is_read = is_read, .is_written = is_written, .bytes = bytes};
  return result;
}
constexpr Operand reads(u16 bytes = 0) { return pointer(true, false, bytes); }
constexpr Operand writes(u16 bytes = 0) { return pointer(false, true, bytes); }
constexpr Operand updates(u16 bytes) { return pointer(true, true, bytes); }

constexpr std::array<OperandInfo, 4> takes(Operand a = {}, Operand b = {}, Operand c = {}, Operand d = {}) {
  return {a.info, b.info, c.info, d.info};
}

constexpr Effects kTogether = kConvergent | kOrdered;
constexpr Effects kBarrier = kTogether | kReads | kWrites;

constexpr Laws kCommutes{.commutative = true};
constexpr Laws kInvolution{.involution = true};
constexpr Laws monoid(Identity identity, Op inverse = Op::None) { return {true, true, false, identity, inverse}; }
constexpr Laws right_identity(Identity identity, Op inverse = Op::None) {
  return {.identity = identity, .inverse = inverse};
}
constexpr Laws undone_by(Op inverse) { return {.inverse = inverse}; }

constexpr Offer kAlways{true};
constexpr Offer with(FeatureSet needs) { return {true, needs}; }
constexpr Support kEverywhere{kAlways, kAlways, kAlways, kAlways};
constexpr Support kEveryCpu{kAlways, kAlways, kAlways};
constexpr Support kSimd{with({Avx2}), with({RvV}), with({Simd128})};
constexpr Support kFusedSimd{with({Avx2, Fma}), with({RvV})};
constexpr Support kLinux{.x86 = kAlways, .riscv = kAlways, .linux_only = true};
constexpr Support kGpu{.gpu = kAlways};
constexpr Support kBareMetal{.riscv = kAlways, .bare_metal_only = true};

constexpr Op kOrder[] = {
#define NX_OP(name, ...) Op::name,
#include "ir/opcodes.def"
#undef NX_OP
};

constexpr size_t kNumberCount = static_cast<size_t>(*std::max_element(std::begin(kOrder), std::end(kOrder))) + 1;

constexpr void add_row(std::array<OpInfo, kNumberCount>& table, OpInfo row) {
  for (const OperandInfo& operand : row.operands) {
    if (operand.is_read) row.effects |= kReads;
    if (operand.is_written) row.effects |= kWrites;
  }
  OpInfo& slot = table[static_cast<size_t>(row.op)];
  if (slot.op != Op::None) throw "two rows have one number";  // at compile time
  slot = row;
}

constexpr std::array<OpInfo, kNumberCount> build_table() {
  std::array<OpInfo, kNumberCount> table{};
#define NX_OP(name, number, text, kind, ...) \
  add_row(table, {.op = Op::name, .mnemonic = (text), .family = Family::kind, __VA_ARGS__});
#include "ir/opcodes.def"
#undef NX_OP
  return table;
}

constexpr std::array<OpInfo, kNumberCount> kTable = build_table();

}  // namespace rows

constinit const OpInfo* const kOpsByNumber = rows::kTable.data();

std::span<const Op> all_ops() { return rows::kOrder; }

const Offer& offer_for(const Support& support, Arch arch) {
  switch (arch) {
    case Arch::X86: return support.x86;
    case Arch::Riscv: return support.riscv;
    case Arch::Wasm: return support.wasm;
    case Arch::Gpu: break;
  }
  return support.gpu;
}

bool is_available(Op op, const Target& target) {
  const Support& support = op_info(op).support;
  if (support.linux_only && target.system != System::Linux) return false;
  if (support.bare_metal_only && target.system != System::None) return false;
  const Offer& offer = offer_for(support, target.arch);
  return offer.is_offered && target.features.includes(offer.needs);
}

bool type_set_has(TypeSet set, TypeId type) {
  if (type_name(type).empty() || (set & (is_vector(type) ? types::kVector : types::kScalar)) == 0) return false;
  const TypeId lane = lane_type(type);
  if (is_integer(lane)) return (set & ((types::kI8 | types::kU8) << (lane.index - kI8.index))) != 0;
  if (is_float(lane)) return (set & (lane == kF32 ? types::kF32 : types::kF64)) != 0;
  return (lane == kBool && (set & types::kBool) != 0) || (lane == kPtr && (set & types::kPtr) != 0);
}

bool relation_holds(Relation relation, TypeId t, TypeId r) {
  const bool same_lanes = lane_count(t) == lane_count(r);
  switch (relation) {
    case Relation::Any: return true;
    case Relation::SameSize: return size_of(t) == size_of(r);
    case Relation::SameLanes: return same_lanes;
    case Relation::WiderLanes: return same_lanes && (size_of(r) > size_of(t) || t == kBool);
    case Relation::NarrowerLanes: return same_lanes && size_of(r) < size_of(t);
    case Relation::HalfLanes: return size_of(t) == size_of(r) && lane_count(r) == 2 * lane_count(t);
    case Relation::LowLanes: return size_of(t) == 16 && lane_count(r) < lane_count(t);
    case Relation::SameLaneType: break;
  }
  return lane_type(t) == lane_type(r);
}

TypeId pattern_type(Pattern pattern, TypeId t, TypeId r) {
  switch (pattern) {
    case Pattern::None:
    case Pattern::Immediate: return kVoid;
    case Pattern::Bool: return kBool;
    case Pattern::U8: return kI8;
    case Pattern::U16: return kI16;
    case Pattern::U32: return kI32;
    case Pattern::U64:
    case Pattern::I64:
    case Pattern::AnyInteger: return kI64;
    case Pattern::F32: return kF32;
    case Pattern::F64: return kF64;
    case Pattern::U8x16: return vector_type(kI8, 16);
    case Pattern::U32x4: return vector_type(kI32, 16);
    case Pattern::Ptr:
    case Pattern::BytePtr:
    case Pattern::ThreadEntry:
    case Pattern::PtrToT: return kPtr;
    case Pattern::T:
    case Pattern::SignedT: return t;
    case Pattern::R: return r;
    case Pattern::LaneOfT: return lane_type(t);
    case Pattern::MaskOfT: return mask_type(t);
    case Pattern::PairsOfT: return vector_type(integer_type(2 * size_of(lane_type(t))), size_of(t));
    case Pattern::FloatsOfT: return lane_count(t) > 16 ? kVoid : vector_type(kF32, 4 * lane_count(t));
    case Pattern::LaneNumbers: break;
  }
  return vector_type(kI8, kLargestVectorBytes);
}

}  // namespace nx
