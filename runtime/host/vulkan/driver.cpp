// runtime/host/vulkan/driver.cpp: a kernel is compiled at its first launch, and runs between two timestamps.
#include "runtime/host/vulkan/driver.h"

#include "runtime/host/vulkan/pipeline.h"

namespace nx::vulkan {
namespace {

class VulkanDriver final : public Context {
 public:
  VulkanDriver(Adapter chosen, const Shader& shader, std::vector<std::string> modules)
      : Context(std::move(chosen)), modules_(std::move(modules)) {
    u32 argument_bytes = sizeof(GridRecord);
    for (const EntryPoint& entry : shader.entries) {
      kernels_.push_back({entry.name});
      argument_bytes = std::max(argument_bytes, argument_buffer_bytes(shader.layouts[entry.kernel.index]));
    }
    const VkQueryPoolCreateInfo pool{
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2};
    if (is_ok() && note(allocate(argument_bytes, arguments_)) && adapter().timestamp_bits != 0)
      check(api().CreateQueryPool(device(), &pool, nullptr, &timestamps_), "start");
  }

  ~VulkanDriver() override {
    if (timestamps_ != VK_NULL_HANDLE) api().DestroyQueryPool(device(), timestamps_, nullptr);
  }

  void run(KernelId kernel, std::span<const compute::Binding> bindings,
           std::span<const compute::Dispatch> dispatches) override {
    buffers_.assign(1, {handle_of(arguments_), 0, dispatches[0].arguments.size()});
    for (const compute::Binding& binding : bindings)
      buffers_.push_back({handle_of(binding.place.buffer), binding.place.offset, binding.size});
    Pipeline* pipeline = pipeline_for(kernel);
    if (pipeline == nullptr) return;
    pipeline->bind(buffers_);
    for (const compute::Dispatch& dispatch : dispatches) {
      write(arguments_, dispatch.arguments);
      VkCommandBuffer commands = next_command();
      if (commands == VK_NULL_HANDLE) return;
      if (&dispatch == &dispatches.front()) write_timestamp(commands, 0);
      pipeline->dispatch(commands, dispatch.blocks);
      if (&dispatch == &dispatches.back()) write_timestamp(commands, 1);
    }
  }

  std::optional<u64> nanoseconds() override {
    std::array<u64, 2> ticks{};
    if (timestamps_ == VK_NULL_HANDLE ||
        api().GetQueryPoolResults(device(), timestamps_, 0, 2, sizeof ticks, ticks.data(), sizeof(u64),
                                  VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT) != VK_SUCCESS)
      return std::nullopt;
    const u64 elapsed = zero_extend(ticks[1] - ticks[0], adapter().timestamp_bits);
    return static_cast<u64>(static_cast<double>(elapsed) * adapter().limits.timestampPeriod);
  }

 private:
  struct LazyKernel {
    std::string entry;
    std::unique_ptr<Pipeline> pipeline;
  };

  // Null after a failure.
  Pipeline* pipeline_for(KernelId id) {
    auto& [entry, pipeline] = kernels_[id.index];
    if (pipeline) return pipeline.get();
    pipeline = std::make_unique<Pipeline>(*this, modules_[modules_.size() == 1 ? 0 : id.index], entry, buffers_.size());
    if (!is_ok()) pipeline.reset();
    return pipeline.get();
  }

  // When all earlier commands have ended.
  void write_timestamp(VkCommandBuffer commands, u32 index) const {
    if (timestamps_ == VK_NULL_HANDLE) return;
    if (index == 0) api().CmdResetQueryPool(commands, timestamps_, 0, 2);
    api().CmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, timestamps_, index);
  }

  std::vector<std::string> modules_;
  std::vector<LazyKernel> kernels_;
  Buffer arguments_ = 0;
  VkQueryPool timestamps_ = VK_NULL_HANDLE;
  std::vector<VkDescriptorBufferInfo> buffers_;  // of the last run
};

}  // namespace

std::unique_ptr<compute::Driver> make_driver(Adapter adapter, const Shader& shader, std::vector<std::string> modules) {
  return std::make_unique<VulkanDriver>(std::move(adapter), shader, std::move(modules));
}

}  // namespace nx::vulkan
