#include "backends/gpu/ptx/assembler_hints.h"

#include "ir/op_info.h"

namespace nx::gpu {

bool ends_at_equality(const Body& body, const LoopForest& loops, LoopId loop) {
  return std::ranges::any_of(loops.blocks(loop), [&](BlockId block) {
    const Instr& last = body[body.terminator(block)];
    const Instr* test = last.op == Op::BrCond ? body.definition(last.inline_operands[0]) : nullptr;
    return test != nullptr && (test->op == Op::Eq || test->op == Op::Ne) &&
           std::ranges::any_of(body.successors(block), [&](BlockId next) { return !loops.contains(loop, next); });
  });
}

std::vector<InstrId> with_stores_postponed(const PreparedKernel& kernel,
                                           const SideTable<ValueId, PointerOrigin>& origins, BlockId block) {
  constexpr size_t kMostPostponed = 8;
  const Body& body = kernel.body;
  const auto may_pass_stores = [&](const Instr& instr) {
    if (instr.op != Op::Load)
      return instr.op == Op::Check || (op_info(instr.op).effects == 0 && !is_terminator(instr.op));
    const Region* region = kernel.region_at(origins[instr.inline_operands[0]].base);
    return region != nullptr && !region->is_writable;
  };
  std::vector<InstrId> order;
  std::vector<InstrId> stores;
  for (const InstrId id : body.instrs_in(block)) {
    const bool is_store = body[id].op == Op::Store;
    if (is_store ? stores.size() == kMostPostponed : !may_pass_stores(body[id])) {
      order.insert(order.end(), stores.begin(), stores.end());
      stores.clear();
    }
    (is_store ? stores : order).push_back(id);
  }
  return order;
}

bool has_many_loads_in_a_loop(const Body& body, const LoopForest& loops,
                              const SideTable<ValueId, PointerOrigin>& origins) {
  constexpr size_t kManyLoads = 16;
  return std::ranges::any_of(loops.nested_order(), [&](BlockId block) {
    size_t loads = 0;
    for (const InstrId id : body.instrs_in(block))
      loads += body[id].op == Op::Load && origins[body.operand(id, 0)].space == AddressSpace::Global ? 1 : 0;
    return loops.loop_of(block) && loads > kManyLoads;
  });
}

}  // namespace nx::gpu
