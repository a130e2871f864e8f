// support/progress.h: one line on a terminal that says how far a long task has come.
#pragma once

#include <chrono>
#include <mutex>
#include <string_view>

namespace nx {

// It shows nothing in a task's first second, or unless stderr is a terminal. Any thread may advance it.
class Progress {
 public:
  Progress(std::string_view task, size_t total, bool is_wanted = true);
  // Wipes the line.
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void advance(size_t steps = 1);

 private:
  std::string_view task_;
  size_t total_;
  bool is_enabled_;
  std::mutex mutex_;
  size_t done_ = 0;
  bool is_shown_ = false;
  std::chrono::steady_clock::time_point next_update_;
};

}  // namespace nx
