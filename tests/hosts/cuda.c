// A libcuda.so.1 with one device. Where NVIDIA's cuda.h is included first, the compiler checks these signatures.
#include "mock.h"

#ifdef CUDA_VERSION
#undef cuEventElapsedTime
#else
typedef int CUresult, CUdevice, CUjit_option;
typedef unsigned long long CUdeviceptr;
typedef void *CUcontext, *CUmodule, *CUfunction, *CUevent, *CUstream;
#endif

static const CUresult kOutOfMemory = 2, kNoDevice = 100, kInvalidPtx = 218, kLaunchFailed = 719;

static bool is_started;
static char the_context, the_module, the_function;
static _Thread_local CUcontext current;
static uint64_t clock_ns;

// The host would fault on an address of the device.
static const CUdeviceptr kDeviceBit = 1ULL << 62;

static void* on_device(CUdeviceptr address) {
  assert(current != NULL && (address & kDeviceBit) != 0);
  return (void*)(address ^ kDeviceBit);
}

CUresult cuInit(unsigned flags) {
  MAY_FAIL_WITH(kNoDevice);
  is_started = flags == 0;
  return 0;
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  *text = error == kOutOfMemory  ? "out of memory"
          : error == kNoDevice   ? "no CUDA-capable device is detected"
          : error == kInvalidPtx ? "a PTX JIT compilation failed"
                                 : "unspecified launch failure";
  return 0;
}

CUresult cuDeviceGetCount(int* count) {
  *count = 1;
  return 0;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  assert(is_started && ordinal == 0);
  *device = 0;
  return 0;
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  snprintf(name, size, "Mock %d", device);
  return 0;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  MAY_FAIL_WITH(kOutOfMemory);
  assert(device == 0);
  *context = (CUcontext)&the_context;
  return 0;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  assert(context == (CUcontext)&the_context);
  current = context;
  return 0;
}

CUresult cuCtxSynchronize(void) {
  MAY_FAIL_WITH(kLaunchFailed);
  assert(current != NULL);
  return 0;
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned count, CUjit_option* options, void** values) {
  assert(current != NULL && strstr(image, ".entry add(") != NULL && count == 2 && options[0] == 5 && options[1] == 6);
  if (fails(__func__)) {
    values[1] = (void*)(size_t)snprintf(values[0], (size_t)values[1], "the log's first line\nand its second");
    return kInvalidPtx;
  }
  *module = (CUmodule)&the_module;
  return 0;
}

CUresult cuModuleUnload(CUmodule module) {
  assert(module == (CUmodule)&the_module);
  return 0;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  assert(module == (CUmodule)&the_module && strcmp(name, "add") == 0);
  *function = (CUfunction)&the_function;
  return 0;
}

CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t size) {
  if (fails(__func__) || size > kMostBytes) return kOutOfMemory;
  assert(current != NULL && size != 0);
  *address = (CUdeviceptr)dirty_memory(size) | kDeviceBit;
  return 0;
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  MAY_FAIL_WITH(kLaunchFailed);
  free(on_device(address));
  return 0;
}

CUresult cuMemsetD8_v2(CUdeviceptr to, unsigned char value, size_t size) {
  MAY_FAIL_WITH(kLaunchFailed);
  memset(on_device(to), value, size);
  return 0;
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr to, const void* from, size_t size) {
  MAY_FAIL_WITH(kLaunchFailed);
  memcpy(on_device(to), from, size);
  return 0;
}

CUresult cuMemcpyDtoH_v2(void* to, CUdeviceptr from, size_t size) {
  MAY_FAIL_WITH(kLaunchFailed);
  memcpy(to, on_device(from), size);
  return 0;
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr to, CUdeviceptr from, size_t size) {
  MAY_FAIL_WITH(kLaunchFailed);
  memcpy(on_device(to), on_device(from), size);
  return 0;
}

CUresult cuLaunchKernel(CUfunction function, unsigned across, unsigned down, unsigned deep, unsigned x, unsigned y,
                        unsigned z, unsigned shared_bytes, CUstream stream, void** params, void** extra) {
  MAY_FAIL_WITH(kLaunchFailed);
  assert(function == (CUfunction)&the_function && down <= 65535 && deep == 1 && x == 4 && y == 1 && z == 1);
  assert(shared_bytes == 0 && stream == NULL && extra == NULL && *(CUdeviceptr*)params[2] % 16 == 0);
  run_add(params[0], on_device(*(CUdeviceptr*)params[1]), on_device(*(CUdeviceptr*)params[2]), across, down);
  clock_ns += kKernelNanoseconds;
  return 0;
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  assert(current != NULL && flags == 0);
  *event = dirty_memory(sizeof clock_ns);
  return 0;
}

CUresult cuEventDestroy_v2(CUevent event) {
  free(event);
  return 0;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  assert(current != NULL && stream == NULL);
  *(uint64_t*)event = clock_ns;
  return 0;
}

CUresult cuEventElapsedTime(float* ms, CUevent start, CUevent end) {
  *ms = (float)(*(uint64_t*)end - *(uint64_t*)start) / 1e6F;
  return 0;
}
