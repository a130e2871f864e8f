// tools/conform/device.cpp: each thread takes one record of a slice, applies the opcode and leaves the result there.
#include "tools/conform/device.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "backends/messages.h"
#include "driver/devices.h"
#include "ir/builder.h"
#include "tools/conform/float_bounds.h"
#include "tools/conform/inputs.h"

namespace nx::conform {
namespace {

constexpr u32 kBlockThreads = 64;
constexpr u32 kRandomRecords = 1024;

// A pointer is an offset in `memory`, and a count is small.
struct Record {
  std::array<u64, 3> operands{};
  u64 result = 0;
  std::array<u8, 32> memory{};
};

u64 offset_mask(const Instance& instance) { return instance.row->family == Family::Gpu ? 12 : 15; }

bool has_type(const Instance& instance, bool (*is_wanted)(TypeId)) {
  for (size_t i = 0; i < instance.operands.size(); ++i) {
    if (!instance.is_accessed(i) && is_wanted(instance.operands[i])) return true;
  }
  return is_wanted(instance.result);
}

class RecordKernels : public BodyProvider, public BodyLoader {
 public:
  explicit RecordKernels(std::span<const Instance> instances) : instances_(instances), module_(kGpuTarget) {
    const SignatureId signature = module_.signatures.add(Signature{{{kPtr}, {kPtr}}});
    const KernelParam records{module_.add_name("records"), {}, 0, true, true, sizeof(Record)};
    for (const Instance& instance : instances) {
      const NameId name = module_.add_name(fmt::format("{}_{}", instance.row->mnemonic, module_.functions.size()));
      const FuncId function = module_.functions.add(Function{.name = name, .signature = signature});
      module_.kernels.add(Kernel{
          .function = function, .threads = {kBlockThreads, 1, 1}, .argument_bytes = kSliceBytes, .params = {records}});
    }
  }

  const Module& module() const override { return module_; }
  std::unique_ptr<BodyLoader> make_loader() const override { return std::make_unique<RecordKernels>(instances_); }

  void load(FuncId function, Builder& builder) override {
    const Instance& instance = instances_[function.index];
    builder.start_function(function);
    Body& body = builder.body();
    body[body.params(kEntryBlock)[0]].space = AddressSpace::Constant;
    body[body.params(kEntryBlock)[1]].space = AddressSpace::Global;
    const ValueId block = builder.emit(Op::GpuBlockIdX, kI32, {});
    const ValueId first = builder.binary(Op::Mul, block, builder.constant(kI32, kBlockThreads));
    const ValueId index = builder.binary(Op::Add, first, builder.emit(Op::GpuThreadIdX, kI32, {}));
    const ValueId record =
        builder.element(body.params(kEntryBlock)[1], builder.resize(index, kI64, false), sizeof(Record));
    std::vector<ValueId> operands;
    for (u32 i = 0; i < instance.operands.size(); ++i) {
      const bool is_pointer = instance.is_accessed(i);
      ValueId value = builder.load(is_pointer ? kI64 : instance.operands[i], record, i64{8} * i);
      if (is_pointer) value = builder.element(record, value, 1, offsetof(Record, memory));
      operands.push_back(value);
    }
    const ValueId result = builder.emit({instance.row->op, instance.result, operands});
    if (result) builder.store(record, result, offsetof(Record, result));
    builder.return_values({});
  }

 private:
  std::span<const Instance> instances_;
  Module module_;
};

Operands operands_in(const Instance& instance, const Record& record) {
  Operands operands;
  for (size_t i = 0; i < instance.operands.size(); ++i)
    operands.push_back(scalar_datum(instance.operands[i], record.operands[i]));
  return operands;
}

Record interpret(const Instance& instance, Record record) {
  const Operands operands = operands_in(instance, record);
  std::array<u8*, 4> places{};
  for (size_t i = 0; i < operands.size(); ++i)
    places[i] = instance.is_accessed(i) ? &record.memory[record.operands[i]] : nullptr;
  const Op op = instance.row->op;
  const Datum result = instance.accesses_memory() ? evaluate_in_memory(op, instance.result, operands, places)
                                                  : evaluate(op, instance.result, operands);
  if (instance.result != kVoid) record.result = zero_extend(result.words[0], bit_width(instance.result));
  return record;
}

double real_value(TypeId type, u64 bits) {
  if (type == kF64) return std::bit_cast<double>(bits);
  return type == kF32 ? std::bit_cast<float>(static_cast<u32>(bits)) : static_cast<double>(bits);
}

class DeviceChecker {
 public:
  explicit DeviceChecker(const Request& request) : request_(request), inputs_(kGpuTarget, request.seed) {}

  DeviceReport run() {
    // Apart, since a device may refuse f64.
    std::array<std::vector<Instance>, 2> batches;
    for (const OpInfo& row : request_.rows) {
      if (!is_available(row.op, kGpuTarget)) continue;
      if (!row.test.empty()) text_ += fmt::format("written  {}: {}\n", row.mnemonic, row.test);
      if (!row.test.empty() || !is_drivable(row)) continue;
      for (const Instance& instance : instances_of(row)) {
        // A kernel has no vectors, and its addresses are the device's own.
        if (has_type(instance, [](TypeId type) { return is_vector(type) || type == kPtr; })) continue;
        batches[has_type(instance, [](TypeId type) { return type == kF64; }) ? 1 : 0].push_back(instance);
      }
    }
    for (const std::vector<Instance>& batch : batches) {
      if (!batch.empty() && !check_batch(batch)) break;
    }
    text_ += fmt::format("{} forms of opcodes, {} cases on the device {}: {} failed\n", forms_, cases_,
                         request_.options.device, failures_);
    return {text_, failures_ == 0};
  }

 private:
  bool check_batch(std::span<const Instance> instances) {
    const RecordKernels kernels(instances);
    Compilation compilation{request_.options};
    const std::unique_ptr<Device> device = make_device(compilation, kernels);
    if (device == nullptr) {
      const Diagnostic& error = compilation.diagnostics.all().front();
      if (error.code == messages::kNoF64InGpuLanguage.code) {
        text_ += fmt::format("refused  {} forms with f64, which the device lacks\n", instances.size());
      } else {
        fail(take_report(compilation));
      }
      return false;
    }
    for (const KernelId id : kernels.module().kernels.ids()) check_instance(*device, id, instances[id.index]);
    return true;
  }

  void fail(std::string_view text) {
    text_ += fmt::format("FAILED   {}", text);
    ++failures_;
  }

  Record make_record(const Instance& instance, const Operands& operands, bool is_tame) {
    SeededRandom& random = inputs_.random();
    Record record;
    for (size_t i = 0; i < operands.size(); ++i) {
      u64& bits = record.operands[i] = operands[i].words[0];
      if (instance.is_accessed(i) || instance.is_count(i)) bits = random.next() & offset_mask(instance);
      // The math intrinsics promise most for small numbers.
      if (is_tame && operands[i].type == kF32)
        bits = std::bit_cast<u32>(std::ldexp(static_cast<float>(static_cast<i32>(random.next())), -29));
    }
    for (u8& byte : record.memory) byte = static_cast<u8>(random.next() & (instance.t == kBool ? 1 : 255));
    if (instance.row->op == Op::GpuAtomicCas && is_tame)
      std::memcpy(&record.operands[1], &record.memory[record.operands[0]], 4);
    return record;
  }

  std::vector<Record> make_records(const Instance& instance) {
    inputs_.random() = SeededRandom(hash_combine(request_.seed, static_cast<u64>(instance.row->op)));
    std::vector<Record> records;
    const u32 edges = inputs_.edge_case_count(instance);
    for (u32 i = 0; i < edges; ++i) records.push_back(make_record(instance, inputs_.edge_operands(instance, i), false));
    while (records.size() < align_up(edges + kRandomRecords, kBlockThreads))
      records.push_back(make_record(instance, inputs_.random_operands(instance), records.size() % 2 == 0));
    return records;
  }

  // Nothing where the specification promises nothing.
  std::optional<bool> is_right(const Instance& instance, const Record& expected, const Record& found) const {
    const Op op = instance.row->op;
    const bool is_math = instance.row->family == Family::Gpu || op == Op::InverseSqrtF32;
    const bool rounds_exactly = (request_.options.device == "cuda" && !is_math) || instance.t == kF64;
    if (expected.memory != found.memory) return false;
    if (is_exact_on_devices(op) || rounds_exactly) {
      return instance.result == kVoid ||
             agree(op, scalar_datum(instance.result, expected.result), scalar_datum(instance.result, found.result));
    }
    std::vector<double> operands;
    for (size_t i = 0; i < instance.operands.size(); ++i) operands.push_back(real_value(kF32, expected.operands[i]));
    const double wanted = real_value(instance.result, expected.result);
    const std::optional<double> bound = error_bound(op, operands, wanted);
    // An error within the bound may overflow.
    if (!bound || std::abs(wanted) + *bound >= 0x1p128) return std::nullopt;
    return std::abs(real_value(instance.result, found.result) - wanted) <= *bound;
  }

  void check_instance(Device& device, KernelId kernel, const Instance& instance) {
    const std::vector<Record> inputs = make_records(instance);
    std::vector<Record> records = inputs;
    const std::array<u64, 2> slice{0, records.size()};
    const std::optional<LaunchFault> fault =
        device.launch({kernel,
                       {static_cast<u32>(records.size() / kBlockThreads), 1, 1},
                       {reinterpret_cast<const u8*>(slice.data()), sizeof slice},
                       {{reinterpret_cast<u8*>(records.data()), records.size() * sizeof(Record)}}});
    ++forms_;
    if (fault) return fail(fmt::format("{}: {}\n", instance.text(), fault->text));
    bool is_always_equal = true;
    for (size_t i = 0; i < records.size(); ++i) {
      const Record expected = interpret(instance, inputs[i]);
      const std::optional<bool> verdict = is_right(instance, expected, records[i]);
      if (!verdict) continue;
      if (!*verdict) return report_case(instance, expected, records[i]);
      ++cases_;
      const double wanted = real_value(kF32, expected.result);
      is_always_equal &= std::isnan(wanted) || wanted == real_value(kF32, records[i].result);
    }
    if (instance.row->op == Op::FmaF32)
      text_ += fmt::format("note     __fma_f32 is {} on this device\n", is_always_equal ? "fused" : "not fused");
  }

  void report_case(const Instance& instance, const Record& expected, const Record& found) {
    const auto outcome = [&](const Record& record) {
      const std::string result =
          instance.result == kVoid ? "" : datum_text(scalar_datum(instance.result, record.result));
      return instance.accesses_memory() ? fmt::format("{} memory {:02x}", result, fmt::join(record.memory, ""))
                                        : result;
    };
    fail(fmt::format("{}\n  operands:    {}\n  interpreter: {}\n  device:      {}\n", instance.text(),
                     operands_text(operands_in(instance, expected)), outcome(expected), outcome(found)));
  }

  const Request& request_;
  Inputs inputs_;
  std::string text_;
  u32 forms_ = 0;
  u32 failures_ = 0;
  u64 cases_ = 0;
};

}  // namespace

DeviceReport check_device(const Request& request) { return DeviceChecker(request).run(); }

}  // namespace nx::conform
