// backends/gpu/lower/expansions.h: formulas for what a GPU language may lack.
#pragma once

#include "backends/gpu/lower/number.h"

namespace nx::gpu {

// expand_floats.cpp. These use integers only, so they are exact even where subnormals flush.
Number exact_fma(const Number& a, const Number& b, const Number& c);
Number long_to_float(const Number& x, TypeId type, bool is_signed);
Number float_to_long(const Number& x, bool is_signed);
Number half_to_float(const Number& x);
Number is_nan(const Number& x);
// Towards zero, or else to the nearest even number. It needs `ffloor`.
Number round_by_floor(const Number& x, bool is_to_nearest);
// The upper half of the unsigned product.
Number high_product(const Number& a, const Number& b);

// expand_lanes.cpp: a subgroup operation from `subgroup_ballot`, `subgroup_shuffle` and 32-bit `subgroup_add`.
// Nothing if the opcode has no such formula.
std::optional<Number> expand_lane_operation(Op op, std::span<const Number> operands, Builder& builder);

// expand.cpp: what an atomic leaves in memory. `operands` are those after its address.
Number after_atomic(Op op, const Number& before, std::span<const Number> operands);

}  // namespace nx::gpu
