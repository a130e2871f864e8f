// runtime/host/compute/driver.cpp: keeps buffers on the device, binds or copies each slice, splits grids and reads
// traps. A launch waits for its driver once, and allocates nothing if an earlier one had slices as large.
#include "runtime/host/compute/driver.h"

#include <fmt/core.h>

#include <cstring>
#include <map>

namespace nx::compute {
namespace {

constexpr u64 kMostDispatches = 1 << 16;
constexpr u64 kLargestKeptCopy = u64{64} << 20;

// Kernels may touch whole words, and no driver has empty buffers.
u64 padded(u64 size, u64 word) { return align_up(std::max<u64>(size, 1), word); }

LaunchFault fault_of(const EntryPoint& entry, const Launch& launch, const TrapRecord& record) {
  if (record.site >= entry.sites.size()) return {.text = "the device's trap record is damaged"};
  const TrapSite& site = entry.sites[record.site];
  const auto [x, y, z] = record.block;
  const bool is_row = launch.blocks[1] == 1 && launch.blocks[2] == 1;
  const std::string block = is_row ? std::to_string(x) : fmt::format("({}, {}, {})", x, y, z);
  return {site.location, site.reason,
          fmt::format("{}{}in thread {} of block {}", site.text, site.text.empty() ? "" : ", ", record.thread, block)};
}

class DrivenDevice final : public Device {
 public:
  DrivenDevice(std::string name, Shader shader, std::unique_ptr<Driver> driver)
      : Device(std::move(shader.layouts)),
        name_(std::move(name)),
        entries_(std::move(shader.entries)),
        driver_(std::move(driver)),
        limits_(driver_->limits()) {}

  ~DrivenDevice() override {
    driver_->attach_thread();
    for (auto& [start, resident] : residents_) release(resident);
    for (Allocation& copy : copies_) release(copy);
    release(record_);
  }

  std::optional<LaunchFault> launch(const Launch& launch) override {
    const EntryPoint& entry = entries_[launch.kernel.index];
    TrapRecord record;
    driver_->attach_thread();
    bind(launch);
    split_grid(launch);
    if (driver_->is_ok()) {
      driver_->run(launch.kernel, bindings_, dispatches_);
      if (!entry.sites.empty()) driver_->read(record_.buffer, {reinterpret_cast<u8*>(&record), sizeof record});
      copy_back(launch);
    }
    std::optional<LaunchFault> fault = finish();
    if (!fault && record.count != 0) fault = fault_of(entry, launch, record);
    if (fault) release(record_);
    for (Allocation& copy : copies_) {
      if (copy.size > kLargestKeptCopy) release(copy);
    }
    return fault;
  }

  std::optional<u64> last_nanoseconds() override { return driver_->nanoseconds(); }

  std::optional<LaunchFault> transfer(Transfer kind, std::span<u8> bytes) override {
    driver_->attach_thread();
    const auto found = residents_.find(bytes.data());
    if (kind == Transfer::Create) {
      Allocation resident;
      if (allocate(resident, bytes.size(), "a buffer")) {
        driver_->clear(resident.buffer, padded(bytes.size(), 8));
        release(residents_[bytes.data()]);
        residents_[bytes.data()] = resident;
      }
    } else if (found != residents_.end() && bytes.size() <= found->second.size) {
      if (kind == Transfer::Upload) driver_->write(found->second.buffer, bytes);
      if (kind == Transfer::Download) driver_->read(found->second.buffer, bytes);
      if (kind == Transfer::Destroy) {
        release(found->second);
        residents_.erase(found);
      }
    }
    return finish();
  }

 private:
  struct Allocation {
    Buffer buffer = 0;
    u64 size = 0;  // without padding
  };

  std::optional<LaunchFault> finish() {
    const Problem problem = driver_->finish();
    if (!problem) return std::nullopt;
    return LaunchFault{.text = fmt::format("{}: {}", name_, *problem)};
  }

  bool allocate(Allocation& allocation, u64 size, std::string_view purpose) {
    release(allocation);
    if (!driver_->is_ok()) return false;
    Buffer buffer = 0;
    if (const Problem problem = driver_->allocate(padded(size, 8), buffer))
      return driver_->note(fmt::format("cannot allocate {} bytes for {}: {}", size, purpose, *problem));
    allocation = {buffer, size};
    return true;
  }

  void release(Allocation& allocation) {
    if (allocation.buffer != 0) driver_->release(allocation.buffer);
    allocation = {};
  }

  // Where these bytes are on the device, if they lie in a buffer of std/gpu.nx.
  std::optional<Place> home_of(std::span<const u8> bytes) const {
    const auto after = residents_.upper_bound(bytes.data());
    if (bytes.empty() || after == residents_.begin()) return std::nullopt;
    const auto& [start, resident] = *std::prev(after);
    const auto offset = static_cast<u64>(bytes.data() - start);
    return offset + bytes.size() <= resident.size ? std::optional(Place{resident.buffer, offset}) : std::nullopt;
  }

  bool can_bind(Place place, bool is_written) const {
    const auto clashes = [&](const Binding& other) {
      return other.place.buffer == place.buffer && other.is_written != is_written;
    };
    return place.offset % limits_.binding_alignment == 0 &&
           (limits_.can_mix_access || std::ranges::none_of(bindings_, clashes));
  }

  // A slice that cannot be bound where it is gets copied: from the host, or within the device.
  Place place_slice(const SliceLayout& slice, std::span<const u8> bytes, Allocation& copy) {
    const std::optional<Place> home = home_of(bytes);
    if (home && can_bind(*home, slice.is_written)) return *home;
    const bool fits = copy.buffer != 0 && bytes.size() <= copy.size;
    if (!fits && !allocate(copy, bytes.size(), fmt::format("`{}`", slice.name))) return {};
    if (home) {
      driver_->copy({copy.buffer}, *home, bytes.size());
    } else if (!bytes.empty()) {
      driver_->write(copy.buffer, bytes);
    }
    return {copy.buffer};
  }

  void bind(const Launch& launch) {
    if (record_.buffer == 0 && allocate(record_, sizeof(TrapRecord), "the trap record"))
      driver_->clear(record_.buffer, sizeof(TrapRecord));
    bindings_.assign(1, {{record_.buffer}, sizeof(TrapRecord), true});
    copies_.resize(std::max(copies_.size(), launch.slices.size()));
    for (size_t i = 0; i < launch.slices.size(); ++i) {
      const SliceLayout& slice = layout(launch.kernel).slices[i];
      const std::span<u8> bytes = launch.slices[i];
      const u64 size = padded(bytes.size(), 4);
      if (size > limits_.largest_binding) {
        driver_->note(fmt::format("the slice for `{}` has {} bytes, and the device binds {} at most", slice.name,
                                  bytes.size(), limits_.largest_binding));
      }
      bindings_.push_back({place_slice(slice, bytes, copies_[i]), size, slice.is_written});
    }
  }

  void copy_back(const Launch& launch) {
    for (size_t i = 0; i < launch.slices.size(); ++i) {
      const Binding& binding = bindings_[1 + i];
      const std::span<u8> bytes = launch.slices[i];
      if (!binding.is_written || bytes.empty() || binding.place.buffer != copies_[i].buffer) continue;
      if (const std::optional<Place> home = home_of(bytes)) {
        driver_->copy(*home, binding.place, bytes.size());
      } else {
        driver_->read(binding.place.buffer, bytes);
      }
    }
  }

  void split_grid(const Launch& launch) {
    const auto parts_along = [&](size_t axis) { return u64{launch.blocks[axis] - 1} / limits_.blocks[axis] + 1; };
    const u64 count = parts_along(0) * parts_along(1) * parts_along(2);
    if (count > kMostDispatches) return void(driver_->note("the grid is too large"));
    const KernelLayout& kernel = layout(launch.kernel);
    const size_t size = argument_buffer_bytes(kernel);
    arguments_.assign(count * size, 0);
    dispatches_.resize(count);
    for (u64 part = 0; part < count; ++part) {
      Dispatch& dispatch = dispatches_[part];
      GridRecord grid;
      u64 rest = part;
      for (size_t axis = 0; axis < 3; rest /= parts_along(axis++)) {
        grid.blocks[axis] = launch.blocks[axis];
        grid.first[axis] = static_cast<u32>(rest % parts_along(axis) * limits_.blocks[axis]);
        dispatch.blocks[axis] = std::min(launch.blocks[axis] - grid.first[axis], limits_.blocks[axis]);
      }
      dispatch.arguments = std::span(arguments_).subspan(part * size, size);
      std::ranges::copy(launch.arguments, dispatch.arguments.begin());
      std::memcpy(&dispatch.arguments[grid_offset(kernel)], &grid, sizeof grid);
    }
  }

  std::string name_;
  std::vector<EntryPoint> entries_;
  std::unique_ptr<Driver> driver_;
  Limits limits_;
  std::map<const u8*, Allocation> residents_;  // by the host's memory that stands for them
  Allocation record_;                          // zero between launches
  // These serve one launch, and are kept for the next.
  std::vector<Allocation> copies_;  // one for each slice parameter
  std::vector<Binding> bindings_;
  std::vector<Dispatch> dispatches_;
  std::vector<u8> arguments_;
};

}  // namespace

std::unique_ptr<Device> make_driven_device(std::string name, Shader shader, std::unique_ptr<Driver> driver) {
  return std::make_unique<DrivenDevice>(std::move(name), std::move(shader), std::move(driver));
}

}  // namespace nx::compute
