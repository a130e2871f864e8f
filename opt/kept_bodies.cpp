#include "opt/kept_bodies.h"

#include "opt/analysis/aliases.h"
#include "opt/analysis/size.h"
#include "opt/edit/block_copier.h"
#include "opt/inline_limits.h"

namespace nx {
namespace {

// Once the call is inlined, a slot that such a parameter points at can live in registers.
u64 find_record_params(const Body& body) {
  u64 others = 0;
  for (const InstrId id : body.instr_ids()) {
    const Instr& instr = body[id];
    if (instr.op != Op::Br && !is_call(instr.op) && (instr.op != Op::Gep || instr.operand_count == 1)) continue;
    for (const ValueId operand : body.operands(instr)) {
      if (body[operand].block == kEntryBlock) others |= u64{1} << body[operand].position % 64;
    }
  }
  return ~others;
}

// A site comes after its parent.
u32 inlining_depth(const Body& body, Arena& scratch) {
  SideTable<InlineSiteId, u32> depths(scratch, body.inline_site_ids().size());
  u32 deepest = 0;
  for (const InlineSiteId id : body.inline_site_ids()) {
    depths[id] = body[id].parent ? depths[body[id].parent] + 1 : 1;
    deepest = std::max(deepest, depths[id]);
  }
  return deepest;
}

bool may_be_inlined(const Module& module, const Body& body, const Callee& callee) {
  // On a GPU every call is inlined, which is what tells the address space of each pointer.
  if (module.target.arch == Arch::Gpu) return true;
  const Function& function = module.functions[body.function()];
  if (function.inlining == Inlining::Never || callee.has_tail_call ||
      has_stack_copy(module.signature_of(body.function())))
    return false;
  const u32 sites = body.inline_site_ids().size();
  if (function.inlining == Inlining::Always) return sites <= inline_limits::kSitesAtAnyPrice;
  if (function.reference_count == 0 || sites > inline_limits::kSites || callee.depth >= inline_limits::kDepth)
    return false;
  const bool is_only_call = function.reference_count == 1 && callee.depth < inline_limits::kOnlyCallDepth;
  return callee.cost <= (is_only_call ? inline_limits::kOnlyCall : inline_limits::kLargestShared);
}

std::unique_ptr<Body> compact_copy(PassContext& context) {
  const Body& body = context.body;
  u32 instr_count = 0;
  for (const InstrId id : body.instr_ids()) instr_count += body[id].block ? 1 : 0;
  auto copy = std::make_unique<Body>();
  copy->reserve(body.value_ids().size(), instr_count, static_cast<u32>(context.order().blocks().size()));
  copy->reset(body.function());
  BlockCopier copier(body, *copy, context.scratch);
  copier.import_inline_sites({});
  copier.copy(context.order().blocks(), kEntryBlock);
  return copy;
}

}  // namespace

void keep_for_inlining(PassContext& context, Callee& callee) {
  const Body& body = context.body;
  for (const InstrId id : body.instr_ids()) {
    const Instr& instr = body[id];
    if (instr.op == Op::Alloca) callee.frame_bytes += std::min<u32>(instr.imm, inline_limits::kFrameBytes + 1);
    callee.has_tail_call |= instr.op == Op::TailCall;
  }
  callee.depth = inlining_depth(body, context.scratch);
  callee.has_loop = context.order().has_cycle();
  callee.cost = code_size(body, context.order().blocks());
  if (!may_be_inlined(context.module, body, callee)) return;
  callee.body = compact_copy(context);
  callee.record_params = find_record_params(*callee.body);
}

}  // namespace nx
