#include "driver/optimized_bodies.h"

#include "driver/workers.h"
#include "ir/stored_bodies.h"

namespace nx {
namespace {

class OptimizedBodies : public BodyProvider {
 public:
  explicit OptimizedBodies(Compilation& compilation) : module_(compilation.module()) {
    bodies_.resize(module_.functions.size());
    std::vector<FuncId> all;
    for (const FuncId id : module_.functions.ids()) all.push_back(id);
    Workers(compilation).optimize_from(all, [&](Worker& worker, FuncId id) {
      worker.optimizer->finish(worker.body);
      bodies_[id] = worker.body;
    });
  }

  const Module& module() const override { return module_; }
  std::unique_ptr<BodyLoader> make_loader() const override { return std::make_unique<StoredBodyLoader>(bodies_); }

 private:
  const Module& module_;
  Pool<FuncId, Body> bodies_;
};

}  // namespace

std::unique_ptr<BodyProvider> optimize_bodies(Compilation& compilation) {
  return std::make_unique<OptimizedBodies>(compilation);
}

}  // namespace nx
