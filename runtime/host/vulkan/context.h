// runtime/host/vulkan/context.h: an open Vulkan device: its buffers, and one list of commands that run in order.
#pragma once

#include <map>

#include "runtime/host/compute/driver.h"
#include "runtime/host/vulkan/api.h"

namespace nx::vulkan {

using compute::Buffer;
using compute::Place;

// NOLINTNEXTLINE(performance-no-int-to-ptr): a Buffer is that handle
inline VkBuffer handle_of(Buffer buffer) { return reinterpret_cast<VkBuffer>(buffer); }

// All of a driver but its kernels.
class Context : public compute::Driver {
 public:
  explicit Context(Adapter adapter);
  ~Context() override;

  const Adapter& adapter() const { return adapter_; }
  const Api& api() const { return *adapter_.api; }
  VkDevice device() const { return device_; }

  // Notes a failure, and gives `is_ok`.
  bool check(VkResult result, std::string_view action);
  // Where to record the next command, which sees all that the earlier ones wrote. Null after a failure.
  VkCommandBuffer next_command();

  compute::Limits limits() const override;
  compute::Problem allocate(u64 size, Buffer& buffer) override;
  void release(Buffer buffer) override;
  void clear(Buffer buffer, u64 size) override;
  void write(Buffer to, std::span<const u8> bytes) override;
  void read(Buffer from, std::span<u8> bytes) override;
  void copy(Place to, Place from, u64 size) override;

 private:
  struct Arrival {
    std::span<u8> bytes;
    u64 offset = 0;  // in the staging buffer
  };

  bool open_queue();
  VkResult make_buffer(u64 size, VkMemoryPropertyFlags needed, VkMemoryPropertyFlags wished, Buffer& buffer);
  void destroy_buffer(VkBuffer handle, VkDeviceMemory memory) const;
  u64 stage(u64 size);
  void wait() override;

  Adapter adapter_;
  VkDevice device_ = VK_NULL_HANDLE;
  VkQueue queue_ = VK_NULL_HANDLE;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  bool is_recording_ = false;
  std::map<Buffer, VkDeviceMemory> memories_;
  Buffer staging_ = 0;
  u8* staged_ = nullptr;
  u64 staged_size_ = 0;
  std::vector<Arrival> arrivals_;
};

}  // namespace nx::vulkan
