// ir/interp/scheduler.cpp: threads take turns in the order in which they were started.
//
// Sleepers wake by the machine's own clock, which counts turns, so the order of events does not depend on the host. The
// interpreter then waits out whatever is left of the real time, since the program may read the real clock.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "ir/interp/machine.h"

namespace nx::interp {
namespace {

// A prime, so that turns end at ever different places in a loop.
constexpr i64 kBranchesPerTurn = 1009;
constexpr u64 kNanosecondsPerTurn = 10 * kBranchesPerTurn;
constexpr u64 kLongestSleep = u64{1} << 60;

}  // namespace

u64 real_time() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

Thread& Machine::add_thread(FuncId function, std::span<const u64> words) {
  current_ = threads_.emplace_back(std::make_unique<Thread>()).get();
  current_->id = ++thread_count_;
  enter(function, words);
  return *current_;
}

u32 Machine::start_thread(u64 entry, u64 argument) {
  const FuncId function = function_at(entry, {{{kPtr}}});
  if (!function) return 0;
  if (module_.functions[function].linkage == Linkage::Extern) {
    fail("the interpreter cannot start a thread in an `extern` function");
    return 0;
  }
  Thread* const parent = current_;
  const u32 id = add_thread(function, {&argument, 1}).id;
  current_ = parent;
  return id;
}

void Machine::end_thread(int status) {
  while (!current_->frames.empty()) leave();
  constexpr u32 kCleared = 0;
  if (memory_.write(current_->exit_address, &kCleared, sizeof kCleared)) wake(current_->exit_address, 1);
  const auto has_ended = [](const std::unique_ptr<Thread>& thread) { return thread->frames.empty(); };
  if (std::all_of(threads_.begin(), threads_.end(), has_ended)) exit(status);
}

void Machine::sleep(u64 address, std::optional<u64> nanoseconds) {
  const Frame& frame = current_->frames.back();
  current_->sleep = {.address = address, .result_register = frame.first_register + frame.step->to};
  if (!nanoseconds) return;
  current_->sleep->until = clock_ + std::min(*nanoseconds, kLongestSleep);
  current_->sleep->real_until = real_time() + std::min(*nanoseconds, kLongestSleep);
}

u64 Machine::wake(u64 address, u64 most) {
  u64 count = 0;
  for (const std::unique_ptr<Thread>& thread : threads_) {
    if (count == most || address == 0 || !thread->sleep || thread->sleep->address != address) continue;
    thread->registers[thread->sleep->result_register] = 0;
    thread->sleep.reset();
    ++count;
  }
  return count;
}

// False if no thread will ever run again.
bool Machine::wake_sleepers() {
  std::optional<u64> next;
  for (const std::unique_ptr<Thread>& thread : threads_) {
    const std::optional<u64> ready = thread->sleep ? thread->sleep->until : clock_;
    if (ready) next = std::min(next.value_or(*ready), *ready);
  }
  if (!next) return false;
  clock_ = std::max(clock_, *next);
  for (const std::unique_ptr<Thread>& thread : threads_) {
    if (!thread->sleep || !thread->sleep->until || *thread->sleep->until > clock_) continue;
    std::this_thread::sleep_for(std::chrono::nanoseconds(static_cast<i64>(thread->sleep->real_until - real_time())));
    thread->sleep.reset();
  }
  return true;
}

void Machine::run_turn() {
  i64 branches_left = kBranchesPerTurn;
  while (is_running() && run_steps(branches_left)) {
  }
  clock_ += kNanosecondsPerTurn;
}

void Machine::schedule() {
  for (u64 turns = 0; !outcome_;) {
    if (!wake_sleepers()) {
      current_ = threads_.front().get();
      return fail("deadlock: every thread is waiting for another");
    }
    // A turn may add threads.
    for (size_t i = 0; i < threads_.size() && !outcome_; ++i) {
      current_ = threads_[i].get();
      if (++turns > branch_limit_ / kBranchesPerTurn + 1)
        return fail(fmt::format("the limit of {} branches is reached", branch_limit_));
      run_turn();
    }
    std::erase_if(threads_, [](const std::unique_ptr<Thread>& thread) { return thread->frames.empty(); });
  }
}

}  // namespace nx::interp
