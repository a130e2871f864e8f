// driver/workers.h: the threads of one pipeline, each with its own scratch memory, and what they share.
#pragma once

#include <deque>
#include <functional>

#include "driver/call_graph.h"
#include "driver/pipeline.h"
#include "opt/optimizer.h"

namespace nx {

struct Worker {
  PhaseTimes times;
  std::unique_ptr<BodyLoader> loader;
  std::unique_ptr<Optimizer> optimizer;
  std::unique_ptr<Backend> backend;
  Body body;
};

OptimizerOptions optimizer_options(const Options& options, PhaseTimes* times);

class Workers {
 public:
  using Job = std::function<void(Worker&, FuncId)>;

  explicit Workers(Compilation& compilation, const PassObserver& observer = {});
  // Hands the logs and times to the compilation, after an internal error too.
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  void add_backends(BackendFactory make_backend, const CodeRequest& request);
  Worker& first() { return workers_.front(); }
  const Callees& callees() const { return callees_; }

  // Optimizes what `roots` reach and no earlier call did. `then` finds each result in its worker's body.
  void optimize_from(std::span<const FuncId> roots, const Job& then);
  // For functions that do not wait for each other.
  void run_each(std::span<const FuncId> functions, const Job& job);

 private:
  void run(std::span<const Component> components, const Job& job);
  void keep_log(Worker& worker, FuncId function);
  PhaseTimes* times_of(Worker& worker) const { return compilation_.options.time_passes ? &worker.times : nullptr; }

  Compilation& compilation_;
  CallGraph call_graph_;
  Callees callees_;
  std::deque<Worker> workers_;
  Pool<FuncId, std::string> logs_;
};

}  // namespace nx
