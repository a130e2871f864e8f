// ir/eval/dot.cpp: the semantics of dot products and quantized blocks. The order of float operations is the meaning.
#include <cmath>

#include "ir/eval/families.h"
#include "ir/eval/scalar.h"

namespace nx::eval {
namespace {

template <size_t kLanes>
using Floats = std::array<float, kLanes>;
using EightSums = std::array<u32, 8>;

template <size_t kLanes>
Datum fold_floats(Floats<kLanes> lanes) {
  for (size_t half = kLanes / 2; half > 0; half /= 2) {
    for (size_t lane = 0; lane < half; ++lane) lanes[lane] += lanes[lane + half];
  }
  return scalar_datum(kF32, rounded_bits(lanes[0]));
}

template <size_t kLanes>
Datum float_dot(const u8* a, const u8* b) {
  Floats<kLanes> products;
  for (size_t lane = 0; lane < kLanes; ++lane) products[lane] = item_at<float>(a, lane) * item_at<float>(b, lane);
  return fold_floats(products);
}

Floats<8> fused_sums(Floats<8> sums, const u8* a, const u8* b) {
  for (u32 lane = 0; lane < 8; ++lane)
    sums[lane] = std::fma(item_at<float>(a, lane), item_at<float>(b, lane), sums[lane]);
  return sums;
}

template <typename Code>
Datum exact_dot(const u8* codes, const u8* x, u64 count) {
  u64 sum = 0;
  for (u64 i = 0; i < count; ++i) sum += static_cast<u64>(item_at<Code>(codes, i) * item_at<i16>(x, i));
  return scalar_datum(kI64, sum);
}

EightSums pair_sums(EightSums sums, const u8* a, const u8* b) {
  for (u32 i = 0; i < 16; ++i) sums[i / 2] += static_cast<u32>(item_at<i16>(a, i) * item_at<i16>(b, i));
  return sums;
}

float code_at(const u8* codes, u32 i) { return item_at<i8>(codes, i); }
float code_product(const u8* codes, const u8* x, u32 i) { return code_at(codes, i) * item_at<float>(x, i); }

Datum codes_dot_in_order(const u8* codes, const u8* x) {
  Floats<4> sums{};
  for (u32 i = 0; i < 32; ++i) sums[i % 4] += code_product(codes, x, i);
  return fold_floats(sums);
}

Datum codes_dot_as_tree(const u8* codes, const u8* x) {
  Floats<8> sums;
  for (u32 lane = 0; lane < 8; ++lane) {
    const auto product = [&](u32 group) { return code_product(codes, x, 8 * group + lane); };
    sums[lane] = (product(0) + product(2)) + (product(1) + product(3));
  }
  return fold_floats(sums);
}

Floats<8> scaled_block_sums(Floats<8> sums, const u8* codes, const u8* x, u64 scale_bits) {
  for (u32 lane = 0; lane < 8; ++lane) {
    float total = code_product(codes, x, lane);
    for (u32 i = lane + 8; i < 32; i += 8) total = std::fma(code_at(codes, i), item_at<float>(x, i), total);
    sums[lane] = std::fma(float_from<float>(scale_bits), total, sums[lane]);
  }
  return sums;
}

Datum q8_row_dot(const u8* row, const u8* x, i64 blocks) {
  Floats<8> sums{};
  for (; blocks > 0; --blocks, row += 34, x += 128) {
    sums = scaled_block_sums(sums, row + 2, x, evaluate_scalar(Op::F16ToF32, kF32, kI16, item_at<u16>(row)));
  }
  return fold_floats(sums);
}

// The low nibbles of `count` bytes come first, then the high ones.
u32 nibble_at(const u8* bytes, u32 count, u32 i) { return i < count ? bytes[i] & 15 : bytes[i - count] >> 4; }

std::array<u8, 32> q5_codes(const u8* block) {
  std::array<u8, 32> codes;
  for (u32 i = 0; i < 32; ++i) {
    codes[i] = static_cast<u8>(nibble_at(block + 4, 16, i) + 16 * (item_at<u32>(block) >> i & 1) - 16);
  }
  return codes;
}

std::array<u16, 64> q4k_scaled(const u8* nibbles, u64 scales) {
  std::array<u16, 64> values;
  for (u32 i = 0; i < 64; ++i) values[i] = static_cast<u16>(nibble_at(nibbles, 32, i) * (scales >> (i / 32 * 16)));
  return values;
}

void q4k_block_dot(const u8* block, const u8* column, const u8* group_sums, u8* out) {
  const u8* packed = block + 4;
  EightSums sums{};
  u64 offsets = 0;
  for (size_t group = 0; group < 8; ++group) {
    const u32 scale = group < 4 ? packed[group] & 63 : (packed[group + 4] & 15) | (packed[group - 4] >> 6 << 4);
    const u32 minimum = group < 4 ? packed[group + 4] & 63 : (packed[group + 4] >> 4) | (packed[group] >> 6 << 4);
    for (u32 i = 0; i < 32; ++i) {
      const u32 nibble = nibble_at(block + 16 + group / 2 * 32, 32, group % 2 * 32 + i);
      sums[i % 16 / 2] += scale * nibble * static_cast<u32>(item_at<i16>(column, 32 * group + i));
    }
    offsets += minimum * item_at<u64>(group_sums, group);
  }
  put_item(out, sums);
  put_item(out + sizeof sums, offsets);
}

}  // namespace

Datum dot_in_memory(Op op, Operands operands, Places memory) {
  const u64 third = operands.size() > 2 ? operands[2].words[0] : 0;
  switch (op) {
    case Op::F32x4Dot: return float_dot<4>(memory[0], memory[1]);
    case Op::F32x8Dot: return float_dot<8>(memory[0], memory[1]);
    case Op::F32x8Hsum: return fold_floats(item_at<Floats<8>>(memory[0]));
    case Op::SimdDotI16x16: return exact_dot<i16>(memory[0], memory[1], 16);
    case Op::I16Dot: return exact_dot<i16>(memory[0], memory[1], third);
    case Op::Q8BlockDot: return exact_dot<i8>(memory[0], memory[1], 32);
    case Op::I8Dot32: return codes_dot_in_order(memory[0], memory[1]);
    case Op::I8Dot32A: return codes_dot_as_tree(memory[0], memory[1]);
    case Op::Q8RowDot: return q8_row_dot(memory[0], memory[1], static_cast<i64>(third));
    case Op::F32x8Fma: put_item(memory[0], fused_sums(item_at<Floats<8>>(memory[0]), memory[1], memory[2])); break;
    case Op::I16x16Madd: put_item(memory[0], pair_sums(item_at<EightSums>(memory[0]), memory[1], memory[2])); break;
    case Op::I8Fma32:
      put_item(memory[3], scaled_block_sums(item_at<Floats<8>>(memory[3]), memory[0], memory[1], third));
      break;
    case Op::Q5Unpack32: put_item(memory[1], q5_codes(memory[0])); break;
    case Op::Q4KUnpack32S: put_item(memory[1], q4k_scaled(memory[0], third)); break;
    case Op::Q4KBlockDot: q4k_block_dot(memory[0], memory[1], memory[2], memory[3]); break;
    default: no_semantics(op);
  }
  return {kVoid};
}

}  // namespace nx::eval
