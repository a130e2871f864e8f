#include "support/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>

namespace nx {

Progress::Progress(std::string_view task, size_t total, bool is_wanted)
    : task_(task),
      total_(total),
      is_enabled_(is_wanted && isatty(STDERR_FILENO) != 0),
      next_update_(std::chrono::steady_clock::now() + std::chrono::seconds(1)) {}

Progress::~Progress() {
  if (is_shown_) std::fputs("\r\x1B[K", stderr);
}

void Progress::advance(size_t steps) {
  if (!is_enabled_) return;
  const std::lock_guard lock(mutex_);
  done_ += steps;
  const auto now = std::chrono::steady_clock::now();
  if (now < next_update_) return;
  next_update_ = now + std::chrono::milliseconds(100);
  is_shown_ = true;
  std::fputs(fmt::format("\r\x1B[K{} {} of {}", task_, done_, total_).c_str(), stderr);
}

}  // namespace nx
