// ir/interp/calls.cpp: frames: entering and leaving functions, and traps, which are calls of the runtime.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "ir/device/launch_request.h"
#include "ir/interp/machine.h"

namespace nx::interp {
namespace {

// No more than compiled code needs, so that whatever runs there runs here.
constexpr u64 kFrameBytes = 16;
constexpr u64 kMostRegisters = u64{1} << 26;
// Fresh stack slots hold this, which shows a missing initialisation and keeps runs alike.
constexpr u8 kUnspecifiedByte = 0xA5;

bool have_same_types(const Signature& a, const Signature& b) {
  const auto same_type = [](const Param& x, const Param& y) { return x.type == y.type; };
  return a.results == b.results &&
         std::equal(a.params.begin(), a.params.end(), b.params.begin(), b.params.end(), same_type);
}

}  // namespace

std::span<const u64> Machine::gather_words(const Step& step) {
  if (words_.size() < step.b) words_.resize(step.b);
  const u32* list = current_->frames.back().code->word_lists.data() + step.a;
  const u64* r = registers();
  for (u32 i = 0; i < step.b; ++i) words_[i] = r[list[i]];
  return {words_.data(), step.b};
}

void Machine::enter(FuncId function, std::span<const u64> words) {
  const Code& code = code_of(function);
  Thread& thread = *current_;
  const u64 first =
      thread.frames.empty() ? 0 : thread.frames.back().first_register + thread.frames.back().code->register_count;
  const u64 end = first + code.register_count;
  if (thread.stack_used + code.stack_bytes + kFrameBytes > kStackBytes || end > kMostRegisters) {
    return fail(fmt::format("stack overflow in a call of `{}`", module_.name_of(function)));
  }
  if (end > thread.registers.size()) thread.registers.resize(std::min(2 * end, kMostRegisters));
  thread.frames.push_back({&code, code.steps.data(), static_cast<u32>(first)});
  u64* r = &thread.registers[first];
  for (u32 i = 0; i < code.param_words; ++i) r[i] = words[i];
  std::memcpy(r + code.param_words, code.constants.data(), code.constants.size() * sizeof(u64));
  thread.stack_used += kFrameBytes;
  if (!code.stack_slots.empty()) add_stack_slots(code);
}

void Machine::add_stack_slots(const Code& code) {
  Thread& thread = *current_;
  if (!thread.stack) thread.stack.reset(new u8[kStackBytes]);
  std::memset(&thread.stack[thread.stack_used], kUnspecifiedByte, code.stack_bytes);
  for (const StackSlot& slot : code.stack_slots) {
    u8* bytes = &thread.stack[thread.stack_used];
    u64& address = registers()[slot.address_register];
    if (slot.is_copy && !memory_.read(address, bytes, slot.size))
      return fail(memory_.explain(address, slot.size, Access::Read));
    address =
        memory_.add(RegionKind::Stack, code.body.function().index, bytes, slot.size, Access::Write, slot.alignment);
    if (address == 0) return fail("stack overflow: the address space is full");
    thread.stack_slots.push_back(address);
    thread.stack_used += slot.size;
  }
}

void Machine::leave() {
  Thread& thread = *current_;
  const Code& code = *thread.frames.back().code;
  for (size_t i = 0; i < code.stack_slots.size(); ++i) {
    memory_.remove(thread.stack_slots.back());
    thread.stack_slots.pop_back();
  }
  thread.stack_used -= code.stack_bytes + kFrameBytes;
  thread.frames.pop_back();
}

void Machine::call_function(FuncId function, const Step& step) {
  const std::span<const u64> words = gather_words(step);
  if (function == module_.routine(Routine::Launch)) return launch(words[0]);
  if (module_.functions[function].linkage != Linkage::Extern) {
    if (step.op == Op::TailCall) leave();
    return enter(function, words);
  }
  const std::optional<u64> result = step.op == Op::TailCall ? std::nullopt : host_.call_extern(*this, function, words);
  if (!result) {
    return fail(
        fmt::format("the interpreter cannot call the `extern` function `{}`\nFix: run the program without --interp",
                    module_.name_of(function)));
  }
  const std::vector<TypeId>& results = module_.signature_of(function).results;
  if (!results.empty()) registers()[step.to] = canonical_bits(lane_type(results[0]), *result);
  ++current_->frames.back().step;
}

void Machine::launch(u64 request_address) {
  LaunchRequest request;
  memory_.read(request_address, &request, sizeof request);
  if (device_ == nullptr && request.kernel >= 0)
    return fail("text IR holds no kernels to launch\nFix: run the source file");
  ++current_->frames.back().step;
  if (device_ == nullptr) return;
  serve_launch(*device_, request, [this](u64 address, u64 size, bool is_written) {
    return memory_.place(address, size, is_written ? Access::Write : Access::Read);
  });
  memory_.write(request_address, &request, sizeof request);
}

FuncId Machine::function_at(u64 address, const Signature& signature) {
  const u64 index = (address - addresses_.first_function) / Addresses::kFunctionSpacing;
  if (index >= module_.functions.size() || addresses_.of(FuncId(index)) != address) {
    fail(address == 0 ? "a call through a null pointer"
                      : fmt::format("a call of {:#x}, where there is no function", address));
    return {};
  }
  const FuncId function(index);
  if (&module_.signature_of(function) == &signature || have_same_types(module_.signature_of(function), signature))
    return function;
  fail(fmt::format("a call of `{}` through a pointer of another type", module_.name_of(function)));
  return {};
}

void Machine::call_pointer(const Instr& instr, const Step& step) {
  const Code& code = *current_->frames.back().code;
  const SignatureId signature =
      instr.op == Op::TailCall ? module_.functions[code.body.function()].signature : SignatureId(instr.aux);
  const FuncId function =
      function_at(registers()[code.registers[code.body.operands(instr)[0]]], module_.signatures[signature]);
  if (function) call_function(function, step);
}

void Machine::return_words(const Step& step) {
  const std::span<const u64> words = gather_words(step);
  leave();
  if (current_->frames.empty()) {
    if (current_->id == 1) {
      outcome_ = Outcome{};
    } else {
      end_thread(0);
    }
    return;
  }
  Frame& caller = current_->frames.back();
  if (caller.step->op == Op::Check || caller.step->op == Op::Trap) return fail("the runtime's trap routine returned");
  u64* results = registers() + caller.step->to;
  for (const u64 word : words) *results++ = word;
  ++caller.step;
}

void Machine::trap(const Instr& instr) {
  const Code& code = *current_->frames.back().code;
  const bool has_text = instr.op == Op::Trap && instr.operand_count > 0;
  const FuncId routine = module_.routine(has_text ? Routine::TrapWithText : Routine::Trap);
  if (!routine) return stop(Outcome::Kind::Trapped, "trap", kTrapReasonNames[instr.aux]);
  std::array<u64, 3> words{trap_site(instr.location, static_cast<TrapReason>(instr.aux))};
  for (u32 i = 0; has_text && i < 2; ++i) words[1 + i] = registers()[code.registers[code.body.operands(instr)[i]]];
  enter(routine, words);
}

}  // namespace nx::interp
