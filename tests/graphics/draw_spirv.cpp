// draw_spirv FOLDER SIZE INSTANCES: draws through Vulkan what examples/mesh/draw.mjs has drawn through WebGPU, and
// fails if a channel of a pixel differs by more than 1. FOLDER holds that program's files, and also stages.spv and
// its description, stages.json.
#include <fmt/core.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/graphics/offscreen.h"

namespace nx::offscreen {
namespace {

using Json = nlohmann::json;

constexpr VkFormat kColourFormat = VK_FORMAT_R8G8B8A8_UNORM;

std::string read_file(const std::string& name) {
  std::ifstream file(name, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + name);
  return (std::ostringstream() << file.rdbuf()).str();
}

std::string data_of(const Json& item, const std::string& suffix = "") {
  return read_file(item["name"].get<std::string>() + suffix + ".bin");
}

uint32_t count_of(const auto& items) { return static_cast<uint32_t>(items.size()); }

// From WebGPU's name, such as "sint32x2".
VkFormat attribute_format(const std::string& name) {
  const int lanes = name.ends_with("32") ? 1 : name.back() - '0';
  const VkFormat one = name[0] == 'u' ? VK_FORMAT_R32_UINT : name[0] == 's' ? VK_FORMAT_R32_SINT : VK_FORMAT_R32_SFLOAT;
  return static_cast<VkFormat>(one + (lanes - 1) * (VK_FORMAT_R32G32_UINT - VK_FORMAT_R32_UINT));
}

struct Binding {
  uint32_t number = 0;
  VkDescriptorType type{};
  VkDescriptorBufferInfo buffer{};
  VkDescriptorImageInfo image{};
};

Binding bind_buffer(const Gpu& gpu, uint32_t number, VkDescriptorType type, std::string_view bytes) {
  return {number, type, {gpu.make_buffer(bytes).handle, 0, VK_WHOLE_SIZE}};
}

Binding bind_resource(const Gpu& gpu, const Json& resource) {
  if (resource["kind"] == "sampler") {
    const VkSamplerCreateInfo smooth{
        .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .magFilter = VK_FILTER_LINEAR, .minFilter = VK_FILTER_LINEAR};
    return {resource["binding"], VK_DESCRIPTOR_TYPE_SAMPLER, {}, {create(gpu.device(), vkCreateSampler, smooth)}};
  }
  const std::string texels = data_of(resource);
  uint32_t width = 0;
  std::memcpy(&width, data_of(resource, "_width").data(), sizeof width);
  const Image image = gpu.make_image(kColourFormat, width, count_of(texels) / 4 / width);
  gpu.fill_image(image, texels);
  return {resource["binding"], VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, {}, {{}, image.view, VK_IMAGE_LAYOUT_GENERAL}};
}

std::vector<Binding> bindings_of(const Gpu& gpu, const Json& stage) {
  std::vector<Binding> bindings;
  std::string arguments(stage["arguments"]["size"].get<size_t>(), '\0');
  for (const Json& param : stage["params"]) {
    const std::string bytes = data_of(param);
    if (!param.contains("binding")) {
      arguments.replace(param["offset"].get<size_t>(), bytes.size(), bytes);
      continue;
    }
    const uint64_t length = bytes.size() / param["elementSize"].get<size_t>();
    std::memcpy(&arguments[param["lengthOffset"].get<size_t>()], &length, sizeof length);
    bindings.push_back(bind_buffer(gpu, param["binding"], VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, bytes));
  }
  bindings.push_back(bind_buffer(gpu, stage["arguments"]["binding"], VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, arguments));
  for (const Json& resource : stage["resources"]) bindings.push_back(bind_resource(gpu, resource));
  return bindings;
}

VkDescriptorSet make_set(VkDevice device, const std::vector<Binding>& bindings, VkDescriptorSetLayout& layout) {
  std::vector<VkDescriptorSetLayoutBinding> entries;
  std::vector<VkDescriptorPoolSize> sizes;
  for (const Binding& binding : bindings) {
    entries.push_back({binding.number, binding.type, 1, VK_SHADER_STAGE_ALL_GRAPHICS});
    sizes.push_back({binding.type, 1});
  }
  layout = create(device, vkCreateDescriptorSetLayout,
                  {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, count_of(entries), entries.data()});
  VkDescriptorPool pool =
      create(device, vkCreateDescriptorPool,
             {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 1, count_of(sizes), sizes.data()});
  const VkDescriptorSetAllocateInfo one{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 1, &layout};
  VkDescriptorSet set = VK_NULL_HANDLE;
  check(vkAllocateDescriptorSets(device, &one, &set));
  for (const Binding& binding : bindings) {
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set,
                                     .dstBinding = binding.number,
                                     .descriptorCount = 1,
                                     .descriptorType = binding.type,
                                     .pImageInfo = &binding.image,
                                     .pBufferInfo = &binding.buffer};
    vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
  }
  return set;
}

class Drawing {
 public:
  Drawing(const Json& stages, uint32_t size) : size_(size) {
    for (const Json& stage : stages) (stage["stage"] == "vertex" ? vertex_ : fragment_) = stage;
  }

  // Gives the number of channels that differ.
  size_t draw_and_compare(uint32_t instances) {
    VkPipelineLayout layout = bind_stages();
    VkRenderPass pass = begin_pass();
    vkCmdBindPipeline(gpu_.commands(), VK_PIPELINE_BIND_POINT_GRAPHICS, make_pipeline(layout, pass));
    const VkDeviceSize start = 0;
    const Buffer vertices = gpu_.make_buffer(read_file("vertices.bin"));
    const Buffer indices = gpu_.make_buffer(read_file("indices.bin"));
    vkCmdBindVertexBuffers(gpu_.commands(), 0, 1, &vertices.handle, &start);
    vkCmdBindIndexBuffer(gpu_.commands(), indices.handle, 0, VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexed(gpu_.commands(), count_of(indices.bytes) / 4, instances, 0, 0, 0);
    vkCmdEndRenderPass(gpu_.commands());
    std::vector<std::string_view> images;
    for (const Image& target : targets_) images.push_back(gpu_.read_image(target));
    gpu_.finish();
    size_t wrong = 0;
    for (size_t i = 0; i < images.size(); ++i) wrong += count_differences(fragment_["outputs"][i]["name"], images[i]);
    return wrong;
  }

 private:
  VkPipelineLayout bind_stages() {
    std::array<VkDescriptorSetLayout, 2> layouts{};
    std::array<VkDescriptorSet, 2> sets{};
    for (const Json& stage : {vertex_, fragment_}) {
      const size_t group = stage["group"];
      sets.at(group) = make_set(gpu_.device(), bindings_of(gpu_, stage), layouts.at(group));
    }
    VkPipelineLayout layout = create(gpu_.device(), vkCreatePipelineLayout,
                                     {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 2, layouts.data()});
    vkCmdBindDescriptorSets(gpu_.commands(), VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 2, sets.data(), 0, nullptr);
    return layout;
  }

  // The depth follows the colour targets.
  VkRenderPass begin_pass() {
    const uint32_t colours = count_of(fragment_["outputs"]);
    std::vector<VkAttachmentDescription> attachments;
    std::vector<VkAttachmentReference> references;
    std::vector<VkImageView> views;
    for (uint32_t i = 0; i <= colours; ++i) {
      const VkFormat format = i < colours ? kColourFormat : VK_FORMAT_D32_SFLOAT;
      attachments.push_back({.format = format,
                             .samples = VK_SAMPLE_COUNT_1_BIT,
                             .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                             .initialLayout = VK_IMAGE_LAYOUT_GENERAL,
                             .finalLayout = VK_IMAGE_LAYOUT_GENERAL});
      references.push_back({i, VK_IMAGE_LAYOUT_GENERAL});
      const Image image = gpu_.make_image(format, size_, size_);
      views.push_back(image.view);
      if (i < colours) targets_.push_back(image);
    }
    const VkSubpassDescription subpass{.colorAttachmentCount = colours,
                                       .pColorAttachments = references.data(),
                                       .pDepthStencilAttachment = &references.back()};
    VkRenderPass pass =
        create(gpu_.device(), vkCreateRenderPass,
               {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, colours + 1, attachments.data(), 1, &subpass});
    VkFramebuffer frame = create(
        gpu_.device(), vkCreateFramebuffer,
        {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass, colours + 1, views.data(), size_, size_, 1});
    std::vector<VkClearValue> clears(colours + 1);
    clears.back().depthStencil.depth = 1;
    const VkRenderPassBeginInfo begin{
        VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass, frame, whole_area(), colours + 1, clears.data()};
    vkCmdBeginRenderPass(gpu_.commands(), &begin, VK_SUBPASS_CONTENTS_INLINE);
    return pass;
  }

  VkRect2D whole_area() const { return {{0, 0}, {size_, size_}}; }

  static VkPipelineShaderStageCreateInfo entry_of(VkShaderModule module, VkShaderStageFlagBits kind,
                                                  const Json& stage) {
    return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = kind,
            .module = module,
            .pName = stage["entryPoint"].get_ref<const std::string&>().c_str()};
  }

  VkPipeline make_pipeline(VkPipelineLayout layout, VkRenderPass pass) const {
    const std::string code = read_file("stages.spv");
    VkShaderModule module = create(gpu_.device(), vkCreateShaderModule,
                                   {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                    .codeSize = code.size(),
                                    .pCode = reinterpret_cast<const uint32_t*>(code.data())});
    const std::array entries{entry_of(module, VK_SHADER_STAGE_VERTEX_BIT, vertex_),
                             entry_of(module, VK_SHADER_STAGE_FRAGMENT_BIT, fragment_)};
    const VkVertexInputBindingDescription buffer{.stride = vertex_["buffers"][0]["arrayStride"]};
    std::vector<VkVertexInputAttributeDescription> attributes;
    for (const Json& input : vertex_["inputs"])
      attributes.push_back({input["shaderLocation"], 0, attribute_format(input["format"]), input["offset"]});
    const VkPipelineVertexInputStateCreateInfo inputs{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
        .vertexBindingDescriptionCount = 1,
        .pVertexBindingDescriptions = &buffer,
        .vertexAttributeDescriptionCount = count_of(attributes),
        .pVertexAttributeDescriptions = attributes.data()};
    const VkPipelineInputAssemblyStateCreateInfo triangles{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    // The height is negative, since a stage's y points up.
    const auto side = static_cast<float>(size_);
    const VkViewport viewport{0, side, side, -side, 0, 1};
    const VkRect2D scissor = whole_area();
    const VkPipelineViewportStateCreateInfo view{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo samples{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineDepthStencilStateCreateInfo depth{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .depthTestEnable = VK_TRUE,
        .depthWriteEnable = VK_TRUE,
        .depthCompareOp = VK_COMPARE_OP_LESS};
    const std::vector<VkPipelineColorBlendAttachmentState> writes(targets_.size(), {.colorWriteMask = 15});
    const VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                    .attachmentCount = count_of(writes),
                                                    .pAttachments = writes.data()};
    const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            .stageCount = count_of(entries),
                                            .pStages = entries.data(),
                                            .pVertexInputState = &inputs,
                                            .pInputAssemblyState = &triangles,
                                            .pViewportState = &view,
                                            .pRasterizationState = &raster,
                                            .pMultisampleState = &samples,
                                            .pDepthStencilState = &depth,
                                            .pColorBlendState = &blend,
                                            .layout = layout,
                                            .renderPass = pass};
    VkPipeline pipeline = VK_NULL_HANDLE;
    check(vkCreateGraphicsPipelines(gpu_.device(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline));
    return pipeline;
  }

  size_t count_differences(const std::string& name, std::string_view found) const {
    const std::string wanted = read_file(name + ".rgba");
    size_t count = 0;
    for (size_t i = 0; i < found.size(); ++i) {
      const int here = static_cast<uint8_t>(found[i]);
      const int there = static_cast<uint8_t>(wanted.at(i));
      if (std::abs(here - there) > 1 && ++count == 1)
        fmt::print("{}: channel {} at {}, {} is {}, not {}\n", name, i % 4, i / 4 % size_, i / 4 / size_, here, there);
    }
    fmt::print("{}: {} of {} channels differ between SPIR-V and WGSL\n", name, count, found.size());
    return count;
  }

  Gpu gpu_;
  uint32_t size_;
  Json vertex_;
  Json fragment_;
  std::vector<Image> targets_;
};

}  // namespace
}  // namespace nx::offscreen

int main(int count, char** words) try {
  using namespace nx::offscreen;
  if (count != 4) throw std::runtime_error("usage: draw_spirv FOLDER SIZE INSTANCES");
  std::filesystem::current_path(words[1]);
  Drawing drawing(Json::parse(read_file("stages.json"))["stages"], static_cast<uint32_t>(std::stoul(words[2])));
  return drawing.draw_and_compare(static_cast<uint32_t>(std::stoul(words[3]))) == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "draw_spirv: %s\n", error.what());
  return 2;
}
