// backends/riscv/select_crypto.cpp: CRC-32C and carry-less products with Zbc, AES with Zkne, SHA-256 with Zknh.
#include <bit>

#include "backends/riscv/selector.h"
#include "ir/eval/sha256_constants.h"

namespace nx::riscv {
namespace {

using enum Opcode;

// Reflected, as the CRC is, and without its leading term.
constexpr u64 kCastagnoli = 0x82F63B78;

// x^96 divided by the polynomial, in the same form.
constexpr u64 kBarrettQuotient = [] {
  u64 quotient = 0;
  u64 remainder = kCastagnoli;
  for (u32 bit = 0; bit < 64; ++bit) {
    quotient |= (remainder & 1) << bit;
    remainder = remainder >> 1 ^ (remainder & 1) * kCastagnoli;
  }
  return quotient;
}();

// Barrett reduction: one product estimates the quotient exactly, and a second gives the remainder.
VReg select_crc(Selector& s, ValueId crc, ValueId data) {
  const VReg low_word = s.op(Srli, {s.op(Slli, {s.arg(crc)}, 32)}, 32);
  const VReg message = s.op(Xor, {low_word, s.arg(data)});
  const VReg product = s.op(Clmul, {message, s.integer(static_cast<i64>(kBarrettQuotient))});
  const VReg quotient = s.op(Xor, {s.op(Slli, {product}, 1), message});
  return s.op(Srli, {s.op(Clmulr, {quotient, s.integer(static_cast<i64>(kCastagnoli << 32))})}, 32);
}

void select_carryless(Selector& s, const Instr& instr, bool high_a, bool high_b) {
  const VReg a = s.load(Ld, s.address(instr.inline_operands[0], high_a ? 8 : 0));
  const VReg b = s.load(Ld, s.address(instr.inline_operands[1], high_b ? 8 : 0));
  const Address out = s.address(instr.inline_operands[2]);
  s.store(Sd, s.op(Clmul, {a, b}), out);
  s.store(Sd, s.op(Clmulh, {a, b}), out + 8);
}

void select_aes_block(Selector& s, const Address& state, const Address& keys) {
  constexpr i64 kRounds = 10;
  VReg low = s.load(Ld, state);
  VReg high = s.load(Ld, state + 8);
  for (i64 round = 0; round <= kRounds; ++round) {
    if (round > 0) {
      const Opcode step = round == kRounds ? Aes64es : Aes64esm;
      const VReg mixed_low = s.op(step, {low, high});
      high = s.op(step, {high, low});
      low = mixed_low;
    }
    low = s.op(Xor, {low, s.load(Ld, keys + 16 * round)});
    high = s.op(Xor, {high, s.load(Ld, keys + (16 * round + 8))});
  }
  s.store(Sd, low, state);
  s.store(Sd, high, state + 8);
}

VReg load_big_endian(Selector& s, const Address& from) {
  if (s.offers(Rev8)) return s.op(Srli, {s.op(Rev8, {s.load(Lw, from)})}, 32);
  VReg word = s.load(Lbu, from);
  for (i64 i = 1; i < 4; ++i) word = s.op(Or, {s.op(Slli, {word}, 8), s.load(Lbu, from + i)});
  return word;
}

using ShaRegisters = std::array<VReg, 8>;

// `b_xor_c` passes from round to round: it is the last round's `a ^ b`. Only the low words matter throughout.
ShaRegisters sha_round(Selector& s, const ShaRegisters& state, VReg word_and_constant, VReg& b_xor_c) {
  const auto [a, b, c, d, e, f, g, h] = state;
  const VReg choice = s.op(Xor, {s.op(And, {s.op(Xor, {f, g}), e}), g});
  const VReg first = s.op(Add, {s.op(Add, {h, word_and_constant}), s.op(Add, {choice, s.op(Sha256sum1, {e})})});
  const VReg a_xor_b = s.op(Xor, {a, b});
  const VReg majority = s.op(Xor, {s.op(And, {std::exchange(b_xor_c, a_xor_b), a_xor_b}), b});
  const VReg second = s.op(Add, {majority, s.op(Sha256sum0, {a})});
  return {s.op(Add, {second, first}), a, b, c, s.op(Add, {d, first}), e, f, g};
}

void select_sha_block(Selector& s, const Address& hash, const Address& message) {
  const auto constant_bytes = std::bit_cast<std::array<u8, sizeof kSha256Constants>>(kSha256Constants);
  const Address constants{s.op(Addi, {s.table(constant_bytes, 4)})};
  ShaRegisters state;
  for (u32 i = 0; i < state.size(); ++i) state[i] = s.load(Lw, hash + i64{4} * i);
  VReg b_xor_c = s.op(Xor, {state[1], state[2]});
  std::array<VReg, 64> w;
  for (u32 i = 0; i < w.size(); ++i) {
    w[i] = i < 16 ? load_big_endian(s, message + i64{4} * i)
                  : s.op(Add, {s.op(Add, {w[i - 16], s.op(Sha256sig0, {w[i - 15]})}),
                               s.op(Add, {s.op(Sha256sig1, {w[i - 2]}), w[i - 7]})});
    state = sha_round(s, state, s.op(Add, {s.load(Lw, constants + i64{4} * i), w[i]}), b_xor_c);
  }
  for (u32 i = 0; i < state.size(); ++i) {
    s.store(Sw, s.op(Add, {state[i], s.load(Lw, hash + i64{4} * i)}), hash + i64{4} * i);
  }
}

}  // namespace

VReg select_crypto(Selector& s, const Instr& instr) {
  const ValueId a = instr.inline_operands[0];
  const ValueId b = instr.inline_operands[1];
  const auto by_blocks = [&](auto select) {
    const Address first = s.address(a);
    select(s, first, s.address(b));
  };
  switch (instr.op) {
    case Op::Crc32: return select_crc(s, a, b);
    case Op::ClmulLl: select_carryless(s, instr, false, false); break;
    case Op::ClmulLh: select_carryless(s, instr, false, true); break;
    case Op::ClmulHl: select_carryless(s, instr, true, false); break;
    case Op::ClmulHh: select_carryless(s, instr, true, true); break;
    case Op::Aes128EncBlock: by_blocks(select_aes_block); break;
    case Op::Sha256Block: by_blocks(select_sha_block); break;
    default: no_arm(instr);
  }
  return {};
}

}  // namespace nx::riscv
