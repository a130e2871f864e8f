// runtime/host/compute/driver.h: the little that differs between Vulkan, CUDA, OpenCL and WebGPU, and a Device made of
// it.
#pragma once

#include <memory>
#include <utility>

#include "ir/device/shader.h"

namespace nx::compute {

// What went wrong, if anything.
using Problem = std::optional<std::string>;
// The driver's own name for some memory of the device. It is never 0.
using Buffer = u64;

struct Place {
  Buffer buffer = 0;
  u64 offset = 0;
};

struct Binding {
  Place place;
  u64 size = 0;  // whole words, and at least one
  bool is_written = false;
};

struct Dispatch {
  std::array<u32, 3> blocks{};
  std::span<u8> arguments;  // with the GridRecord
};

struct Limits {
  std::array<u32, 3> blocks{};  // of one dispatch
  u64 binding_alignment = 4;
  u64 largest_binding = ~u64{0};
  bool can_mix_access = true;  // by binding one buffer for reading alone and for writing at once
};

// Its commands take effect in order, by the end of `finish`; the host's memory that they name must last until then.
// After the first failure they do nothing, so a caller need only ask for the problem at the end.
class Driver {
 public:
  Driver() = default;
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  virtual ~Driver() = default;

  virtual Limits limits() const = 0;
  // Before a run of other calls from one thread.
  virtual void attach_thread() {}
  // At once, with any contents. `size` is a multiple of 8, and not 0.
  virtual Problem allocate(u64 size, Buffer& buffer) = 0;
  // No waiting command may name it.
  virtual void release(Buffer buffer) = 0;

  // The commands. No size is 0. `write` may spoil the rest of its last word.
  virtual void clear(Buffer buffer, u64 size) = 0;
  virtual void write(Buffer to, std::span<const u8> bytes) = 0;
  virtual void read(Buffer from, std::span<u8> bytes) = 0;
  virtual void copy(Place to, Place from, u64 size) = 0;
  // Once at most before each `finish`. The bindings are the trap record's, then the slices'.
  virtual void run(KernelId kernel, std::span<const Binding> bindings, std::span<const Dispatch> dispatches) = 0;

  // Gives the first problem since the last time.
  Problem finish() {
    wait();
    return std::exchange(problem_, std::nullopt);
  }
  // Of the last `run`, once it has finished well.
  virtual std::optional<u64> nanoseconds() { return std::nullopt; }

  bool is_ok() const { return !problem_; }
  // Keeps the first problem, and gives `is_ok`.
  bool note(Problem problem) {
    if (is_ok()) problem_ = std::move(problem);
    return is_ok();
  }

 private:
  virtual void wait() = 0;

  Problem problem_;
};

// `name` starts the text of a fault.
std::unique_ptr<Device> make_driven_device(std::string name, Shader shader, std::unique_ptr<Driver> driver);

}  // namespace nx::compute
