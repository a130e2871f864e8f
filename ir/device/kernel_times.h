// ir/device/kernel_times.h: how long each kernel has run, for `--time-kernels`.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "support/integers.h"

namespace nx {

// One thread may end the program, and show these, while another launches.
class KernelTimes {
 public:
  void add(u32 kernel, std::string_view name, u64 nanoseconds);
  // A table, with the kernel that took longest first.
  std::string render() const;

 private:
  struct Row {
    std::string name;
    u64 launches = 0;
    u64 total = 0;
    u64 least = ~u64{0};
    u64 most = 0;
  };

  mutable std::mutex lock_;
  std::vector<Row> rows_;
};

}  // namespace nx
