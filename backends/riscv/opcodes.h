// backends/riscv/opcodes.h: the instruction table's columns, and one instruction with its registers known.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ir/target/target.h"

namespace nx::riscv {

enum class Opcode : u16 {
#define NX_RV(name, ...) name,
#include "backends/riscv/opcodes.def"
#undef NX_RV
};

// The table keeps the variants of an instruction together, and says in which order.
constexpr Opcode variant(Opcode first, u32 steps) { return static_cast<Opcode>(static_cast<u32>(first) + steps); }
constexpr Opcode opposite_branch(Opcode branch) { return static_cast<Opcode>(static_cast<u32>(branch) ^ 1); }
static_assert(opposite_branch(Opcode::Beq) == Opcode::Bne);

enum class Extension : u8 { G, V, Zba, Zbb, ZbbOrZbkb, Zbc, Zbs, Zbkb, Zkne, Zknh, Zfhmin, Zfh };

// The letters of a syntax. Anything else stands for itself.
//   d s t      general registers in the fields rd, rs1 and rs2
//   D S T R    float registers in rd, rs1, rs2 and rs3
//   V U W      vector registers in rd, rs1 and rs2
//   n          a number from 0 to 31 in rs1, which is given like a register
//   m 0        `v0.t` if the instruction is masked; `v0`
// At most one of these, for the immediate:
//   j q p a u  the I, S, B, J and U formats
//   > < #      shift counts of 6 and 5 bits; a round of AES
//   i k        5 bits in rs1, signed and unsigned
//   c y f r    a control register; a vector type; the sets of a fence; a rounding mode
struct OpcodeInfo {
  std::string_view mnemonic;
  std::string_view syntax;
  u32 bits = 0;
  Extension extension = Extension::G;

  // These follow from the syntax.
  u8 register_count = 0;
  std::array<char, 4> registers{};
  std::array<u8, 4> shifts{};
  char immediate = 0;
  bool is_maskable = false;
};

// The immediate of a float instruction. The mode in `frm` is "to nearest even" outside a vector conversion.
enum Rounding : u8 { kRoundByFrm, kRoundToEven, kRoundToZero, kRoundDown, kRoundUp, kRoundToAway };

using Registers = std::array<u8, 4>;

struct Inst {
  Opcode opcode = Opcode::Unimp;
  Registers regs{};  // in the order of the syntax
  bool is_masked = false;
  i32 immediate = 0;  // of a branch, the distance
};

struct ImmediateRange {
  i32 least = 0;
  i32 most = 0;
  i32 step = 1;

  bool holds(i64 value) const { return value >= least && value <= most && (value & (step - 1)) == 0; }
};

std::span<const OpcodeInfo> all_opcodes();
inline const OpcodeInfo& info_of(Opcode opcode) { return all_opcodes()[static_cast<size_t>(opcode)]; }
bool is_offered(Opcode opcode, FeatureSet features);
ImmediateRange immediate_range(Opcode opcode);

u32 encode(const Inst& inst);
// The 16-bit form that the GNU assembler would choose, if there is one.
std::optional<u16> compress(const Inst& inst);
// `operand`, unless empty, stands in place of the immediate.
std::string print(const Inst& inst, std::string_view operand = {});

}  // namespace nx::riscv
