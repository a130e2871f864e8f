// runtime/host/vulkan/reconvergence.h: Nx promises that lanes meet again after a branch or a loop. Vulkan promises it
// only with an extension, and without that NVIDIA's lanes do drift. A module that asks for it loads nowhere else, so it
// is the host that asks, once it knows the device. Debian 12's headers are older than the extension.
#pragma once

#include <vector>

#include "runtime/host/vulkan/api.h"
#include "support/integers.h"

namespace nx::vulkan {

inline constexpr const char* kReconvergenceExtension = "VK_KHR_shader_maximal_reconvergence";

// VkPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR. Every device with the extension has the feature.
struct ReconvergenceFeature {
  u32 structure_type = 1'000'434'000;
  void* next = nullptr;
  VkBool32 is_enabled = VK_TRUE;
};

// The module must be valid, with one entry point. One without subgroup operations cannot tell, and stays as it is.
std::vector<u32> with_reconvergence(std::vector<u32> module);

}  // namespace nx::vulkan
