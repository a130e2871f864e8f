// runtime/host/vulkan/context.cpp: all bytes pass through one staging buffer, so a small launch is one submission.
#include "runtime/host/vulkan/context.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "runtime/host/vulkan/reconvergence.h"

namespace nx::vulkan {
namespace {

constexpr u64 kStagingBytes = u64{8} << 20;
constexpr VkBufferUsageFlags kEveryUse = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                         VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;

std::optional<u32> find_memory_type(const Adapter& adapter, u32 allowed, VkMemoryPropertyFlags flags, u64 size) {
  VkPhysicalDeviceMemoryProperties memory{};
  adapter.api->GetPhysicalDeviceMemoryProperties(adapter.handle, &memory);
  for (u32 i = 0; i < memory.memoryTypeCount; ++i) {
    const VkMemoryType& type = memory.memoryTypes[i];
    const bool fits = size <= memory.memoryHeaps[type.heapIndex].size;
    if ((allowed >> i & 1) != 0 && (type.propertyFlags & flags) == flags && fits) return i;
  }
  return std::nullopt;
}

}  // namespace

Context::Context(Adapter adapter) : adapter_(std::move(adapter)) {
  constexpr VkMemoryPropertyFlags kShared = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  void* mapped = nullptr;
  if (open_queue() && check(make_buffer(kStagingBytes, kShared, VK_MEMORY_PROPERTY_HOST_CACHED_BIT, staging_), "start"))
    check(api().MapMemory(device_, memories_[staging_], 0, VK_WHOLE_SIZE, 0, &mapped), "map memory");
  staged_ = static_cast<u8*>(mapped);
}

Context::~Context() {
  if (device_ == VK_NULL_HANDLE) return;
  for (const auto& [buffer, memory] : memories_) destroy_buffer(handle_of(buffer), memory);
  api().DestroyCommandPool(device_, pool_, nullptr);
  api().DestroyDevice(device_, nullptr);
}

bool Context::open_queue() {
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = adapter_.queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  // Unless it is robust, SwiftShader loads from a constant index even where no thread gets there.
  const VkPhysicalDeviceFeatures features{.robustBufferAccess = adapter_.type == VK_PHYSICAL_DEVICE_TYPE_CPU,
                                          .shaderFloat64 = adapter_.has_f64};
  const ReconvergenceFeature reconvergence;
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = adapter_.can_reconverge ? &reconvergence : nullptr,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = adapter_.can_reconverge ? 1U : 0U,
                                .ppEnabledExtensionNames = &kReconvergenceExtension,
                                .pEnabledFeatures = &features};
  if (!check(api().CreateDevice(adapter_.handle, &info, nullptr, &device_), "start")) return false;
  api().GetDeviceQueue(device_, adapter_.queue_family, 0, &queue_);
  const VkCommandPoolCreateInfo pool{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                     .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                     .queueFamilyIndex = adapter_.queue_family};
  if (!check(api().CreateCommandPool(device_, &pool, nullptr, &pool_), "start")) return false;
  const VkCommandBufferAllocateInfo commands{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool_, .commandBufferCount = 1};
  return check(api().AllocateCommandBuffers(device_, &commands, &commands_), "start");
}

bool Context::check(VkResult result, std::string_view action) {
  return result == VK_SUCCESS ? is_ok() : note(fmt::format("cannot {}: {}", action, explain(result)));
}

compute::Limits Context::limits() const {
  const VkPhysicalDeviceLimits& limits = adapter_.limits;
  return {std::to_array(limits.maxComputeWorkGroupCount), std::max<u64>(limits.minStorageBufferOffsetAlignment, 4),
          limits.maxStorageBufferRange};
}

compute::Problem Context::allocate(u64 size, Buffer& buffer) {
  const VkResult result = make_buffer(size, 0, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, buffer);
  return result == VK_SUCCESS ? std::nullopt : compute::Problem(explain(result));
}

VkResult Context::make_buffer(u64 size, VkMemoryPropertyFlags needed, VkMemoryPropertyFlags wished, Buffer& buffer) {
  const VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = kEveryUse};
  VkBuffer handle = VK_NULL_HANDLE;
  VkResult result = api().CreateBuffer(device_, &info, nullptr, &handle);
  if (result != VK_SUCCESS) return result;
  VkMemoryRequirements needs{};
  api().GetBufferMemoryRequirements(device_, handle, &needs);
  std::optional<u32> type = find_memory_type(adapter_, needs.memoryTypeBits, needed | wished, needs.size);
  if (!type) type = find_memory_type(adapter_, needs.memoryTypeBits, needed, needs.size);
  const VkMemoryAllocateInfo wanted{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                    .allocationSize = needs.size,
                                    .memoryTypeIndex = type.value_or(0)};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  result = type ? api().AllocateMemory(device_, &wanted, nullptr, &memory) : VK_ERROR_OUT_OF_DEVICE_MEMORY;
  if (result != VK_SUCCESS) memory = VK_NULL_HANDLE;  // a failed call may leave anything there
  if (result == VK_SUCCESS) result = api().BindBufferMemory(device_, handle, memory, 0);
  if (result != VK_SUCCESS) {
    destroy_buffer(handle, memory);
    return result;
  }
  buffer = reinterpret_cast<Buffer>(handle);
  memories_[buffer] = memory;
  return result;
}

void Context::destroy_buffer(VkBuffer handle, VkDeviceMemory memory) const {
  api().DestroyBuffer(device_, handle, nullptr);
  api().FreeMemory(device_, memory, nullptr);
}

void Context::release(Buffer buffer) { destroy_buffer(handle_of(buffer), memories_.extract(buffer).mapped()); }

VkCommandBuffer Context::next_command() {
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                       .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  if (is_ok() && !is_recording_) is_recording_ = check(api().BeginCommandBuffer(commands_, &begin), "record commands");
  if (!is_ok()) return VK_NULL_HANDLE;
  constexpr VkPipelineStageFlags kStages = VK_PIPELINE_STAGE_TRANSFER_BIT | VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT;
  const VkMemoryBarrier barrier{.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  api().CmdPipelineBarrier(commands_, kStages, kStages | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0, nullptr, 0,
                           nullptr);
  return commands_;
}

void Context::clear(Buffer buffer, u64 size) {
  if (VkCommandBuffer commands = next_command()) api().CmdFillBuffer(commands, handle_of(buffer), 0, size, 0);
}

void Context::copy(Place to, Place from, u64 size) {
  const VkBufferCopy region{from.offset, to.offset, size};
  if (VkCommandBuffer commands = next_command())
    api().CmdCopyBuffer(commands, handle_of(from.buffer), handle_of(to.buffer), 1, &region);
}

// Gives the offset of that many free bytes.
u64 Context::stage(u64 size) {
  if (staged_size_ + size > kStagingBytes) wait();
  return std::exchange(staged_size_, align_up(staged_size_ + size, 16));
}

void Context::write(Buffer to, std::span<const u8> bytes) {
  for (u64 done = 0; done < bytes.size() && is_ok(); done += kStagingBytes) {
    const u64 size = std::min(kStagingBytes, bytes.size() - done);
    const u64 offset = stage(size);
    std::memcpy(staged_ + offset, &bytes[done], size);
    copy({to, done}, {staging_, offset}, size);
  }
}

void Context::read(Buffer from, std::span<u8> bytes) {
  for (u64 done = 0; done < bytes.size() && is_ok(); done += kStagingBytes) {
    const u64 size = std::min(kStagingBytes, bytes.size() - done);
    const u64 offset = stage(size);
    copy({staging_, offset}, {from, done}, size);
    arrivals_.push_back({bytes.subspan(done, size), offset});
  }
}

void Context::wait() {
  if (is_recording_) {
    next_command();  // so that the host sees the last one's writes
    const VkSubmitInfo info{
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
    if (check(api().EndCommandBuffer(commands_), "record commands") &&
        check(api().QueueSubmit(queue_, 1, &info, VK_NULL_HANDLE), "run"))
      check(api().QueueWaitIdle(queue_), "run");
  }
  for (const Arrival& arrival : arrivals_) {
    if (is_ok()) std::memcpy(arrival.bytes.data(), staged_ + arrival.offset, arrival.bytes.size());
  }
  arrivals_.clear();
  staged_size_ = 0;
  is_recording_ = false;
}

}  // namespace nx::vulkan
