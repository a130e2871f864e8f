// tools/conform/float_bounds.h: how far a device's float result may lie from the interpreter's.
#pragma once

#include <optional>
#include <span>

#include "tools/conform/instances.h"

namespace nx::conform {

// Whether the opcode's result is the same bits on every device, but for those of a NaN.
bool is_exact_on_devices(Op op);

// For any other opcode: the largest error, or nothing where no accuracy is promised.
std::optional<double> error_bound(const Instance& instance, std::span<const double> operands, double result);

}  // namespace nx::conform
