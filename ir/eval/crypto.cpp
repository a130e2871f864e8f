// ir/eval/crypto.cpp: the semantics of the AES, SHA-256, carry-less and CRC opcodes, after FIPS 197 and FIPS 180-4.
// The tables are computed from their definitions.
#include "ir/eval/families.h"
#include "ir/eval/sha256_constants.h"

namespace nx::eval {
namespace {

using AesBlock = std::array<u8, 16>;

constexpr u8 times_x(u8 value) { return static_cast<u8>(value << 1 ^ (value >> 7) * 0x1B); }

constexpr std::array<u8, 256> kSubstitutions = [] {
  std::array<u8, 256> powers{1};  // of x + 1, which generates the field
  for (u32 i = 1; i < 256; ++i) powers[i] = powers[i - 1] ^ times_x(powers[i - 1]);
  std::array<u8, 256> table{0x63};
  for (u32 i = 0; i < 255; ++i) {
    table[powers[i]] = 0x63;
    for (int turn = 0; turn < 5; ++turn) table[powers[i]] ^= std::rotl(powers[255 - i], turn);
  }
  return table;
}();

AesBlock aes_round(const AesBlock& state, const AesBlock& key, bool is_last) {
  AesBlock result;
  for (u32 column = 0; column < 4; ++column) {
    std::array<u8, 4> cells;
    for (u32 row = 0; row < 4; ++row) cells[row] = kSubstitutions[state[(column + row) % 4 * 4 + row]];
    const u8 sum = cells[0] ^ cells[1] ^ cells[2] ^ cells[3];
    for (u32 row = 0; row < 4; ++row) {
      const u8 mixed = is_last ? 0 : sum ^ times_x(cells[row] ^ cells[(row + 1) % 4]);
      result[4 * column + row] = cells[row] ^ mixed ^ key[4 * column + row];
    }
  }
  return result;
}

AesBlock aes128_encrypted(AesBlock state, const u8* round_keys) {
  for (u32 i = 0; i < state.size(); ++i) state[i] ^= round_keys[i];
  for (u32 round = 1; round <= 10; ++round) state = aes_round(state, item_at<AesBlock>(round_keys, round), round == 10);
  return state;
}

using ShaState = std::array<u32, 8>;
using ShaWords = std::array<u32, 4>;

u32 sigma0(u32 word) { return std::rotr(word, 7) ^ std::rotr(word, 18) ^ word >> 3; }
u32 sigma1(u32 word) { return std::rotr(word, 17) ^ std::rotr(word, 19) ^ word >> 10; }

ShaState sha_round(const ShaState& state, u32 word_and_constant) {
  const auto [a, b, c, d, e, f, g, h] = state;
  const u32 first =
      h + (std::rotr(e, 6) ^ std::rotr(e, 11) ^ std::rotr(e, 25)) + ((e & f) ^ (~e & g)) + word_and_constant;
  const u32 second = (std::rotr(a, 2) ^ std::rotr(a, 13) ^ std::rotr(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
  return {first + second, a, b, c, d + first, e, f, g};
}

ShaState sha_compressed(const ShaState& start, const u8* message) {
  std::array<u32, 64> w{};
  for (u32 i = 0; i < 64; ++i) w[i / 4] = w[i / 4] << 8 | message[i];
  for (u32 i = 16; i < 64; ++i) w[i] = w[i - 16] + sigma0(w[i - 15]) + w[i - 7] + sigma1(w[i - 2]);
  ShaState state = start;
  for (u32 i = 0; i < 64; ++i) state = sha_round(state, w[i] + kSha256Constants[i]);
  for (u32 i = 0; i < state.size(); ++i) state[i] += start[i];
  return state;
}

ShaWords sha_step(Op op, const ShaWords& x, const ShaWords& y, const ShaWords& z) {
  if (op == Op::Sha256Message1) {
    return {x[0] + sigma0(x[1]), x[1] + sigma0(x[2]), x[2] + sigma0(x[3]), x[3] + sigma0(y[0])};
  }
  if (op == Op::Sha256Message2) {
    const u32 first = x[0] + sigma1(y[2]);
    const u32 second = x[1] + sigma1(y[3]);
    return {first, second, x[2] + sigma1(first), x[3] + sigma1(second)};
  }
  const ShaState state = sha_round(sha_round({y[3], y[2], x[3], x[2], y[1], y[0], x[1], x[0]}, z[0]), z[1]);
  return {state[5], state[4], state[1], state[0]};
}

u128 carryless_product(const u8* a, u32 word_of_a, const u8* b, u32 word_of_b) {
  const u128 factor = item_at<u64>(a, word_of_a);
  u128 product = 0;
  for (u64 bits = item_at<u64>(b, word_of_b); bits != 0; bits &= bits - 1) product ^= factor << std::countr_zero(bits);
  return product;
}

// The opcodes that make 16 bytes from 16 bytes of each operand.
void crypto_step(Op op, const u8* a, const u8* b, const u8* c, u8* out) {
  switch (op) {
    case Op::ClmulLl:
    case Op::VClmulLl: return put_item(out, carryless_product(a, 0, b, 0));
    case Op::ClmulLh:
    case Op::VClmulLh: return put_item(out, carryless_product(a, 0, b, 1));
    case Op::ClmulHl:
    case Op::VClmulHl: return put_item(out, carryless_product(a, 1, b, 0));
    case Op::ClmulHh:
    case Op::VClmulHh: return put_item(out, carryless_product(a, 1, b, 1));
    case Op::AesRound:
    case Op::AesLastRound:
      return put_item(out, aes_round(item_at<AesBlock>(a), item_at<AesBlock>(b), op == Op::AesLastRound));
    case Op::Sha256Rounds2:
    case Op::Sha256Message1:
    case Op::Sha256Message2:
      return put_item(out, sha_step(op, item_at<ShaWords>(a), item_at<ShaWords>(b), item_at<ShaWords>(c)));
    default: no_semantics(op);
  }
}

}  // namespace

u64 crc32c_step(u64 crc, u64 data) {
  constexpr u64 kReflectedPolynomial = 0x82F63B78;
  u64 remainder = zero_extend(crc, 32) ^ data;
  for (u32 i = 0; i < 64; ++i) remainder = remainder >> 1 ^ (remainder & 1) * kReflectedPolynomial;
  return remainder;
}

Datum crypto_in_registers(Op op, Operands operands) {
  const TypeId type = operands[0].type;
  std::array<std::array<u8, kLargestVectorBytes>, 4> bytes{};
  for (size_t i = 0; i < operands.size(); ++i) store_datum(bytes[i].data(), operands[i]);
  for (u32 at = 0; at < size_of(type); at += 16) {
    crypto_step(op, &bytes[0][at], &bytes[1][at], &bytes[2][at], &bytes[3][at]);
  }
  return load_datum(type, bytes[3].data());
}

void crypto_in_memory(Op op, Places memory) {
  switch (op) {
    case Op::Sha256Block: return put_item(memory[0], sha_compressed(item_at<ShaState>(memory[0]), memory[1]));
    case Op::Aes128EncBlock: return put_item(memory[0], aes128_encrypted(item_at<AesBlock>(memory[0]), memory[1]));
    default: return crypto_step(op, memory[0], memory[1], memory[2], memory[2]);
  }
}

}  // namespace nx::eval
