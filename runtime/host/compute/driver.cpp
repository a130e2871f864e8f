#include "runtime/host/compute/driver.h"

#include <fmt/core.h>

#include <cstring>
#include <map>

namespace nx::compute {
namespace {

constexpr u32 kMostBlocksAcross = 65535;
constexpr u64 kMostDispatchesPerLaunch = 1 << 16;

// Kernels may touch whole words, and no driver has empty buffers.
u64 padded_size(u64 size) { return size / 8 * 8 + 8; }

class DrivenDevice : public Device {
 public:
  DrivenDevice(std::string_view api, const Module& module, std::vector<EntryPoint> entries,
               std::unique_ptr<Driver> driver)
      : api_(api), module_(module), entries_(std::move(entries)), driver_(std::move(driver)) {}

  ~DrivenDevice() override {
    driver_->attach_thread();
    for (const auto& [start, resident] : residents_) driver_->release(resident.buffer);
    if (record_ != 0) driver_->release(record_);
  }

  const Module& module() const override { return module_; }

  std::optional<LaunchFault> launch(const Launch& launch) override {
    driver_->attach_thread();
    Problem problem = record_ == 0 ? driver_->allocate(sizeof(TrapRecord), record_) : std::nullopt;
    std::vector<Place> places{{record_}};
    std::vector<Copy> copies;
    if (!problem) problem = bind(launch, places, copies);
    if (!problem) problem = dispatch(launch, places);
    TrapRecord record;
    if (!problem) problem = driver_->read(record_, {reinterpret_cast<u8*>(&record), sizeof record});
    if (record.count != 0) driver_->release(std::exchange(record_, 0));
    for (const Copy& copy : copies) {
      if (!problem && record.count == 0 && copy.is_written && !copy.bytes.empty())
        problem = copy.home ? driver_->copy(*copy.home, {copy.buffer}, copy.bytes.size())
                            : driver_->read(copy.buffer, copy.bytes);
      driver_->release(copy.buffer);
    }
    return problem ? fault(problem) : fault_of(entries_[launch.kernel.index], launch, record);
  }

  std::optional<LaunchFault> transfer(Transfer kind, std::span<u8> bytes) override {
    driver_->attach_thread();
    if (kind == Transfer::Create) {
      Buffer buffer = 0;
      const Problem problem = driver_->allocate(padded_size(bytes.size()), buffer);
      if (!problem) residents_[bytes.data()] = {buffer, bytes.size()};
      return fault(problem);
    }
    const auto found = residents_.find(bytes.data());
    if (found == residents_.end() || found->second.size < bytes.size()) return std::nullopt;
    if (kind == Transfer::Upload) return fault(driver_->write(found->second.buffer, bytes));
    if (kind == Transfer::Download) return fault(driver_->read(found->second.buffer, bytes));
    driver_->release(found->second.buffer);
    residents_.erase(found);
    return std::nullopt;
  }

 private:
  struct Resident {
    Buffer buffer = 0;
    u64 size = 0;
  };

  // A slice that has a buffer of its own for one launch.
  struct Copy {
    Buffer buffer = 0;
    std::span<u8> bytes;
    std::optional<Place> home;  // if it lies in a resident buffer
    bool is_written = false;
  };

  std::optional<LaunchFault> fault(const Problem& problem) const {
    if (!problem) return std::nullopt;
    return LaunchFault{.text = fmt::format("{}: {}", api_, *problem)};
  }

  std::optional<Place> resident_place(std::span<const u8> bytes) const {
    const auto after = residents_.upper_bound(bytes.data());
    if (bytes.empty() || after == residents_.begin()) return std::nullopt;
    const auto& [start, resident] = *std::prev(after);
    const auto offset = static_cast<u64>(bytes.data() - start);
    return offset + bytes.size() <= resident.size ? std::optional(Place{resident.buffer, offset}) : std::nullopt;
  }

  Problem bind(const Launch& launch, std::vector<Place>& places, std::vector<Copy>& copies) {
    for (const KernelParam& param : module_.kernels[launch.kernel].params) {
      if (!param.is_slice) continue;
      const std::span<u8> bytes = launch.slices[places.size() - 1];
      const std::optional<Place> home = resident_place(bytes);
      if (home && driver_->can_bind_at(home->offset)) {
        places.push_back(*home);
        continue;
      }
      Buffer buffer = 0;
      if (const Problem problem = driver_->allocate(padded_size(bytes.size()), buffer))
        return fmt::format("the {} bytes for `{}`: {}", bytes.size(), module_.names[param.name], *problem);
      places.push_back({buffer});
      copies.push_back({buffer, bytes, home, param.is_written});
      if (bytes.empty()) continue;
      if (Problem problem = home ? driver_->copy({buffer}, *home, bytes.size()) : driver_->write(buffer, bytes))
        return problem;
    }
    return std::nullopt;
  }

  Problem dispatch(const Launch& launch, std::span<const Place> places) {
    const u32 most = std::max(launch.blocks[1], launch.blocks[2]) <= kMostBlocksAcross ? INT32_MAX : kMostBlocksAcross;
    u64 count = 1;
    for (const u32 blocks : launch.blocks) count *= (blocks - 1) / most + 1;
    if (count > kMostDispatchesPerLaunch) return "the grid is too large";
    const Kernel& kernel = module_.kernels[launch.kernel];
    std::vector<u8> arguments(argument_buffer_bytes(kernel));
    std::ranges::copy(launch.arguments, arguments.begin());
    for (const GridRecord& grid : split_grid(launch.blocks, most)) {
      std::memcpy(&arguments[grid_offset(kernel)], &grid, sizeof grid);
      const auto blocks = [&](size_t axis) { return std::min(grid.blocks[axis] - grid.first[axis], most); };
      if (Problem problem = driver_->run({launch.kernel, {blocks(0), blocks(1), blocks(2)}, arguments, places}))
        return problem;
    }
    return std::nullopt;
  }

  std::string_view api_;
  const Module& module_;
  std::vector<EntryPoint> entries_;
  std::unique_ptr<Driver> driver_;
  std::map<const u8*, Resident> residents_;
  Buffer record_ = 0;
};

}  // namespace

std::unique_ptr<Device> make_driven_device(std::string_view api, const Module& module, std::vector<EntryPoint> entries,
                                           std::unique_ptr<Driver> driver) {
  return std::make_unique<DrivenDevice>(api, module, std::move(entries), std::move(driver));
}

}  // namespace nx::compute
