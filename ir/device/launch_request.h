// ir/device/launch_request.h: the host's half of `launch`, whether the host is compiled or interpreted.
#pragma once

#include <functional>

#include "ir/device/device.h"

namespace nx {

// `LaunchRequest` in std/runtime/launch.nx.
struct LaunchRequest {
  i64 kernel = 0;  // or -1 minus a Transfer, of `blocks[0]` bytes at `arguments`
  std::array<i64, 3> blocks{};
  u64 arguments = 0;  // the address of the block of arguments
  u64 site = 0;       // of the `launch`, and afterwards of the fault, as `trap_site` packs it
  i64 has_failed = 0;
  i64 text_size = 0;
  std::array<char, 952> text{};
  u64 nanoseconds = 0;  // that the kernel ran
};

// Where these bytes of the program's memory are, or null if it may not read them, or write them if that is asked.
using HostMemory = std::function<u8*(u64 address, u64 size, bool is_written)>;

// Checks the request, runs it, and writes into it how long it took or why it failed.
void serve_launch(Device& device, LaunchRequest& request, const HostMemory& memory);
void fail_request(LaunchRequest& request, const LaunchFault& fault);

}  // namespace nx
