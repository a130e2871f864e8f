// opt/vectorize/lane_builder.h: the vector forms of scalar operations, for the loop vectorizer and the packer alike.
#pragma once

#include "ir/builder.h"

namespace nx::vectorize {

// `lanes` lanes, in a vector that may have more.
constexpr TypeId vector_for(TypeId lane, u32 lanes) { return vector_type(lane, std::max(16U, lanes * size_of(lane))); }
// Vectors have no "greater than": this is the opcode for the operands in the other order, or else the same.
Op as_less_than(Op op);
// The vector opcode that applies this one to each lane with operands of the same shape, or none.
Op vector_op_for(Op op);

// Writes operations on `lanes` lanes, also where those fill only the first part of a vector.
struct LaneBuilder {
  Builder& code;
  u32 lanes;

  TypeId type(TypeId lane) const { return vector_for(lane, lanes); }
  TypeId lane_of(ValueId vector) const { return lane_type(code.body().type_of(vector)); }
  bool is_whole(TypeId lane) const { return lanes * size_of(lane) >= 16; }

  // Lane `i` of the result is lane `source(i)` of `x`, or of `x` and then `y`.
  template <typename Source>
  ValueId shuffled(TypeId result, ValueId x, const Source& source) const {
    return shuffled(result, x, x, source);
  }
  template <typename Source>
  ValueId shuffled(TypeId result, ValueId x, ValueId y, const Source& source) const {
    std::array<u8, kLargestVectorBytes> numbers{};
    for (u32 i = 0; i < lane_count(result); ++i) numbers[i] = static_cast<u8>(source(i));
    const ValueId list = code.body().vector_constant(vector_type(kI8, kLargestVectorBytes), numbers);
    return code.emit(Op::VShuffle, result, {x, y, list});
  }
  ValueId splat(ValueId scalar) const { return code.emit(Op::VSplat, type(code.body().type_of(scalar)), {scalar}); }
  // 0, `step`, twice that, and so on.
  ValueId steps(TypeId lane, i64 step) const;
  ValueId reversed(ValueId x) const;
  ValueId resized(ValueId x, TypeId lane, bool is_signed) const;
  // `op` is a scalar conversion.
  ValueId converted(Op op, ValueId x, TypeId lane) const;
  // `op` is an associative scalar opcode.
  ValueId folded(Op op, ValueId x) const;
  ValueId load(TypeId lane, ValueId pointer, i64 offset) const;
  void store(ValueId pointer, ValueId x, i64 offset) const;
};

}  // namespace nx::vectorize
