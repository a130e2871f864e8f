// runtime/host/vulkan/api.cpp: finds the system's Vulkan devices, and Chromium's SwiftShader if there is no GPU.
#include "runtime/host/vulkan/api.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "runtime/host/vulkan/reconvergence.h"

namespace nx::vulkan {
namespace {

constexpr const char* kLoader = "libvulkan.so.1";
// It exports the whole API, and no loader knows of it.
constexpr const char* kSwiftShader = "/usr/lib/chromium/libvk_swiftshader.so";

// Mesa's layer for choosing a device complains on stderr where there is no desktop session.
class QuietMesa {
 public:
  QuietMesa() : is_needed_(std::getenv("XDG_RUNTIME_DIR") == nullptr && std::getenv(kSwitch) == nullptr) {
    if (is_needed_) setenv(kSwitch, "1", 0);
  }
  ~QuietMesa() {
    if (is_needed_) unsetenv(kSwitch);
  }

 private:
  static constexpr const char* kSwitch = "NODEVICE_SELECT";
  bool is_needed_;
};

std::shared_ptr<const Api> open_api(const char* path, std::string& problem) {
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  const auto find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      library != nullptr ? dlsym(library, "vkGetInstanceProcAddr") : nullptr);
  if (find == nullptr) {
    problem = dlerror();
    return nullptr;
  }
  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "nxc", .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  auto api = std::make_shared<Api>();
  const VkResult result =
      reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"))(&info, nullptr, &api->instance);
  if (result != VK_SUCCESS) {
    problem = explain(result);
    return nullptr;
  }
#define NX_VULKAN_LOAD(name) api->name = reinterpret_cast<PFN_vk##name>(find(api->instance, "vk" #name));
  NX_VULKAN_FUNCTIONS(NX_VULKAN_LOAD)
#undef NX_VULKAN_LOAD
  return api;
}

bool find_compute_family(Adapter& adapter) {
  uint32_t count = 0;
  adapter.api->GetPhysicalDeviceQueueFamilyProperties(adapter.handle, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  adapter.api->GetPhysicalDeviceQueueFamilyProperties(adapter.handle, &count, families.data());
  for (uint32_t i = 0; i < count; ++i) {
    if ((families[i].queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) continue;
    adapter.queue_family = i;
    adapter.timestamp_bits = families[i].timestampValidBits;
    return true;
  }
  return false;
}

uint32_t count_lanes(const Api& api, VkPhysicalDevice handle) {
  constexpr VkSubgroupFeatureFlags kWanted = VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT |
                                             VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
  VkPhysicalDeviceSubgroupProperties subgroups{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  VkPhysicalDeviceProperties2 properties{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &subgroups};
  api.GetPhysicalDeviceProperties2(handle, &properties);
  const uint32_t lanes = subgroups.subgroupSize;
  return (subgroups.supportedOperations & kWanted) == kWanted && lanes >= 4 && lanes <= 64 ? lanes : 0;
}

bool has_extension(const Api& api, VkPhysicalDevice handle, std::string_view name) {
  uint32_t count = 0;
  if (api.EnumerateDeviceExtensionProperties(handle, nullptr, &count, nullptr) != VK_SUCCESS) return false;
  std::vector<VkExtensionProperties> extensions(count);
  if (api.EnumerateDeviceExtensionProperties(handle, nullptr, &count, extensions.data()) < 0) return false;
  return std::ranges::any_of(extensions, [&](const VkExtensionProperties& one) { return one.extensionName == name; });
}

void add_adapters(const char* path, std::vector<Adapter>& adapters, std::string& problem) {
  const std::shared_ptr<const Api> api = open_api(path, problem);
  if (!api) return;
  problem = "no driver has a device with Vulkan 1.1";
  uint32_t count = 0;
  if (api->EnumeratePhysicalDevices(api->instance, &count, nullptr) != VK_SUCCESS) return;
  std::vector<VkPhysicalDevice> handles(count);
  if (api->EnumeratePhysicalDevices(api->instance, &count, handles.data()) < 0) return;
  handles.resize(count);
  for (VkPhysicalDevice handle : handles) {
    VkPhysicalDeviceProperties about{};
    api->GetPhysicalDeviceProperties(handle, &about);
    Adapter adapter{
        .api = api, .handle = handle, .name = about.deviceName, .type = about.deviceType, .limits = about.limits};
    if (about.apiVersion < VK_API_VERSION_1_1 || !find_compute_family(adapter)) continue;
    adapter.identity = fmt::format("{:x} {:x} {:x} ", about.vendorID, about.deviceID, about.driverVersion);
    adapter.identity.append(std::begin(about.pipelineCacheUUID), std::end(about.pipelineCacheUUID));
    VkPhysicalDeviceFeatures features{};
    api->GetPhysicalDeviceFeatures(handle, &features);
    adapter.has_f64 = features.shaderFloat64 == VK_TRUE;
    adapter.can_reconverge = has_extension(*api, handle, kReconvergenceExtension);
    adapter.lanes = count_lanes(*api, handle);
    adapter.cuts_loops_short = adapter.name.starts_with("llvmpipe") && VK_API_VERSION_MAJOR(about.driverVersion) < 25;
    adapters.push_back(std::move(adapter));
  }
}

int rank(const Adapter& adapter) {
  if (adapter.type == VK_PHYSICAL_DEVICE_TYPE_CPU) return adapter.cuts_loops_short ? 3 : 2;
  return adapter.type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 0 : 1;
}

}  // namespace

Api::~Api() {
  if (DestroyInstance != nullptr) DestroyInstance(instance, nullptr);
}

Survey find_adapters() {
  const QuietMesa quiet;
  Survey survey;
  add_adapters(kLoader, survey.adapters, survey.problem);
  const bool has_chosen_drivers =
      std::getenv("VK_DRIVER_FILES") != nullptr || std::getenv("VK_ICD_FILENAMES") != nullptr;
  const auto is_cpu = [](const Adapter& adapter) { return adapter.type == VK_PHYSICAL_DEVICE_TYPE_CPU; };
  std::string ignored;
  if (!has_chosen_drivers && std::ranges::all_of(survey.adapters, is_cpu))
    add_adapters(kSwiftShader, survey.adapters, ignored);
  std::ranges::stable_sort(survey.adapters, {}, rank);
  return survey;
}

std::string explain(VkResult result) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY: return "the host is out of memory";
    case VK_ERROR_OUT_OF_DEVICE_MEMORY: return "the device is out of memory";
    case VK_ERROR_TOO_MANY_OBJECTS: return "the device has too many buffers";
    case VK_ERROR_INITIALIZATION_FAILED: return "the driver could not start";
    case VK_ERROR_DEVICE_LOST: return "the device was lost; a kernel may have run for too long, or faulted";
    case VK_ERROR_INCOMPATIBLE_DRIVER: return "no driver was found";
    default: return fmt::format("the driver reports error {}", static_cast<int>(result));
  }
}

}  // namespace nx::vulkan
