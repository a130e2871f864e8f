// backends/gpu/math_spellings.h: the math functions that every text language spells alike.
#pragma once

#include <algorithm>
#include <array>

#include "backends/gpu/dispatch.h"

namespace nx::gpu {

inline constexpr Spelling kMathSpellings[] = {
    {Op::GpuSin, "sin($0)"},   {Op::GpuCos, "cos($0)"},     {Op::GpuTan, "tan($0)"},   {Op::GpuAsin, "asin($0)"},
    {Op::GpuAcos, "acos($0)"}, {Op::GpuAtan, "atan($0)"},   {Op::GpuSinh, "sinh($0)"}, {Op::GpuCosh, "cosh($0)"},
    {Op::GpuTanh, "tanh($0)"}, {Op::GpuExp, "exp($0)"},     {Op::GpuExp2, "exp2($0)"}, {Op::GpuLog, "log($0)"},
    {Op::GpuLog2, "log2($0)"}, {Op::GpuPow, "pow($0, $1)"},
};

// A language's own rows, and then those.
template <size_t kCount>
constexpr auto with_math_spellings(const Spelling (&own)[kCount]) {
  std::array<Spelling, kCount + std::size(kMathSpellings)> rows{};
  std::ranges::copy(kMathSpellings, std::ranges::copy(own, rows.begin()).out);
  return rows;
}

}  // namespace nx::gpu
