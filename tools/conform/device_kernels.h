// tools/conform/device_kernels.h: the kernels that try opcodes on a device. Each thread takes one record of a slice,
// applies the opcode and leaves the result there.
#pragma once

#include "ir/builder.h"
#include "ir/device/device.h"
#include "tools/conform/instances.h"

namespace nx::conform {

// A pointer is an offset in `memory`, and a count is small. The result is zero-extended.
struct DeviceRecord {
  std::array<u64, 3> operands{};
  u64 result = 0;
  std::array<u8, 32> memory{};
};

// The instances that a kernel can hold: those without vectors.
std::vector<Instance> kernel_instances_of(const OpInfo& row);
bool has_f64(const Instance& instance);

// Those of the rows that made-up inputs can test, in two batches, since a device may refuse the second: it has f64.
std::array<std::vector<Instance>, 2> device_batches(std::span<const OpInfo> rows);

// A driver takes longer to start on a kernel than to compile an opcode, so a kernel holds several instances, and an
// argument chooses one.
class RecordKernels : public BodyProvider, public BodyLoader {
 public:
  static constexpr u32 kBlockThreads = 64;

  explicit RecordKernels(std::span<const Instance> instances);

  const Module& module() const override { return module_; }
  std::unique_ptr<BodyLoader> make_loader() const override { return std::make_unique<RecordKernels>(instances_); }
  void load(FuncId function, Builder& builder) override;

  // Applies the instance at this position to the records, which fill whole blocks.
  static std::optional<LaunchFault> apply(Device& device, u32 position, std::span<DeviceRecord> records);

 private:
  std::span<const Instance> instances_;
  Module module_;
};

}  // namespace nx::conform
