// ir/op_info.h: the columns of the opcode table.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "ir/op.h"
#include "ir/target/target.h"
#include "ir/types.h"

namespace nx {

// Back ends and the interpreter split their work along these lines.
enum class Family : u8 {
  Integer,
  Compare,
  Float,
  Convert,
  Memory,
  Control,
  Atomic,
  Wide,  // arithmetic on several words in memory
  Crypto,
  System,
  Vector,      // vectors in registers
  MemorySimd,  // vectors in memory
  Dot,
  Gpu,
};

// The source types that a row's type variable may stand for: some lanes, and one or both shapes.
using TypeSet = u16;
namespace types {
inline constexpr TypeSet kBool = 1, kI8 = 2, kI16 = 4, kI32 = 8, kI64 = 16, kU8 = 32, kU16 = 64, kU32 = 128, kU64 = 256,
                         kF32 = 512, kF64 = 1024, kPtr = 2048;
inline constexpr TypeSet kScalar = 4096, kVector = 8192;
inline constexpr TypeSet kSigned = kI8 | kI16 | kI32 | kI64, kUnsigned = kU8 | kU16 | kU32 | kU64;
inline constexpr TypeSet kInteger = kSigned | kUnsigned, kFloat = kF32 | kF64, kNumber = kInteger | kFloat;
}  // namespace types

// The type of an operand or result. A row has at most two variables: T, and R for a result that T does not decide.
enum class Pattern : u8 {
  None,
  Bool,
  U8,
  U16,
  U32,
  U64,
  I64,
  F32,
  F64,
  U8x16,
  U32x4,
  Ptr,          // any pointer; not a const one if it is written through
  BytePtr,      // *u8
  ThreadEntry,  // func(*u8)
  AnyInteger,   // the front end converts it to i64
  Immediate,    // an integer constant; it is the instruction's `imm` and no operand
  T,
  R,
  PtrToT,
  LaneOfT,
  SignedT,      // T with signed lanes
  MaskOfT,      // signed lanes as wide as T's
  PairsOfT,     // half as many signed lanes, twice as wide
  FloatsOfT,    // as many lanes, of f32; void, and so refused, where no vector is that large
  LaneNumbers,  // an array of constants in Nx, and an i8x64 constant in the IR; its length is R's lane count
};

// How R follows from T.
enum class Relation : u8 { Any, SameSize, SameLanes, WiderLanes, NarrowerLanes, HalfLanes, LowLanes, SameLaneType };

// How many bytes a pointer operand gives access to.
enum class Extent : u8 {
  Fixed,  // `bytes`
  SizeOfT,
  PerCount,  // `bytes` times the operand numbered `count`, if that is positive
  Lanes,     // as many of T's lanes as the operand numbered `count` says, clamped
};

struct OperandInfo {
  Pattern pattern = Pattern::None;
  bool is_read = false;
  bool is_written = false;
  bool holds_f32 = false;  // so NaN bits in what is written are unspecified
  Extent extent = Extent::Fixed;
  u8 count = 0;
  u16 bytes = 0;
};

using Effects = u8;
namespace effects {
inline constexpr Effects kReads = 1, kWrites = 2;
inline constexpr Effects kPartial = 4;      // undefined for some operands, so it runs only where the program ran it
inline constexpr Effects kTraps = 8;        // for the reason in `aux`
inline constexpr Effects kOrdered = 16;     // never dropped, merged or moved past another effect
inline constexpr Effects kConvergent = 32;  // never moved, duplicated or merged
inline constexpr Effects kEndsBlock = 64;
inline constexpr Effects kUnique = 128;  // two with equal operands are still two values
}  // namespace effects

enum class Identity : u8 { None, Zero, One, AllOnes };

struct Laws {
  bool commutative = false;  // in the first two operands
  bool associative = false;
  bool involution = false;
  Identity identity = Identity::None;  // as the second operand
  Op inverse = Op::None;               // inverse(op(a, b), b) is a; or inverse(op(a)) is a
};

struct Offer {
  bool is_offered = false;
  FeatureSet needs;
};

struct Support {
  Offer x86, riscv, wasm, gpu;
  bool linux_only = false;
  bool bare_metal_only = false;
};

struct OpInfo {
  Op op = Op::None;
  std::string_view mnemonic;  // in capitals, it is the opcode's name
  Family family = Family::Control;
  std::string_view builtin;  // rows may share a spelling when their `types` do not overlap
  TypeSet types = 0;         // what T may be
  TypeSet result_types = 0;  // what R may be
  Relation relation = Relation::Any;
  Pattern result = Pattern::None;
  std::array<OperandInfo, 4> operands;
  bool is_variadic = false;  // the row's text says what follows the listed operands
  Effects effects = 0;       // those that the pointer operands imply are added when the table is built
  Laws laws;
  Op lane_op = Op::None;      // the scalar opcode that it applies to each lane; scalar operands are repeated
  Op register_op = Op::None;  // the opcode that does the same on values of `register_type`
  TypeId register_type;
  Support support;
  std::string_view test;      // the written test of a row that `nxc conform` cannot drive
  std::string_view portable;  // what to use where the target lacks it
  std::string_view doc;
};

extern const OpInfo* const kOpsByNumber;

inline const OpInfo& op_info(Op op) { return kOpsByNumber[static_cast<u16>(op)]; }
inline bool has_effect(Op op, Effects any_of) { return (op_info(op).effects & any_of) != 0; }
inline bool is_terminator(Op op) { return has_effect(op, effects::kEndsBlock); }
// It may be merged with an equal one, and run where the program would not have.
inline bool is_pure(Op op) { return op_info(op).effects == 0; }
// It may be erased when nothing uses its result.
inline bool is_removable(Op op) {
  return (op_info(op).effects & ~(effects::kReads | effects::kPartial | effects::kUnique)) == 0;
}

// In the order of the table.
std::span<const Op> all_ops();
const Offer& offer_for(const Support& support, Arch arch);
// The answer to `has`.
bool is_available(Op op, const Target& target);

// Whether a value type is in `set`, with either sign.
bool type_set_has(TypeSet set, TypeId type);
bool relation_holds(Relation relation, TypeId t, TypeId r);
// The value type that a pattern stands for, once T and R are known.
TypeId pattern_type(Pattern pattern, TypeId t, TypeId r);

}  // namespace nx
