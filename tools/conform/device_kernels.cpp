#include "tools/conform/device_kernels.h"

#include <fmt/core.h>

namespace nx::conform {
namespace {

constexpr u32 kInstancesPerKernel = 16;

bool has_type(const Instance& instance, bool (*is_wanted)(TypeId)) {
  for (size_t i = 0; i < instance.operands.size(); ++i) {
    if (!instance.is_accessed(i) && is_wanted(instance.operands[i])) return true;
  }
  return is_wanted(instance.result);
}

ValueId own_record(Builder& builder, ValueId records) {
  const ValueId block = builder.emit(Op::GpuBlockIdX, kI32, {});
  const ValueId first = builder.binary(Op::Mul, block, builder.constant(kI32, RecordKernels::kBlockThreads));
  const ValueId index = builder.binary(Op::Add, first, builder.emit(Op::GpuThreadIdX, kI32, {}));
  return builder.element(records, builder.resize(index, kI64, false), sizeof(DeviceRecord));
}

void apply_to_record(Builder& builder, const Instance& instance, ValueId record) {
  std::vector<ValueId> operands;
  for (u32 i = 0; i < instance.operands.size(); ++i) {
    const bool is_pointer = instance.is_accessed(i);
    ValueId value = builder.load(is_pointer ? kI64 : instance.operands[i], record, i64{8} * i);
    if (is_pointer) value = builder.element(record, value, 1, offsetof(DeviceRecord, memory));
    operands.push_back(value);
  }
  const ValueId result = builder.emit({instance.row->op, instance.result, operands});
  if (!result) return;
  builder.store(record, is_float(instance.result) ? result : builder.resize(result, kI64, false),
                offsetof(DeviceRecord, result));
}

}  // namespace

std::vector<Instance> kernel_instances_of(const OpInfo& row) {
  if (!is_available(row.op, kGpuTarget)) return {};
  std::vector<Instance> instances = instances_of(row);
  std::erase_if(instances, [](const Instance& instance) { return has_type(instance, is_vector); });
  return instances;
}

bool has_f64(const Instance& instance) {
  return has_type(instance, [](TypeId type) { return type == kF64; });
}

std::array<std::vector<Instance>, 2> device_batches(std::span<const OpInfo> rows) {
  std::array<std::vector<Instance>, 2> batches;
  for (const OpInfo& row : rows) {
    if (!row.test.empty() || !is_drivable(row)) continue;
    for (const Instance& instance : kernel_instances_of(row)) {
      // Addresses are the device's own.
      if (!has_type(instance, [](TypeId type) { return type == kPtr; }))
        batches[has_f64(instance) ? 1 : 0].push_back(instance);
    }
  }
  return batches;
}

RecordKernels::RecordKernels(std::span<const Instance> instances) : instances_(instances), module_(kGpuTarget) {
  const SignatureId signature = module_.signatures.add(Signature{{{kPtr}, {kPtr}}});
  const KernelParam records{module_.add_name("records"), {}, 0, true, true, sizeof(DeviceRecord)};
  const KernelParam choice{module_.add_name("choice"), {}, kSliceBytes};
  for (size_t first = 0; first < instances.size(); first += kInstancesPerKernel) {
    const NameId name = module_.add_name(fmt::format("from_{}_{}", instances[first].row->mnemonic, first));
    module_.kernels.add(Kernel{.function = module_.functions.add(Function{.name = name, .signature = signature}),
                               .threads = {kBlockThreads, 1, 1},
                               .argument_bytes = kSliceBytes + sizeof(u64),
                               .params = {records, choice}});
  }
}

void RecordKernels::load(FuncId function, Builder& builder) {
  const std::span<const Instance> rest = instances_.subspan(size_t{function.index} * kInstancesPerKernel);
  builder.start_function(function);
  Body& body = builder.body();
  const ValueId arguments = body.params(kEntryBlock)[0];
  const ValueId records = body.params(kEntryBlock)[1];
  body[arguments].space = AddressSpace::Constant;
  body[records].space = AddressSpace::Global;
  const ValueId record = own_record(builder, records);
  std::vector<BlockId> successors{body.add_block()};
  std::vector<SwitchCase> cases;
  for (u32 i = 1; i < std::min<size_t>(rest.size(), kInstancesPerKernel); ++i) {
    successors.push_back(body.add_block());
    cases.push_back({i, i, i});
  }
  if (cases.empty()) {
    builder.jump(successors[0]);
  } else {
    builder.switch_on(builder.load(kI32, arguments, kSliceBytes), successors, cases);
  }
  for (size_t i = 0; i < successors.size(); ++i) {
    builder.move_to_end(successors[i]);
    apply_to_record(builder, rest[i], record);
    builder.return_values({});
  }
}

std::optional<LaunchFault> RecordKernels::apply(Device& device, u32 position, std::span<DeviceRecord> records) {
  const std::array<u64, 3> arguments{0, records.size(), position % kInstancesPerKernel};
  return device.launch({KernelId(position / kInstancesPerKernel),
                        {static_cast<u32>(records.size() / kBlockThreads), 1, 1},
                        {reinterpret_cast<const u8*>(arguments.data()), sizeof arguments},
                        {{reinterpret_cast<u8*>(records.data()), records.size_bytes()}}});
}

}  // namespace nx::conform
