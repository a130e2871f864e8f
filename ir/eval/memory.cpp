// ir/eval/memory.cpp: the semantics of opcodes with pointer operands: plain and atomic accesses, wide arithmetic and
// portable SIMD. The caller has checked the places, and runs one instruction at a time.
#include <algorithm>

#include "ir/eval/families.h"

namespace nx::eval {
namespace {

constexpr Datum kNoResult{kVoid};

void add_to_three_words(u8* place, u64 low, u64 high) {
  const u128 addend = u128{high} << 64 | low;
  const u128 sum = item_at<u128>(place) + addend;
  put_item(place + 16, item_at<u64>(place, 2) + (sum < addend ? 1 : 0));
  put_item(place, sum);
}

std::array<u64, 8> product_of_four_words(const u8* a, const u8* b) {
  std::array<u64, 8> product{};
  for (u32 i = 0; i < 4; ++i) {
    u128 carry = 0;
    for (u32 j = 0; j < 4; ++j) {
      carry += u128{item_at<u64>(a, i)} * item_at<u64>(b, j) + product[i + j];
      product[i + j] = static_cast<u64>(carry);
      carry >>= 64;
    }
    product[i + 4] = static_cast<u64>(carry);
  }
  return product;
}

// Loads what the row reads, applies its `register_op`, and stores or extends the result.
Datum through_registers(const OpInfo& info, Operands operands, Places memory) {
  const TypeId lane = lane_type(info.register_type);
  const bool stores = info.result == Pattern::None;
  const size_t count = operands.size() - (stores ? 1 : 0);
  std::array<Datum, 2> values;
  for (size_t i = 0; i < count; ++i) {
    values[i] =
        info.operands[i].is_read ? load_datum(info.register_type, memory[i]) : scalar_datum(lane, operands[i].words[0]);
  }
  const Datum result = evaluate(info.register_op, stores ? info.register_type : lane, {values.data(), count});
  if (!stores) return scalar_datum(kI64, result.words[0]);
  store_datum(memory[count], result);
  return kNoResult;
}

Datum extended_sum(TypeId lane, const u8* place) {
  const Datum vector = load_datum(vector_type(lane, 32), place);
  u64 sum = 0;
  for (u32 i = 0; i < lane_count(vector.type); ++i) sum += lane_of(vector, i);
  return scalar_datum(kI64, sum);
}

Datum simd_in_memory(Op op, Operands operands, Places memory) {
  if (op_info(op).register_op != Op::None) return through_registers(op_info(op), operands, memory);
  switch (op) {
    case Op::SimdReduceSumI8x32: return extended_sum(kI8, memory[0]);
    case Op::SimdReduceSumI16x16: return extended_sum(kI16, memory[0]);
    case Op::SimdReduceSumI32x8: return extended_sum(kI32, memory[0]);
    case Op::SimdReduceSumI64x4: return extended_sum(kI64, memory[0]);
    default: return dot_in_memory(op, operands, memory);
  }
}

Datum atomic_in_memory(Op op, Operands operands, Places memory) {
  const Datum old = load_datum(kI64, memory[0]);
  switch (op) {
    case Op::AtomicLoad: return old;
    case Op::AtomicStore: store_datum(memory[0], operands[1]); return kNoResult;
    case Op::AtomicFaa: put_item(memory[0], old.words[0] + operands[1].words[0]); return old;
    case Op::AtomicCas: store_datum(memory[0], old.words[0] == operands[1].words[0] ? operands[2] : old); return old;
    default: no_semantics(op);
  }
}

Datum plain_in_memory(Op op, TypeId result_type, Operands operands, Places memory) {
  const u64 size = accessed_bytes(op, 0, result_type, operands);
  Datum result{result_type};
  if (size == 0) return result;  // the places may be null
  switch (op) {
    case Op::Load:
    case Op::VolatileLoad: return load_datum(result_type, memory[0]);
    case Op::VLoadFirst: std::memcpy(result.words.data(), memory[0], size); break;
    case Op::Store:
    case Op::VolatileStore:
    case Op::VStoreFirst: std::memcpy(memory[0], operands[1].words.data(), size); break;
    case Op::MemoryCopy: std::memmove(memory[0], memory[1], size); break;
    case Op::MemoryFill: std::memset(memory[0], static_cast<u8>(operands[1].words[0]), size); break;
    case Op::AdcAcc: add_to_three_words(memory[0], operands[1].words[0], operands[2].words[0]); break;
    case Op::Mul256Wide: put_item(memory[0], product_of_four_words(memory[1], memory[2])); break;
    default: no_semantics(op);
  }
  return result;
}

}  // namespace
}  // namespace nx::eval

namespace nx {

u64 accessed_bytes(Op op, u32 position, TypeId result_type, std::span<const Datum> operands) {
  const OperandInfo& operand = op_info(op).operands[position];
  if (operand.extent == Extent::Fixed) return operand.bytes;
  const auto count = static_cast<u64>(std::max<i64>(static_cast<i64>(operands[operand.count].words[0]), 0));
  if (operand.extent == Extent::PerCount) return static_cast<u64>(std::min<u128>(u128{count} * operand.bytes, ~u64{0}));
  const TypeId type = operand.is_written ? operands[1].type : result_type;
  if (operand.extent == Extent::SizeOfT) return size_of(type);
  return std::min<u64>(count, lane_count(type)) * size_of(lane_type(type));
}

Datum evaluate_in_memory(Op op, TypeId result_type, std::span<const Datum> operands, std::span<u8* const> memory) {
  switch (op_info(op).family) {
    case Family::Atomic: return eval::atomic_in_memory(op, operands, memory);
    case Family::MemorySimd: return eval::simd_in_memory(op, operands, memory);
    case Family::Dot: return eval::dot_in_memory(op, operands, memory);
    case Family::Gpu: return eval::gpu_atomic_in_memory(op, operands, memory);
    case Family::Crypto: eval::crypto_in_memory(op, memory); return eval::kNoResult;
    default: return eval::plain_in_memory(op, result_type, operands, memory);
  }
}

}  // namespace nx
