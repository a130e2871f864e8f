#include "driver/workers.h"

#include <sys/resource.h>

#include <stdexcept>
#include <thread>

#include "driver/schedule.h"
#include "support/check.h"
#include "support/progress.h"

namespace nx {
namespace {

// Starting a thread and warming its memory costs as much as compiling a few dozen functions.
constexpr u32 kFunctionsPerThread = 128;

// A thread's stack and its heap in the C library reserve 72 MiB, and `ulimit -v` counts that though it is unused.
u64 threads_that_fit() {
  constexpr u64 kAddressesPerThread = u64{512} << 20;
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  return limit.rlim_cur / kAddressesPerThread;
}

u32 choose_thread_count(const Compilation& compilation) {
  const u32 functions = compilation.module().functions.size();
  const u32 jobs = compilation.options.jobs;
  if (jobs == 0 && functions < 2 * kFunctionsPerThread) return 1;
  const u32 wanted = jobs > 0 ? std::min(functions, jobs)
                              : std::min(std::thread::hardware_concurrency(), functions / kFunctionsPerThread);
  return std::max<u32>(std::min<u64>(wanted, threads_that_fit()), 1);
}

// The user cannot act on remarks about the standard library.
void append_user_remarks(std::string& log, std::string_view remarks) {
  while (!remarks.empty()) {
    const std::string_view line = remarks.substr(0, std::min(remarks.find('\n'), remarks.size() - 1) + 1);
    if (!line.starts_with("std/")) log += line;
    remarks.remove_prefix(line.size());
  }
}

}  // namespace

OptimizerOptions optimizer_options(const Options& options, PhaseTimes* times) {
  return {.level = options.level,
          .verify = options.verify,
          .dump_after = options.dump_after,
          .disabled_passes = options.disabled_passes,
          .remarks = options.remarks,
          .times = times};
}

Workers::Workers(Compilation& compilation, const PassObserver& observer)
    : compilation_(compilation),
      call_graph_(compilation.module()),
      callees_(compilation.module()),
      workers_(choose_thread_count(compilation)) {
  const Module& module = compilation.module();
  logs_.resize(module.functions.size());
  for (Worker& worker : workers_) {
    worker.loader = compilation.bodies->make_loader();
    OptimizerOptions options = optimizer_options(compilation.options, times_of(worker));
    options.observer = observer;
    worker.optimizer = std::make_unique<Optimizer>(module, std::move(options), callees_);
  }
}

Workers::~Workers() {
  for (const std::string& log : logs_) compilation_.log += log;
  for (const Worker& worker : workers_) compilation_.times.add(worker.times);
}

void Workers::add_backends(BackendFactory make_backend, const CodeRequest& request) {
  const Options& options = compilation_.options;
  for (Worker& worker : workers_) {
    worker.backend = make_backend(compilation_.module(), {.optimize = options.level > 0,
                                                          .verify = options.verify,
                                                          .assembly = request.assembly,
                                                          .debug_info = request.frames,
                                                          .times = times_of(worker),
                                                          .memory_end = options.board.memory_end()});
  }
}

void Workers::optimize_from(std::span<const FuncId> roots, const Job& then) {
  run(call_graph_.new_components(roots), [&](Worker& worker, FuncId function) {
    worker.optimizer->load(*worker.loader, function, worker.body);
    worker.optimizer->optimize(worker.body);
    then(worker, function);
  });
}

void Workers::run_each(std::span<const FuncId> functions, const Job& job) {
  std::vector<Component> components;
  for (const FuncId function : functions) components.push_back({.functions = {function}});
  run(components, job);
}

void Workers::run(std::span<const Component> components, const Job& job) {
  const u32 thread_count = static_cast<u32>(std::min(workers_.size(), components.size()));
  Progress progress("compiling", components.size(), compilation_.options.shows_progress);
  run_components(components, thread_count, [&](u32 thread, const Component& component) {
    progress.advance();
    Worker& worker = workers_[thread];
    for (const FuncId function : component.functions) {
      const InFunction in_function(compilation_.module().name_of(function));
      try {
        job(worker, function);
      } catch (const InternalError&) {
        keep_log(worker, function);
        throw;
      } catch (const std::logic_error& error) {
        internal_error("{}", error.what());
      }
      keep_log(worker, function);
    }
  });
}

void Workers::keep_log(Worker& worker, FuncId function) {
  logs_[function] += worker.optimizer->take_dumps();
  append_user_remarks(logs_[function], worker.optimizer->take_remarks());
}

}  // namespace nx
