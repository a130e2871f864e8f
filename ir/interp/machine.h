// ir/interp/machine.h: runs a module's functions by the reference semantics, with every access checked.
//
// A thread is a stack of frames, which can be left after any branch and taken up again. One scheduler gives each thread
// in turn a fixed number of branches, so a run depends on nothing but the program and its input.
#pragma once

#include "ir/device/device.h"
#include "ir/interp/code.h"
#include "ir/interp/host.h"
#include "ir/interp/memory.h"
#include "ir/trap.h"

namespace nx::interp {

inline constexpr u64 kStackBytes = 8 << 20;

struct Frame {
  const Code* code = nullptr;
  const Step* step = nullptr;  // the one that runs, or will run next
  u32 first_register = 0;
};

struct Thread {
  // Until another thread wakes it, or until the machine's clock reaches `until`.
  struct Sleep {
    u64 address = 0;
    std::optional<u64> until;
    u64 real_until = 0;
    u32 result_register = 0;  // gets 0 if it is woken
  };

  u32 id = 0;
  std::vector<Frame> frames;
  std::vector<u64> registers;
  std::unique_ptr<u8[]> stack;  // made when it is first needed
  u64 stack_used = 0;
  std::vector<u64> stack_slots;  // their addresses
  std::optional<Sleep> sleep;
  u64 exit_address = 0;  // of a 32-bit word that is cleared when the thread ends, as Linux does
};

struct Outcome {
  enum class Kind : u8 {
    Returned,
    Exited,
    Trapped,  // only in a module without the runtime, whose own `trap` exits
    Failed,   // it did something undefined, or that the interpreter cannot serve
  };

  Kind kind = Kind::Returned;
  std::vector<Datum> results;
  int status = 0;
  std::string report;  // of a trap or failure: the place, the cause and the calls that led there
};

// What a process that ended so would give.
int exit_status(const Outcome& outcome);

class Machine {
 public:
  // `device` serves `launch`.
  Machine(const BodyProvider& bodies, Host& host, Device* device = nullptr);

  const Module& module() const { return module_; }
  Memory& memory() { return memory_; }
  const Addresses& addresses() const { return addresses_; }

  // The function is not extern. Memory stays as it is from one call to the next; threads end with the call.
  Outcome call(FuncId function, std::span<const Datum> arguments);
  // From the runtime's `start`.
  Outcome run_program();
  // Makes each later call fail once it has taken about this many branches.
  void limit_branches(u64 count) { branch_limit_ = count; }

  // The rest is for the host, on behalf of the current thread.
  Thread& thread() { return *current_; }
  void exit(int status);
  void fail(std::string_view cause);
  // Gives its id, or 0 after a failure.
  u32 start_thread(u64 entry, u64 argument);
  void end_thread(int status);
  // Takes effect after the current instruction. Address 0 is never woken.
  void sleep(u64 address, std::optional<u64> nanoseconds);
  u64 wake(u64 address, u64 most);
  // Null after a failure. `size` is not 0.
  u8* place(u64 address, u64 size, Access access);

 private:
  // machine.cpp
  void place_symbols();
  const Code& code_of(FuncId function);
  void stop(Outcome::Kind kind, std::string_view label, std::string_view cause);
  std::string backtrace() const;

  // scheduler.cpp
  Thread& add_thread(FuncId function, std::span<const u64> words);
  void schedule();
  bool wake_sleepers();

  // execute.cpp
  void run_turn();
  bool run_steps(i64& branches_left);

  // calls.cpp
  bool is_running() const { return !outcome_ && !current_->frames.empty() && !current_->sleep; }
  u64* registers() { return current_->registers.data() + current_->frames.back().first_register; }
  std::span<const u64> gather_words(const Step& step);
  void enter(FuncId function, std::span<const u64> words);
  void add_stack_slots(const Code& code);
  void leave();
  void call_function(FuncId function, const Step& step);
  void launch(u64 request_address);
  void call_pointer(const Instr& instr, const Step& step);
  FuncId function_at(u64 address, const Signature& signature);
  void return_words(const Step& step);
  void trap(const Instr& instr);

  // instructions.cpp
  void perform(const Step& step);
  void fail_access(const Step& step, u64 address);
  Datum perform_in_memory(const Instr& instr, std::span<const Datum> operands);
  u64 perform_in_system(const Instr& instr, std::span<const Datum> operands);

  const Module& module_;
  Host& host_;
  Device* device_;
  std::unique_ptr<BodyLoader> loader_;
  Memory memory_;
  Addresses addresses_;
  Pool<FuncId, std::unique_ptr<Code>> code_;
  bool has_room_ = true;

  std::vector<std::unique_ptr<Thread>> threads_;
  Thread* current_ = nullptr;
  u32 thread_count_ = 0;
  u64 clock_ = 0;  // in nanoseconds, as if each branch took ten
  u64 branch_limit_ = ~u64{0};
  std::optional<Outcome> outcome_;
  std::vector<u64> words_;  // on their way into or out of a call
};

// Nanoseconds on the host's steady clock.
u64 real_time();

}  // namespace nx::interp
