// runtime/host/compute/opencl.cpp: chooses an OpenCL device, compiles the kernels for it and runs them.
#include <fmt/core.h>
#include <pthread.h>

#include <cstdlib>

#include "runtime/host/compute/compute.h"
#include "runtime/host/compute/kernel_cache.h"
#include "runtime/host/compute/opencl_api.h"

namespace nx::compute {
namespace {

// The standard's numbers.
constexpr u32 kClBinarySizes = 0x1165;
constexpr u32 kClBinaries = 0x1166;
constexpr u32 kClBuildLog = 0x1183;
constexpr u32 kClCommandStart = 0x1282;
constexpr u32 kClCommandEnd = 0x1283;
constexpr u64 kClProfilingQueue = 2;
constexpr u64 kClReadWrite = 1;
constexpr u64 kClReadOnly = 4;
constexpr u32 kClWithoutWaiting = 0;

class OpenClDriver final : public Driver {
 public:
  OpenClDriver(OpenClApi api, OpenClAdapter adapter) : api_(std::move(api)), adapter_(std::move(adapter)) {}
  ~OpenClDriver() override {
    release_events();
    if (arguments_ != 0) api_.release_buffer(arguments_);
    for (const CompiledKernel& kernel : kernels_) api_.release_kernel(kernel.handle);
    if (program_ != 0) api_.release_program(program_);
    if (queue_ != 0) api_.release_queue(queue_);
    if (context_ != 0) api_.release_context(context_);
  }

  Problem start(const Shader& shader) {
    u32 argument_bytes = sizeof(GridRecord);
    for (const KernelLayout& layout : shader.layouts)
      argument_bytes = std::max(argument_bytes, argument_buffer_bytes(layout));
    int result = 0;
    context_ = api_.create_context(nullptr, 1, &adapter_.device, nullptr, nullptr, &result);
    if (result == 0) queue_ = api_.create_queue(context_, adapter_.device, kClProfilingQueue, &result);
    if (result == 0) arguments_ = api_.create_buffer(context_, kClReadOnly, argument_bytes, nullptr, &result);
    return check_opencl(result);
  }

  Problem compile(const Shader& shader) {
    const bool uses_subgroups = std::ranges::any_of(shader.entries, &EntryPoint::uses_subgroups);
    const char* with_subgroups = adapter_.is_version_3 ? "-w -cl-std=CL3.0" : "-w -cl-std=CL2.0";
    if (Problem problem = build(shader.code, uses_subgroups ? with_subgroups : "-w")) return problem;
    for (const EntryPoint& entry : shader.entries) {
      int result = 0;
      const u64 handle = api_.create_kernel(program_, entry.name.c_str(), &result);
      if (result != 0) return check_opencl(result);
      const auto [x, y, z] = shader.layouts[entry.kernel.index].threads;
      kernels_.push_back({handle, {x, y, z}});
    }
    return std::nullopt;
  }

  // A kernel's argument is a whole buffer.
  // Offsets and lengths in the OpenCL C have 32 bits.
  Limits limits() const override {
    return {.blocks = {INT32_MAX, 65535, 65535}, .binding_alignment = u64{1} << 63, .largest_binding = UINT32_MAX};
  }
  Problem allocate(u64 size, Buffer& buffer) override {
    int result = 0;
    buffer = api_.create_buffer(context_, kClReadWrite, size, nullptr, &result);
    return check_opencl(result);
  }
  void release(Buffer buffer) override { api_.release_buffer(buffer); }

  void clear(Buffer buffer, u64 size) override {
    const u32 zero = 0;
    enqueue(api_.fill, buffer, &zero, sizeof zero, 0, size);
  }
  void write(Buffer to, std::span<const u8> bytes) override {
    enqueue(api_.write, to, kClWithoutWaiting, 0, bytes.size(), bytes.data());
  }
  void read(Buffer from, std::span<u8> bytes) override {
    enqueue(api_.read, from, kClWithoutWaiting, 0, bytes.size(), bytes.data());
  }
  void copy(Place to, Place from, u64 size) override {
    enqueue(api_.copy, from.buffer, to.buffer, from.offset, to.offset, size);
  }

  void run(KernelId id, std::span<const Binding> bindings, std::span<const Dispatch> dispatches) override {
    const auto& [kernel, block] = kernels_[id.index];
    note(check_opencl(api_.set_argument(kernel, kArgumentsBinding, sizeof(Buffer), &arguments_)));
    for (u32 i = 0; i < bindings.size(); ++i)
      note(check_opencl(api_.set_argument(kernel, kTrapBinding + i, sizeof(Buffer), &bindings[i].place.buffer)));
    release_events();
    for (const auto& [blocks, arguments] : dispatches) {
      write(arguments_, arguments);
      const std::array grid{block[0] * blocks[0], block[1] * blocks[1], block[2] * blocks[2]};
      u64 event = 0;
      if (!is_ok() ||
          !note(check_opencl(api_.launch(queue_, kernel, 3, nullptr, grid.data(), block.data(), 0, nullptr, &event))))
        return;
      events_.push_back(event);
    }
  }

  std::optional<u64> nanoseconds() override {
    u64 start = 0;
    u64 end = 0;
    if (api_.get_event_time(events_.front(), kClCommandStart, sizeof start, &start, nullptr) != 0 ||
        api_.get_event_time(events_.back(), kClCommandEnd, sizeof end, &end, nullptr) != 0)
      return std::nullopt;
    return end - start;
  }

 private:
  struct CompiledKernel {
    u64 handle = 0;
    std::array<size_t, 3> threads{};
  };

  void enqueue(auto function, auto... arguments) {
    if (is_ok()) note(check_opencl(function(queue_, arguments..., 0, nullptr, nullptr)));
  }

  // Also after a failure, since earlier commands name the host's memory.
  void wait() override { note(check_opencl(api_.finish(queue_))); }

  void release_events() {
    for (const u64 event : events_) api_.release_event(event);
    events_.clear();
  }

  Problem build(const std::string& code, const char* options) {
    // PoCL has a cache of its own, and would compile every kernel once more to hand out a binary.
    if (adapter_.is_pocl) return build_source(code, options);
    const std::string key = fmt::format("opencl\n{}\n{}\n{}\n{}", adapter_.name, adapter_.versions, options, code);
    if (const std::optional<std::string> binary = load_compiled(key); binary && build_binary(*binary, options))
      return std::nullopt;
    if (Problem problem = build_source(code, options)) return problem;
    if (const std::string binary = program_binary(); !binary.empty()) store_compiled(key, binary);
    return std::nullopt;
  }

  Problem build_source(const std::string& code, const char* options) {
    int result = 0;
    const char* source = code.c_str();
    program_ = api_.create_program(context_, 1, &source, nullptr, &result);
    if (result != 0) return check_opencl(result);
    const Problem problem = check_opencl(api_.build(program_, 1, &adapter_.device, options, nullptr, nullptr));
    if (!problem) return std::nullopt;
    return *problem + '\n' + opencl_text([&](size_t capacity, char* to, size_t* size) {
      api_.get_build_info(program_, adapter_.device, kClBuildLog, capacity, to, size);
    });
  }

  bool build_binary(const std::string& binary, const char* options) {
    int result = 0;
    const char* bytes = binary.data();
    const size_t size = binary.size();
    program_ = api_.load_program(context_, 1, &adapter_.device, &size, &bytes, nullptr, &result);
    if (result != 0) return false;
    if (api_.build(program_, 1, &adapter_.device, options, nullptr, nullptr) == 0) return true;
    api_.release_program(program_);
    return false;
  }

  // Empty if the driver gives none.
  std::string program_binary() const {
    size_t size = 0;
    api_.get_program_info(program_, kClBinarySizes, sizeof size, &size, nullptr);
    std::string binary(size, '\0');
    char* bytes = binary.data();
    return size != 0 && api_.get_program_info(program_, kClBinaries, sizeof bytes, &bytes, nullptr) == 0 ? binary : "";
  }

  OpenClApi api_;
  OpenClAdapter adapter_;
  u64 context_ = 0;
  u64 queue_ = 0;
  u64 program_ = 0;
  Buffer arguments_ = 0;
  std::vector<CompiledKernel> kernels_;
  std::vector<u64> events_;  // of the last run's dispatches
};

// PoCL keeps a whole block's variables on the stack of one of its threads, and does not check that they fit.
u64 thread_stack_bytes() {
  pthread_attr_t attributes;
  size_t size = 0;
  pthread_attr_init(&attributes);
  pthread_attr_getstacksize(&attributes, &size);
  pthread_attr_destroy(&attributes);
  return size;
}

std::optional<Complaint> find_shortfall(const OpenClAdapter& adapter, const Shader& shader) {
  const auto refusal = [&](std::string_view why) { return Complaint(messages::kShaderRefused, adapter.name, why); };
  for (const EntryPoint& entry : shader.entries) {
    if (entry.uses_subgroups && !adapter.has_subgroups) {
      return refusal("it has no subgroups")
          .with_fix("use another --device, or shared memory and barriers in place of the subgroup operations");
    }
    if (entry.uses_f64 && !adapter.has_f64) return refusal("it has no f64").with_fix("use f32, or another --device");
    const KernelLayout& kernel = shader.layouts[entry.kernel.index];
    if (entry.shared_bytes > adapter.shared_bytes) {
      return refusal(fmt::format("`{}` has {} bytes of shared memory, and the device allows {}", kernel.name,
                                 entry.shared_bytes, adapter.shared_bytes))
          .with_fix("change the kernel, or use another --device");
    }
    const u64 block_bytes = entry.private_bytes * kernel.threads[0] * kernel.threads[1] * kernel.threads[2];
    if (adapter.is_pocl && block_bytes > thread_stack_bytes()) {
      return refusal(fmt::format("the threads in a block of `{}` have {} bytes of memory, and its stack has {}",
                                 kernel.name, block_bytes, thread_stack_bytes()))
          .with_fix("use smaller arrays or fewer threads, raise `ulimit -s`, or use another --device");
    }
  }
  return std::nullopt;
}

OpenedDevice open_adapter(const OpenClApi& api, const OpenClAdapter& adapter, Shader shader) {
  auto driver = std::make_unique<OpenClDriver>(api, adapter);
  if (const Problem problem = driver->start(shader)) {
    return {Complaint(messages::kNoComputeDevice, "OpenCL", fmt::format("{} cannot start: {}", adapter.name, *problem))
                .with_fix("use another --device")};
  }
  if (const Problem problem = driver->compile(shader))
    return {Complaint(messages::kShaderRefused, adapter.name, *problem).with_fix("use another --device")};
  return {.device = make_driven_device("OpenCL on " + adapter.name, std::move(shader), std::move(driver))};
}

std::string why_no_adapter(const OpenClApi& api) { return api.library.problem().value_or("no driver has a device"); }

}  // namespace
}  // namespace nx::compute

namespace nx {

OpenedDevice open_opencl(Shader shader) {
  const compute::OpenClApi api;
  std::vector<compute::OpenClAdapter> adapters = compute::find_opencl_adapters(api);
  if (adapters.empty()) {
    return {
        Complaint(messages::kNoComputeDevice, "OpenCL", compute::why_no_adapter(api))
            .with_fix("install an OpenCL driver (Debian's for CPUs is `pocl-opencl-icd`), or use another --device")};
  }
  if (const char* wanted = std::getenv("NX_OPENCL_DEVICE")) {
    std::erase_if(adapters, [&](const auto& adapter) { return adapter.name.find(wanted) == std::string::npos; });
    if (adapters.empty()) {
      return {Complaint(messages::kNoComputeDevice, "OpenCL", fmt::format("none has `{}` in its name", wanted))
                  .with_fix("set NX_OPENCL_DEVICE to a part of a name that `nxc devices` lists, or unset it")};
    }
  }
  for (const compute::OpenClAdapter& adapter : adapters) {
    if (!compute::find_shortfall(adapter, shader)) return compute::open_adapter(api, adapter, std::move(shader));
  }
  return {compute::find_shortfall(adapters[0], shader)};
}

DeviceList list_opencl_devices() {
  const compute::OpenClApi api;
  DeviceList list{.problem = compute::why_no_adapter(api)};
  for (const compute::OpenClAdapter& adapter : compute::find_opencl_adapters(api)) {
    list.lines.push_back(fmt::format("{}: {}, {} KiB of shared memory{}", adapter.name,
                                     adapter.has_subgroups ? "subgroups" : "no subgroups", adapter.shared_bytes / 1024,
                                     adapter.has_f64 ? ", f64" : ""));
  }
  return list;
}

}  // namespace nx
