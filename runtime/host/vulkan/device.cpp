// runtime/host/vulkan/device.cpp: binds a launch's slices and dispatches it. A kernel is compiled at its first launch.
#include "runtime/host/vulkan/device.h"

#include <fmt/core.h>

#include <cstring>

#include "runtime/host/vulkan/pipeline.h"

namespace nx::vulkan {
namespace {

constexpr u64 kMostDispatches = 1 << 16;
constexpr u64 kLargestKeptCopy = u64{64} << 20;

class VulkanDevice : public Device {
 public:
  VulkanDevice(const Module& module, std::vector<EntryPoint> entries, std::vector<std::string> modules,
               std::unique_ptr<Context> context)
      : module_(module),
        entries_(std::move(entries)),
        modules_(std::move(modules)),
        context_(std::move(context)),
        pipelines_(entries_.size()) {}

  ~VulkanDevice() override {
    for (Buffer& buffer : copies_) context_->release(buffer);
    for (Resident& resident : residents_) context_->release(resident.buffer);
  }

  const Module& module() const override { return module_; }

  std::optional<LaunchFault> launch(const Launch& launch) override {
    const Kernel& kernel = module_.kernels[launch.kernel];
    std::vector<VkDescriptorBufferInfo> bindings{copy_for(kArgumentsBinding, argument_buffer_bytes(kernel)),
                                                 copy_for(kTrapBinding, sizeof(TrapRecord))};
    std::vector<Copy> written;
    for (const KernelParam& param : kernel.params) {
      const auto binding = static_cast<u32>(bindings.size());
      if (param.is_slice)
        bindings.push_back(bind(param, binding, launch.slices[binding - kFirstSliceBinding], written));
    }
    const bool can_trap = !entries_[launch.kernel.index].sites.empty();
    if (can_trap) context_->clear(copies_[kTrapBinding]);
    if (const Pipeline* pipeline = pipeline_for(launch.kernel, static_cast<u32>(bindings.size()))) {
      pipeline->bind(bindings);
      dispatch(*pipeline, launch);
    }
    TrapRecord record;
    if (can_trap) context_->download({reinterpret_cast<u8*>(&record), sizeof record}, {copies_[kTrapBinding].handle});
    for (const Copy& copy : written) copy_back(copy);
    const std::optional<LaunchFault> fault = finish();
    for (Buffer& buffer : copies_) {
      if (buffer.size > kLargestKeptCopy) context_->release(buffer);
    }
    return fault ? fault : fault_of(entries_[launch.kernel.index], launch, record);
  }

  std::optional<LaunchFault> transfer(Transfer kind, std::span<u8> bytes) override {
    if (kind == Transfer::Create) {
      const Buffer buffer = context_->allocate(bytes.size());
      context_->clear(buffer);
      if (context_->is_ok()) residents_.push_back({buffer, bytes});
    } else if (const auto resident = resident_at(bytes); resident != residents_.end()) {
      if (kind == Transfer::Upload) context_->upload({resident->buffer.handle}, resident->bytes);
      if (kind == Transfer::Download) context_->download(resident->bytes, {resident->buffer.handle});
      if (kind == Transfer::Destroy) {
        context_->release(resident->buffer);
        residents_.erase(resident);
      }
    }
    return finish();
  }

 private:
  // A buffer of std/gpu.nx, and the host's memory that stands for it.
  struct Resident {
    Buffer buffer;
    std::span<u8> bytes;
  };

  // A slice in a buffer of its own, for one launch.
  struct Copy {
    Place place;
    std::span<u8> bytes;
    std::optional<Place> home;  // if it came from a resident
  };

  std::optional<LaunchFault> finish() {
    const std::optional<std::string> problem = context_->finish();
    if (!problem) return std::nullopt;
    return LaunchFault{.text = fmt::format("Vulkan on {}: {}", context_->adapter().name, *problem)};
  }

  std::vector<Resident>::iterator resident_at(std::span<u8> part) {
    return std::ranges::find_if(residents_, [&](const Resident& resident) {
      const std::span<u8> whole = resident.bytes;
      return !part.empty() && part.data() >= whole.data() && part.data() + part.size() <= whole.data() + whole.size();
    });
  }

  VkDescriptorBufferInfo copy_for(u32 binding, u64 size) {
    const u64 range = align_up(std::max<u64>(size, 1), 4);
    if (binding >= copies_.size()) copies_.resize(binding + 1);
    if (copies_[binding].size < range) {
      context_->release(copies_[binding]);
      copies_[binding] = context_->allocate(range);
    }
    return {copies_[binding].handle, 0, range};
  }

  // A part of a resident that starts where the device cannot bind it is copied, within the device.
  VkDescriptorBufferInfo bind(const KernelParam& param, u32 binding, std::span<u8> bytes, std::vector<Copy>& written) {
    const VkPhysicalDeviceLimits& limits = context_->adapter().limits;
    if (align_up(bytes.size(), 4) > limits.maxStorageBufferRange) {
      context_->fail(fmt::format("the slice for `{}` has {} bytes, and the device binds {} at most",
                                 module_.names[param.name], bytes.size(), limits.maxStorageBufferRange));
    }
    std::optional<Place> home;
    if (const auto resident = resident_at(bytes); resident != residents_.end()) {
      home = Place{resident->buffer.handle, static_cast<u64>(bytes.data() - resident->bytes.data())};
      if (home->offset % std::max<u64>(limits.minStorageBufferOffsetAlignment, 4) == 0)
        return {home->buffer, home->offset, align_up(bytes.size(), 4)};
    }
    const VkDescriptorBufferInfo copy = copy_for(binding, bytes.size());
    if (home) {
      context_->copy({copy.buffer}, *home, bytes.size());
    } else {
      context_->upload({copy.buffer}, bytes);
    }
    if (param.is_written) written.push_back({{copy.buffer}, bytes, home});
    return copy;
  }

  void copy_back(const Copy& copy) {
    if (copy.home) return context_->copy(*copy.home, copy.place, copy.bytes.size());
    context_->download(copy.bytes, copy.place);
  }

  const Pipeline* pipeline_for(KernelId kernel, u32 binding_count) {
    std::unique_ptr<Pipeline>& pipeline = pipelines_[kernel.index];
    if (pipeline || !context_->is_ok()) return pipeline.get();
    pipeline = std::make_unique<Pipeline>(*context_, modules_[modules_.size() == 1 ? 0 : kernel.index],
                                          entries_[kernel.index].name, binding_count);
    if (!context_->is_ok()) pipeline.reset();
    return pipeline.get();
  }

  void dispatch(const Pipeline& pipeline, const Launch& launch) {
    // The lowest limit among the axes that need one. A long row then stays one dispatch where the device allows.
    u32 most = INT32_MAX;
    for (u32 axis = 0; axis < 3; ++axis) {
      const u32 limit = context_->adapter().limits.maxComputeWorkGroupCount[axis];
      if (launch.blocks[axis] > limit) most = std::min(most, limit);
    }
    u64 count = 1;
    for (const u32 blocks : launch.blocks) count *= (blocks + most - 1) / most;
    if (count > kMostDispatches) return context_->fail("the grid is too large");
    const Kernel& kernel = module_.kernels[launch.kernel];
    std::vector<u8> arguments(argument_buffer_bytes(kernel));
    std::ranges::copy(launch.arguments, arguments.begin());
    for (const GridRecord& grid : split_grid(launch.blocks, most)) {
      std::memcpy(&arguments[grid_offset(kernel)], &grid, sizeof grid);
      context_->upload({copies_[kArgumentsBinding].handle}, arguments);
      const auto along = [&](u32 axis) { return std::min(grid.blocks[axis] - grid.first[axis], most); };
      pipeline.dispatch({along(0), along(1), along(2)});
    }
  }

  const Module& module_;
  std::vector<EntryPoint> entries_;
  std::vector<std::string> modules_;
  std::unique_ptr<Context> context_;
  std::vector<std::unique_ptr<Pipeline>> pipelines_;
  std::vector<Buffer> copies_;  // for each binding, kept from one launch to the next
  std::vector<Resident> residents_;
};

}  // namespace

std::unique_ptr<Device> make_device(const Module& module, std::vector<EntryPoint> entries,
                                    std::vector<std::string> modules, std::unique_ptr<Context> context) {
  return std::make_unique<VulkanDevice>(module, std::move(entries), std::move(modules), std::move(context));
}

}  // namespace nx::vulkan
