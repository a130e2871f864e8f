// runtime/host/compute/opencl_api.h: the functions of OpenCL 1.2 in use, from the system's loader, and its devices.
#pragma once

#include "runtime/host/compute/driver.h"
#include "runtime/host/compute/library.h"

namespace nx::compute {

// Every object is a pointer, which a u64 passes just as well.
struct OpenClApi {
  Library library{"libOpenCL.so.1"};
  int (*get_platforms)(u32, u64*, u32*) = library["clGetPlatformIDs"];
  int (*get_devices)(u64, u64, u32, u64*, u32*) = library["clGetDeviceIDs"];
  int (*get_device_info)(u64, u32, size_t, void*, size_t*) = library["clGetDeviceInfo"];
  u64 (*create_context)(void*, u32, const u64*, void*, void*, int*) = library["clCreateContext"];
  u64 (*create_queue)(u64, u64, u64, int*) = library["clCreateCommandQueue"];
  u64 (*create_program)(u64, u32, const char**, void*, int*) = library["clCreateProgramWithSource"];
  u64 (*load_program)(u64, u32, const u64*, const size_t*, const char**, int*,
                      int*) = library["clCreateProgramWithBinary"];
  int (*get_program_info)(u64, u32, size_t, void*, size_t*) = library["clGetProgramInfo"];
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
                u64*) = library["clEnqueueNDRangeKernel"];
  int (*get_event_time)(u64, u32, size_t, void*, size_t*) = library["clGetEventProfilingInfo"];
  int (*finish)(u64) = library["clFinish"];
  int (*release_event)(u64) = library["clReleaseEvent"];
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
  bool has_f64 = false;
  bool is_version_3 = false;
  bool is_pocl = false;
  u64 shared_bytes = 0;
  std::string versions;  // of the device and its driver
};

Problem check_opencl(int result);

// `ask` takes a capacity, a buffer and a place for the size.
template <typename Ask>
std::string opencl_text(const Ask& ask) {
  size_t size = 0;
  ask(0, nullptr, &size);
  std::string text(size + 1, '\0');
  ask(size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

// GPUs first.
std::vector<OpenClAdapter> find_opencl_adapters(const OpenClApi& api);

}  // namespace nx::compute
