// A libvulkan.so.1 in front of SwiftShader. It adds failures, a steady clock and a pipeline cache that holds something.
#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <vulkan/vulkan_core.h>

#include "mock.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define REAL(name) ((PFN_vk##name)find_real(the_instance, "vk" #name))

static const char kCompiled[64] = "the mock's machine code";
static PFN_vkGetInstanceProcAddr find_real;
static VkInstance the_instance;

static VkResult EnumeratePhysicalDevices(VkInstance instance, uint32_t* count, VkPhysicalDevice* devices) {
  if (!fails(__func__)) return REAL(EnumeratePhysicalDevices)(instance, count, devices);
  *count = 0;
  return VK_SUCCESS;
}

static void GetPhysicalDeviceProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties* about) {
  REAL(GetPhysicalDeviceProperties)(device, about);
  strcpy(about->deviceName, "Mock 0");
  about->limits.timestampPeriod = 2.5F;
  about->limits.maxComputeWorkGroupCount[1] = 65535;
  if (getenv("MOCK_VERSION") != NULL) about->driverVersion = atoi(getenv("MOCK_VERSION"));
}

// With $MOCK_MODULE, it claims that lanes can reconverge, and puts the first shader into that file in place of running
// it.
static const VkExtensionProperties kReconvergence = {"VK_KHR_shader_maximal_reconvergence", 1};

static VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice device, const char* layer, uint32_t* count,
                                                   VkExtensionProperties* extensions) {
  *count = getenv("MOCK_MODULE") != NULL;
  if (*count != 0 && extensions != NULL) *extensions = kReconvergence;
  return VK_SUCCESS;
}

static VkResult CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo* info,
                                   const VkAllocationCallbacks* allocator, VkShaderModule* module) {
  if (getenv("MOCK_MODULE") == NULL) return REAL(CreateShaderModule)(device, info, allocator, module);
  FILE* file = fopen(getenv("MOCK_MODULE"), "w");
  fwrite(info->pCode, 1, info->codeSize, file);
  fclose(file);
  return VK_ERROR_UNKNOWN;
}

static VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                             const VkAllocationCallbacks* allocator, VkDevice* device) {
  MAY_FAIL_WITH(VK_ERROR_OUT_OF_DEVICE_MEMORY);
  const bool reconverges = getenv("MOCK_MODULE") != NULL;
  assert(info->enabledExtensionCount == reconverges && (info->pNext != NULL) == reconverges);
  assert(!reconverges || strcmp(info->ppEnabledExtensionNames[0], kReconvergence.extensionName) == 0);
  VkDeviceCreateInfo plain = *info;
  plain.pNext = NULL;
  plain.enabledExtensionCount = 0;
  return REAL(CreateDevice)(physical, &plain, allocator, device);
}

static VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo* info,
                               const VkAllocationCallbacks* allocator, VkDeviceMemory* memory) {
  if (fails(__func__) || info->allocationSize > kMostBytes) return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  return REAL(AllocateMemory)(device, info, allocator, memory);
}

static VkResult CreatePipelineCache(VkDevice device, const VkPipelineCacheCreateInfo* info,
                                    const VkAllocationCallbacks* allocator, VkPipelineCache* cache) {
  if (info->initialDataSize != 0) {
    assert(info->initialDataSize == sizeof kCompiled && memcmp(info->pInitialData, kCompiled, sizeof kCompiled) == 0);
    if (fails("CreatePipelineCacheWithData")) return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
  return REAL(CreatePipelineCache)(device, &(VkPipelineCacheCreateInfo){.sType = info->sType}, allocator, cache);
}

static VkResult GetPipelineCacheData(VkDevice device, VkPipelineCache cache, size_t* size, void* data) {
  assert(data == NULL || *size >= sizeof kCompiled);
  if (data != NULL) memcpy(data, kCompiled, sizeof kCompiled);
  *size = sizeof kCompiled;
  return VK_SUCCESS;
}

static VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo* infos, const VkAllocationCallbacks* allocator,
                                       VkPipeline* pipelines) {
  MAY_FAIL_WITH(VK_ERROR_UNKNOWN);
  return REAL(CreateComputePipelines)(device, cache, count, infos, allocator, pipelines);
}

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo* infos, VkFence fence) {
  MAY_FAIL_WITH(VK_ERROR_DEVICE_LOST);
  return REAL(QueueSubmit)(queue, count, infos, fence);
}

static VkResult GetQueryPoolResults(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count, size_t size,
                                    void* data, VkDeviceSize stride, VkQueryResultFlags flags) {
  const VkResult result = REAL(GetQueryPoolResults)(device, pool, first, count, size, data, stride, flags);
  uint64_t* ticks = data;
  assert(result == VK_SUCCESS && count == 2 && ticks[1] >= ticks[0]);
  ticks[1] = ticks[0] + kKernelNanoseconds * 2 / 5;
  return result;
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char* name) {
  if (find_real == NULL) {
    void* library = dlopen("/usr/lib/chromium/libvk_swiftshader.so", RTLD_NOW | RTLD_LOCAL);
    find_real = (PFN_vkGetInstanceProcAddr)dlsym(library, "vkGetInstanceProcAddr");
  }
  the_instance = instance;
#define OFFER(function) \
  if (strcmp(name, "vk" #function) == 0) return (PFN_vkVoidFunction)function
  OFFER(EnumeratePhysicalDevices);
  OFFER(GetPhysicalDeviceProperties);
  OFFER(EnumerateDeviceExtensionProperties);
  OFFER(CreateShaderModule);
  OFFER(CreateDevice);
  OFFER(AllocateMemory);
  OFFER(CreatePipelineCache);
  OFFER(GetPipelineCacheData);
  OFFER(CreateComputePipelines);
  OFFER(QueueSubmit);
  OFFER(GetQueryPoolResults);
  return find_real(instance, name);
}
