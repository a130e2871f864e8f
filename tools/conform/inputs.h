// tools/conform/inputs.h: the values and memory that opcodes are tried on.
#pragma once

#include <functional>

#include "ir/eval/eval.h"
#include "support/random.h"
#include "tools/conform/instances.h"

namespace nx::conform {

using Operands = std::vector<Datum>;

// No pointer is given more bytes than this.
inline constexpr u64 kLargestExtent = 2048;

class Inputs {
 public:
  Inputs(const Target& target, u64 seed);

  SeededRandom& random() { return random_; }
  // The values of a scalar type at which mistakes are likely.
  std::span<const u64> edges(TypeId type) const { return edges_[lane_type(type).index]; }

  // How many `edge_operands` it takes to pair each edge of the first operand with each of the second.
  u32 edge_case_count(const Instance& instance) const;
  // Pointers to memory are left for the caller to fill.
  Operands edge_operands(const Instance& instance, u32 index);
  Operands random_operands(const Instance& instance);
  // The constants of a `LaneNumbers` operand: the shapes that back ends recognise, and some that they do not.
  std::vector<Datum> lane_orders(const Instance& instance);

  // Bytes for pointers to point at, of several kinds.
  std::span<const u8> noise() const { return noise_; }
  // A multiple of 8, with a page of one kind on both sides, that suits the operand.
  u32 noise_offset(const Instance& instance, size_t position);

 private:
  u64 random_lane(TypeId type);
  void add_noise(TypeId lane, const std::function<u64()>& next);
  void settle(const Instance& instance, Operands& operands);

  SeededRandom random_;
  u64 pointer_mask_;
  std::array<std::vector<u64>, 16> edges_;
  std::vector<u8> noise_;
};

// Whether the opcode is defined for the operands, and its pointers stay within `kLargestExtent`.
bool is_usable(const Instance& instance, const Operands& operands);

Datum repeated(TypeId type, u64 lane_bits);
// Equal, but for the bits of a NaN.
bool agree(Op op, const Datum& a, const Datum& b);
std::string datum_text(const Datum& datum);
std::string operands_text(const Operands& operands);

}  // namespace nx::conform
