#include "tests/graphics/offscreen.h"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace nx::offscreen {
namespace {

constexpr VkPipelineStageFlags kAllStages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
constexpr VkAccessFlags kAnyAccess = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;

VkBufferImageCopy all_pixels(const Image& image) {
  return {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = image.extent};
}

}  // namespace

void check(VkResult result) {
  if (result < 0) throw std::runtime_error("Vulkan reports error " + std::to_string(result));
}

Gpu::Gpu() {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo start{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  check(vkCreateInstance(&start, nullptr, &instance));
  uint32_t count = 1;
  check(vkEnumeratePhysicalDevices(instance, &count, &adapter_));
  if (count == 0) throw std::runtime_error("Vulkan has no device");

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1, .pQueuePriorities = &priority};
  const VkDeviceCreateInfo open{
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
  check(vkCreateDevice(adapter_, &open, nullptr, &device_));

  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
  const VkCommandBufferAllocateInfo commands{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                             .commandPool = create(device_, vkCreateCommandPool, pool),
                                             .commandBufferCount = 1};
  check(vkAllocateCommandBuffers(device_, &commands, &commands_));
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands_, &begin));
}

VkDeviceMemory Gpu::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags flags) const {
  VkPhysicalDeviceMemoryProperties memory{};
  vkGetPhysicalDeviceMemoryProperties(adapter_, &memory);
  for (uint32_t i = 0; i < memory.memoryTypeCount; ++i) {
    if ((needs.memoryTypeBits >> i & 1) == 0 || (memory.memoryTypes[i].propertyFlags & flags) != flags) continue;
    return create(device_, vkAllocateMemory, {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size, i});
  }
  throw std::runtime_error("the device has no such memory");
}

Buffer Gpu::make_buffer(std::string_view bytes) const {
  constexpr VkBufferUsageFlags kUses = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                       VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                       VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT;
  VkBuffer buffer =
      create(device_, vkCreateBuffer,
             {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = bytes.size() / 4 * 4 + 4, .usage = kUses});
  VkMemoryRequirements needs{};
  vkGetBufferMemoryRequirements(device_, buffer, &needs);
  VkDeviceMemory memory = allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  check(vkBindBufferMemory(device_, buffer, memory, 0));
  void* mapped = nullptr;
  check(vkMapMemory(device_, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
  std::ranges::copy(bytes, static_cast<char*>(mapped));
  return {buffer, {static_cast<const char*>(mapped), bytes.size()}};
}

Image Gpu::make_image(VkFormat format, uint32_t width, uint32_t height) const {
  constexpr VkImageUsageFlags kColourUses = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                                            VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
  constexpr VkImageUsageFlags kDepthUses = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
  const bool is_depth = format == VK_FORMAT_D32_SFLOAT;
  Image image{.extent = {width, height, 1}};
  image.handle = create(device_, vkCreateImage,
                        {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                         .imageType = VK_IMAGE_TYPE_2D,
                         .format = format,
                         .extent = image.extent,
                         .mipLevels = 1,
                         .arrayLayers = 1,
                         .samples = VK_SAMPLE_COUNT_1_BIT,
                         .usage = is_depth ? kDepthUses : kColourUses});
  VkMemoryRequirements needs{};
  vkGetImageMemoryRequirements(device_, image.handle, &needs);
  check(vkBindImageMemory(device_, image.handle, allocate(needs, 0), 0));

  const VkImageAspectFlags aspect = is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
  const VkImageSubresourceRange whole{aspect, 0, 1, 0, 1};
  image.view = create(device_, vkCreateImageView,
                      {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                       .image = image.handle,
                       .viewType = VK_IMAGE_VIEW_TYPE_2D,
                       .format = format,
                       .subresourceRange = whole});
  const VkImageMemoryBarrier layout{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .dstAccessMask = kAnyAccess,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .image = image.handle,
                                    .subresourceRange = whole};
  vkCmdPipelineBarrier(commands_, kAllStages, kAllStages, 0, 0, nullptr, 0, nullptr, 1, &layout);
  return image;
}

void Gpu::wait_for_writes() const {
  const VkMemoryBarrier barrier{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, kAnyAccess, kAnyAccess};
  vkCmdPipelineBarrier(commands_, kAllStages, kAllStages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, nullptr, 0,
                       nullptr);
}

void Gpu::fill_image(const Image& image, std::string_view pixels) const {
  const VkBufferImageCopy region = all_pixels(image);
  vkCmdCopyBufferToImage(commands_, make_buffer(pixels).handle, image.handle, VK_IMAGE_LAYOUT_GENERAL, 1, &region);
  wait_for_writes();
}

std::string_view Gpu::read_image(const Image& image) const {
  const Buffer pixels = make_buffer(std::string(size_t{4} * image.extent.width * image.extent.height, '\0'));
  const VkBufferImageCopy region = all_pixels(image);
  wait_for_writes();
  vkCmdCopyImageToBuffer(commands_, image.handle, VK_IMAGE_LAYOUT_GENERAL, pixels.handle, 1, &region);
  return pixels.bytes;
}

void Gpu::finish() const {
  wait_for_writes();
  check(vkEndCommandBuffer(commands_));
  VkQueue queue = VK_NULL_HANDLE;
  vkGetDeviceQueue(device_, 0, 0, &queue);
  const VkSubmitInfo work{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
  check(vkQueueSubmit(queue, 1, &work, VK_NULL_HANDLE));
  check(vkQueueWaitIdle(queue));
}

}  // namespace nx::offscreen
