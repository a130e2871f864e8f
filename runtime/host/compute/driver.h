// runtime/host/compute/driver.h: the little that differs between CUDA and OpenCL, and a Device made of it.
#pragma once

#include <dlfcn.h>

#include "ir/device/shader.h"

namespace nx::compute {

// What went wrong, if anything.
using Problem = std::optional<std::string>;
// The driver's own name for some memory of the device.
using Buffer = u64;

struct Place {
  Buffer buffer = 0;
  u64 offset = 0;
};

struct Dispatch {
  KernelId kernel;
  std::array<u32, 3> blocks{};
  std::span<u8> arguments;        // with the GridRecord
  std::span<const Place> places;  // the trap record, then the slices
};

// Its calls take effect in order, and those that name the host's memory wait.
class Driver {
 public:
  virtual ~Driver() = default;
  // Before a run of other calls from one thread.
  virtual void attach_thread() {}
  virtual bool can_bind_at(u64 offset) const = 0;
  // The memory is zero.
  virtual Problem allocate(u64 size, Buffer& buffer) = 0;
  virtual void release(Buffer buffer) = 0;
  virtual Problem write(Buffer to, std::span<const u8> bytes) = 0;
  virtual Problem read(Buffer from, std::span<u8> bytes) = 0;
  virtual Problem copy(Place to, Place from, u64 size) = 0;
  virtual Problem run(const Dispatch& dispatch) = 0;
};

// `api` starts the text of a fault.
std::unique_ptr<Device> make_driven_device(std::string_view api, const Module& module, std::vector<EntryPoint> entries,
                                           std::unique_ptr<Driver> driver);

// A driver's library, which stays loaded: its threads may outlive any use.
class Library {
 public:
  explicit Library(const char* name) : handle_(dlopen(name, RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) problem_ = dlerror();
  }

  // Converts to a pointer to any function.
  struct Symbol {
    void* address;
    template <typename Function>
    operator Function*() const {  // NOLINT(google-explicit-constructor): the member that it initialises has the type
      return reinterpret_cast<Function*>(address);
    }
  };

  Symbol operator[](const char* name) {
    void* address = handle_ != nullptr ? dlsym(handle_, name) : nullptr;
    if (address == nullptr && !problem_) problem_ = std::string("the driver lacks ") + name;
    return {address};
  }

  const Problem& problem() const { return problem_; }

 private:
  void* handle_;
  Problem problem_;
};

}  // namespace nx::compute
