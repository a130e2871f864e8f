// ir/interp/instructions.cpp: the instructions that have no step of their own. Their rows say which bytes they touch,
// and ir/eval what they compute, so a new intrinsic needs nothing here.
#include <fmt/core.h>

#include <algorithm>

#include "ir/interp/machine.h"
#include "ir/op_info.h"

namespace nx::interp {
namespace {

constexpr size_t kMostOperands = 7;  // of a system call

bool has_pointer_access(const OpInfo& info) {
  return std::any_of(info.operands.begin(), info.operands.end(),
                     [](const OperandInfo& item) { return item.is_read || item.is_written; });
}

}  // namespace

void Machine::fail_access(const Step& step, u64 address) {
  const Body& body = current_->frames.back().code->body;
  const Instr& instr = body[step.origin];
  const bool stores = instr.op == Op::Store;
  fail(memory_.explain(address, size_of(stores ? body.type_of(body.operands(instr)[1]) : instr.type),
                       stores ? Access::Write : Access::Read));
}

void Machine::perform(const Step& step) {
  const Code& code = *current_->frames.back().code;
  const Instr& instr = code.body[step.origin];
  const OpInfo& info = op_info(instr.op);
  if (has_effect(instr.op, effects::kTraps)) return trap(instr);
  if (instr.op == Op::CallIndirect || instr.op == Op::TailCall) return call_pointer(instr, step);
  if (instr.op == Op::Unreachable) return fail("control reached a place that the compiler holds to be unreachable");

  std::array<Datum, kMostOperands> all;
  const std::span<Datum> operands(all.data(), instr.operand_count);
  for (u32 i = 0; i < operands.size(); ++i) {
    const ValueId id = code.body.operands(instr)[i];
    operands[i].type = code.body.type_of(id);
    std::copy_n(registers() + code.registers[id], words_in(operands[i].type), operands[i].words.begin());
  }
  if (!is_defined(instr.op, operands)) return fail(fmt::format("`{}` is undefined for these operands", info.mnemonic));

  Datum result;
  if (info.family == Family::System) {
    result.words[0] = perform_in_system(instr, operands);
  } else if (has_pointer_access(info)) {
    result = perform_in_memory(instr, operands);
  } else if (instr.result) {
    result = evaluate(instr.op, instr.type, operands, instr.imm);
  }
  if (outcome_ || current_->frames.empty()) return;
  if (instr.result) std::copy_n(result.words.begin(), words_in(instr.type), registers() + step.to);
  ++current_->frames.back().step;
}

Datum Machine::perform_in_memory(const Instr& instr, std::span<const Datum> operands) {
  const OpInfo& info = op_info(instr.op);
  std::array<u8*, std::tuple_size_v<decltype(info.operands)>> places{};
  for (u32 i = 0; i < operands.size(); ++i) {
    if (!info.operands[i].is_read && !info.operands[i].is_written) continue;
    const u64 address = operands[i].words[0] + instr.imm;
    const u64 size = accessed_bytes(instr.op, i, instr.type, operands);
    const Access access = info.operands[i].is_written ? Access::Write : Access::Read;
    if (info.family == Family::Atomic && address % size != 0) {
      fail(fmt::format("an atomic access at an address that is no multiple of {}", size));
      return {};
    }
    places[i] = size == 0 ? nullptr : memory_.place(address, size, access);
    if (size == 0 || places[i] != nullptr) continue;

    std::optional<u64> answer;
    if (instr.op == Op::VolatileLoad) answer = host_.access_device(*this, address, std::nullopt);
    if (instr.op == Op::VolatileStore) answer = host_.access_device(*this, address, operands[1].words[0]);
    if (!answer) fail(memory_.explain(address, size, access));
    return answer && instr.result ? scalar_datum(instr.type, *answer) : Datum{};
  }
  return evaluate_in_memory(instr.op, instr.type, operands, places);
}

u64 Machine::perform_in_system(const Instr& instr, std::span<const Datum> operands) {
  if (instr.op == Op::Fence) return 0;
  if (instr.op == Op::Rdtsc) return real_time();
  const std::optional<u64> result = host_.perform(*this, instr, operands);
  if (!result) fail(fmt::format("the interpreter does not serve `{}`", op_info(instr.op).builtin));
  return result.value_or(0);
}

}  // namespace nx::interp
