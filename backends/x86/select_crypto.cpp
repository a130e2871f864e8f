// backends/x86/select_crypto.cpp: the arms for AES, SHA-256, carry-less products and CRC-32C.
#include "backends/x86/vector_code.h"
#include "ir/eval/sha256_constants.h"

namespace nx::x86 {
namespace {

// Bit 0 picks the half of the first operand, and bit 4 that of the second.
Operand clmul_halves(Op op) {
  switch (op) {
    case Op::ClmulLl:
    case Op::VClmulLl: return imm(0x00);
    case Op::ClmulHl:
    case Op::VClmulHl: return imm(0x01);
    case Op::ClmulLh:
    case Op::VClmulLh: return imm(0x10);
    default: return imm(0x11);
  }
}

void select_aes_block(VectorCode code, const Operand& block, const Operand& keys) {
  constexpr i64 kRounds = 10;
  VReg state = code(Opcode::Pxor, {block, keys});
  for (i64 round = 1; round <= kRounds; ++round) {
    state = code(round == kRounds ? Opcode::Aesenclast : Opcode::Aesenc, {state, keys.plus(16 * round)});
  }
  code.s.store_vector(block, state);
}

Operand sha_constant_table(Selector& s) {
  std::array<u8, 4 * kSha256Constants.size()> bytes{};
  for (u32 i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<u8>(kSha256Constants[i / 4] >> i % 4 * 8);
  return s.table(bytes, 16).sized(16);
}

// The instructions keep the state as two vectors, named here by their lanes from the highest to the lowest.
void select_sha_block(VectorCode code, const Operand& state, const Operand& block) {
  using enum Opcode;
  Selector& s = code.s;
  const VReg dcba = s.load_vector(state);
  const VReg hgfe = s.load_vector(state.plus(16));
  const VReg first_abef = code(Shufps, {hgfe, dcba, picks(1, 0, 1, 0)});
  const VReg first_cdgh = code(Shufps, {hgfe, dcba, picks(3, 2, 3, 2)});
  const VReg big_endian = code.bytes([](u32 i) { return i ^ 3; });
  const Operand constants = sha_constant_table(s);

  VReg abef = first_abef;
  VReg cdgh = first_cdgh;
  std::array<VReg, 16> words;  // four in each
  for (i64 i = 0; i < 4; ++i) words[i] = code(Pshufb, {block.plus(16 * i), big_endian});
  for (i64 i = 0; i < 16; ++i) {
    const VReg sums = code(Paddd, {words[i], constants.plus(16 * i)});
    cdgh = code(Sha256rnds2, {cdgh, abef, sums});
    abef = code(Sha256rnds2, {abef, cdgh, code(Pshufd, {sums, picks(2, 3, 0, 0)})});
    if (i + 4 >= 16) continue;
    const VReg partial =
        code(Paddd, {code(Sha256msg1, {words[i], words[i + 1]}), code(Palignr, {words[i + 3], words[i + 2], imm(4)})});
    words[i + 4] = code(Sha256msg2, {partial, words[i + 3]});
  }

  abef = code(Paddd, {abef, first_abef});
  cdgh = code(Paddd, {cdgh, first_cdgh});
  s.store_vector(state, code(Shufps, {abef, cdgh, picks(3, 2, 3, 2)}));
  s.store_vector(state.plus(16), code(Shufps, {abef, cdgh, picks(1, 0, 1, 0)}));
}

void select_crypto_in_memory(Selector& s, const Instr& instr) {
  const VectorCode code{s, 16};
  const Operand a = s.address(instr.inline_operands[0], 0, 16);
  const Operand b = s.address(instr.inline_operands[1], 0, 16);
  if (instr.op == Op::Sha256Block) return select_sha_block(code, a, b);
  if (instr.op == Op::Aes128EncBlock) return select_aes_block(code, a, b);
  const VReg product = code(Opcode::Pclmulqdq, {a, b, clmul_halves(instr.op)});
  s.store_vector(s.address(instr.inline_operands[2], 0, 16), product);
}

VReg select_crypto_step(Selector& s, const Instr& instr) {
  using enum Opcode;
  const VReg a = s.reg(instr.inline_operands[0]);
  const Operand b = s.source(instr.inline_operands[1]);
  if (instr.op == Op::Crc32) return s.binary(Crc32, 8, a, b);
  const VectorCode code{s, size_of(instr.type)};
  switch (instr.op) {
    case Op::AesRound: return code(Aesenc, {a, b});
    case Op::AesLastRound: return code(Aesenclast, {a, b});
    case Op::Sha256Message1: return code(Sha256msg1, {a, b});
    case Op::Sha256Message2: return code(Sha256msg2, {a, b});
    case Op::Sha256Rounds2: return code(Sha256rnds2, {a, b, s.reg(instr.inline_operands[2])});
    case Op::VClmulLl:
    case Op::VClmulLh:
    case Op::VClmulHl:
    case Op::VClmulHh: return code(Pclmulqdq, {a, b, clmul_halves(instr.op)});
    default: no_arm(instr);
  }
}

}  // namespace

void select_crypto(Selector& s, const Instr& instr) {
  if (!instr.result) return select_crypto_in_memory(s, instr);
  s.bind(instr.result, select_crypto_step(s, instr));
}

}  // namespace nx::x86
