// backends/common/cpu_backend.h: the steps from a legal body to its code, which are the same for every processor:
// select, allocate, emit.
#pragma once

#include "backends/common/backend.h"
#include "backends/common/block_layout.h"
#include "regalloc/allocation.h"
#include "support/arena.h"

namespace nx {

struct EmitterInput {
  const Module& module;
  const BackendOptions& options;
  const Body& body;
  Allocation& allocation;
  Arena& arena;
};

class CpuBackend : public Backend {
 public:
  FunctionCode compile(Body& body) final;

 protected:
  CpuBackend(const Module& module, const BackendOptions& options) : module_(module), options_(options) {}

  const Module& module() const { return module_; }
  const BackendOptions& options() const { return options_; }

  // The other two are about the function that was selected last.
  virtual const MachineFunction& select(Body& body, const BlockLayout& layout) = 0;
  virtual RegisterFile register_file() const = 0;
  virtual FunctionCode emit(const EmitterInput& input) = 0;

 private:
  const MachineFunction& lay_out_and_select(Body& body);
  void allocate(const MachineFunction& function, std::string_view name);

  const Module& module_;
  BackendOptions options_;
  Arena scratch_;
  Allocation allocation_;
};

}  // namespace nx
