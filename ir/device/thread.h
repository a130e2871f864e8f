// ir/device/thread.h: one thread of the reference device, and the code that it runs.
//
// Each thread runs by itself until it needs others. Its `Progress` then says exactly where it is: in which call and
// which iteration of each loop around it. Lanes with equal progress came the same way as far as the source can tell,
// so they are active together; and the lanes with the least progress can be waited for by no one, so they go next.
#pragma once

#include <vector>

#include "ir/body.h"

namespace nx::device {

// An instruction of any function.
using SiteId = Id<struct DeviceSiteTag>;

struct DeviceCode {
  Body body;
  u32 first_site = 0;
  std::vector<u64> initial_registers;  // one for each value, and right for the constants
  Pool<InstrId, u32> positions;        // in reverse postorder
  Pool<BlockId, u8> is_loop_header;
};

struct DeviceFrame {
  const DeviceCode* code = nullptr;
  InstrId instr;  // the one that runs, or will run next
  u32 first_register = 0;
  u32 first_loop = 0;
  u32 first_slot = 0;
};

// A thread is in a loop from its header to its merge block, also on a path that is about to leave it.
struct OpenLoop {
  BlockId header;
  u64 iteration = 0;
};

struct PrivateSlot {
  u64 begin = 0;  // in DeviceThread::stack
  u64 size = 0;
};

using Progress = std::vector<u64>;

enum class ThreadState : u8 { Running, Waiting, AtBarrier, Ended };

struct DeviceThread {
  u32 index = 0;  // in its block
  ThreadState state = ThreadState::Running;
  std::vector<DeviceFrame> frames;
  std::vector<u64> registers;
  std::vector<OpenLoop> loops;
  std::vector<PrivateSlot> slots;
  std::vector<u8> stack;
  Progress progress;  // while it waits
  Location end;       // once it has ended

  const Body& body() const { return frames.back().code->body; }
  const Instr& instr() const { return body()[frames.back().instr]; }
  SiteId site() const { return SiteId(frames.back().code->first_site + frames.back().instr.index); }
  u64& operator[](ValueId value) { return registers[frames.back().first_register + value.index]; }
  u64 operand(u32 position) { return (*this)[body().operands(instr())[position]]; }
  // Gives the instruction its result, if it has one, and moves past it.
  void finish(u64 result = 0) {
    if (instr().result) (*this)[instr().result] = canonical_bits(instr().type, result);
    frames.back().instr = instr().next;
  }
};

}  // namespace nx::device
