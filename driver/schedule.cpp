#include "driver/schedule.h"

#include <condition_variable>
#include <mutex>
#include <queue>
#include <system_error>
#include <thread>

namespace nx {
namespace {

class Schedule {
 public:
  Schedule(std::span<const Component> components, const std::function<void(u32, const Component&)>& work)
      : components_(components), work_(work), unfinished_(components.size()) {
    for (u32 i = 0; i < components.size(); ++i) {
      waiting_for_.push_back(components[i].callee_count);
      if (waiting_for_[i] == 0) ready_.push(i);
    }
  }

  void serve(u32 thread) {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return !ready_.empty() || is_over(); });
      if (is_over()) break;
      const Component& component = components_[ready_.top()];
      ready_.pop();
      if (!ready_.empty()) changed_.notify_one();

      lock.unlock();
      const std::exception_ptr failure = attempt(thread, component);
      lock.lock();

      if (!failure_) failure_ = failure;
      --unfinished_;
      for (const u32 caller : component.callers) {
        if (--waiting_for_[caller] == 0) ready_.push(caller);
      }
    }
    changed_.notify_all();
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  bool is_over() const { return unfinished_ == 0 || failure_; }

  std::exception_ptr attempt(u32 thread, const Component& component) const {
    try {
      work_(thread, component);
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  }

  std::span<const Component> components_;
  const std::function<void(u32, const Component&)>& work_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<u32> waiting_for_;
  std::priority_queue<u32, std::vector<u32>, std::greater<>> ready_;  // earliest first, while its callees are cached
  size_t unfinished_;
  std::exception_ptr failure_;
};

}  // namespace

void run_components(std::span<const Component> components, u32 thread_count,
                    const std::function<void(u32 thread, const Component&)>& work) {
  Schedule schedule(components, work);
  std::vector<std::thread> threads;
  for (u32 thread = 1; thread < thread_count; ++thread) {
    try {
      threads.emplace_back([&schedule, thread] { schedule.serve(thread); });
    } catch (const std::system_error&) {
      break;  // the threads that exist do all the work
    }
  }
  schedule.serve(0);
  for (std::thread& thread : threads) thread.join();
  schedule.rethrow_failure();
}

}  // namespace nx
