// ir/device/shader.h: a GPU module in some language, and all that a host must know to launch its kernels.
#pragma once

#include "ir/device/device.h"

namespace nx {

// Where a language has bindings, these are in group 0. Where it has pointers, they are the entry point's parameters.
inline constexpr u32 kArgumentsBinding = 0;
inline constexpr u32 kTrapBinding = 1;
inline constexpr u32 kFirstSliceBinding = 2;

// It follows the kernel's arguments. A grid that is too large for one dispatch takes several, which differ in `first`.
struct GridRecord {
  std::array<u32, 4> blocks{};
  std::array<u32, 4> first{};
};

// Of a Kernel or a KernelLayout.
constexpr u32 grid_offset(const auto& kernel) { return (kernel.argument_bytes + 15) / 16 * 16; }
constexpr u32 argument_buffer_bytes(const auto& kernel) { return grid_offset(kernel) + sizeof(GridRecord); }

// Zero before a launch. A thread that traps makes `count` more than 0, and the first fills in the rest.
struct TrapRecord {
  u32 count = 0;
  u32 site = 0;
  u32 thread = 0;  // in its block, numbered x first
  std::array<u32, 3> block{};
};

struct TrapSite {
  Location location;
  TrapReason reason = TrapReason::Kernel;
  std::string text;
};

struct EntryPoint {
  KernelId kernel;
  std::string name;
  std::vector<TrapSite> sites;
  u32 shared_bytes = 0;
  u64 private_bytes = 0;  // of one thread, in variables that are not registers
  bool uses_subgroups = false;
  bool uses_f64 = false;
};

struct Shader {
  std::string code;
  std::vector<EntryPoint> entries;    // one for each kernel, in their order
  std::vector<KernelLayout> layouts;  // likewise; the driver adds these
};

}  // namespace nx
