#include "ir/device/kernel_times.h"

#include <fmt/core.h>

#include <algorithm>

namespace nx {

void KernelTimes::add(u32 kernel, std::string_view name, u64 nanoseconds) {
  const std::scoped_lock held(lock_);
  if (kernel >= rows_.size()) rows_.resize(kernel + 1);
  Row& row = rows_[kernel];
  if (row.launches++ == 0) row.name = name;
  row.total += nanoseconds;
  row.least = std::min(row.least, nanoseconds);
  row.most = std::max(row.most, nanoseconds);
}

std::string KernelTimes::render() const {
  const std::scoped_lock held(lock_);
  std::vector<Row> rows = rows_;
  std::ranges::stable_sort(rows, std::greater(), &Row::total);
  const auto in_ms = [](u64 nanoseconds) { return static_cast<double>(nanoseconds) / 1e6; };
  std::string text = "launches    total ms     mean ms    least ms     most ms  kernel\n";
  for (const Row& row : rows) {
    if (row.launches == 0) continue;
    text += fmt::format("{:8} {:11.4f} {:11.4f} {:11.4f} {:11.4f}  {}\n", row.launches, in_ms(row.total),
                        in_ms(row.total / row.launches), in_ms(row.least), in_ms(row.most), row.name);
  }
  return text;
}

}  // namespace nx
