// runtime/host/compute/cuda.cpp: NVIDIA's driver API. The driver compiles PTX, and keeps the result on disk.
#include <fmt/core.h>

#include "runtime/host/compute/compute.h"
#include "runtime/host/compute/driver.h"
#include "runtime/host/compute/library.h"

namespace nx::compute {
namespace {

// A result of 0 is success.
struct CudaApi {
  Library library{"libcuda.so.1"};
  int (*init)(u32) = library["cuInit"];
  int (*explain)(int, const char**) = library["cuGetErrorString"];
  int (*count_devices)(int*) = library["cuDeviceGetCount"];
  int (*get_device)(int*, int) = library["cuDeviceGet"];
  int (*get_name)(char*, int, int) = library["cuDeviceGetName"];
  int (*retain_context)(void**, int) = library["cuDevicePrimaryCtxRetain"];
  int (*set_context)(void*) = library["cuCtxSetCurrent"];
  int (*load_module)(void**, const void*, u32, const int*, u64*) = library["cuModuleLoadDataEx"];
  int (*unload_module)(void*) = library["cuModuleUnload"];
  int (*get_function)(void**, void*, const char*) = library["cuModuleGetFunction"];
  int (*allocate)(u64*, size_t) = library["cuMemAlloc_v2"];
  int (*release)(u64) = library["cuMemFree_v2"];
  int (*fill)(u64, u8, size_t) = library["cuMemsetD8_v2"];
  int (*write)(u64, const void*, size_t) = library["cuMemcpyHtoD_v2"];
  int (*read)(void*, u64, size_t) = library["cuMemcpyDtoH_v2"];
  int (*copy)(u64, u64, size_t) = library["cuMemcpyDtoD_v2"];
  int (*launch)(void*, u32, u32, u32, u32, u32, u32, u32, void*, void**, void**) = library["cuLaunchKernel"];
  int (*synchronize)() = library["cuCtxSynchronize"];
  int (*create_event)(void**, u32) = library["cuEventCreate"];
  int (*destroy_event)(void*) = library["cuEventDestroy_v2"];
  int (*record_event)(void*, void*) = library["cuEventRecord"];
  int (*elapsed_ms)(float*, void*, void*) = library["cuEventElapsedTime"];

  Problem check(int result) const {
    if (result == 0) return std::nullopt;
    const char* text = nullptr;
    explain(result, &text);
    return text != nullptr ? text : fmt::format("error {}", result);
  }

  Problem start() const { return library.problem() ? library.problem() : check(init(0)); }

  std::string name_of(int ordinal) const {
    std::array<char, 256> name{};
    int device = 0;
    if (get_device(&device, ordinal) == 0) get_name(name.data(), name.size() - 1, device);
    return name.data();
  }
};

// All its work is on the default stream, which keeps it in order.
class CudaDriver final : public Driver {
 public:
  ~CudaDriver() override {
    for (void* event : {started_, ended_}) {
      if (event != nullptr) api_.destroy_event(event);
    }
    if (code_ != nullptr) api_.unload_module(code_);
  }

  Problem start() {
    int device = 0;
    Problem problem = api_.start();
    if (!problem) problem = api_.check(api_.get_device(&device, 0));
    if (!problem) problem = api_.check(api_.retain_context(&context_, device));
    if (!problem) problem = api_.check(api_.set_context(context_));
    if (!problem) problem = api_.check(api_.create_event(&started_, 0));
    return problem ? problem : api_.check(api_.create_event(&ended_, 0));
  }

  Problem compile(const Shader& shader) {
    constexpr std::array kLogAndItsSize{5, 6};
    std::array<char, 4096> log{};
    std::array<u64, 2> values{reinterpret_cast<u64>(log.data()), log.size() - 1};
    if (const Problem problem =
            api_.check(api_.load_module(&code_, shader.code.c_str(), 2, kLogAndItsSize.data(), values.data())))
      return log[0] != 0 ? fmt::format("{}\n{}", *problem, log.data()) : problem;
    for (const EntryPoint& entry : shader.entries) {
      void* function = nullptr;
      if (Problem problem = api_.check(api_.get_function(&function, code_, entry.name.c_str()))) return problem;
      kernels_.push_back({function, shader.layouts[entry.kernel.index].threads});
    }
    return std::nullopt;
  }

  std::string name() const { return api_.name_of(0); }

  Limits limits() const override { return {.blocks = {INT32_MAX, 65535, 65535}, .binding_alignment = 16}; }
  void attach_thread() override { api_.set_context(context_); }
  Problem allocate(u64 size, Buffer& buffer) override { return api_.check(api_.allocate(&buffer, size)); }
  void release(Buffer buffer) override { api_.release(buffer); }

  void clear(Buffer buffer, u64 size) override { command(api_.fill, buffer, u8{0}, size); }
  void write(Buffer to, std::span<const u8> bytes) override { command(api_.write, to, bytes.data(), bytes.size()); }
  void read(Buffer from, std::span<u8> bytes) override { command(api_.read, bytes.data(), from, bytes.size()); }
  void copy(Place to, Place from, u64 size) override {
    command(api_.copy, to.buffer + to.offset, from.buffer + from.offset, size);
  }

  void run(KernelId id, std::span<const Binding> bindings, std::span<const Dispatch> dispatches) override {
    addresses_.clear();
    for (const Binding& binding : bindings) addresses_.push_back(binding.place.buffer + binding.place.offset);
    params_.assign(1, nullptr);
    for (u64& address : addresses_) params_.push_back(&address);
    const auto& [function, threads] = kernels_[id.index];
    command(api_.record_event, started_, nullptr);
    for (const auto& [blocks, arguments] : dispatches) {
      params_[kArgumentsBinding] = arguments.data();
      command(api_.launch, function, blocks[0], blocks[1], blocks[2], threads[0], threads[1], threads[2], 0, nullptr,
              params_.data(), nullptr);
    }
    command(api_.record_event, ended_, nullptr);
  }

  std::optional<u64> nanoseconds() override {
    float ms = 0;
    if (api_.elapsed_ms(&ms, started_, ended_) != 0) return std::nullopt;
    return static_cast<u64>(ms * 1e6);
  }

 private:
  struct CompiledKernel {
    void* function = nullptr;
    std::array<u32, 3> threads{};
  };

  void command(auto function, auto... arguments) {
    if (is_ok()) note(api_.check(function(arguments...)));
  }

  void wait() override { command(api_.synchronize); }

  CudaApi api_;
  void* context_ = nullptr;
  void* code_ = nullptr;
  void* started_ = nullptr;
  void* ended_ = nullptr;
  std::vector<CompiledKernel> kernels_;
  std::vector<u64> addresses_;
  std::vector<void*> params_;
};

struct NvrtcApi {
  Library library{"libnvrtc.so"};
  int (*create)(void**, const char*, const char*, int, void*, void*) = library["nvrtcCreateProgram"];
  int (*destroy)(void**) = library["nvrtcDestroyProgram"];
  int (*compile)(void*, int, const char* const*) = library["nvrtcCompileProgram"];
  int (*ptx_size)(void*, size_t*) = library["nvrtcGetPTXSize"];
  int (*get_ptx)(void*, char*) = library["nvrtcGetPTX"];
  int (*log_size)(void*, size_t*) = library["nvrtcGetProgramLogSize"];
  int (*get_log)(void*, char*) = library["nvrtcGetProgramLog"];

  // Replaces CUDA C by PTX.
  Problem translate(std::string& code) const {
    void* program = nullptr;
    if (create(&program, code.c_str(), "kernels.cu", 0, nullptr, nullptr) != 0) return "NVRTC cannot start";
    const char* option = "--gpu-architecture=compute_75";
    const bool is_compiled = compile(program, 1, &option) == 0;
    size_t size = 1;
    (is_compiled ? ptx_size : log_size)(program, &size);
    code.assign(size, '\0');
    (is_compiled ? get_ptx : get_log)(program, code.data());
    code.pop_back();
    destroy(&program);
    return is_compiled ? std::nullopt : Problem(code);
  }
};

}  // namespace
}  // namespace nx::compute

namespace nx {

OpenedDevice open_cuda(Shader shader) {
  auto driver = std::make_unique<compute::CudaDriver>();
  if (const compute::Problem problem = driver->start()) {
    return {Complaint(messages::kNoComputeDevice, "CUDA", *problem)
                .with_fix("install NVIDIA's driver on a machine with one of its GPUs, or use another --device")};
  }
  if (const compute::Problem problem = driver->compile(shader))
    return {Complaint(messages::kShaderRefused, driver->name(), *problem).with_fix("use another --device")};
  std::string name = "CUDA on " + driver->name();
  return {.device = compute::make_driven_device(std::move(name), std::move(shader), std::move(driver))};
}

OpenedDevice open_cuda_c(Shader shader) {
  const compute::NvrtcApi nvrtc;
  if (nvrtc.library.problem()) {
    return {Complaint(messages::kNoComputeDevice, "CUDA C", *nvrtc.library.problem())
                .with_fix("put the CUDA toolkit's libraries in LD_LIBRARY_PATH, or use --device cuda")};
  }
  if (const compute::Problem problem = nvrtc.translate(shader.code))
    return {Complaint(messages::kShaderRefused, "cuda-c", *problem).with_fix("use --device cuda")};
  return open_cuda(std::move(shader));
}

DeviceList list_cuda_devices() {
  const compute::CudaApi api;
  int count = 0;
  compute::Problem problem = api.start();
  if (!problem) problem = api.check(api.count_devices(&count));
  DeviceList list{.problem = problem.value_or("the driver has no device")};
  for (int i = 0; i < count; ++i) list.lines.push_back(api.name_of(i));
  return list;
}

DeviceList list_cuda_c_devices() {
  const compute::Problem problem = compute::NvrtcApi().library.problem();
  return problem ? DeviceList{.problem = *problem} : list_cuda_devices();
}

}  // namespace nx
