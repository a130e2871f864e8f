// backends/gpu/spirv/environment.cpp: each region is an array of words in the storage class of its address space.
// A block is declared as one row of threads, since drivers form subgroups of consecutive threads only within a row.
#include "backends/gpu/spirv/environment.h"

namespace nx::gpu::spirv {
namespace {

constexpr u32 kNoSite = ~0U;

bool shares_writes(const PreparedKernel& kernel) {
  const auto is_lane_barrier = [&](InstrId id) {
    return kernel.body[id].block && kernel.body[id].op == Op::GpuSyncLane;
  };
  for (const InstrId id : kernel.body.instr_ids()) {
    if (is_lane_barrier(id)) return true;
  }
  return kernel.has_barrier;
}

}  // namespace

Environment::Environment(const Module& module, const PreparedKernel& kernel, FunctionWriter& out)
    : source_(module.kernels[kernel.entry.kernel]),
      kernel_(kernel),
      out_(out),
      module_(out.module()),
      ports_(source_, out) {
  const bool is_coherent = shares_writes(kernel);
  for (const Region& region : kernel.regions) {
    const Place place = places_[region.base.index] = declare(region);
    module_.name(place.variable, region.name);
    if (region.space != AddressSpace::Global) continue;
    if (!region.is_writable) module_.decorate(place.variable, spv::DecorationNonWritable);
    // Barriers order only coherent memory.
    if (region.is_writable && is_coherent) module_.decorate(place.variable, spv::DecorationCoherent);
  }
}

Environment::Place Environment::declare(const Region& region) {
  const Ref word = module_.word_type();
  if (region.binding == kArgumentsBinding) {
    // A uniform array has elements of 16 bytes.
    const Ref rows =
        module_.distinct_type(spv::OpTypeArray, {module_.vector_type(word, 4), module_.word(region.bytes / 16)});
    return declare_buffer(kArgumentsBinding, spv::StorageClassUniform, rows, 16);
  }
  if (region.binding) return declare_slice(*region.binding);
  const Ref array = module_.array_type(word, region.bytes / 4);
  if (region.space == AddressSpace::Private) return {out_.local(array)};
  if (region.space == AddressSpace::Shared)
    return {module_.variable(spv::StorageClassWorkgroup, array), spv::StorageClassWorkgroup};
  Words contents;
  for (const u32 bits : region.words) contents.push_back(module_.word(bits));
  const Ref initial = module_.constant(spv::OpConstantComposite, array, contents);
  return {module_.variable(spv::StorageClassPrivate, array, initial), spv::StorageClassPrivate};
}

Environment::Place Environment::declare_slice(u32 binding) {
  const Ref words = module_.distinct_type(spv::OpTypeRuntimeArray, {module_.word_type()});
  return declare_buffer(binding, spv::StorageClassStorageBuffer, words, 4);
}

Environment::Place Environment::declare_buffer(u32 binding, spv::StorageClass storage, Ref array, u32 stride) {
  module_.decorate(array, spv::DecorationArrayStride, {stride});
  const Ref block = module_.distinct_type(spv::OpTypeStruct, {array});
  module_.decorate(block, spv::DecorationBlock);
  module_.decorate_first_member(block, spv::DecorationOffset, {0});
  const Ref variable = module_.variable(storage, block);
  module_.decorate(variable, spv::DecorationDescriptorSet, {group_of(source_)});
  module_.decorate(variable, spv::DecorationBinding, {binding});
  return {variable, storage};
}

Ref Environment::word_at(FunctionWriter& out, const Place& place, Ref index) {
  Words path{place.variable, index};
  if (place.storage == spv::StorageClassStorageBuffer) path = {place.variable, module_.word(0), index};
  if (place.storage == spv::StorageClassUniform) {
    const std::optional<u32> known = module_.known_word(index);
    path = {place.variable, module_.word(0),
            known ? module_.word(*known / 4) : out.word(spv::OpUDiv, {index, module_.word(4)}),
            known ? module_.word(*known % 4) : out.word(spv::OpUMod, {index, module_.word(4)})};
  }
  return out.value(spv::OpAccessChain, module_.pointer_type(place.storage, module_.word_type()), path);
}

Ref Environment::built_in(FunctionWriter& out, spv::BuiltIn which, Ref type) {
  Ref& variable = built_ins_[which];
  if (variable == 0) {
    variable = module_.variable(spv::StorageClassInput, type);
    module_.decorate(variable, spv::DecorationBuiltIn, {which});
    interface_.push_back(variable);
  }
  return out.value(spv::OpLoad, type, {variable});
}

Ref Environment::thread_index(FunctionWriter& out) {
  return built_in(out, spv::BuiltInLocalInvocationIndex, module_.word_type());
}

Ref Environment::thread_id(u32 axis) {
  const auto [x, y, z] = source_.threads;
  const std::array<u32, 4> strides{1, x, x * y, x * y * z};
  if (source_.threads[axis] == 1) return module_.word(0);
  Ref id = thread_index(out_);
  if (strides[axis + 1] < strides[3]) id = out_.word(spv::OpUMod, {id, module_.word(strides[axis + 1])});
  return strides[axis] == 1 ? id : out_.word(spv::OpUDiv, {id, module_.word(strides[axis])});
}

Ref Environment::block_id(FunctionWriter& out, u32 axis) {
  const Ref ids = built_in(out, spv::BuiltInWorkgroupId, module_.vector_type(module_.word_type(), 3));
  return out.word(spv::OpCompositeExtract, {ids, axis});
}

Ref Environment::position(Op op) {
  if (op == Op::GpuLaneId || op == Op::GpuNumLanes) {
    module_.require(spv::CapabilityGroupNonUniform);
    return built_in(out_, op == Op::GpuLaneId ? spv::BuiltInSubgroupLocalInvocationId : spv::BuiltInSubgroupSize,
                    module_.word_type());
  }
  const auto axis_from = [&](Op first) { return static_cast<u32>(op) - static_cast<u32>(first); };
  return op >= Op::GpuThreadIdX ? thread_id(axis_from(Op::GpuThreadIdX)) : block_id(out_, axis_from(Op::GpuBlockIdX));
}

Ref Environment::trap_field(FunctionWriter& out, u32 position) {
  if (trap_record_.variable == 0) {
    trap_record_ = declare_slice(kTrapBinding);
    module_.name(trap_record_.variable, "trap_record");
  }
  return word_at(out, trap_record_, module_.word(position));
}

Ref Environment::may_go_on(Ref looks) {
  const Ref zero = module_.word(0);
  const Ref flag = out_.local(module_.word_type());
  out_.statement(spv::OpStore, {flag, zero});
  const Ref merge = out_.start_if(looks);
  const Ref seen = out_.word(spv::OpAtomicLoad, {trap_field(out_, 0), module_.word(spv::ScopeDevice), zero});
  out_.statement(spv::OpStore, {flag, seen});
  out_.end_if(merge);
  return out_.truth(spv::OpIEqual, {out_.word(spv::OpLoad, {flag}), zero});
}

Ref Environment::has_any_site() {
  return out_.truth(spv::OpINotEqual, {out_.word(spv::OpLoad, {trap_site_}), module_.word(kNoSite - 1)});
}

// The flag is set at once, since a lane that returns may stand still until the rest of its subgroup has.
void Environment::report_trap(i64 site) {
  if (source_.is_stage()) return ports_.give_up();
  if (trap_site_ == 0)
    trap_site_ = module_.variable(spv::StorageClassPrivate, module_.word_type(), module_.word(kNoSite));
  const Ref zero = module_.word(0);
  const Ref before =
      out_.word(spv::OpAtomicExchange, {trap_field(out_, 0), module_.word(spv::ScopeDevice), zero, module_.word(1)});
  const Ref is_first = out_.truth(spv::OpIEqual, {before, zero});
  const Ref own = out_.word(spv::OpSelect, {is_first, module_.word(static_cast<u32>(site)), module_.word(kNoSite)});
  out_.statement(spv::OpStore, {trap_site_, own});
}

// Calls the kernel, then fills in the rest of the TrapRecord. Drivers inline every call, so doing that at each site
// would bloat it.
Ref Environment::wrap_in_trap_report() {
  FunctionWriter trap(module_);
  trap.value(spv::OpFunctionCall, module_.scalar_type(kVoid), {out_.id()});
  const Ref site = trap.word(spv::OpLoad, {trap_site_});
  const Ref end = trap.start_if(trap.truth(spv::OpINotEqual, {site, module_.word(kNoSite)}));
  trap.statement(spv::OpStore, {trap_field(trap, 1), site});
  trap.statement(spv::OpStore, {trap_field(trap, 2), thread_index(trap)});
  const Place& arguments = places_.at(kernel_.regions[0].base.index);
  const u32 first_block = (grid_offset(source_) + offsetof(GridRecord, first)) / 4;
  for (u32 axis = 0; axis < 3; ++axis) {
    const Ref first = trap.word(spv::OpLoad, {word_at(trap, arguments, module_.word(first_block + axis))});
    trap.statement(spv::OpStore, {trap_field(trap, 3 + axis), trap.word(spv::OpIAdd, {first, block_id(trap, axis)})});
  }
  trap.end_if(end);
  trap.finish();
  return trap.id();
}

void Environment::finish() {
  const auto [x, y, z] = source_.threads;
  out_.finish();
  module_.name(out_.id(), kernel_.entry.name);
  if (source_.is_stage()) return ports_.add_entry_point(kernel_.entry.name);
  const Ref entry = trap_site_ == 0 ? out_.id() : wrap_in_trap_report();
  module_.add_entry_point(spv::ExecutionModelGLCompute, entry, kernel_.entry.name, interface_);
  module_.add_mode(entry, spv::ExecutionModeLocalSize, {x * y * z, 1, 1});
}

}  // namespace nx::gpu::spirv
