// runtime/host/vulkan/pipeline.cpp: each pipeline has one descriptor set, which every launch fills anew.
#include "runtime/host/vulkan/pipeline.h"

#include <fmt/core.h>

#include "runtime/host/compute/kernel_cache.h"
#include "runtime/host/vulkan/one_entry.h"
#include "runtime/host/vulkan/reconvergence.h"

namespace nx::vulkan {
namespace {

VkDescriptorType descriptor_type(u32 binding) {
  return binding == kArgumentsBinding ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

}  // namespace

Pipeline::Pipeline(Context& context, std::string_view spirv, const std::string& entry, u32 binding_count)
    : context_(context) {
  if (make_bindings(binding_count)) compile(spirv, entry);
}

Pipeline::~Pipeline() {
  const Api& api = context_.api();
  api.DestroyPipeline(context_.device(), pipeline_, nullptr);
  api.DestroyPipelineLayout(context_.device(), layout_, nullptr);
  api.DestroyDescriptorPool(context_.device(), pool_, nullptr);
  api.DestroyDescriptorSetLayout(context_.device(), set_layout_, nullptr);
}

bool Pipeline::make_bindings(u32 count) {
  const Api& api = context_.api();
  VkDevice device = context_.device();
  const auto check = [&](VkResult result) { return context_.check(result, "describe the bindings"); };
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  for (u32 i = 0; i < count; ++i) bindings.push_back({i, descriptor_type(i), 1, VK_SHADER_STAGE_COMPUTE_BIT});
  const VkDescriptorSetLayoutCreateInfo set_layout{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                   .bindingCount = count,
                                                   .pBindings = bindings.data()};
  const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1},
                                        {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, count - 1}};
  const VkDescriptorPoolCreateInfo pool{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1, .poolSizeCount = 2, .pPoolSizes = sizes};
  if (!check(api.CreateDescriptorSetLayout(device, &set_layout, nullptr, &set_layout_)) ||
      !check(api.CreateDescriptorPool(device, &pool, nullptr, &pool_)))
    return false;
  const VkDescriptorSetAllocateInfo set{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = pool_,
                                        .descriptorSetCount = 1,
                                        .pSetLayouts = &set_layout_};
  const VkPipelineLayoutCreateInfo layout{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1, .pSetLayouts = &set_layout_};
  return check(api.AllocateDescriptorSets(device, &set, &set_)) &&
         check(api.CreatePipelineLayout(device, &layout, nullptr, &layout_));
}

// Each kernel has a pipeline cache of its own, so that processes never need to merge theirs.
void Pipeline::compile(std::string_view spirv, const std::string& entry) {
  const Api& api = context_.api();
  std::vector<u32> words = keep_one_entry(spirv, entry);
  if (context_.adapter().can_reconverge) words = with_reconvergence(std::move(words));
  const std::string_view code(reinterpret_cast<const char*>(words.data()), words.size() * sizeof(u32));
  const std::string key = fmt::format("vulkan\n{}\n{}", context_.adapter().identity, code);
  const std::string known = compute::load_compiled(key).value_or("");
  const VkPipelineCacheCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                       .initialDataSize = known.size(),
                                       .pInitialData = known.data()};
  VkPipelineCache cache = VK_NULL_HANDLE;
  if (api.CreatePipelineCache(context_.device(), &info, nullptr, &cache) != VK_SUCCESS)
    return create(words, entry, VK_NULL_HANDLE);
  create(words, entry, cache);
  // Drivers for the CPU keep nothing there but the header.
  const std::string compiled = context_.is_ok() ? contents_of(cache) : "";
  if (compiled.size() > std::max(known.size(), sizeof(VkPipelineCacheHeaderVersionOne)))
    compute::store_compiled(key, compiled);
  api.DestroyPipelineCache(context_.device(), cache, nullptr);
}

std::string Pipeline::contents_of(VkPipelineCache cache) const {
  const Api& api = context_.api();
  size_t size = 0;
  if (api.GetPipelineCacheData(context_.device(), cache, &size, nullptr) != VK_SUCCESS) return "";
  std::string bytes(size, '\0');
  if (api.GetPipelineCacheData(context_.device(), cache, &size, bytes.data()) != VK_SUCCESS) return "";
  return bytes.substr(0, size);
}

void Pipeline::create(std::span<const u32> words, const std::string& entry, VkPipelineCache cache) {
  const Api& api = context_.api();
  const std::string action = "compile `" + entry + "`";
  const VkShaderModuleCreateInfo source{
      .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = words.size_bytes(), .pCode = words.data()};
  VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                   .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                             .pName = entry.c_str()},
                                   .layout = layout_};
  if (!context_.check(api.CreateShaderModule(context_.device(), &source, nullptr, &info.stage.module), action)) return;
  context_.check(api.CreateComputePipelines(context_.device(), cache, 1, &info, nullptr, &pipeline_), action);
  api.DestroyShaderModule(context_.device(), info.stage.module, nullptr);
}

void Pipeline::bind(std::span<const VkDescriptorBufferInfo> buffers) {
  writes_.clear();
  for (u32 i = 0; i < buffers.size(); ++i) {
    writes_.push_back({.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                       .dstSet = set_,
                       .dstBinding = i,
                       .descriptorCount = 1,
                       .descriptorType = descriptor_type(i),
                       .pBufferInfo = &buffers[i]});
  }
  context_.api().UpdateDescriptorSets(context_.device(), static_cast<u32>(writes_.size()), writes_.data(), 0, nullptr);
}

void Pipeline::dispatch(VkCommandBuffer commands, std::array<u32, 3> blocks) const {
  const Api& api = context_.api();
  api.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_);
  api.CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &set_, 0, nullptr);
  api.CmdDispatch(commands, blocks[0], blocks[1], blocks[2]);
}

}  // namespace nx::vulkan
