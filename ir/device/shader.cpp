#include "ir/device/shader.h"

#include <fmt/core.h>

namespace nx {

std::optional<LaunchFault> fault_of(const EntryPoint& entry, const Launch& launch, const TrapRecord& record) {
  if (record.count == 0) return std::nullopt;
  if (record.site >= entry.sites.size()) return LaunchFault{.text = "the device's trap record is damaged"};
  const TrapSite& site = entry.sites[record.site];
  const auto [x, y, z] = record.block;
  const bool is_row = launch.blocks[1] == 1 && launch.blocks[2] == 1;
  const std::string block = is_row ? std::to_string(x) : fmt::format("({}, {}, {})", x, y, z);
  return LaunchFault{
      site.location, site.reason,
      fmt::format("{}{}in thread {} of block {}", site.text, site.text.empty() ? "" : ", ", record.thread, block)};
}

std::vector<GridRecord> split_grid(std::array<u32, 3> blocks, u32 most_per_axis) {
  std::vector<GridRecord> parts;
  for (u32 z = 0; z < blocks[2]; z += most_per_axis) {
    for (u32 y = 0; y < blocks[1]; y += most_per_axis) {
      for (u32 x = 0; x < blocks[0]; x += most_per_axis)
        parts.push_back({{blocks[0], blocks[1], blocks[2]}, {x, y, z}});
    }
  }
  return parts;
}

}  // namespace nx
