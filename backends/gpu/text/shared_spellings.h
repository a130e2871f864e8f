// backends/gpu/text/shared_spellings.h: what the text languages spell alike, unless one has a row of its own.
#pragma once

#include <algorithm>
#include <array>

#include "backends/gpu/dispatch.h"

namespace nx::gpu {

// clang-format off
inline constexpr Spelling kSharedSpellings[] = {
    {Op::Add, "$0 + $1"},
    {Op::Sub, "$0 - $1"},
    {Op::Mul, "$0 * $1"},
    {Op::DivU, "$0 / $1"},
    {Op::RemU, "$0 % $1"},
    {Op::And, "$0 & $1"},
    {Op::Or, "$0 | $1"},
    {Op::Xor, "$0 ^ $1"},
    {Op::Not, "~$0"},

    {Op::Eq, "$0 == $1"},
    {Op::Ne, "$0 != $1"},
    {Op::LtU, "$0 < $1"},
    {Op::LeU, "$0 <= $1"},
    {Op::GtU, "$0 > $1"},
    {Op::GeU, "$0 >= $1"},
    {Op::FEq, "$0 == $1"},
    {Op::FNe, "$0 != $1"},
    {Op::FLt, "$0 < $1"},
    {Op::FLe, "$0 <= $1"},

    {Op::FAdd, "$0 + $1"},
    {Op::FSub, "$0 - $1"},
    {Op::FMul, "$0 * $1"},
    {Op::FDiv, "$0 / $1"},
    {Op::FNeg, "-$0"},
    {Op::FSqrt, "sqrt($0)"},
    {Op::FFloor, "floor($0)"},
    {Op::FCeil, "ceil($0)"},
    {Op::FTrunc, "trunc($0)", kF32},
    {Op::FmaF32, "fma($0, $1, $2)"},

    {Op::Load, "$0"},
    {Op::Store, "$0 = $1"},
    {Op::GpuBlockIdX, "nx_block.x"},
    {Op::GpuBlockIdY, "nx_block.y"},
    {Op::GpuBlockIdZ, "nx_block.z"},
    {Op::GpuThreadIdX, "nx_thread.x"},
    {Op::GpuThreadIdY, "nx_thread.y"},
    {Op::GpuThreadIdZ, "nx_thread.z"},

    {Op::GpuSin, "sin($0)"},
    {Op::GpuCos, "cos($0)"},
    {Op::GpuTan, "tan($0)"},
    {Op::GpuAsin, "asin($0)"},
    {Op::GpuAcos, "acos($0)"},
    {Op::GpuAtan, "atan($0)"},
    {Op::GpuAtan2, "atan2($0, $1)"},
    {Op::GpuSinh, "sinh($0)"},
    {Op::GpuCosh, "cosh($0)"},
    {Op::GpuTanh, "tanh($0)"},
    {Op::GpuExp, "exp($0)"},
    {Op::GpuExp2, "exp2($0)"},
    {Op::GpuLog, "log($0)"},
    {Op::GpuLog2, "log2($0)"},
    {Op::GpuPow, "pow($0, $1)"},
};
// clang-format on

// A language's own rows, and then those.
template <size_t kCount>
constexpr auto with_shared_spellings(const Spelling (&own)[kCount]) {
  std::array<Spelling, kCount + std::size(kSharedSpellings)> rows{};
  std::ranges::copy(kSharedSpellings, std::ranges::copy(own, rows.begin()).out);
  return rows;
}

}  // namespace nx::gpu
