// tools/conform/float_bounds.cpp: the bounds of docs/gpu.md, and for the math intrinsics WGSL's table of accuracy
// (section 15.7.4.1 of its specification). What that table derives from other functions is derived here to first order.
#include "tools/conform/float_bounds.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numbers>

#include "ir/op_info.h"

namespace nx::conform {
namespace {

constexpr double kTrigonometryError = 0x1p-11;

double least_normal(TypeId type) { return type == kF32 ? FLT_MIN : DBL_MIN; }
double largest_finite(TypeId type) { return type == kF32 ? FLT_MAX : DBL_MAX; }
double ulp(double x, TypeId type = kF32) {
  return std::ldexp(type == kF32 ? FLT_EPSILON : DBL_EPSILON, std::ilogb(std::max(std::abs(x), least_normal(type))));
}
bool is_normal(double x, TypeId type) {
  return std::abs(x) >= least_normal(type) && std::abs(x) <= largest_finite(type);
}
bool is_ordinary(double x, TypeId type) { return x == 0 || is_normal(x, type); }
bool is_fit_divisor(double x, TypeId type) { return is_normal(x, type) && is_normal(1 / x, type); }
std::optional<double> only_if(bool is_promised, double bound) {
  return is_promised ? std::optional(bound) : std::nullopt;
}

double power_error(double exponent, double result) { return (3 + 2 * std::abs(exponent)) * ulp(result); }
double logarithm_error(double x, double result) { return x >= 0.5 && x <= 2 ? 0x1p-21 : 3 * ulp(result); }
double hyperbolic_error(double x) {
  return (power_error(x, std::exp(x)) + power_error(x, std::exp(-x))) / 2 + ulp(std::cosh(x));
}

std::optional<double> math_bound(Op op, double x, double y, double result) {
  const bool is_in_turn = std::abs(x) <= std::numbers::pi;
  const bool has_finite_power = std::abs(x) < 87;
  switch (op) {
    case Op::GpuSin:
    case Op::GpuCos: return only_if(is_in_turn, kTrigonometryError);
    case Op::GpuTan: {
      const double least_cosine = std::abs(std::cos(x)) - kTrigonometryError;
      return only_if(is_in_turn && least_cosine > 0,
                     kTrigonometryError * (1 + std::abs(result)) / least_cosine + 2.5 * ulp(result));
    }
    case Op::GpuAsin: return std::max(6.81e-5, 4096 * ulp(result));
    case Op::GpuAcos: return std::max(6.77e-5, 4096 * ulp(result));
    case Op::GpuAtan: return 4096 * ulp(result);
    case Op::GpuAtan2: return only_if(is_normal(x, kF32) && is_fit_divisor(y, kF32), 4096 * ulp(result));
    case Op::GpuSinh:
    case Op::GpuCosh: return only_if(has_finite_power, hyperbolic_error(x));
    case Op::GpuTanh:
      return only_if(has_finite_power, std::max(1e-5, 2 * hyperbolic_error(x) / std::cosh(x) + 2.5 * ulp(result)));
    case Op::GpuExp:
    case Op::GpuExp2: return only_if(result != 0, power_error(x, result));
    case Op::GpuLog:
    case Op::GpuLog2: return logarithm_error(x, result);
    case Op::GpuLog10: return logarithm_error(x, std::log2(x)) * std::log10(2) + ulp(result);
    case Op::GpuPow: {
      const double exponent = y * std::log2(x);
      const double slack = std::abs(y) * logarithm_error(x, std::log2(x)) + ulp(exponent);
      return only_if(x > 0 && result != 0 && slack < 1,
                     power_error(exponent, result) + result * (std::exp2(slack) - 1));
    }
    default: return 0;
  }
}

// Subnormals may flush, and a device need not have infinities or NaNs.
std::optional<double> promised_bound(const Instance& instance, std::span<const double> operands, double result) {
  const TypeId type = instance.result;
  const auto is_ordinary_operand = [&](double x) { return is_ordinary(x, instance.operands[0]); };
  if (!std::ranges::all_of(operands, is_ordinary_operand) || !is_ordinary(result, type)) return std::nullopt;
  switch (instance.row->op) {
    case Op::FAdd:
    case Op::FSub:
    case Op::FMul: return ulp(result, type);
    case Op::FDiv: return only_if(is_fit_divisor(operands[1], type), 2.5 * ulp(result, type));
    case Op::FSqrt: return 4 * ulp(result, type);
    case Op::InverseSqrtF32: return 2 * ulp(result);
    case Op::FmaF32: {
      const double product = operands[0] * operands[1];
      return only_if(is_ordinary(product, kF32), ulp(product) + ulp(result));
    }
    default: return math_bound(instance.row->op, operands.front(), operands.back(), result);
  }
}

}  // namespace

bool is_exact_on_devices(Op op) {
  const OpInfo& row = op_info(op);
  if (row.family == Family::Float) return op == Op::FFma;
  if (op == Op::F32ToF64 || op == Op::F64ToF32) return false;
  if (row.family == Family::Compare) return (row.types & types::kF32) == 0;
  return row.family != Family::Gpu || row.result != Pattern::F32;
}

std::optional<double> error_bound(const Instance& instance, std::span<const double> operands, double result) {
  const std::optional<double> bound = promised_bound(instance, operands, result);
  // An error within the bound may overflow.
  if (!bound || *bound > largest_finite(instance.result) - std::abs(result)) return std::nullopt;
  // Where the bound allows a subnormal result, that may flush to zero.
  return std::abs(result) - *bound >= least_normal(instance.result) ? *bound : std::max(*bound, std::abs(result));
}

}  // namespace nx::conform
