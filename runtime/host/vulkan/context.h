// runtime/host/vulkan/context.h: an open Vulkan device: its buffers, and one list of commands that run in order.
#pragma once

#include <optional>
#include <span>

#include "runtime/host/vulkan/api.h"
#include "support/integers.h"

namespace nx::vulkan {

struct Buffer {
  VkBuffer handle = VK_NULL_HANDLE;
  VkDeviceMemory memory = VK_NULL_HANDLE;
  u64 size = 0;  // whole words
};

struct Place {
  VkBuffer buffer = VK_NULL_HANDLE;
  u64 offset = 0;
};

// After the first failure nothing more runs, so a caller need only ask for the problem at the end.
class Context {
 public:
  explicit Context(Adapter adapter);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  ~Context();

  const Adapter& adapter() const { return adapter_; }
  const Api& api() const { return *adapter_.api; }
  VkDevice device() const { return device_; }

  bool is_ok() const { return !problem_; }
  bool check(VkResult result, std::string_view action);
  void fail(std::string problem);
  // Runs the commands and waits. Gives the first problem since the last time.
  std::optional<std::string> finish();

  // In the device's own memory, with any contents.
  Buffer allocate(u64 size);
  // No command may be waiting.
  void release(Buffer& buffer) const;

  // Where to record the next command, which sees all that the earlier ones wrote. Null after a failure.
  VkCommandBuffer next_command();
  void clear(const Buffer& buffer);
  void copy(Place to, Place from, u64 size);
  void upload(Place to, std::span<const u8> bytes);
  // The bytes arrive by the end of `finish`.
  void download(std::span<u8> bytes, Place from);

 private:
  struct Arrival {
    std::span<u8> bytes;
    u64 offset = 0;  // in the staging buffer
  };

  void open_queue();
  Buffer allocate(u64 size, VkMemoryPropertyFlags needed, VkMemoryPropertyFlags wished);
  u64 stage(u64 size);
  void submit();

  Adapter adapter_;
  VkDevice device_ = VK_NULL_HANDLE;
  VkQueue queue_ = VK_NULL_HANDLE;
  VkCommandPool pool_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  bool is_recording_ = false;
  Buffer staging_;
  u8* staged_ = nullptr;
  u64 staged_size_ = 0;
  std::vector<Arrival> arrivals_;
  std::optional<std::string> problem_;
};

}  // namespace nx::vulkan
