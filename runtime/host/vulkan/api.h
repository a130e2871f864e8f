// runtime/host/vulkan/api.h: the Vulkan functions in use, from libraries that are loaded at run time, and their
// devices.
#pragma once

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <memory>
#include <string>
#include <vector>

namespace nx::vulkan {

// clang-format off
#define NX_VULKAN_FUNCTIONS(F) \
  F(DestroyInstance) F(EnumeratePhysicalDevices) F(GetPhysicalDeviceProperties) F(GetPhysicalDeviceProperties2) \
  F(GetPhysicalDeviceMemoryProperties) F(GetPhysicalDeviceQueueFamilyProperties) F(CreateDevice) F(DestroyDevice) \
  F(GetDeviceQueue) F(QueueSubmit) F(QueueWaitIdle) F(CreateBuffer) F(DestroyBuffer) F(GetBufferMemoryRequirements) \
  F(AllocateMemory) F(FreeMemory) F(BindBufferMemory) F(MapMemory) F(CreateShaderModule) F(DestroyShaderModule) \
  F(CreateDescriptorSetLayout) F(DestroyDescriptorSetLayout) F(CreatePipelineLayout) F(DestroyPipelineLayout) \
  F(CreateComputePipelines) F(DestroyPipeline) F(CreateDescriptorPool) F(DestroyDescriptorPool) \
  F(AllocateDescriptorSets) F(UpdateDescriptorSets) F(CreateCommandPool) F(DestroyCommandPool) \
  F(AllocateCommandBuffers) F(BeginCommandBuffer) F(EndCommandBuffer) F(CmdCopyBuffer) F(CmdFillBuffer) \
  F(CmdPipelineBarrier) F(CmdBindPipeline) F(CmdBindDescriptorSets) F(CmdDispatch) \
  F(GetPhysicalDeviceFeatures) F(CreatePipelineCache) F(DestroyPipelineCache) F(GetPipelineCacheData) \
  F(CreateQueryPool) F(DestroyQueryPool) F(CmdResetQueryPool) F(CmdWriteTimestamp) F(GetQueryPoolResults) \
  F(EnumerateDeviceExtensionProperties)
// clang-format on

// An instance. Its library stays loaded, since a driver's threads may outlive it.
struct Api {
  Api() = default;
  Api(const Api&) = delete;
  Api& operator=(const Api&) = delete;
  ~Api();

  VkInstance instance = VK_NULL_HANDLE;
#define NX_VULKAN_MEMBER(name) PFN_vk##name name = nullptr;
  NX_VULKAN_FUNCTIONS(NX_VULKAN_MEMBER)
#undef NX_VULKAN_MEMBER
};

// A device that has Vulkan 1.1 and a queue for kernels.
struct Adapter {
  std::shared_ptr<const Api> api;
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  std::string name;
  std::string identity;  // of the device and its driver, as far as compiled code depends on them
  VkPhysicalDeviceType type = VK_PHYSICAL_DEVICE_TYPE_OTHER;
  VkPhysicalDeviceLimits limits{};
  bool has_f64 = false;
  bool can_reconverge = false;  // see reconvergence.h
  uint32_t queue_family = 0;
  uint32_t timestamp_bits = 0;  // 0 if that queue has no clock
  uint32_t lanes = 0;           // 0 if it lacks a subgroup operation that kernels use
  // Lavapipe before Mesa 25 silently ends a thread's loops after 65,535 iterations in all.
  bool cuts_loops_short = false;
};

struct Survey {
  std::vector<Adapter> adapters;  // the best first
  std::string problem;            // why there is none
};

Survey find_adapters();

std::string explain(VkResult result);

}  // namespace nx::vulkan
