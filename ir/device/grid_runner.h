// ir/device/grid_runner.h: the reference device's inside. Each group of methods is in the file that its comment names.
#pragma once

#include <memory>
#include <string>

#include "ir/device/device.h"
#include "ir/device/races.h"
#include "ir/device/thread.h"
#include "ir/module.h"
#include "support/arena.h"

namespace nx::device {

// A pointer is a region's number, and below it an offset.
inline constexpr u32 kOffsetBits = 40;
// The regions from here on are the stack slots of the thread that uses the pointer.
inline constexpr u64 kFirstPrivateRegion = u64{1} << 22;

struct DeviceRegion {
  AddressSpace space = AddressSpace::Constant;
  bool is_writable = false;
  std::span<u8> bytes;
  NameId name;
  AccessHistory history;
};

class GridRunner final : public Device {
 public:
  GridRunner(const BodyProvider& kernels, u32 lanes);

  std::optional<LaunchFault> launch(const Launch& launch) override;

 private:
  // grid_runner.cpp: launches, blocks, and who runs next.
  void place_globals();
  std::vector<u64> place_arguments(const Launch& launch);
  void start_block(std::span<const u64> parameters);
  void run_block();
  bool advance_subgroup(std::span<DeviceThread> lanes);
  void pass_barrier();
  void fail(const DeviceThread& thread, std::string text);
  void fail_missing(const DeviceThread& waiting, const DeviceThread& missing);
  std::string thread_name(u64 number) const;
  std::string place_name(Location location) const;

  // run_thread.cpp: what a thread does by itself.
  const DeviceCode& code_of(FuncId function);
  void enter(DeviceThread& thread, FuncId function, std::span<const u64> parameters);
  void run(DeviceThread& thread);
  bool run_control(DeviceThread& thread, const Instr& instr);
  void run_return(DeviceThread& thread, const Instr& instr);
  void run_trap(DeviceThread& thread, const Instr& instr);
  void run_gpu_op(DeviceThread& thread, const Instr& instr);
  u64 grid_position(const DeviceThread& thread, Op op) const;

  // device_memory.cpp
  void run_memory_op(DeviceThread& thread, const Instr& instr);
  void add_slot(DeviceThread& thread, u64 size);
  AddressSpace space_of(u64 pointer) const;
  u8* place(DeviceThread& thread, u64 pointer, u64 size, AccessKind kind);
  void fail_race(const DeviceThread& thread, AccessKind kind, const DeviceRegion& region, u64 offset,
                 const MemoryAccess& other);

  // subgroups.cpp
  void run_together(std::span<DeviceThread> lanes, u64 active);

  const Module& module_;
  std::unique_ptr<BodyLoader> loader_;
  u32 lanes_;
  Arena arena_;
  Pool<FuncId, std::unique_ptr<DeviceCode>> code_;
  Pool<SiteId, Location> sites_;
  std::vector<DeviceRegion> regions_;  // none, the globals, the block of arguments, then the slices

  // Of the launch that runs.
  const Kernel* kernel_ = nullptr;
  std::array<u32, 3> grid_{};
  u64 block_ = 0;
  std::vector<u8> arguments_;
  std::vector<DeviceThread> threads_;
  RaceDetector races_;
  std::optional<LaunchFault> fault_;
  std::vector<u64> words_;  // on their way through a jump, call or return
};

constexpr u64 region_pointer(u64 region) { return region << kOffsetBits; }
constexpr u64 global_pointer(GlobalId global) { return region_pointer(1 + u64{global.index}); }

// Along each axis, of the item with this number when x counts first.
constexpr std::array<u32, 3> coordinates(u64 number, std::array<u32, 3> sizes) {
  return {static_cast<u32>(number % sizes[0]), static_cast<u32>(number / sizes[0] % sizes[1]),
          static_cast<u32>(number / sizes[0] / sizes[1])};
}

}  // namespace nx::device
