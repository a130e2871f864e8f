// support/phase_times.h: where the compiler's time goes, for `--time-passes`. Each thread keeps its own.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/activity.h"
#include "support/integers.h"

namespace nx {

class PhaseTimes {
 public:
  // `phase` must outlive this.
  void add(std::string_view phase, u64 nanoseconds);
  void add(const PhaseTimes& other);
  // A table, in the order in which the phases first ran.
  std::string render() const;

 private:
  struct Entry {
    std::string_view phase;
    u64 nanoseconds;
  };
  std::vector<Entry> entries_;
};

// Names the thread's pass, and charges its own lifetime to it if there are `times`.
class PhaseTimer {
 public:
  PhaseTimer(PhaseTimes* times, std::string_view phase) : in_pass_(phase), times_(times), phase_(phase) {
    if (times_ != nullptr) start_ = now();
  }
  ~PhaseTimer() {
    if (times_ != nullptr) times_->add(phase_, now() - start_);
  }
  PhaseTimer(const PhaseTimer&) = delete;
  PhaseTimer& operator=(const PhaseTimer&) = delete;

 private:
  static u64 now();

  InPass in_pass_;
  PhaseTimes* times_;
  std::string_view phase_;
  u64 start_ = 0;
};

}  // namespace nx
