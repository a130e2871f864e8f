// runtime/host/compute/opencl.cpp: OpenCL 1.2, through the system's loader.
#include <fmt/core.h>

#include <cstdlib>

#include "runtime/host/compute/compute.h"
#include "runtime/host/compute/driver.h"
#include "runtime/messages.h"

namespace nx::compute {
namespace {

// The standard's numbers.
constexpr u32 kClDeviceName = 0x102B;
constexpr u32 kClDeviceVersion = 0x102F;
constexpr u32 kClDeviceExtensions = 0x1030;
constexpr u32 kClDeviceLocalMemory = 0x1023;
constexpr u32 kClBuildLog = 0x1183;
constexpr u64 kClGpu = 4;
constexpr u64 kClCpuOrAccelerator = 2 | 8;
constexpr u64 kClReadWrite = 1;
constexpr u64 kClReadOnlyCopy = 4 | 32;

// Every object is a pointer, which a u64 passes just as well.
struct OpenClApi {
  Library library{"libOpenCL.so.1"};
  int (*get_platforms)(u32, u64*, u32*) = library["clGetPlatformIDs"];
  int (*get_devices)(u64, u64, u32, u64*, u32*) = library["clGetDeviceIDs"];
  int (*get_device_info)(u64, u32, size_t, void*, size_t*) = library["clGetDeviceInfo"];
  u64 (*create_context)(void*, u32, const u64*, void*, void*, int*) = library["clCreateContext"];
  u64 (*create_queue)(u64, u64, u64, int*) = library["clCreateCommandQueue"];
  u64 (*create_program)(u64, u32, const char**, void*, int*) = library["clCreateProgramWithSource"];
  int (*build)(u64, u32, const u64*, const char*, void*, void*) = library["clBuildProgram"];
  int (*get_build_info)(u64, u64, u32, size_t, void*, size_t*) = library["clGetProgramBuildInfo"];
  u64 (*create_kernel)(u64, const char*, int*) = library["clCreateKernel"];
  int (*set_argument)(u64, u32, size_t, const void*) = library["clSetKernelArg"];
  u64 (*create_buffer)(u64, u64, size_t, void*, int*) = library["clCreateBuffer"];
  int (*fill)(u64, u64, const void*, size_t, size_t, size_t, u32, void*, void*) = library["clEnqueueFillBuffer"];
  int (*write)(u64, u64, u32, size_t, size_t, const void*, u32, void*, void*) = library["clEnqueueWriteBuffer"];
  int (*read)(u64, u64, u32, size_t, size_t, void*, u32, void*, void*) = library["clEnqueueReadBuffer"];
  int (*copy)(u64, u64, u64, size_t, size_t, size_t, u32, void*, void*) = library["clEnqueueCopyBuffer"];
  int (*launch)(u64, u64, u32, void*, const size_t*, const size_t*, u32, void*,
                void*) = library["clEnqueueNDRangeKernel"];
  int (*finish)(u64) = library["clFinish"];
  int (*release_buffer)(u64) = library["clReleaseMemObject"];
  int (*release_kernel)(u64) = library["clReleaseKernel"];
  int (*release_program)(u64) = library["clReleaseProgram"];
  int (*release_queue)(u64) = library["clReleaseCommandQueue"];
  int (*release_context)(u64) = library["clReleaseContext"];
};

struct OpenClAdapter {
  u64 device = 0;
  std::string name;
  bool has_subgroups = false;
  bool is_version_3 = false;
  u64 shared_bytes = 0;
};

Problem check_opencl(int result) {
  switch (result) {
    case 0: return std::nullopt;
    case -4:
    case -61: return "the device is out of memory";
    case -5: return "the device is out of resources";
    case -6: return "the host is out of memory";
    case -54:
    case -55: return "the block has more threads than the device allows";
    default: return fmt::format("the driver reports error {}", result);
  }
}

// `ask` takes a capacity, a buffer and a place for the size.
template <typename Ask>
std::string opencl_text(const Ask& ask) {
  size_t size = 0;
  ask(0, nullptr, &size);
  std::string text(size + 1, '\0');
  ask(size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

OpenClAdapter describe_adapter(const OpenClApi& api, u64 device) {
  const auto text = [&](u32 what) {
    return opencl_text(
        [&](size_t capacity, char* to, size_t* size) { api.get_device_info(device, what, capacity, to, size); });
  };
  const std::string extensions = text(kClDeviceExtensions);
  const auto has = [&](const char* name) { return extensions.find(name) != std::string::npos; };
  OpenClAdapter adapter{device, text(kClDeviceName), has("cl_khr_subgroup_ballot") && has("cl_khr_subgroup_shuffle")};
  const std::string version = text(kClDeviceVersion);
  adapter.is_version_3 = version.starts_with("OpenCL 3");
  // Where PoCL has subgroups at all, one is a whole row of the block, which may have more than 64 threads.
  if (version.find("PoCL") != std::string::npos) adapter.has_subgroups = false;
  api.get_device_info(device, kClDeviceLocalMemory, sizeof adapter.shared_bytes, &adapter.shared_bytes, nullptr);
  return adapter;
}

// GPUs first.
std::vector<OpenClAdapter> find_opencl_adapters(const OpenClApi& api) {
  constexpr u32 kMost = 32;
  std::array<u64, kMost> platforms{};
  u32 platform_count = 0;
  if (api.library.problem() || api.get_platforms(kMost, platforms.data(), &platform_count) != 0) return {};
  std::vector<OpenClAdapter> adapters;
  for (const u64 kind : {kClGpu, kClCpuOrAccelerator}) {
    for (const u64 platform : std::span(platforms).first(std::min(platform_count, kMost))) {
      std::array<u64, kMost> devices{};
      u32 count = 0;
      if (api.get_devices(platform, kind, kMost, devices.data(), &count) != 0) continue;
      for (const u64 device : std::span(devices).first(std::min(count, kMost)))
        adapters.push_back(describe_adapter(api, device));
    }
  }
  return adapters;
}

class OpenClDriver : public Driver {
 public:
  OpenClDriver(OpenClApi api, const Module& module) : api_(std::move(api)), module_(module) {}
  ~OpenClDriver() override {
    if (queue_ != 0) api_.finish(queue_);
    for (const u64 kernel : kernels_) api_.release_kernel(kernel);
    if (program_ != 0) api_.release_program(program_);
    if (queue_ != 0) api_.release_queue(queue_);
    if (context_ != 0) api_.release_context(context_);
  }

  Problem compile(const OpenClAdapter& adapter, const Shader& shader) {
    int result = 0;
    const char* source = shader.code.c_str();
    context_ = api_.create_context(nullptr, 1, &adapter.device, nullptr, nullptr, &result);
    if (result == 0) queue_ = api_.create_queue(context_, adapter.device, 0, &result);
    if (result == 0) program_ = api_.create_program(context_, 1, &source, nullptr, &result);
    if (result != 0) return check_opencl(result);
    const bool uses_subgroups = std::ranges::any_of(shader.entries, &EntryPoint::uses_subgroups);
    const char* with_subgroups = adapter.is_version_3 ? "-w -cl-std=CL3.0" : "-w -cl-std=CL2.0";
    if (api_.build(program_, 1, &adapter.device, uses_subgroups ? with_subgroups : "-w", nullptr, nullptr) != 0) {
      return opencl_text([&](size_t capacity, char* to, size_t* size) {
        api_.get_build_info(program_, adapter.device, kClBuildLog, capacity, to, size);
      });
    }
    for (const EntryPoint& entry : shader.entries) {
      if (entry.shared_bytes > adapter.shared_bytes)
        return fmt::format("one needs {} bytes of shared memory, of {}", entry.shared_bytes, adapter.shared_bytes);
      const u64 kernel = api_.create_kernel(program_, entry.name.c_str(), &result);
      if (result != 0) return check_opencl(result);
      kernels_.push_back(kernel);
    }
    return std::nullopt;
  }

  bool can_bind_at(u64 offset) const override { return offset == 0; }
  Problem allocate(u64 size, Buffer& buffer) override {
    int result = 0;
    const u8 zero = 0;
    buffer = api_.create_buffer(context_, kClReadWrite, size, nullptr, &result);
    return check_opencl(result != 0 ? result : api_.fill(queue_, buffer, &zero, 1, 0, size, 0, nullptr, nullptr));
  }
  // No work may be left when the program exits.
  void release(Buffer buffer) override {
    api_.finish(queue_);
    api_.release_buffer(buffer);
  }
  Problem write(Buffer to, std::span<const u8> bytes) override {
    return check_opencl(api_.write(queue_, to, 1, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr));
  }
  Problem read(Buffer from, std::span<u8> bytes) override {
    return check_opencl(api_.read(queue_, from, 1, 0, bytes.size(), bytes.data(), 0, nullptr, nullptr));
  }
  Problem copy(Place to, Place from, u64 size) override {
    return check_opencl(api_.copy(queue_, from.buffer, to.buffer, from.offset, to.offset, size, 0, nullptr, nullptr));
  }

  Problem run(const Dispatch& dispatch) override {
    int result = 0;
    const Buffer arguments =
        api_.create_buffer(context_, kClReadOnlyCopy, dispatch.arguments.size(), dispatch.arguments.data(), &result);
    if (result != 0) return check_opencl(result);
    const u64 kernel = kernels_[dispatch.kernel.index];
    result = api_.set_argument(kernel, kArgumentsBinding, sizeof arguments, &arguments);
    for (u32 i = 0; i < dispatch.places.size() && result == 0; ++i)
      result = api_.set_argument(kernel, kTrapBinding + i, sizeof(Buffer), &dispatch.places[i].buffer);
    const auto [x, y, z] = module_.kernels[dispatch.kernel].threads;
    const std::array<size_t, 3> block{x, y, z};
    const std::array grid{block[0] * dispatch.blocks[0], block[1] * dispatch.blocks[1], block[2] * dispatch.blocks[2]};
    if (result == 0) result = api_.launch(queue_, kernel, 3, nullptr, grid.data(), block.data(), 0, nullptr, nullptr);
    release(arguments);
    return check_opencl(result);
  }

 private:
  OpenClApi api_;
  const Module& module_;
  u64 context_ = 0;
  u64 queue_ = 0;
  u64 program_ = 0;
  std::vector<u64> kernels_;
};

std::optional<OpenClAdapter> choose_adapter(const OpenClApi& api, const Shader& shader, Diagnostics& diagnostics) {
  std::vector<OpenClAdapter> adapters = find_opencl_adapters(api);
  if (adapters.empty()) {
    diagnostics.error({}, messages::kNoComputeDevice, "OpenCL", api.library.problem().value_or("no driver has one"))
        .with_fix("install an OpenCL driver (Debian's for CPUs is `pocl-opencl-icd`), or use another --device");
    return std::nullopt;
  }
  const char* wanted = std::getenv("NX_OPENCL_DEVICE");
  if (wanted != nullptr)
    std::erase_if(adapters,
                  [&](const OpenClAdapter& adapter) { return adapter.name.find(wanted) == std::string::npos; });
  if (adapters.empty()) {
    diagnostics.error({}, messages::kNoComputeDevice, "OpenCL", "no name holds the value of NX_OPENCL_DEVICE")
        .with_fix("`nxc devices` lists the names");
    return std::nullopt;
  }
  if (std::ranges::none_of(shader.entries, &EntryPoint::uses_subgroups)) return adapters[0];
  const auto able = std::ranges::find_if(adapters, &OpenClAdapter::has_subgroups);
  if (able != adapters.end()) return *able;
  diagnostics.error({}, messages::kShaderRefused, adapters[0].name, "it has no subgroups")
      .with_fix("use another --device, or shared memory and barriers in place of the subgroup operations");
  return std::nullopt;
}

}  // namespace
}  // namespace nx::compute

namespace nx {

std::unique_ptr<Device> open_opencl(const Module& module, Shader shader, Diagnostics& diagnostics) {
  const compute::OpenClApi api;
  const std::optional<compute::OpenClAdapter> adapter = compute::choose_adapter(api, shader, diagnostics);
  if (!adapter) return nullptr;
  auto driver = std::make_unique<compute::OpenClDriver>(api, module);
  if (const compute::Problem problem = driver->compile(*adapter, shader)) {
    diagnostics.error({}, messages::kShaderRefused, adapter->name, *problem).with_fix("use another --device");
    return nullptr;
  }
  return compute::make_driven_device("OpenCL", module, std::move(shader.entries), std::move(driver));
}

std::vector<std::string> list_opencl_devices() {
  std::vector<std::string> lines;
  for (const compute::OpenClAdapter& adapter : compute::find_opencl_adapters({}))
    lines.push_back(adapter.name + (adapter.has_subgroups ? "" : ", without subgroups"));
  return lines;
}

}  // namespace nx
