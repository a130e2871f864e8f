// tests/graphics/offscreen.h: a Vulkan device and one list of commands, for a program that draws once and exits.
// So nothing is released, and any failure throws.
#pragma once

#include <vulkan/vulkan_core.h>

#include <string_view>

namespace nx::offscreen {

void check(VkResult result);

// Calls one of the many functions that look like vkCreateBuffer.
template <typename Info, typename Handle>
Handle create(VkDevice device, VkResult (*make)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
              const Info& info) {
  Handle handle{};
  check(make(device, &info, nullptr, &handle));
  return handle;
}

struct Buffer {
  VkBuffer handle = VK_NULL_HANDLE;
  std::string_view bytes;  // mapped
};

// It is always in the general layout.
struct Image {
  VkImage handle = VK_NULL_HANDLE;
  VkImageView view = VK_NULL_HANDLE;
  VkExtent3D extent{};
};

class Gpu {
 public:
  // Takes the loader's first device.
  Gpu();

  VkDevice device() const { return device_; }
  VkCommandBuffer commands() const { return commands_; }

  Buffer make_buffer(std::string_view bytes) const;
  // The format has four bytes to a pixel.
  Image make_image(VkFormat format, uint32_t width, uint32_t height) const;
  void fill_image(const Image& image, std::string_view pixels) const;
  // The pixels arrive with `finish`.
  std::string_view read_image(const Image& image) const;
  // Runs the commands and waits.
  void finish() const;

 private:
  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags) const;
  void wait_for_writes() const;

  VkPhysicalDevice adapter_ = VK_NULL_HANDLE;
  VkDevice device_ = VK_NULL_HANDLE;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
};

}  // namespace nx::offscreen
