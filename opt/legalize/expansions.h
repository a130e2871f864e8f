// opt/legalize/expansions.h: what stands in for each operation that a target may lack. Each function writes the
// replacement and gives its result. Those that do not say "scalar" or "vector" serve both.
#pragma once

#include "opt/legalize/legal_builder.h"

namespace nx::legal {

// expand.cpp
// Whether `specialize` knows the opcode.
bool has_special_cases(Op op);
// Takes the cases that constant operands make cheaper than the target's own instruction.
std::optional<ValueId> specialize(LegalBuilder& code, const Step& step);
ValueId expand(LegalBuilder& code, const Step& step);

// expand_division.cpp
std::optional<ValueId> divide_by_constant(LegalBuilder& code, const Step& step);
ValueId divide_narrow_scalar(LegalBuilder& code, const Step& step);

// expand_integer.cpp; all but the first two are scalar.
ValueId expand_min_max(LegalBuilder& code, const Step& step);
ValueId expand_abs(LegalBuilder& code, ValueId x);
ValueId expand_rotate(LegalBuilder& code, const Step& step);
ValueId expand_reversal(LegalBuilder& code, const Step& step);
ValueId expand_popcount(LegalBuilder& code, ValueId x);
ValueId expand_zero_count(LegalBuilder& code, const Step& step);
ValueId expand_high_product(LegalBuilder& code, const Step& step);
void expand_accumulate(LegalBuilder& code, const Step& step);
void expand_wide_product(LegalBuilder& code, const Step& step);

// expand_float.cpp
ValueId expand_float_sign(LegalBuilder& code, const Step& step);
ValueId expand_rounding(LegalBuilder& code, const Step& step);
ValueId expand_integer_to_float(LegalBuilder& code, const Step& step);
ValueId expand_float_to_integer(LegalBuilder& code, const Step& step);
ValueId expand_from_half(LegalBuilder& code, const Step& step);
ValueId expand_to_half(LegalBuilder& code, ValueId x);

// expand_memory.cpp; the first two return whether the size was a small constant.
bool unroll_copy(LegalBuilder& code, const Step& step);
bool unroll_fill(LegalBuilder& code, const Step& step);
std::optional<ValueId> access_known_lanes(LegalBuilder& code, const Step& step);
ValueId expand_partial_access(LegalBuilder& code, const Step& step);
ValueId expand_lookup(LegalBuilder& code, const Step& step);

// expand_vector.cpp
std::optional<ValueId> shift_by_one_count(LegalBuilder& code, const Step& step);
ValueId expand_by_lanes(LegalBuilder& code, const Step& step);
ValueId expand_vector(LegalBuilder& code, const Step& step);

// split_vectors.cpp
// Whether a vector that is wider than the registers may wait for `split_vectors` with this opcode.
bool can_split(Op op, u32 register_bytes);
void split_vectors(LegalBuilder& code, Arena& scratch);

// The scalar opcode of a step that works lane by lane, else its own.
Op lane_op_of(const Step& step);

}  // namespace nx::legal
