// opt/legalize/legal_builder.h: writes instructions that the target selects. What it does not select is expanded on
// the spot, so one expansion may use another; the depth is bounded by the list of expansions, which has no cycle.
#pragma once

#include <bit>
#include <optional>

#include "ir/builder.h"
#include "ir/eval/eval.h"
#include "opt/legalize/legalize.h"

namespace nx::legal {

// An operation that has not been written yet.
struct Step {
  Op op = Op::None;
  TypeId type = kVoid;
  std::array<ValueId, 3> operands;  // none after the last
  i64 imm = 0;
};

// An operand: a value, or a number that stands in every lane of the first operand's type.
struct Term {
  ValueId value;
  u64 bits = 0;

  Term(ValueId value) : value(value) {}                      // NOLINT(google-explicit-constructor)
  Term(std::integral auto n) : bits(static_cast<u64>(n)) {}  // NOLINT(google-explicit-constructor)
};

using LaneNumbers = std::array<u8, kLargestVectorBytes>;

inline u32 lane_bits(TypeId type) { return bit_width(lane_type(type)); }
inline u64 sign_bit(TypeId type) { return u64{1} << (lane_bits(type) - 1); }
// As many lanes as `shape` has, of another type. A scalar gives a scalar.
inline TypeId with_lanes(TypeId shape, TypeId lane) {
  return is_vector(shape) ? vector_type(lane, lane_count(shape) * size_of(lane)) : lane;
}
inline TypeId bits_type(TypeId type) { return with_lanes(type, integer_type(size_of(lane_type(type)))); }

class LegalBuilder {
 public:
  LegalBuilder(const Module& module, Body& body, const Machine& machine)
      : builder_(module, body), body_(body), machine_(machine) {}

  Body& body() const { return body_; }
  // For control flow and addresses, which every target selects.
  Builder& plain() { return builder_; }
  const Machine& machine() const { return machine_; }
  TypeId type_of(ValueId value) const { return body_.type_of(value); }
  void move_before(InstrId id);

  bool is_wide(TypeId type) const { return is_vector(type) && size_of(type) > machine_.vector_bytes; }
  // Whether the target selects it, once vectors are split.
  bool is_native(Operation operation) const;
  bool is_native(Op op, TypeId type) const { return is_native({op, type, type}); }

  // Writes what stands in for the step and gives its result, or writes nothing if the step is best left as it is.
  std::optional<ValueId> rewrite(const Step& step);
  ValueId emit(const Step& step);

  // The result has the first operand's type, or is a comparison's. Here and in `convert`, a lane-by-lane vector opcode
  // on scalars means its scalar opcode, so that one expansion serves both shapes.
  ValueId apply(Op op, std::initializer_list<Term> terms);
  ValueId convert(Op op, TypeId type, ValueId value);
  // Changes the width of each integer lane, if it differs.
  ValueId resize(ValueId value, TypeId type, bool is_signed);
  ValueId bitcast(ValueId value, TypeId type);
  // `condition` is a comparison's result.
  ValueId choose(ValueId condition, ValueId if_true, ValueId if_false);

  ValueId constant(TypeId type, u64 bits) { return body_.repeated_constant(type, bits); }
  ValueId float_constant(TypeId type, double value);
  // The bits that every lane of a constant has, if they are the same.
  std::optional<u64> uniform_constant(ValueId value) const;

  ValueId splat(TypeId type, ValueId lane) { return is_vector(type) ? emit({Op::VSplat, type, {lane}}) : lane; }
  // A scalar has its value in every lane.
  ValueId lane(ValueId value, u32 number);
  ValueId with_lane(ValueId vector, u32 number, ValueId value);
  ValueId shuffle(TypeId type, ValueId a, ValueId b, const LaneNumbers& numbers);
  // Picks the lanes `first`, `first + stride` and so on.
  ValueId pick_lanes(TypeId type, ValueId a, ValueId b, u32 first, u32 stride = 1);

  ValueId call(Routine routine, const Step& step);
  // A stack slot as large as any vector, which all expansions share.
  ValueId spare_slot();
  // Moves the instruction that is being replaced, and all after it, to a new block. The builder stays in the old one.
  BlockId open_branches();
  void close_branches() { builder_.move_before(replaced_); }

 private:
  std::optional<ValueId> fold(const Step& step);
  Datum datum_of(ValueId constant) const;

  Builder builder_;
  Body& body_;
  const Machine& machine_;
  InstrId replaced_;
  ValueId spare_slot_;
};

// The step that an instruction with at most three operands takes.
Step step_of(const Body& body, InstrId id);
std::span<const ValueId> operands_of(const Step& step);

}  // namespace nx::legal
