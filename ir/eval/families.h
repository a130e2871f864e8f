// ir/eval/families.h: what the files of this folder share.
#pragma once

#include <bit>
#include <cstring>

#include "ir/eval/eval.h"
#include "ir/op_info.h"
#include "support/check.h"

namespace nx::eval {

static_assert(std::endian::native == std::endian::little, "program memory is read with the host's loads");

using Operands = std::span<const Datum>;
using Places = std::span<u8* const>;

// The item numbered `index` of an array that may be unaligned.
template <typename Item>
Item item_at(const u8* bytes, u64 index = 0) {
  Item item;
  std::memcpy(&item, bytes + index * sizeof item, sizeof item);
  return item;
}

template <typename Item>
void put_item(u8* bytes, const Item& item) {
  std::memcpy(bytes, &item, sizeof item);
}

[[noreturn]] inline void no_semantics(Op op) { internal_error("`{}` cannot be evaluated here", op_info(op).mnemonic); }

u64 gpu_math(Op op, u64 a, u64 b);
Datum gpu_atomic_in_memory(Op op, Operands operands, Places memory);
u64 crc32c_step(u64 crc, u64 data);
Datum crypto_in_registers(Op op, Operands operands);
void crypto_in_memory(Op op, Places memory);
Datum dot_in_memory(Op op, Operands operands, Places memory);

}  // namespace nx::eval
