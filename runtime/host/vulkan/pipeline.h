// runtime/host/vulkan/pipeline.h: a kernel that the driver has compiled, with the bindings of ir/device/shader.h.
#pragma once

#include <array>

#include "runtime/host/vulkan/context.h"

namespace nx::vulkan {

class Pipeline {
 public:
  // A failure is the context's.
  Pipeline(Context& context, std::string_view spirv, const std::string& entry, u32 binding_count);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  // One for each binding. No dispatch may be waiting.
  void bind(std::span<const VkDescriptorBufferInfo> buffers);
  void dispatch(VkCommandBuffer commands, std::array<u32, 3> blocks) const;

 private:
  bool make_bindings(u32 count);
  void compile(std::string_view spirv, const std::string& entry);
  void create(std::span<const u32> words, const std::string& entry, VkPipelineCache cache);
  std::string contents_of(VkPipelineCache cache) const;

  Context& context_;
  VkDescriptorSetLayout set_layout_ = VK_NULL_HANDLE;
  VkDescriptorPool pool_ = VK_NULL_HANDLE;
  VkDescriptorSet set_ = VK_NULL_HANDLE;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  VkPipeline pipeline_ = VK_NULL_HANDLE;
  std::vector<VkWriteDescriptorSet> writes_;
};

}  // namespace nx::vulkan
