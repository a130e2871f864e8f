// ir/device/run_thread.cpp: runs one thread until it needs others, ends, or has had its turn.
#include <fmt/core.h>

#include <algorithm>

#include "ir/analysis/block_order.h"
#include "ir/builder.h"
#include "ir/device/grid_runner.h"
#include "ir/eval/eval.h"
#include "ir/op_info.h"
#include "support/check.h"

namespace nx::device {
namespace {

// A thread that spins on an atomic must let the others go on.
constexpr u32 kBranchesPerTurn = 1024;

void gather(DeviceThread& thread, const Instr& instr, std::vector<u64>& words) {
  words.clear();
  for (const ValueId operand : thread.body().operands(instr)) words.push_back(thread[operand]);
}

void go_to(DeviceThread& thread, BlockId block) {
  DeviceFrame& frame = thread.frames.back();
  const Body& body = frame.code->body;
  frame.instr = body[block].first;
  for (size_t i = thread.loops.size(); i > frame.first_loop; --i) {
    OpenLoop& loop = thread.loops[i - 1];
    if (loop.header == block) {
      ++loop.iteration;
      thread.loops.resize(i);
      return;
    }
    if (body[loop.header].merge == block) thread.loops.resize(i - 1);
  }
  if (frame.code->is_loop_header[block] != 0) thread.loops.push_back({block});
}

BlockId switch_target(const Body& body, BlockId block, i64 value) {
  const std::span<const SwitchCase> cases = body.cases(block);
  const auto found =
      std::partition_point(cases.begin(), cases.end(), [value](const SwitchCase& item) { return item.high < value; });
  return body.successors(block)[found != cases.end() && found->low <= value ? found->successor : 0];
}

void note_progress(DeviceThread& thread) {
  thread.progress.clear();
  for (size_t i = 0; i < thread.frames.size(); ++i) {
    const DeviceFrame& frame = thread.frames[i];
    const size_t loops_end = i + 1 < thread.frames.size() ? thread.frames[i + 1].first_loop : thread.loops.size();
    for (size_t loop = frame.first_loop; loop < loops_end; ++loop) {
      thread.progress.push_back(frame.code->positions[frame.code->body[thread.loops[loop].header].first]);
      thread.progress.push_back(thread.loops[loop].iteration);
    }
    thread.progress.push_back(frame.code->positions[frame.instr]);
  }
}

u64 initial_bits(const Value& value) {
  return value.kind == ValueKind::Global ? global_pointer(GlobalId(static_cast<u32>(value.bits))) : value.bits;
}

}  // namespace

const DeviceCode& GridRunner::code_of(FuncId function) {
  if (code_[function]) return *code_[function];
  DeviceCode& code = *(code_[function] = std::make_unique<DeviceCode>());
  Body& body = code.body;
  Builder builder(module_, body);
  loader_->load(function, builder);
  body.resolve_all();

  code.first_site = sites_.size();
  for (const InstrId instr : body.instr_ids()) sites_.add(body[instr].location);
  for (const ValueId value : body.value_ids()) code.initial_registers.push_back(initial_bits(body[value]));
  code.positions.resize(body.instr_ids().size());
  code.is_loop_header.resize(body.block_ids().size());
  const BlockOrder order(body, arena_);
  u32 position = 0;
  for (const BlockId block : order.blocks()) {
    for (const InstrId instr : body.instrs_in(block)) code.positions[instr] = position++;
    for (const BlockId successor : body.successors(block)) {
      if (order.is_back_edge(block, successor)) code.is_loop_header[successor] = 1;
    }
  }
  return code;
}

void GridRunner::enter(DeviceThread& thread, FuncId function, std::span<const u64> parameters) {
  const DeviceCode& code = code_of(function);
  thread.frames.push_back({&code, code.body[kEntryBlock].first, static_cast<u32>(thread.registers.size()),
                           static_cast<u32>(thread.loops.size()), static_cast<u32>(thread.slots.size())});
  thread.registers.insert(thread.registers.end(), code.initial_registers.begin(), code.initial_registers.end());
  for (size_t i = 0; i < parameters.size(); ++i) thread[code.body.params(kEntryBlock)[i]] = parameters[i];
}

void GridRunner::run(DeviceThread& thread) {
  for (u32 branches = 0; thread.state == ThreadState::Running && !fault_ && branches < kBranchesPerTurn;) {
    const Instr& instr = thread.instr();
    const OpInfo& info = op_info(instr.op);
    if (info.family == Family::Control) {
      branches += run_control(thread, instr) ? 1 : 0;
    } else if (info.family == Family::Memory || (info.operands[0].is_written && info.family == Family::Gpu)) {
      run_memory_op(thread, instr);
    } else if (info.family == Family::Gpu && info.effects != 0) {
      run_gpu_op(thread, instr);
    } else {
      const std::span<const ValueId> operands = thread.body().operands(instr);
      std::array<u64, 3> bits{};
      for (size_t i = 0; i < operands.size(); ++i) bits[i] = thread[operands[i]];
      const TypeId type = thread.body().type_of(operands[instr.op == Op::Select ? 1 : 0]);
      thread.finish(evaluate_scalar(instr.op, instr.type, type, bits[0], bits[1], bits[2]));
    }
  }
}

// True for a branch.
bool GridRunner::run_control(DeviceThread& thread, const Instr& instr) {
  const Body& body = thread.body();
  const std::span<const BlockId> successors = body.successors(instr.block);
  switch (instr.op) {
    case Op::Br:
      gather(thread, instr, words_);
      for (size_t i = 0; i < words_.size(); ++i) thread[body.params(successors[0])[i]] = words_[i];
      go_to(thread, successors[0]);
      return true;
    case Op::BrCond: go_to(thread, successors[thread.operand(0) != 0 ? 0 : 1]); return true;
    case Op::Switch: go_to(thread, switch_target(body, instr.block, static_cast<i64>(thread.operand(0)))); return true;
    case Op::Call:
      gather(thread, instr, words_);
      enter(thread, FuncId(instr.aux), words_);
      break;
    case Op::Return: run_return(thread, instr); break;
    case Op::Check: thread.operand(0) != 0 ? thread.finish() : run_trap(thread, instr); break;
    case Op::Trap: run_trap(thread, instr); break;
    default: fail(thread, fmt::format("a kernel cannot run `{}`", op_info(instr.op).mnemonic));
  }
  return false;
}

void GridRunner::run_return(DeviceThread& thread, const Instr& instr) {
  if (thread.frames.size() == 1) {
    thread.state = ThreadState::Ended;
    thread.end = instr.location;
    return;
  }
  gather(thread, instr, words_);
  const DeviceFrame left = thread.frames.back();
  thread.frames.pop_back();
  thread.registers.resize(left.first_register);
  thread.loops.resize(left.first_loop);
  if (left.first_slot < thread.slots.size()) thread.stack.resize(thread.slots[left.first_slot].begin);
  thread.slots.resize(left.first_slot);
  DeviceFrame& caller = thread.frames.back();
  for (u32 i = 0; i < words_.size(); ++i) thread[thread.body().results(caller.instr)[i]] = words_[i];
  caller.instr = thread.instr().next;
}

void GridRunner::run_trap(DeviceThread& thread, const Instr& instr) {
  std::string text;
  if (instr.op == Op::Trap && instr.operand_count > 0 && thread.operand(1) != 0) {
    const u8* bytes = place(thread, thread.operand(0), thread.operand(1), AccessKind::Read);
    if (bytes == nullptr) return;
    text.assign(bytes, bytes + thread.operand(1));
    text += ", ";
  }
  text += "in " + thread_name(block_ * threads_.size() + thread.index);
  fault_ = {instr.location, static_cast<TrapReason>(instr.aux), std::move(text)};
}

void GridRunner::run_gpu_op(DeviceThread& thread, const Instr& instr) {
  if (has_effect(instr.op, effects::kConvergent)) {
    thread.state = ThreadState::Waiting;
    return note_progress(thread);
  }
  switch (instr.op) {
    case Op::GpuExit:
      thread.state = ThreadState::Ended;
      thread.end = instr.location;
      return;
    case Op::GpuSuspend: return thread.finish();
    case Op::GpuMayGoOn: return thread.finish(1);  // here a trap stops every thread
    case Op::GpuIsShared: return thread.finish(space_of(thread.operand(0)) == AddressSpace::Shared ? 1 : 0);
    case Op::GpuIsPrivate: return thread.finish(space_of(thread.operand(0)) == AddressSpace::Private ? 1 : 0);
    case Op::GpuNumLanes: return thread.finish(lanes_);
    case Op::GpuLaneId: return thread.finish(thread.index % lanes_);
    default: return thread.finish(grid_position(thread, instr.op));
  }
}

u64 GridRunner::grid_position(const DeviceThread& thread, Op op) const {
  switch (op) {
    case Op::GpuNumBlocksX: return grid_[0];
    case Op::GpuNumBlocksY: return grid_[1];
    case Op::GpuNumBlocksZ: return grid_[2];
    case Op::GpuBlockIdX: return coordinates(block_, grid_)[0];
    case Op::GpuBlockIdY: return coordinates(block_, grid_)[1];
    case Op::GpuBlockIdZ: return coordinates(block_, grid_)[2];
    case Op::GpuNumThreadsX: return kernel_->threads[0];
    case Op::GpuNumThreadsY: return kernel_->threads[1];
    case Op::GpuNumThreadsZ: return kernel_->threads[2];
    case Op::GpuThreadIdX: return coordinates(thread.index, kernel_->threads)[0];
    case Op::GpuThreadIdY: return coordinates(thread.index, kernel_->threads)[1];
    case Op::GpuThreadIdZ: return coordinates(thread.index, kernel_->threads)[2];
    default: internal_error("the reference device does not know `{}`", op_info(op).mnemonic);
  }
}

}  // namespace nx::device
