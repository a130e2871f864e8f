#include "ir/device/grid_runner.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "ir/device/layouts.h"
#include "ir/device/reference_device.h"
#include "ir/op_info.h"

namespace nx::device {
namespace {

bool is_block_barrier(Op op) {
  return op == Op::GpuSyncThreads || op == Op::WorkgroupBarrier || op == Op::StorageBarrier;
}

std::string coordinates_text(u64 number, std::array<u32, 3> sizes) {
  if (sizes[1] == 1 && sizes[2] == 1) return std::to_string(number);
  const std::array<u32, 3> at = coordinates(number, sizes);
  return fmt::format("({}, {}, {})", at[0], at[1], at[2]);
}

}  // namespace

GridRunner::GridRunner(const BodyProvider& kernels, u32 lanes)
    : Device(kernel_layouts(kernels.module())),
      module_(kernels.module()),
      loader_(kernels.make_loader()),
      lanes_(lanes) {
  code_.resize(module_.functions.size());
}

void GridRunner::place_globals() {
  regions_.emplace_back();
  for (const GlobalId id : module_.globals.ids()) {
    const Global& global = module_.globals[id];
    const std::span<u8> bytes = arena_.array<u8>(global.size);
    std::copy_n(module_.bytes_of(id).begin(), global.bytes.size, bytes.begin());
    for (const DataAddress& address : module_.addresses_in(id)) {
      const u64 pointer = address.global ? global_pointer(address.global) + static_cast<u64>(address.addend) : 0;
      std::memcpy(&bytes[address.offset], &pointer, sizeof pointer);
    }
    const bool is_shared = global.space == AddressSpace::Shared;
    regions_.push_back({is_shared ? AddressSpace::Shared : AddressSpace::Constant, is_shared, bytes, global.name});
  }
}

// Gives the kernel's parameters.
std::vector<u64> GridRunner::place_arguments(const Launch& launch) {
  arguments_.assign(launch.arguments.begin(), launch.arguments.end());
  std::vector<u64> parameters{region_pointer(regions_.size())};
  regions_.push_back({AddressSpace::Constant, false, arguments_});
  for (const KernelParam& param : kernel_->params) {
    if (!param.is_slice) continue;
    const std::span<u8> bytes = launch.slices[parameters.size() - 1];
    parameters.push_back(region_pointer(regions_.size()));
    regions_.push_back({AddressSpace::Global, param.is_written, bytes, param.name});
  }
  return parameters;
}

std::optional<LaunchFault> GridRunner::launch(const Launch& launch) {
  if (regions_.empty()) place_globals();
  kernel_ = &module_.kernels[launch.kernel];
  grid_ = launch.blocks;
  const std::vector<u64> parameters = place_arguments(launch);
  threads_.resize(size_t{kernel_->threads[0]} * kernel_->threads[1] * kernel_->threads[2]);
  const u128 block_count = u128{grid_[0]} * grid_[1] * grid_[2];
  for (block_ = 0; block_ < block_count && !fault_; ++block_) {
    start_block(parameters);
    run_block();
  }
  regions_.resize(1 + size_t{module_.globals.size()});
  return std::exchange(fault_, std::nullopt);
}

void GridRunner::start_block(std::span<const u64> parameters) {
  for (DeviceRegion& region : regions_) {
    if (region.space != AddressSpace::Shared) continue;
    std::fill(region.bytes.begin(), region.bytes.end(), 0);
    region.history.cells.clear();
  }
  races_.start_block(block_ * threads_.size(), static_cast<u32>(threads_.size()), lanes_);
  u32 index = 0;
  for (DeviceThread& thread : threads_) {
    thread.index = index++;
    thread.state = ThreadState::Running;
    thread.frames.clear();
    thread.registers.clear();
    thread.loops.clear();
    thread.slots.clear();
    thread.stack.clear();
    enter(thread, kernel_->function, parameters);
  }
}

void GridRunner::run_block() {
  const auto has_ended = [](const DeviceThread& thread) { return thread.state == ThreadState::Ended; };
  while (!fault_ && !std::all_of(threads_.begin(), threads_.end(), has_ended)) {
    bool has_moved = false;
    for (size_t first = 0; first < threads_.size() && !fault_; first += lanes_) {
      has_moved |=
          advance_subgroup(std::span(threads_).subspan(first, std::min<size_t>(lanes_, threads_.size() - first)));
    }
    if (!has_moved && !fault_) pass_barrier();
  }
}

// Gives each running lane a turn, or else lets the lanes that are furthest behind do what they wait for.
// False if every lane has ended or is at a barrier.
bool GridRunner::advance_subgroup(std::span<DeviceThread> lanes) {
  bool has_run = false;
  const DeviceThread* last = nullptr;
  for (DeviceThread& lane : lanes) {
    if (lane.state == ThreadState::Running && !fault_) {
      run(lane);
      has_run = true;
    } else if (lane.state == ThreadState::Waiting && (last == nullptr || lane.progress < last->progress)) {
      last = &lane;
    }
  }
  if (has_run || last == nullptr) return has_run;

  u64 active = 0;
  for (size_t i = 0; i < lanes.size(); ++i) {
    if (lanes[i].state != ThreadState::Waiting || lanes[i].progress != last->progress) continue;
    active |= u64{1} << i;
    if (is_block_barrier(lanes[i].instr().op)) lanes[i].state = ThreadState::AtBarrier;
  }
  if (!is_block_barrier(last->instr().op)) run_together(lanes, active);
  return true;
}

void GridRunner::pass_barrier() {
  const DeviceThread* first = nullptr;
  for (const DeviceThread& thread : threads_) {
    if (thread.state == ThreadState::AtBarrier && (first == nullptr || thread.progress < first->progress)) {
      first = &thread;
    }
  }
  if (first == nullptr) return;
  for (const DeviceThread& thread : threads_) {
    if (thread.state != ThreadState::AtBarrier || thread.progress != first->progress)
      return fail_missing(*first, thread);
  }
  const Op op = first->instr().op;
  races_.order_block(op != Op::StorageBarrier, op != Op::WorkgroupBarrier);
  for (DeviceThread& thread : threads_) {
    thread.finish();
    thread.state = ThreadState::Running;
  }
}

void GridRunner::fail(const DeviceThread& thread, std::string text) {
  if (!fault_) fault_ = {thread.instr().location, TrapReason::Kernel, std::move(text)};
}

void GridRunner::fail_missing(const DeviceThread& waiting, const DeviceThread& missing) {
  std::string whereabouts = "has ended at " + place_name(missing.end);
  if (missing.state != ThreadState::Ended) {
    whereabouts = missing.site() == waiting.site() ? "is there in another iteration or call"
                                                   : "has gone on to " + place_name(missing.instr().location);
  }
  const u64 first = block_ * threads_.size();
  fail(waiting, fmt::format("{} waits at `{}`, but {} {}", thread_name(first + waiting.index),
                            op_info(waiting.instr().op).builtin, thread_name(first + missing.index), whereabouts));
}

std::string GridRunner::thread_name(u64 number) const {
  return fmt::format("thread {} of block {}", coordinates_text(number % threads_.size(), kernel_->threads),
                     coordinates_text(number / threads_.size(), grid_));
}

std::string GridRunner::place_name(Location location) const {
  if (!location.file) return "an unknown place";
  return fmt::format("{}:{}:{}", module_.files[location.file], location.line, location.column);
}

}  // namespace nx::device

namespace nx {

std::unique_ptr<Device> make_reference_device(const BodyProvider& kernels, u32 lanes) {
  return std::make_unique<device::GridRunner>(kernels, lanes);
}

}  // namespace nx
