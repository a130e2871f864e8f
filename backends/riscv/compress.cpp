// backends/riscv/compress.cpp: the 16-bit forms of the C extension.
#include "backends/riscv/opcodes.h"
#include "backends/riscv/registers.h"

namespace nx::riscv {
namespace {

// A 16-bit form. `scatter` names, from bit 12 down to bit 2, the bit of the immediate that goes there.
struct ShortForm {
  u16 bits;
  std::string_view scatter;
};

constexpr ShortForm kAddi4spn{0x0000, "54987623..."}, kFld{0x2000, "543...76..."}, kLw{0x4000, "543...26..."},
    kLd{0x6000, "543...76..."}, kFsd{0xA000, "543...76..."}, kSw{0xC000, "543...26..."}, kSd{0xE000, "543...76..."};
constexpr ShortForm kAddi{0x0001, "5.....43210"}, kAddiw{0x2001, "5.....43210"}, kLi{0x4001, "5.....43210"},
    kAddi16sp{0x6101, "9.....46875"}, kLui{0x6001, "5.....43210"}, kSrli{0x8001, "5.....43210"},
    kSrai{0x8401, "5.....43210"}, kAndi{0x8801, "5.....43210"}, kJ{0xA001, "b498a673215"}, kBeqz{0xC001, "843...76215"},
    kBnez{0xE001, "843...76215"};
constexpr ShortForm kSlli{0x0002, "5.....43210"}, kFldsp{0x2002, "5.....43876"}, kLwsp{0x4002, "5.....43276"},
    kLdsp{0x6002, "5.....43876"}, kFsdsp{0xA002, "543876....."}, kSwsp{0xC002, "543276....."},
    kSdsp{0xE002, "543876....."};
constexpr u32 kSubBits = 0x8C01, kXorBits = 0x8C21, kOrBits = 0x8C41, kAndBits = 0x8C61, kSubwBits = 0x9C01,
              kAddwBits = 0x9C21, kMvBits = 0x8002, kAddBits = 0x9002;

using Short = std::optional<u16>;

// The three-bit register fields reach x8 to x15, or f8 to f15.
bool is_popular(u32 reg) { return reg >= 8 && reg < 16; }

Short if_fits(bool fits, u32 bits) { return fits ? Short(static_cast<u16>(bits)) : std::nullopt; }

Short if_fits(bool fits, const ShortForm& form, u32 register_bits, i32 immediate) {
  if (!fits) return std::nullopt;
  u32 bits = form.bits | register_bits;
  for (u32 i = 0; i < form.scatter.size(); ++i) {
    const char digit = form.scatter[i];
    if (digit != '.')
      bits |= static_cast<u32>(immediate >> (digit <= '9' ? digit - '0' : digit - 'a' + 10) & 1) << (12 - i);
  }
  return static_cast<u16>(bits);
}

Short short_access(const Inst& inst, i32 size, const ShortForm& anywhere, const ShortForm& on_stack, bool is_store) {
  const u32 value = inst.regs[0];
  const u32 base = inst.regs[1];
  const i32 offset = inst.immediate;
  if (offset < 0 || offset % size != 0) return std::nullopt;
  if (base == kSp) {
    const bool is_reserved = value == kZero && !is_store && inst.opcode != Opcode::Fld;
    return if_fits(offset < 64 * size && !is_reserved, on_stack, value << (is_store ? 2 : 7), offset);
  }
  return if_fits(offset < 32 * size && is_popular(value) && is_popular(base), anywhere, base % 8 << 7 | value % 8 << 2,
                 offset);
}

Short short_addi(u32 to, u32 from, i32 value) {
  if (is_popular(to) && from == kSp && value > 0 && value < 1024 && value % 4 == 0) {
    return if_fits(true, kAddi4spn, to % 8 << 2, value);
  }
  if (to == kZero) return if_fits(from == kZero && value == 0, kAddi.bits);
  if (from == kZero) return if_fits(fits_signed(value, 6), kLi, to << 7, value);
  if (value == 0) return if_fits(true, kMvBits | to << 7 | from << 2);
  if (to == from && fits_signed(value, 6)) return if_fits(true, kAddi, to << 7, value);
  return if_fits(to == kSp && from == kSp && fits_signed(value, 10) && value % 16 == 0, kAddi16sp, 0, value);
}

Short short_add(u32 to, u32 a, u32 b) {
  if (to == kZero) return std::nullopt;
  if (to == a && b != kZero) return if_fits(true, kAddBits | to << 7 | b << 2);
  if (to == b && a != kZero) return if_fits(true, kAddBits | to << 7 | a << 2);
  return if_fits(a == kZero && b != kZero, kMvBits | to << 7 | b << 2);
}

Short short_arithmetic(const Inst& inst, u32 bits, bool commutes) {
  const u32 to = inst.regs[0];
  const u32 other = inst.regs[to == inst.regs[1] ? 2 : 1];
  const bool is_in_place = to == inst.regs[1] || (commutes && to == inst.regs[2]);
  return if_fits(is_in_place && is_popular(to) && is_popular(other), bits | to % 8 << 7 | other % 8 << 2);
}

}  // namespace

std::optional<u16> compress(const Inst& inst) {
  using enum Opcode;
  const u32 a = inst.regs[0];
  const u32 b = inst.regs[1];
  const i32 value = inst.immediate;
  const bool is_in_place = a == b && a != kZero;
  const bool is_popular_in_place = a == b && is_popular(a);
  switch (inst.opcode) {
    case Lw: return short_access(inst, 4, kLw, kLwsp, false);
    case Ld: return short_access(inst, 8, kLd, kLdsp, false);
    case Fld: return short_access(inst, 8, kFld, kFldsp, false);
    case Sw: return short_access(inst, 4, kSw, kSwsp, true);
    case Sd: return short_access(inst, 8, kSd, kSdsp, true);
    case Fsd: return short_access(inst, 8, kFsd, kFsdsp, true);
    case Addi: return short_addi(a, b, value);
    case Addiw: return if_fits(is_in_place && fits_signed(value, 6), kAddiw, a << 7, value);
    case Lui:
      return if_fits(a != kZero && a != kSp && value != 0 && (value < 32 || value >= 0xFFFE0), kLui, a << 7, value);
    case Slli: return if_fits(is_in_place && value != 0, kSlli, a << 7, value);
    case Srli: return if_fits(is_popular_in_place && value != 0, kSrli, a % 8 << 7, value);
    case Srai: return if_fits(is_popular_in_place && value != 0, kSrai, a % 8 << 7, value);
    case Andi: return if_fits(is_popular_in_place && fits_signed(value, 6), kAndi, a % 8 << 7, value);
    case Add: return short_add(a, b, inst.regs[2]);
    case Sub: return short_arithmetic(inst, kSubBits, false);
    case Subw: return short_arithmetic(inst, kSubwBits, false);
    case Addw: return short_arithmetic(inst, kAddwBits, true);
    case Xor: return short_arithmetic(inst, kXorBits, true);
    case Or: return short_arithmetic(inst, kOrBits, true);
    case And: return short_arithmetic(inst, kAndBits, true);
    case Jal: return if_fits(a == kZero && fits_signed(value, 12), kJ, 0, value);
    case Jalr: return if_fits(a <= kRa && b != kZero && value == 0, (a == kRa ? kAddBits : kMvBits) | b << 7);
    case Beq: return if_fits(is_popular(a) && b == kZero && fits_signed(value, 9), kBeqz, a % 8 << 7, value);
    case Bne: return if_fits(is_popular(a) && b == kZero && fits_signed(value, 9), kBnez, a % 8 << 7, value);
    case Ebreak: return if_fits(true, kAddBits);
    case Unimp: return if_fits(true, 0);
    default: return std::nullopt;
  }
}

}  // namespace nx::riscv
