// runtime/host/compute/cuda.cpp: NVIDIA's driver API. The driver compiles PTX, and keeps the result on disk.
#include <fmt/core.h>

#include "runtime/host/compute/compute.h"
#include "runtime/host/compute/driver.h"
#include "runtime/messages.h"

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
  int (*load_module)(void**, const void*, u32, const int*, const u64*) = library["cuModuleLoadDataEx"];
  int (*unload_module)(void*) = library["cuModuleUnload"];
  int (*get_function)(void**, void*, const char*) = library["cuModuleGetFunction"];
  int (*allocate)(u64*, size_t) = library["cuMemAlloc_v2"];
  int (*release)(u64) = library["cuMemFree_v2"];
  int (*fill)(u64, u8, size_t) = library["cuMemsetD8_v2"];
  int (*write)(u64, const void*, size_t) = library["cuMemcpyHtoD_v2"];
  int (*read)(void*, u64, size_t) = library["cuMemcpyDtoH_v2"];
  int (*copy)(u64, u64, size_t) = library["cuMemcpyDtoD_v2"];
  int (*launch)(void*, u32, u32, u32, u32, u32, u32, u32, void*, void**, void**) = library["cuLaunchKernel"];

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

class CudaDriver : public Driver {
 public:
  explicit CudaDriver(const Module& module) : module_(module) {}
  ~CudaDriver() override {
    if (code_ != nullptr) api_.unload_module(code_);
  }

  Problem start() {
    int device = 0;
    Problem problem = api_.start();
    if (!problem) problem = api_.check(api_.get_device(&device, 0));
    if (!problem) problem = api_.check(api_.retain_context(&context_, device));
    return problem ? problem : api_.check(api_.set_context(context_));
  }

  Problem compile(const Shader& shader) {
    constexpr std::array kLogAndItsSize{5, 6};
    std::array<char, 4096> log{};
    const std::array<u64, 2> values{reinterpret_cast<u64>(log.data()), log.size() - 1};
    if (const Problem problem =
            api_.check(api_.load_module(&code_, shader.code.c_str(), 2, kLogAndItsSize.data(), values.data())))
      return log[0] != 0 ? log.data() : problem;
    for (const EntryPoint& entry : shader.entries) {
      if (Problem problem = api_.check(api_.get_function(&functions_.emplace_back(), code_, entry.name.c_str())))
        return problem;
    }
    return std::nullopt;
  }

  std::string name() const { return api_.name_of(0); }

  void attach_thread() override { api_.set_context(context_); }
  bool can_bind_at(u64 offset) const override { return offset % 16 == 0; }
  Problem allocate(u64 size, Buffer& buffer) override {
    const Problem problem = api_.check(api_.allocate(&buffer, size));
    return problem ? problem : api_.check(api_.fill(buffer, 0, size));
  }
  void release(Buffer buffer) override { api_.release(buffer); }
  Problem write(Buffer to, std::span<const u8> bytes) override {
    return api_.check(api_.write(to, bytes.data(), bytes.size()));
  }
  Problem read(Buffer from, std::span<u8> bytes) override {
    return api_.check(api_.read(bytes.data(), from, bytes.size()));
  }
  Problem copy(Place to, Place from, u64 size) override {
    return api_.check(api_.copy(to.buffer + to.offset, from.buffer + from.offset, size));
  }

  Problem run(const Dispatch& dispatch) override {
    std::vector<u64> addresses;
    for (const Place& place : dispatch.places) addresses.push_back(place.buffer + place.offset);
    std::vector<void*> params{dispatch.arguments.data()};
    for (u64& address : addresses) params.push_back(&address);
    const std::array<u32, 3>& blocks = dispatch.blocks;
    const auto [x, y, z] = module_.kernels[dispatch.kernel].threads;
    return api_.check(api_.launch(functions_[dispatch.kernel.index], blocks[0], blocks[1], blocks[2], x, y, z, 0,
                                  nullptr, params.data(), nullptr));
  }

 private:
  const Module& module_;
  CudaApi api_;
  void* context_ = nullptr;
  void* code_ = nullptr;
  std::vector<void*> functions_;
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

std::unique_ptr<Device> open_cuda(const Module& module, Shader shader, Diagnostics& diagnostics) {
  auto driver = std::make_unique<compute::CudaDriver>(module);
  if (const compute::Problem problem = driver->start()) {
    diagnostics.error({}, messages::kNoComputeDevice, "CUDA", *problem)
        .with_fix("install NVIDIA's driver on a machine with one of its GPUs, or use another --device");
    return nullptr;
  }
  if (const compute::Problem problem = driver->compile(shader)) {
    diagnostics.error({}, messages::kShaderRefused, driver->name(), *problem).with_fix("use another --device");
    return nullptr;
  }
  return compute::make_driven_device("CUDA", module, std::move(shader.entries), std::move(driver));
}

std::unique_ptr<Device> open_cuda_c(const Module& module, Shader shader, Diagnostics& diagnostics) {
  const compute::NvrtcApi nvrtc;
  if (nvrtc.library.problem()) {
    diagnostics.error({}, messages::kNoComputeDevice, "CUDA C", *nvrtc.library.problem())
        .with_fix("put the CUDA toolkit's libraries in LD_LIBRARY_PATH, or use --device cuda");
    return nullptr;
  }
  if (const compute::Problem problem = nvrtc.translate(shader.code)) {
    diagnostics.error({}, messages::kShaderRefused, "cuda-c", *problem).with_fix("use --device cuda");
    return nullptr;
  }
  return open_cuda(module, std::move(shader), diagnostics);
}

std::vector<std::string> list_cuda_devices() {
  const compute::CudaApi api;
  int count = 0;
  if (api.start() || api.count_devices(&count) != 0) return {};
  std::vector<std::string> names(static_cast<size_t>(count));
  for (int i = 0; i < count; ++i) names[i] = api.name_of(i);
  return names;
}

}  // namespace nx
