// driver/failures.h: how a program of ours ends when it is not the user's input that fails.
#pragma once

#include <functional>

namespace nx {

inline constexpr int kSuccess = 0;
inline constexpr int kInputError = 1;
inline constexpr int kUsageError = 2;

// Gives the exit status of `work`. If that throws, this says why on stderr: a lack of memory or of another resource
// counts as an error in the input, and anything else as an internal one.
int catch_failures(const std::function<int()>& work);

// From now on, a crash inside a pass ends the process as an internal error. One in the user's program does not.
void report_crashes();

}  // namespace nx
