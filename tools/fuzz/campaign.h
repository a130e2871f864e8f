// tools/fuzz/campaign.h: compares generated programs, compiled in several ways, with the unoptimized interpreter.
#pragma once

#include "tools/fuzz/batch.h"

namespace nx::fuzz {

struct Finding {
  u64 seed = 0;
  std::string summary;  // the target and level, and what went wrong
  std::string source;   // reduced
};

struct Campaign {
  Subject subject = Subject::Cpu;
  u64 first_seed = 1;
  u64 count = 100;
  std::vector<Options> targets;  // of kernels, they differ in their devices
  std::vector<u32> levels{0, 1, 2};
  u32 most_findings = 1;
  bool reduces = true;
  std::function<void(const Finding&)> on_finding = [](const Finding&) {};
};

struct Tally {
  u64 programs = 0;
  u64 lines = 0;
  u64 traps = 0;
  std::vector<Finding> findings;
};

// No other thread may be running.
Tally run_campaign(const Campaign& campaign);

}  // namespace nx::fuzz
