// opt/legalize/expand_integer.cpp: integer operations from shifts, masks and comparisons, without branches.
#include "opt/legalize/expansions.h"

namespace nx::legal {
namespace {

// The low half of every run of 2 * `width` bits: 0x55…, 0x33…, 0x0F… and so on.
u64 alternate_runs(u32 width) { return ~u64{0} / ((u64{1} << width) + 1); }

ValueId swap_runs(LegalBuilder& code, ValueId x, u32 width) {
  const ValueId lowered = code.apply(Op::And, {code.apply(Op::ShrU, {x, width}), alternate_runs(width)});
  const ValueId raised = code.apply(Op::Shl, {code.apply(Op::And, {x, alternate_runs(width)}), width});
  return code.apply(Op::Or, {lowered, raised});
}

ValueId count_ones(LegalBuilder& code, ValueId x) {
  return code.apply(code.type_of(x) == kI64 ? Op::Popcnt64 : Op::Popcnt32, {x});
}

ValueId unsigned_high_product(LegalBuilder& code, ValueId a, ValueId b) {
  const auto low = [&](ValueId x) { return code.apply(Op::And, {x, low_mask(32)}); };
  const auto high = [&](ValueId x) { return code.apply(Op::ShrU, {x, 32}); };
  const ValueId a_low = low(a), a_high = high(a), b_low = low(b), b_high = high(b);
  const ValueId bottom = code.apply(Op::Mul, {a_low, b_low});
  const ValueId first = code.apply(Op::Add, {code.apply(Op::Mul, {a_high, b_low}), high(bottom)});
  const ValueId second = code.apply(Op::Add, {code.apply(Op::Mul, {a_low, b_high}), low(first)});
  const ValueId top = code.apply(Op::Add, {code.apply(Op::Mul, {a_high, b_high}), high(first)});
  return code.apply(Op::Add, {top, high(second)});
}

// Adds `addend` to `word`, and gives the carry as 0 or 1.
ValueId add_with_carry(LegalBuilder& code, ValueId& word, ValueId addend) {
  word = code.apply(Op::Add, {word, addend});
  return code.resize(code.apply(Op::LtU, {word, addend}), kI64, false);
}

template <size_t kCount>
std::array<ValueId, kCount> load_words(LegalBuilder& code, ValueId pointer) {
  std::array<ValueId, kCount> words;
  for (u32 i = 0; i < kCount; ++i) words[i] = code.emit({Op::Load, kI64, {pointer}, 8 * i});
  return words;
}

void store_words(LegalBuilder& code, ValueId pointer, std::span<const ValueId> words) {
  for (u32 i = 0; i < words.size(); ++i) code.emit({Op::Store, kVoid, {pointer, words[i]}, 8 * i});
}

}  // namespace

ValueId expand_min_max(LegalBuilder& code, const Step& step) {
  const Op op = lane_op_of(step);
  const auto [a, b, unused] = step.operands;
  const bool is_min = op == Op::MinS || op == Op::MinU || op == Op::FMin;
  const bool is_signed = op == Op::MinS || op == Op::MaxS;
  const Op less = is_float(lane_type(step.type)) ? Op::VFLt : is_signed ? Op::VLtS : Op::VLtU;
  return code.choose(is_min ? code.apply(less, {b, a}) : code.apply(less, {a, b}), b, a);
}

ValueId expand_abs(LegalBuilder& code, ValueId x) {
  const TypeId type = code.type_of(x);
  if (code.is_native(is_vector(type) ? Op::VMaxS : Op::MaxS, type)) {
    return code.apply(Op::VMaxS, {x, code.apply(Op::VNeg, {x})});
  }
  const ValueId sign = code.apply(Op::VShrS, {x, lane_bits(type) - 1});
  return code.apply(Op::VSub, {code.apply(Op::VXor, {x, sign}), sign});
}

ValueId expand_rotate(LegalBuilder& code, const Step& step) {
  const auto [x, count, unused] = step.operands;
  const bool is_left = step.op == Op::Rotl;
  const ValueId opposite = code.apply(Op::Neg, {count});
  const Op other_way = is_left ? Op::Rotr : Op::Rotl;
  if (code.is_native(other_way, step.type)) return code.apply(other_way, {x, opposite});
  return code.apply(Op::Or, {code.apply(Op::Shl, {x, is_left ? count : opposite}),
                             code.apply(Op::ShrU, {x, is_left ? opposite : count})});
}

ValueId expand_reversal(LegalBuilder& code, const Step& step) {
  const u32 width = bit_width(step.type);
  ValueId x = step.operands[0];
  for (u32 run = step.op == Op::Bswap64 ? 8 : 1; run < width / 2; run *= 2) {
    if (run == 8 && code.is_native(Op::Bswap64, kI64)) {
      const ValueId swapped = code.apply(Op::Bswap64, {code.resize(x, kI64, false)});
      return code.resize(code.apply(Op::ShrU, {swapped, 64 - width}), step.type, false);
    }
    x = swap_runs(code, x, run);
  }
  return code.apply(Op::Rotl, {x, width / 2});
}

// Sums of 2, 4 and 8 bits; then a multiplication adds all the bytes into the top one.
ValueId expand_popcount(LegalBuilder& code, ValueId x) {
  const auto upper = [&](u32 width) {
    return code.apply(Op::And, {code.apply(Op::ShrU, {x, width}), alternate_runs(width)});
  };
  x = code.apply(Op::Sub, {x, upper(1)});
  x = code.apply(Op::Add, {code.apply(Op::And, {x, alternate_runs(2)}), upper(2)});
  x = code.apply(Op::And, {code.apply(Op::Add, {x, code.apply(Op::ShrU, {x, 4})}), alternate_runs(4)});
  return code.apply(Op::ShrU, {code.apply(Op::Mul, {x, ~u64{0} / 255}), bit_width(code.type_of(x)) - 8});
}

ValueId expand_zero_count(LegalBuilder& code, const Step& step) {
  ValueId x = step.operands[0];
  if (step.type == kI64 && (step.op == Op::Clz32 || step.op == Op::Ctz32)) {
    return code.resize(code.apply(step.op, {code.resize(x, kI32, false)}), kI64, false);
  }
  if (step.op == Op::Ctz32 || step.op == Op::Ctz64) {
    return count_ones(code, code.apply(Op::And, {code.apply(Op::Not, {x}), code.apply(Op::Sub, {x, 1})}));
  }
  for (u32 shift = 1; shift < bit_width(step.type); shift *= 2) {
    x = code.apply(Op::Or, {x, code.apply(Op::ShrU, {x, shift})});
  }
  return count_ones(code, code.apply(Op::Not, {x}));
}

ValueId expand_high_product(LegalBuilder& code, const Step& step) {
  const auto [a, b, unused] = step.operands;
  if (step.op == Op::UMulHi) return unsigned_high_product(code, a, b);
  // A negative factor was read as 2^64 more, which added the other factor to the high half.
  const auto surplus = [&](ValueId x, ValueId other) {
    return code.apply(Op::And, {code.apply(Op::ShrS, {x, 63}), other});
  };
  return code.apply(Op::Sub, {code.apply(Op::UMulHi, {a, b}), code.apply(Op::Add, {surplus(a, b), surplus(b, a)})});
}

void expand_accumulate(LegalBuilder& code, const Step& step) {
  const auto [pointer, low, high] = step.operands;
  std::array<ValueId, 3> words = load_words<3>(code, pointer);
  const ValueId carry = add_with_carry(code, words[0], low);
  for (const ValueId addend : {high, carry}) {
    words[2] = code.apply(Op::Add, {words[2], add_with_carry(code, words[1], addend)});
  }
  store_words(code, pointer, words);
}

void expand_wide_product(LegalBuilder& code, const Step& step) {
  const std::array<ValueId, 4> a = load_words<4>(code, step.operands[1]);
  const std::array<ValueId, 4> b = load_words<4>(code, step.operands[2]);
  std::array<ValueId, 8> product;
  for (size_t row = 0; row < a.size(); ++row) {
    ValueId carried;
    for (size_t column = 0; column < b.size(); ++column) {
      ValueId low = code.apply(Op::Mul, {a[row], b[column]});
      ValueId high = code.apply(Op::UMulHi, {a[row], b[column]});
      for (const ValueId addend : {product[row + column], carried}) {
        if (addend) high = code.apply(Op::Add, {high, add_with_carry(code, low, addend)});
      }
      product[row + column] = low;
      carried = high;
    }
    product[row + b.size()] = carried;
  }
  store_words(code, step.operands[0], product);
}

}  // namespace nx::legal
