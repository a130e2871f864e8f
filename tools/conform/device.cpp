// tools/conform/device.cpp: makes the records for each form of an opcode, and judges what the device leaves in them.
#include "tools/conform/device.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "backends/messages.h"
#include "driver/devices.h"
#include "runtime/messages.h"
#include "tools/conform/device_kernels.h"
#include "tools/conform/float_bounds.h"
#include "tools/conform/inputs.h"

namespace nx::conform {
namespace {

constexpr u32 kRandomRecords = 1024;

u64 offset_mask(const Instance& instance) { return instance.row->family == Family::Gpu ? 12 : 15; }

Operands operands_in(const Instance& instance, const DeviceRecord& record) {
  Operands operands;
  for (size_t i = 0; i < instance.operands.size(); ++i)
    operands.push_back(scalar_datum(instance.operands[i], record.operands[i]));
  return operands;
}

DeviceRecord interpret(const Instance& instance, DeviceRecord record) {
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

bool lacks_f64(const Diagnostic& error) {
  return error.code == messages::kNoF64InGpuLanguage.code ||
         (error.code == messages::kShaderRefused.code && error.text.ends_with(" f64"));
}

class DeviceChecker {
 public:
  explicit DeviceChecker(const Request& request) : request_(request), inputs_(kGpuTarget, request.seed) {}

  DeviceReport run() {
    for (const OpInfo& row : request_.rows) {
      if (is_available(row.op, kGpuTarget) && !row.test.empty())
        text_ += fmt::format("written  {}: {}\n", row.mnemonic, row.test);
    }
    for (const std::vector<Instance>& batch : device_batches(request_.rows)) {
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
      if (lacks_f64(compilation.diagnostics.all().back())) {
        text_ += fmt::format("refused  {} forms with f64, which the device lacks\n", instances.size());
      } else {
        fail(take_report(compilation));
      }
      return false;
    }
    for (u32 i = 0; i < instances.size(); ++i) check_instance(*device, i, instances[i]);
    return true;
  }

  void fail(std::string_view text) {
    text_ += fmt::format("FAILED   {}", text);
    ++failures_;
  }

  DeviceRecord make_record(const Instance& instance, const Operands& operands, bool is_tame) {
    SeededRandom& random = inputs_.random();
    DeviceRecord record;
    for (size_t i = 0; i < operands.size(); ++i) {
      u64& bits = record.operands[i] = operands[i].words[0];
      if (instance.is_accessed(i) || instance.is_count(i)) bits = random.next() & offset_mask(instance);
      // The math intrinsics promise most for small numbers.
      if (is_tame && operands[i].type == kF32)
        bits = std::bit_cast<u32>(std::ldexp(static_cast<float>(static_cast<i32>(random.next())), -29));
      if (is_tame && operands[i].type == kF64)
        bits = std::bit_cast<u64>(std::ldexp(static_cast<double>(static_cast<i64>(random.next())), -61));
    }
    // Where the addend all but cancels the product, every bit of that counts.
    if (instance.row->op == Op::FFma && random.next() % 2 == 0) {
      const Datum product =
          evaluate(Op::FMul, instance.t, std::span<const Datum>(operands_in(instance, record)).first(2));
      record.operands[2] = (product.words[0] ^ (u64{1} << (bit_width(instance.t) - 1))) + random.next() % 3;
    }
    for (u8& byte : record.memory) byte = static_cast<u8>(random.next() & (instance.t == kBool ? 1 : 255));
    if (instance.row->op == Op::GpuAtomicCas && is_tame)
      std::memcpy(&record.operands[1], &record.memory[record.operands[0]], 4);
    return record;
  }

  std::vector<DeviceRecord> make_records(const Instance& instance) {
    inputs_.random() = SeededRandom(hash_combine(request_.seed, static_cast<u64>(instance.row->op)));
    std::vector<DeviceRecord> records;
    const u32 edges = inputs_.edge_case_count(instance);
    for (u32 i = 0; i < edges; ++i) records.push_back(make_record(instance, inputs_.edge_operands(instance, i), false));
    while (records.size() < align_up(edges + kRandomRecords, RecordKernels::kBlockThreads))
      records.push_back(make_record(instance, inputs_.random_operands(instance), records.size() % 2 == 0));
    return records;
  }

  // Nothing where the specification promises nothing.
  std::optional<bool> is_right(const Instance& instance, const DeviceRecord& expected,
                               const DeviceRecord& found) const {
    const Op op = instance.row->op;
    const bool is_math = instance.row->family == Family::Gpu || op == Op::InverseSqrtF32;
    const std::string& device = request_.options.device;
    const bool rounds_exactly = device == "interp" || (device.starts_with("cuda") && !is_math);
    if (expected.memory != found.memory) return false;
    if (is_exact_on_devices(op) || rounds_exactly) {
      return instance.result == kVoid ||
             agree(op, scalar_datum(instance.result, expected.result), scalar_datum(instance.result, found.result));
    }
    std::vector<double> operands;
    for (size_t i = 0; i < instance.operands.size(); ++i)
      operands.push_back(real_value(instance.operands[i], expected.operands[i]));
    const double wanted = real_value(instance.result, expected.result);
    const std::optional<double> bound = error_bound(instance, operands, wanted);
    if (!bound) return std::nullopt;
    return std::abs(real_value(instance.result, found.result) - wanted) <= *bound;
  }

  void check_instance(Device& device, u32 position, const Instance& instance) {
    const std::vector<DeviceRecord> inputs = make_records(instance);
    std::vector<DeviceRecord> records = inputs;
    const std::optional<LaunchFault> fault = RecordKernels::apply(device, position, records);
    ++forms_;
    if (fault) return fail(fmt::format("{}: {}\n", instance.text(), fault->text));
    bool is_always_equal = true;
    for (size_t i = 0; i < records.size(); ++i) {
      const DeviceRecord expected = interpret(instance, inputs[i]);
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

  void report_case(const Instance& instance, const DeviceRecord& expected, const DeviceRecord& found) {
    const auto outcome = [&](const DeviceRecord& record) {
      const std::string result =
          instance.result == kVoid ? "" : datum_text(scalar_datum(instance.result, record.result));
      return instance.accesses_memory() ? fmt::format("{} memory {:02x}", result, fmt::join(record.memory, ""))
                                        : result;
    };
    fail(fmt::format("{}\n{}  interpreter: {}\n  device:      {}\n", instance.text(),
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
