// opt/inline_limits.h: how large a callee may be, in the units of `code_size`, to be inlined at each kind of call.
#pragma once

#include "support/integers.h"

namespace nx::inline_limits {

inline constexpr u32 kAnywhere = 8;  // no larger than the call
inline constexpr u32 kPlainCall = 24;
inline constexpr u32 kCallInLoop = 80;
inline constexpr u32 kPerKnownArgument = 16;  // a constant, or a stack slot that may then become registers
inline constexpr u32 kLargestShared = 112;
inline constexpr u32 kOnlyCall = 320;

// Each level of inlining optimizes all below it again, so a long chain of calls starts afresh now and then.
inline constexpr u32 kOnlyCallDepth = 4;
inline constexpr u32 kDepth = 12;
inline constexpr u32 kSites = 256;
inline constexpr u32 kSitesAtAnyPrice = 1024;

// A function is inlined into itself this often, while it stays below this size.
inline constexpr u32 kRecursionLevels = 2;
inline constexpr u32 kRecursive = 100;

// A caller stops growing at this many instructions, and even for `@inline` at the second figure.
inline constexpr u32 kCaller = 3000;
inline constexpr u32 kCallerAtAnyPrice = 200000;
// Slots of inlined calls are not shared, so a deep recursion would pay for them in every frame.
inline constexpr u32 kFrameBytes = 1024;

// A kernel takes in all that it calls, up to this many instructions. Any other function on a GPU leaves large and deep
// callees to the kernel, or a chain of calls would be copied once for each of its links.
inline constexpr u32 kKernel = 1'000'000;
inline constexpr u32 kKernelHelper = 1000;

}  // namespace nx::inline_limits
