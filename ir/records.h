// ir/records.h: the fixed-size records of the IR. They live in pools and name each other by id.
#pragma once

#include <algorithm>
#include <array>

#include "ir/op.h"
#include "ir/target/target.h"
#include "ir/types.h"
#include "support/list_pool.h"
#include "support/source.h"

namespace nx {

using ValueId = Id<struct ValueTag>;
using InstrId = Id<struct InstrTag>;
using BlockId = Id<struct BlockTag>;
using InlineSiteId = Id<struct InlineSiteTag>;
using FuncId = Id<struct FuncTag>;
using GlobalId = Id<struct GlobalTag>;
using SignatureId = Id<struct SignatureTag>;

// The VK_* constants. A number, once given, is permanent.
enum class ValueKind : u8 {
  ConstInt = 0,  // also a bool, or a pointer such as null
  Param = 1,     // of a block; the entry block's are the function's
  Instr = 2,
  Global = 3,  // its address
  FuncAddr = 4,
  ConstFloat = 5,
  ConstVector = 6,
};

enum class AddressSpace : u8 { Generic, Private, Shared, Global, Constant };

// Constants and addresses stand in no block, and equal ones are one value.
struct Value {
  ValueKind kind = ValueKind::Instr;
  AddressSpace space = AddressSpace::Generic;
  TypeId type;
  u32 use_count = 0;
  ValueId replacement;  // see Body::replace
  InstrId instr;        // of a result
  BlockId block;        // of a parameter
  u32 position = 0;     // among its instruction's results or its block's parameters
  NameId name;          // in the source, where that is worth keeping
  u64 bits = 0;         // a scalar's canonical bits, a global's or function's number, or where a vector's bytes are
  u64 reserved = 0;
};

inline constexpr u32 kInlineOperands = 6;

// What the optimizer has proved of a load or store: its bytes lie from `base + low` up to `base + high`.
// It outlives the bounds check that showed it. `base` may be none, and is not a use.
struct Reach {
  ValueId base;
  i32 low = 0;
  i32 high = 0;
};

// The first 64 bytes are all that most passes read.
struct Instr {
  Op op = Op::None;
  u16 result_count = 0;  // only a call has more than one; their ids follow one another
  TypeId type = kVoid;   // of the first result
  ValueId result;
  BlockId block;  // none once it is erased
  InstrId previous;
  InstrId next;
  u32 operand_count = 0;
  u32 aux = 0;  // each row of opcodes.def says what `aux` and `imm` mean
  i64 imm = 0;
  // With more operands than fit, the first two slots hold the offset and capacity of a list in the body's pool.
  std::array<ValueId, kInlineOperands> inline_operands;

  Location location;
  InlineSiteId inline_site;
  Reach reach;
  u32 folded_as = 0;  // its `fingerprint` when the rules last found nothing to change
  std::array<u8, 32> reserved{};
};

// Changes with the opcode and the inline operands.
inline u32 fingerprint(const Instr& instr) {
  u64 hash = static_cast<u64>(instr.op);
  for (u32 i = 0; i < std::min<u32>(instr.operand_count, kInlineOperands); ++i)
    hash = hash * 0x10001 + instr.inline_operands[i].index;
  return static_cast<u32>(hash_combine(0, hash) >> 32);
}

// One call that was inlined. `parent` continues the chain outward.
struct InlineSite {
  FuncId callee;
  Location location;
  InlineSiteId parent;
};

// The values from `low` to `high` inclusive, as signed numbers. A block's cases are sorted and do not overlap.
struct SwitchCase {
  i64 low = 0;
  i64 high = 0;
  u32 successor = 0;  // a position among the block's successors
};

struct BasicBlock {
  InstrId first;
  InstrId last;
  List params;
  List predecessors;  // one for each edge, in no particular order
  List successors;
  List cases;
  BlockId merge;  // where the source's paths from this branch or loop header meet again, if that must be kept
  bool is_cold = false;
  bool is_erased = false;
  bool is_remainder = false;  // the header of a loop that only does what a vector loop has left
  std::array<u8, 33> reserved{};
};

// Internal, or else with the C ABI and a name that the linker sees.
enum class Linkage : u8 { Internal, Export, Extern };
enum class Inlining : u8 { Default, Always, Never };

// What the module knows of a function. Its instructions are in a Body, which exists only while it is compiled.
struct Function {
  NameId name;  // unique in the module
  SignatureId signature;
  TypeId source_type;
  Location location;
  FeatureSet features;      // the module's, and those of @cpu
  Range functions;          // in Module::function_refs: every function that the body calls or names, once each
  Range globals;            // in Module::global_refs: every global that it names, once each
  u32 reference_count = 0;  // of the calls to it in the whole source; any other use counts as many
  NameId section;           // of `@section`
  Linkage linkage = Linkage::Internal;
  Inlining inlining = Inlining::Default;
  bool is_address_taken = false;
  bool is_interrupt = false;  // the processor enters it at a trap; nothing calls it
  std::array<u8, 116> reserved{};
};

// Eight bytes of a global that hold the address of a function or global, plus `addend`.
struct DataAddress {
  u32 offset = 0;
  FuncId function;
  GlobalId global;
  i64 addend = 0;
};

struct Global {
  NameId name;  // unique in the module
  TypeId source_type;
  Location location;
  u32 size = 0;
  u32 alignment = 1;
  Range bytes;      // in Module::data: how it starts; the rest is zero
  Range addresses;  // in Module::data_addresses, sorted by offset
  Linkage linkage = Linkage::Internal;
  AddressSpace space = AddressSpace::Generic;
  bool is_constant = false;
  std::array<u8, 33> reserved{};
};

static_assert(sizeof(Value) == 48 && sizeof(Instr) == 128 && sizeof(BasicBlock) == 96);
static_assert(sizeof(Function) == 176 && sizeof(Global) == 80);

}  // namespace nx
