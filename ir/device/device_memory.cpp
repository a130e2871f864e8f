// ir/device/device_memory.cpp: the reference device's loads, stores, atomics and stack slots, each checked.
#include <fmt/core.h>

#include "ir/device/grid_runner.h"
#include "ir/eval/eval.h"
#include "ir/op_info.h"

namespace nx::device {
namespace {

constexpr u64 kMostPrivateBytes = 1 << 20;
constexpr u8 kUnspecifiedByte = 0xA5;

std::string_view verb_of(AccessKind kind) {
  return kind == AccessKind::Read ? "reads" : kind == AccessKind::Write ? "writes" : "atomically changes";
}

}  // namespace

void GridRunner::run_memory_op(DeviceThread& thread, const Instr& instr) {
  if (instr.op == Op::Alloca) return add_slot(thread, static_cast<u64>(instr.imm));
  if (instr.op == Op::Gep || instr.op == Op::AddrOf) {
    const u64 scaled = instr.operand_count > 1 ? thread.operand(1) * instr.aux : 0;
    return thread.finish(thread.operand(0) + scaled + static_cast<u64>(instr.imm));
  }
  const OpInfo& info = op_info(instr.op);
  std::array<Datum, 3> all;
  const std::span<Datum> operands(all.data(), instr.operand_count);
  for (u32 i = 0; i < operands.size(); ++i) {
    operands[i] = scalar_datum(thread.body().type_of(thread.body().operands(instr)[i]), thread.operand(i));
  }
  std::array<u8*, 3> places{};
  for (u32 i = 0; i < operands.size(); ++i) {
    if (!info.operands[i].is_read && !info.operands[i].is_written) continue;
    const u64 size = accessed_bytes(instr.op, i, instr.type, operands);
    const AccessKind plain = info.operands[i].is_written ? AccessKind::Write : AccessKind::Read;
    if (size == 0) return thread.finish();
    places[i] = place(thread, operands[i].words[0] + static_cast<u64>(instr.imm), size,
                      info.family == Family::Gpu ? AccessKind::Atomic : plain);
    if (places[i] == nullptr) return;
  }
  thread.finish(evaluate_in_memory(instr.op, instr.type, operands, places).words[0]);
}

void GridRunner::add_slot(DeviceThread& thread, u64 size) {
  if (thread.stack.size() + size > kMostPrivateBytes) {
    return fail(thread, fmt::format("a thread's variables need more than {} bytes", kMostPrivateBytes));
  }
  const u64 pointer = region_pointer(kFirstPrivateRegion + thread.slots.size());
  thread.slots.push_back({thread.stack.size(), size});
  thread.stack.resize(thread.stack.size() + size, kUnspecifiedByte);
  thread.finish(pointer);
}

AddressSpace GridRunner::space_of(u64 pointer) const {
  const u64 region = pointer >> kOffsetBits;
  if (region >= kFirstPrivateRegion) return AddressSpace::Private;
  return region < regions_.size() ? regions_[region].space : AddressSpace::Generic;
}

// Null after a failure. `size` is not 0.
u8* GridRunner::place(DeviceThread& thread, u64 pointer, u64 size, AccessKind kind) {
  const u64 number = pointer >> kOffsetBits;
  const u64 offset = pointer & low_mask(kOffsetBits);
  const auto refuse = [&](std::string_view what) -> u8* {
    fail(thread, fmt::format("{} {} {}", thread_name(block_ * threads_.size() + thread.index), verb_of(kind), what));
    return nullptr;
  };
  const auto holds = [&](u64 limit) { return offset <= limit && size <= limit - offset; };
  if (kind == AccessKind::Atomic && offset % size != 0) return refuse("a word that is not aligned");
  if (number - kFirstPrivateRegion < thread.slots.size()) {
    const PrivateSlot& slot = thread.slots[number - kFirstPrivateRegion];
    return holds(slot.size) ? &thread.stack[slot.begin + offset] : refuse("past the end of a local variable");
  }
  if (number >= regions_.size() || !holds(regions_[number].bytes.size())) {
    return refuse("memory outside the kernel's slices and variables");
  }
  DeviceRegion& region = regions_[number];
  if (!region.is_writable) return kind == AccessKind::Read ? &region.bytes[offset] : refuse("memory that is const");
  if (const std::optional<MemoryAccess> other =
          races_.record(region.history, region.space, offset, size, thread, kind)) {
    fail_race(thread, kind, region, offset, *other);
    return nullptr;
  }
  return &region.bytes[offset];
}

void GridRunner::fail_race(const DeviceThread& thread, AccessKind kind, const DeviceRegion& region, u64 offset,
                           const MemoryAccess& other) {
  fail(thread,
       fmt::format("data race at byte {} of `{}`: {} {} it here, and {} {} it at {}", offset,
                   module_.names[region.name], thread_name(block_ * threads_.size() + thread.index), verb_of(kind),
                   thread_name(other.thread), verb_of(other.kind), place_name(sites_[other.site])));
}

}  // namespace nx::device
