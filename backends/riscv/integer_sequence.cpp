// backends/riscv/integer_sequence.cpp: a search over the last instruction. Each step takes bits away, so it is shallow.
#include "backends/riscv/integer_sequence.h"

#include <bit>

namespace nx::riscv {
namespace {

IntegerSequence followed_by(IntegerSequence sequence, Opcode opcode, i64 immediate) {
  sequence.steps[sequence.size++] = {opcode, static_cast<i32>(immediate)};
  return sequence;
}

// With the base instructions alone, twelve bits at a time.
IntegerSequence plain_sequence(i64 value) {
  const i64 low = sign_extend(static_cast<u64>(value), 12);
  const u64 rest = static_cast<u64>(value) - static_cast<u64>(low);
  if (rest == 0) return followed_by({}, Opcode::Addi, low);
  if (fits_signed(value, 32)) {
    const IntegerSequence upper = followed_by({}, Opcode::Lui, static_cast<i64>(zero_extend(rest >> 12, 20)));
    return low == 0 ? upper : followed_by(upper, Opcode::Addiw, low);
  }
  if (low != 0) return followed_by(plain_sequence(static_cast<i64>(rest)), Opcode::Addi, low);
  int zeros = std::countr_zero(rest);
  // `lui` brings twelve zeros of its own.
  if (!fits_signed(value >> zeros, 12) && fits_signed(value >> (zeros - 12), 32)) zeros -= 12;
  return followed_by(plain_sequence(value >> zeros), Opcode::Slli, zeros);
}

}  // namespace

IntegerSequence integer_sequence(i64 value, FeatureSet features) {
  IntegerSequence best = plain_sequence(value);
  if (best.size == 1) return best;
  const auto bits = static_cast<u64>(value);
  if (features.has(Feature::Zbs) && std::has_single_bit(bits)) {
    return followed_by({}, Opcode::Bseti, std::countr_zero(bits));
  }
  const auto consider = [&](u64 before, Opcode opcode, i64 immediate) {
    const IntegerSequence start = plain_sequence(static_cast<i64>(before));
    if (start.size + 1 < best.size) best = followed_by(start, opcode, immediate);
  };
  if (const int zeros = std::countl_zero(bits); zeros > 0) {
    consider(bits << zeros, Opcode::Srli, zeros);
    consider(bits << zeros | low_mask(static_cast<u32>(zeros)), Opcode::Srli, zeros);
  }
  if (features.has(Feature::Zba) && fits_unsigned(bits, 32)) {
    consider(static_cast<u64>(sign_extend(bits, 32)), Opcode::SlliUw, 0);
  }
  if (features.has(Feature::Zbs)) {
    const int top = 63 - std::countl_zero(bits);
    consider(bits ^ u64{1} << top, Opcode::Binvi, top);
    consider(bits ^ u64{1} << 63, Opcode::Binvi, 63);
  }
  return best;
}

}  // namespace nx::riscv
