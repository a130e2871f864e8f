// backends/x86/opcodes.h: the machine opcodes, and the columns of their table.
#pragma once

#include <string_view>

#include "ir/target/target.h"
#include "regalloc/machine_ir.h"

namespace nx::x86 {

enum class Opcode : u16 {
  Copy = kCopyOpcode,
  Jump = kJumpOpcode,

  // What the emitter expands once it knows the registers, the frame or the order of the blocks.
  Arguments,  // defines the function's parameters
  Sum,        // `add` or `lea`
  Branch,     // to the first successor if the condition holds, else to the second
  TableJump,  // the successors are the table's entries
  Check,      // traps if the condition holds
  MoveIf,     // `cmov` for vector registers
  Fixup,      // see Selector::fixup
  Trap,       // calls the routine in `immediate`
  Call,       // to the function in `immediate`, or else through the first operand
  TailCall,   // the same
  Return,     // with the epilogue
  Sequence,   // see Selector::sequence

#define NX_GPR(name, ...) name,
#define NX_SSE NX_GPR
#define NX_VEX NX_GPR
#define NX_LEGACY NX_GPR
#include "backends/x86/opcodes.def"
#undef NX_GPR
#undef NX_SSE
#undef NX_VEX
#undef NX_LEGACY
};

inline constexpr u32 kFirstRow = static_cast<u32>(Opcode::Sequence) + 1;

// The operands of an SSE or AVX instruction, always written as its VEX encoding has them. `d` is the result.
enum class Form : u8 {
  General,      // not such an instruction
  Unary,        // d, r/m
  UnaryImm,     // d, r/m, imm8
  Narrow,       // d of half the width, r/m
  Binary,       // d, a, r/m
  Commutative,  // d, a, r/m
  BinaryImm,    // d, a, r/m, imm8
  ShiftImm,     // d, a, imm8
  Blend,        // d, a, r/m, mask; without VEX the mask is in xmm0
  Fused,        // d, a, r/m, where `d` is also the first input
  FusedVnni,    // the same, where xbyak must be told to prefer VEX to EVEX
  Compare,      // a, r/m; the result is in the flags
  Store,        // r/m as the result, a
  Extract,      // r/m as the result, a, imm8
  MaskedStore,  // memory, mask, a
};

// What the operands other than r/m are. `Xmm` is a vector register of either width.
enum class RegOperand : u8 { Xmm, Ymm, Gpr };

enum class RmOperand : u8 {
  Any,    // a vector register or memory
  Vec,    // a vector register
  Mem,    // memory, at any alignment
  Gpr,    // a general register or memory
  Reg32,  // a general register
  Reg64,
};

// The bytes that r/m covers: a part of the instruction's width, or a number.
enum class RmSize : u8 { Full, Half, Quarter, Eighth, B1, B2, B4, B8, B16 };

enum class Encodings : u8 { Legacy, Vex, Both };

enum class FlagsEffect : u8 {
  Keeps,
  Writes,
  Result,  // writes them, and the zero and sign flags describe the first operand
  Reads,   // and perhaps writes them too
};

struct OpcodeInfo {
  std::string_view mnemonic;
  Feature feature = Feature::Sse2;
  FlagsEffect flags = FlagsEffect::Writes;
  Form form = Form::General;
  Encodings encodings = Encodings::Legacy;
  RegOperand reg = RegOperand::Gpr;
  RmOperand rm = RmOperand::Gpr;
  RmSize rm_size = RmSize::Full;
  Feature wide_feature = Feature::Sse2;
};

extern const OpcodeInfo* const kOpcodeInfos;

inline const OpcodeInfo& opcode_info(Opcode opcode) { return kOpcodeInfos[static_cast<u32>(opcode)]; }
inline bool uses_vex(const OpcodeInfo& info, FeatureSet features) {
  return info.encodings == Encodings::Vex || (info.encodings == Encodings::Both && features.has(Feature::Avx));
}
// Without VEX, these overwrite their first input.
constexpr bool is_destructive(Form form) { return form >= Form::Binary && form <= Form::Blend; }
u32 rm_bytes(const OpcodeInfo& info, u32 width);

// The instructions that move 4 to 32 bytes between a vector register and memory.
Opcode vector_load(u32 size);
Opcode vector_store(u32 size);

}  // namespace nx::x86
