#include "support/phase_times.h"

#include <fmt/core.h>

#include <algorithm>
#include <ctime>

namespace nx {

void PhaseTimes::add(std::string_view phase, u64 nanoseconds) {
  for (Entry& entry : entries_) {
    if (entry.phase == phase) {
      entry.nanoseconds += nanoseconds;
      return;
    }
  }
  entries_.push_back({phase, nanoseconds});
}

void PhaseTimes::add(const PhaseTimes& other) {
  for (const Entry& entry : other.entries_) add(entry.phase, entry.nanoseconds);
}

std::string PhaseTimes::render() const {
  if (entries_.empty()) return "";
  u64 total = 0;
  for (const Entry& entry : entries_) total += entry.nanoseconds;
  const auto row = [&](std::string_view phase, u64 nanoseconds) {
    const double time = static_cast<double>(nanoseconds);
    return fmt::format("{:24}{:10.2f} ms{:7.1f}%\n", phase, time / 1e6,
                       100 * time / static_cast<double>(std::max<u64>(total, 1)));
  };
  std::string table;
  for (const Entry& entry : entries_) table += row(entry.phase, entry.nanoseconds);
  return table + row("total", total);
}

// The thread's own CPU time, so that the figures hold on a busy machine.
u64 PhaseTimer::now() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return static_cast<u64>(time.tv_sec) * 1'000'000'000 + static_cast<u64>(time.tv_nsec);
}

}  // namespace nx
