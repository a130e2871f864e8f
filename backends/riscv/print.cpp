// backends/riscv/print.cpp: one instruction in the GNU assembler's syntax.
#include <fmt/core.h>

#include "backends/riscv/opcodes.h"
#include "backends/riscv/registers.h"

namespace nx::riscv {
namespace {

constexpr std::string_view kGprNames[] = {"zero", "ra", "sp", "gp", "tp",  "t0",  "t1", "t2", "s0", "s1", "a0",
                                          "a1",   "a2", "a3", "a4", "a5",  "a6",  "a7", "s2", "s3", "s4", "s5",
                                          "s6",   "s7", "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6"};

std::string register_text(char letter, u32 number) {
  if (letter == 'n') return std::to_string(number);
  if (letter >= 'a') return std::string(kGprNames[number]);
  if (letter >= 'U') return fmt::format("v{}", number);
  if (number < 8 || number >= 28) return fmt::format("ft{}", number < 8 ? number : number - 20);
  if (number < 10 || number >= 18) return fmt::format("fs{}", number < 10 ? number - 8 : number - 16);
  return fmt::format("fa{}", number - 10);
}

std::string vector_type_text(u32 type) {
  constexpr std::string_view kGroups[] = {"m1", "m2", "m4", "m8", "", "mf8", "mf4", "mf2"};
  if (kGroups[type & 7].empty() || (type & 32) != 0) return std::to_string(type);
  return fmt::format("e{}, {}, {}, {}", 8 << (type >> 3 & 7), kGroups[type & 7], (type & 64) != 0 ? "ta" : "tu",
                     (type & 128) != 0 ? "ma" : "mu");
}

std::string fence_set_text(u32 set) {
  std::string text;
  for (u32 i = 0; i < 4; ++i) {
    if ((set & 8U >> i) != 0) text += "iorw"[i];
  }
  return text;
}

std::string immediate_text(char letter, i32 value) {
  constexpr std::string_view kRoundings[] = {"", ", rne", ", rtz", ", rdn", ", rup", ", rmm"};
  const auto bits = static_cast<u32>(value);
  switch (letter) {
    case 'r': return std::string(kRoundings[bits]);
    case 'y': return vector_type_text(bits);
    case 'f': return fence_set_text(bits >> 4) + ", " + fence_set_text(bits);
    case 'p':
    case 'a': return fmt::format(".{:+}", value);
    case 'u':
    case 'c': return fmt::format("{:#x}", value);
    default: return std::to_string(value);
  }
}

struct Spelling {
  std::string_view mnemonic;
  std::string_view syntax;  // an underscore skips a register
};

// The usual short spellings. The assembler compresses jumps only under these.
Spelling spelling_of(const Inst& inst, bool has_operand) {
  using enum Opcode;
  const bool is_zero = inst.immediate == 0 && !has_operand;
  const u8 a = inst.regs[0];
  const u8 b = inst.regs[1];
  if (inst.opcode == Addi && a != kZero && b == kZero) return {"li", "d,_j"};
  if (inst.opcode == Addi && a != kZero && is_zero) return {"mv", "d,s"};
  if (inst.opcode == Addiw && is_zero) return {"sext.w", "d,s"};
  if (inst.opcode == Jal && a == kZero) return {"j", "_a"};
  if (inst.opcode == Jalr && is_zero && a == kZero) return b == kRa ? Spelling{"ret", ""} : Spelling{"jr", "_s"};
  if (inst.opcode == Jalr && is_zero && a == kRa) return {"jalr", "_s"};
  if (inst.opcode == Beq && b == kZero) return {"beqz", "s,_p"};
  if (inst.opcode == Bne && b == kZero) return {"bnez", "s,_p"};
  if (inst.opcode == FsgnjD && b == inst.regs[2]) return {"fmv.d", "D,S"};
  return {info_of(inst.opcode).mnemonic, info_of(inst.opcode).syntax};
}

}  // namespace

std::string print(const Inst& inst, std::string_view operand) {
  const Spelling spelling = spelling_of(inst, !operand.empty());
  std::string text(spelling.mnemonic);
  if (!spelling.syntax.empty()) text += ' ';
  size_t next = 0;
  for (const char letter : spelling.syntax) {
    switch (letter) {
      case ',': text += ", "; break;
      case '(':
      case ')': text += letter; break;
      case '0': text += "v0"; break;
      case 'm': text += inst.is_masked ? ", v0.t" : ""; break;
      case '_': ++next; break;
      default:
        if (letter != info_of(inst.opcode).immediate) {
          text += register_text(letter, inst.regs[next++]);
        } else {
          text += operand.empty() ? immediate_text(letter, inst.immediate) : operand;
        }
    }
  }
  return text;
}

}  // namespace nx::riscv
