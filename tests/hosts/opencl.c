// A libOpenCL.so.1 with one GPU. Each object is a pointer, and every command runs at once.
#include "mock.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define EVENTS uint32_t wait_count, const void *wait_list, void **event

enum { kNoDevice = -1, kNoMemory = -4, kNoResources = -5, kNoHostMemory = -6, kBuildFailed = -11, kBadBinary = -42 };

static const char kBinary[] = "the mock's machine code";
static char object;
static void* arguments[3];

static int answer(const void* value, size_t size, size_t capacity, void* to, size_t* size_out) {
  assert(to == NULL || capacity >= size);
  if (to != NULL) memcpy(to, value, size);
  if (size_out != NULL) *size_out = size;
  return 0;
}

static void* create(const char* call, int failure, int* result) {
  *result = fails(call) ? failure : 0;
  return *result == 0 ? &object : NULL;
}

int clGetPlatformIDs(uint32_t capacity, void** platforms, uint32_t* count) {
  platforms[0] = &object;
  *count = 1;
  return 0;
}

int clGetDeviceIDs(void* platform, uint64_t type, uint32_t capacity, void** devices, uint32_t* count) {
  if (fails(__func__) || (type & 4) == 0) return kNoDevice;
  return clGetPlatformIDs(capacity, devices, count);
}

int clGetDeviceInfo(void* device, uint32_t what, size_t capacity, void* to, size_t* size) {
  if (what == 0x1023) return answer(&(uint64_t){32768}, sizeof(uint64_t), capacity, to, size);
  const char* text = what == 0x102B ? "Mock 0" : what == 0x102F ? "OpenCL 1.2 mock" : "";
  if (what == 0x102D && getenv("MOCK_VERSION") != NULL) text = getenv("MOCK_VERSION");
  return answer(text, strlen(text) + 1, capacity, to, size);
}

void* clCreateContext(const intptr_t* properties, uint32_t count, void** devices, void* notify, void* data,
                      int* result) {
  return create(__func__, kNoHostMemory, result);
}

void* clCreateCommandQueue(void* context, void* device, uint64_t properties, int* result) {
  assert(properties == 2);
  return create(__func__, kNoResources, result);
}

void* clCreateProgramWithSource(void* context, uint32_t count, const char** sources, const size_t* sizes, int* result) {
  assert(count == 1 && strstr(sources[0], "k_add") != NULL);
  return create(__func__, kNoResources, result);
}

void* clCreateProgramWithBinary(void* context, uint32_t count, void** devices, const size_t* sizes,
                                const unsigned char** binaries, int* statuses, int* result) {
  assert(count == 1 && sizes[0] == sizeof kBinary && memcmp(binaries[0], kBinary, sizeof kBinary) == 0);
  return create(__func__, kBadBinary, result);
}

int clBuildProgram(void* program, uint32_t count, void** devices, const char* options, void* notify, void* data) {
  MAY_FAIL_WITH(kBuildFailed);
  return 0;
}

int clGetProgramBuildInfo(void* program, void* device, uint32_t what, size_t capacity, void* to, size_t* size) {
  static const char log[] = "the log's first line\nand its second";
  assert(what == 0x1183);
  return answer(log, sizeof log, capacity, to, size);
}

int clGetProgramInfo(void* program, uint32_t what, size_t capacity, void* to, size_t* size) {
  if (what == 0x1165) return answer(&(size_t){sizeof kBinary}, sizeof(size_t), capacity, to, size);
  assert(what == 0x1166 && capacity == sizeof(void*));
  memcpy(*(void**)to, kBinary, sizeof kBinary);
  return 0;
}

void* clCreateKernel(void* program, const char* name, int* result) { return create(__func__, kNoResources, result); }

int clSetKernelArg(void* kernel, uint32_t index, size_t size, const void* value) {
  assert(index < 3 && size == sizeof(void*));
  memcpy(&arguments[index], value, size);
  return 0;
}

void* clCreateBuffer(void* context, uint64_t flags, size_t size, void* host, int* result) {
  assert(size != 0);
  *result = fails(__func__) || size > kMostBytes ? kNoMemory : 0;
  return *result == 0 ? dirty_memory(size) : NULL;
}

int clEnqueueFillBuffer(void* queue, char* to, const void* pattern, size_t step, size_t offset, size_t size, EVENTS) {
  assert(size % step == 0);
  for (size_t at = 0; at < size; at += step) memcpy(to + offset + at, pattern, step);
  return 0;
}

int clEnqueueWriteBuffer(void* queue, char* to, uint32_t waits, size_t offset, size_t size, const void* from, EVENTS) {
  assert(size != 0);
  memcpy(to + offset, from, size);
  return 0;
}

int clEnqueueReadBuffer(void* queue, char* from, uint32_t waits, size_t offset, size_t size, void* to, EVENTS) {
  assert(size != 0);
  memcpy(to, from + offset, size);
  return 0;
}

int clEnqueueCopyBuffer(void* queue, char* from, char* to, size_t from_offset, size_t to_offset, size_t size, EVENTS) {
  memcpy(to + to_offset, from + from_offset, size);
  return 0;
}

int clEnqueueNDRangeKernel(void* queue, void* kernel, uint32_t axes, const size_t* offsets, const size_t* threads,
                           const size_t* block, EVENTS) {
  MAY_FAIL_WITH(kNoResources);
  assert(axes == 3 && block[0] == 4 && block[1] == 1 && block[2] == 1);
  run_add(arguments[0], arguments[1], arguments[2], threads[0] / 4, threads[1]);
  *event = &object;
  return 0;
}

int clGetEventProfilingInfo(void* event, uint32_t what, size_t capacity, void* to, size_t* size) {
  assert(what == 0x1282 || what == 0x1283);
  return answer(&(uint64_t){what == 0x1282 ? 1000 : 1000 + kKernelNanoseconds}, sizeof(uint64_t), capacity, to, size);
}

int clFinish(void* queue) {
  MAY_FAIL_WITH(kNoResources);
  return 0;
}

int clReleaseMemObject(void* buffer) {
  free(buffer);
  return 0;
}

int clReleaseEvent(void* event) { return 0; }
int clReleaseKernel(void* kernel) { return 0; }
int clReleaseProgram(void* program) { return 0; }
int clReleaseCommandQueue(void* queue) { return 0; }
int clReleaseContext(void* context) { return 0; }
