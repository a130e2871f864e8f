// backends/gpu/spirv/environment.h: what one entry point sees around it: its regions, its ids and the trap record.
#pragma once

#include "backends/gpu/prepare.h"
#include "backends/gpu/spirv/stage_ports.h"

namespace nx::gpu::spirv {

class Environment {
 public:
  // Declares the regions. `out` is the kernel's function.
  Environment(const Module& module, const PreparedKernel& kernel, FunctionWriter& out);

  // The pointer to a word of the region at `base`.
  Ref word_at(ValueId base, Ref index) { return word_at(out_, places_.at(base.index), index); }
  // The result of an opcode that asks where the thread is.
  Ref position(Op op);
  StagePorts& ports() { return ports_; }
  // In a stage, it may end the block.
  void report_trap(i64 site);
  // After `report_trap`: true, though a driver does not see that.
  Ref has_any_site();
  // The result of `gpu_may_go_on`.
  Ref may_go_on(Ref looks);
  // Adds the entry point to the module.
  void finish();

 private:
  struct Place {
    Ref variable = 0;
    spv::StorageClass storage = spv::StorageClassFunction;
  };

  Place declare(const Region& region);
  Place declare_buffer(u32 binding, spv::StorageClass storage, Ref array, u32 stride);
  Place declare_slice(u32 binding);
  Ref word_at(FunctionWriter& out, const Place& place, Ref index);
  Ref built_in(FunctionWriter& out, spv::BuiltIn which, Ref type);
  Ref thread_index(FunctionWriter& out);
  Ref thread_id(u32 axis);
  Ref block_id(FunctionWriter& out, u32 axis);
  Ref trap_field(FunctionWriter& out, u32 position);
  Ref wrap_in_trap_report();

  const Kernel& source_;
  const PreparedKernel& kernel_;
  FunctionWriter& out_;
  ModuleWriter& module_;
  StagePorts ports_;
  std::map<u32, Place> places_;  // by the number of the base
  std::map<spv::BuiltIn, Ref> built_ins_;
  Words interface_;
  Place trap_record_;
  Ref trap_site_ = 0;  // a variable, which only the first thread to trap sets
};

}  // namespace nx::gpu::spirv
