// runtime/host/compute/kernel_cache.h: keeps what drivers have compiled, in $XDG_CACHE_HOME/nxc/kernels.
//
// The cache only saves time, so no failure is reported. Any number of processes may share it.
#pragma once

#include <optional>
#include <string>

namespace nx::compute {

// A key holds all that the result depends on: the driver, the device, the options and the code itself.
std::optional<std::string> load_compiled(std::string_view key);
void store_compiled(std::string_view key, std::string_view compiled);

}  // namespace nx::compute
