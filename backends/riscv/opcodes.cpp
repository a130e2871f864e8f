// backends/riscv/opcodes.cpp: builds the instruction table, and encodes the 32-bit forms from it.
#include "backends/riscv/opcodes.h"

#include "support/check.h"

namespace nx::riscv {
namespace {

constexpr u32 bits(u32 major, u32 funct3, u32 funct7 = 0, u32 rs2 = 0) {
  return major | funct3 << 12 | rs2 << 20 | funct7 << 25;
}

enum VectorForm : u8 { kIvv, kFvv, kMvv, kIvi, kIvx, kFvf, kMvx };
constexpr u32 kUnmasked = 1U << 25;

constexpr u32 op_v(u32 funct6, VectorForm form, u32 rs1 = 0) { return bits(0x57, form, funct6 << 1) | rs1 << 15; }

constexpr u8 register_shift(char letter) {
  const auto is_among = [&](std::string_view letters) { return letters.find(letter) != std::string_view::npos; };
  return is_among("dDV") ? 7 : is_among("sSUn") ? 15 : is_among("tTW") ? 20 : letter == 'R' ? 27 : 0;
}

constexpr OpcodeInfo describe(OpcodeInfo info) {
  for (const char letter : info.syntax) {
    if (const u8 shift = register_shift(letter); shift != 0) {
      info.registers[info.register_count] = letter;
      info.shifts[info.register_count++] = shift;
    } else if (letter == 'm') {
      info.is_maskable = true;
    } else if (std::string_view(",()0").find(letter) == std::string_view::npos) {
      info.immediate = letter;
    }
  }
  return info;
}

constexpr OpcodeInfo kOpcodeTable[] = {
#define NX_RV(name, mnemonic, syntax, fixed, extension) describe({mnemonic, syntax, fixed, Extension::extension}),
#include "backends/riscv/opcodes.def"
#undef NX_RV
};

// Bits `high` down to `low` of `value`, moved to start at bit `to`.
constexpr u32 moved(u32 value, u32 high, u32 low, u32 to) {
  return static_cast<u32>(zero_extend(value >> low, high - low + 1)) << to;
}

u32 immediate_bits(char letter, u32 value) {
  switch (letter) {
    case 'q': return moved(value, 11, 5, 25) | moved(value, 4, 0, 7);
    case 'p':
      return moved(value, 12, 12, 31) | moved(value, 10, 5, 25) | moved(value, 4, 1, 8) | moved(value, 11, 11, 7);
    case 'a':
      return moved(value, 20, 20, 31) | moved(value, 10, 1, 21) | moved(value, 11, 11, 20) | moved(value, 19, 12, 12);
    case 'u': return value << 12;
    case 'i':
    case 'k': return moved(value, 4, 0, 15);
    case 'r': return moved(value - 1, 2, 0, 12);
    default: return value << 20;
  }
}

}  // namespace

std::span<const OpcodeInfo> all_opcodes() { return kOpcodeTable; }

bool is_offered(Opcode opcode, FeatureSet features) {
  switch (info_of(opcode).extension) {
    case Extension::G: break;
    case Extension::V: return features.has(Feature::RvV);
    case Extension::Zba: return features.has(Feature::Zba);
    case Extension::Zbb: return features.has(Feature::Zbb);
    case Extension::ZbbOrZbkb: return features.has(Feature::Zbb) || features.has(Feature::Zbkb);
    case Extension::Zbc: return features.has(Feature::Zbc);
    case Extension::Zbs: return features.has(Feature::Zbs);
    case Extension::Zbkb: return features.has(Feature::Zbkb);
    case Extension::Zkne: return features.has(Feature::Zkne);
    case Extension::Zknh: return features.has(Feature::Zknh);
    case Extension::Zfhmin: return features.has(Feature::Zfhmin);
    case Extension::Zfh: return features.has(Feature::Zfh);
  }
  return true;
}

ImmediateRange immediate_range(Opcode opcode) {
  switch (info_of(opcode).immediate) {
    case 'j':
    case 'q': return {-2048, 2047};
    case 'p': return {-4096, 4094, 2};
    case 'a': return {-(1 << 20), (1 << 20) - 2, 2};
    case 'u': return {0, (1 << 20) - 1};
    case '>': return {0, 63};
    case '<':
    case 'k': return {0, 31};
    case '#': return {0, 10};
    case 'i': return {-16, 15};
    case 'c': return {0, 4095};
    case 'y':
    case 'f': return {0, 255};
    case 'r': return {kRoundByFrm, kRoundToAway};
    default: return {};
  }
}

u32 encode(const Inst& inst) {
  const OpcodeInfo& info = info_of(inst.opcode);
  NX_CHECK(immediate_range(inst.opcode).holds(inst.immediate));
  u32 word = info.bits | immediate_bits(info.immediate, static_cast<u32>(inst.immediate));
  for (u32 i = 0; i < info.register_count; ++i) word |= u32{inst.regs[i]} << info.shifts[i];
  return info.is_maskable && !inst.is_masked ? word | kUnmasked : word;
}

}  // namespace nx::riscv
