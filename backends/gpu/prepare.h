// backends/gpu/prepare.h: takes a kernel to the form that a language prints or encodes, one instruction at a time.
//
// In both forms every call is inlined, and what the language has no spelling or arm for is expanded where that is
// possible (lower/expand.cpp). Accesses are naturally aligned. A `switch` is on an i32 and has few values. The `imm` of
// a `check` or `trap` numbers its site, and a `trap` has no operand. The sizes of the block and the grid are gone, and
// a block's id counts from the dispatch's first block. `subgroup_shuffle` stays within the subgroup.
//
// Form::Pointers has the IR's own types and addresses. Form::Words is for languages with neither:
// - Values are bool, i32 and floats. Every integer opcode may occur on i32, and a shift takes its count modulo 32.
// - An f64 has two words, low first. `vextract` gives the one that `imm` numbers, and a `bitcast` to f64 takes both.
// - Memory is a list of regions, each an array of words. The pointer of an access is a `gep` just before it, whose
//   operands are a region's `base` and an i32 index of a word. All accesses are of i32.
// - In a region that `is_atomic`, loads and stores are `volatile_load` and `volatile_store`.
// - `subgroup_ballot` and `gpu_match_any` give, and take as a mask, the word of 32 lanes that `imm` numbers.
#pragma once

#include "backends/gpu/dispatch.h"
#include "ir/device/shader.h"
#include "opt/optimizer.h"

namespace nx::gpu {

// Memory that a kernel names: its arguments, a slice, a global or a stack slot.
struct Region {
  ValueId base;
  AddressSpace space = AddressSpace::Private;
  std::string name;            // from the source, so it may be any text
  u32 bytes = 0;               // 0 for a slice
  std::optional<u32> binding;  // of the arguments and slices
  std::vector<u32> words;      // of a constant global; only Form::Words has its addresses filled in
  bool is_writable = false;
  bool is_atomic = false;
};

struct PreparedKernel {
  Body body;
  EntryPoint entry;             // the language names it
  std::vector<Region> regions;  // the parameters first, in their order
  bool has_barrier = false;
  // See lower/watch_traps.cpp. SwiftShader may run a branch that returns only after the code behind it, which here
  // could be waiting for that trap. So in SPIR-V and GLSL, a trap's `return` has a condition, which always holds.
  bool watches_traps = false;

  // Null unless the value is a region's base.
  const Region* region_at(ValueId base) const;
};

// Every kernel of the module, in order; nothing after an error. Below -O1 it works as at -O1, since it must inline.
std::optional<std::vector<PreparedKernel>> prepare_kernels(const BodyProvider& kernels, const Language& language,
                                                           OptimizerOptions options, const LinkErrors& errors);

constexpr bool is_barrier(Op op) {
  return op == Op::GpuSyncThreads || op == Op::WorkgroupBarrier || op == Op::StorageBarrier;
}

bool needs_subgroups(Op op);

}  // namespace nx::gpu
