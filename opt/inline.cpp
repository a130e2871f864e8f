// opt/inline.cpp: replaces calls by the bodies that their callees have left, already optimized, in `Callees`.
// Needs: callees first. Keeps valid: nothing. Cost: linear in what it copies, which inline_limits.h bounds.
#include "opt/analysis/size.h"
#include "opt/edit/block_copier.h"
#include "opt/edit/edges.h"
#include "opt/inline_limits.h"
#include "opt/passes.h"
#include "support/limit.h"

namespace nx {
namespace {

bool is_slot_address(const Body& body, ValueId pointer) {
  const Instr* definition = body.definition(pointer);
  if (definition != nullptr && definition->op == Op::Gep) definition = body.definition(definition->inline_operands[0]);
  return definition != nullptr && definition->op == Op::Alloca;
}

u32 size_limit(PassContext& context, const Instr& call) {
  const Body& body = context.body;
  if (body[call.block].is_cold) return inline_limits::kAnywhere;
  const Callee& callee = context.callees[FuncId(call.aux)];
  const bool is_in_loop = context.loops().depth(call.block) > 0;
  u32 limit = is_in_loop ? inline_limits::kCallInLoop : inline_limits::kPlainCall;
  bool frees_slot = false;
  for (u32 i = 0; i < std::min(call.operand_count, 64U); ++i) {
    const ValueId argument = body.operands(call)[i];
    const bool is_promotable = (callee.record_params >> i & 1) != 0 && is_slot_address(body, argument);
    if (is_promotable || body.is_constant(argument)) limit += inline_limits::kPerKnownArgument;
    frees_slot |= is_promotable;
  }
  limit = std::min(limit, inline_limits::kLargestShared);
  const bool is_only_call = context.module.functions[FuncId(call.aux)].reference_count == 1;
  if (!is_only_call || callee.depth >= inline_limits::kOnlyCallDepth) return limit;
  // Loops that are entered once gain nothing but competition for registers. And a WebAssembly engine optimizes a hot
  // function only for its next call, so there they stay out of a caller that may run once.
  if (callee.has_loop && context.module.target.arch == Arch::Wasm) return limit;
  if (is_in_loop || frees_slot) return inline_limits::kOnlyCall;
  return callee.has_loop ? limit : 2 * limit;
}

bool should_inline(PassContext& context, const Instr& call, u32 caller_size) {
  const FuncId id(call.aux);
  const Callee& callee = context.callees[id];
  if (!callee.body || id == context.body.function()) return false;
  const Function& function = context.module.functions[id];
  if (!context.module.functions[context.body.function()].features.includes(function.features)) return false;
  if (caller_size > inline_limits::kCallerAtAnyPrice) return false;
  if (context.module.target.arch == Arch::Gpu)
    return callee.depth < inline_limits::kDepth && callee.body->instr_ids().size() <= inline_limits::kKernelHelper;
  if (function.inlining == Inlining::Always) return true;
  if (callee.calls_itself || callee.frame_bytes > inline_limits::kFrameBytes) return false;
  if (callee.cost <= inline_limits::kAnywhere) return true;
  return caller_size <= inline_limits::kCaller && callee.cost <= size_limit(context, call);
}

// Each call in a block comes before the calls ahead of it, so that splitting there moves an instruction only once.
ArenaVector<InstrId> choose_calls(PassContext& context) {
  const Body& body = context.body;
  ArenaVector<InstrId> chosen(context.scratch);
  u32 size = body.instr_ids().size();
  for (const BlockId block : context.order().blocks()) {
    for (InstrId id = body[block].last; id; id = body[id].previous) {
      if (body[id].op != Op::Call || !should_inline(context, body[id], size)) continue;
      chosen.push_back(id);
      size += context.callees.kept_body(FuncId(body[id].aux))->instr_ids().size();
    }
  }
  return chosen;
}

void inline_call(PassContext& context, InstrId call, const Body& callee) {
  Body& body = context.body;
  const BlockId before = body[call].block;
  const BlockId after = body.split_block(body[call].next);
  for (const ValueId result : body.results(call)) body.replace(result, body.add_param(after, body.type_of(result)));

  // A kept body's blocks are numbered in reverse postorder.
  const std::span<BlockId> blocks = context.scratch.uninitialized<BlockId>(callee.block_ids().size());
  for (const BlockId block : callee.block_ids()) blocks[block.index] = block;
  BlockCopier copier(callee, body, context.scratch);
  copier.import_inline_sites(body.add_inline_site({callee.function(), body[call].location, body[call].inline_site}));
  copier.copy(blocks);
  for (const BlockId block : blocks) {
    const BlockId copy = copier[block];
    body[copy].is_cold |= body[before].is_cold;
    context.keeps_structure |= static_cast<bool>(body[copy].merge);
    if (!ends_in(body, copy, Op::Return)) continue;
    body[body.terminator(copy)].op = Op::Br;
    body.add_edge(copy, after);
  }
  replace_with_jump(body, before, copier[kEntryBlock], context.scratch.copy(body.operands(call)));
}

void inline_chosen_calls(PassContext& context) {
  for (const InstrId call : choose_calls(context))
    inline_call(context, call, *context.callees.kept_body(FuncId(context.body[call].aux)));
}

// Also the calls that those bring with them. Each round goes backwards, for the same reason as `choose_calls`.
void inline_all_calls(PassContext& context) {
  const Body& body = context.body;
  for (u32 done = 0; done < body.instr_ids().size();) {
    const u32 first = std::exchange(done, body.instr_ids().size());
    for (InstrId id(done); id.index-- > first;) {
      if (body[id].op != Op::Call || !body[id].block) continue;
      const Body* callee = context.callees.kept_body(FuncId(body[id].aux));
      if (callee == nullptr) continue;
      if (body.instr_ids().size() + callee->instr_ids().size() > inline_limits::kKernel) {
        throw LimitPassed(context.module.functions[body.function()].location,
                          "with all its calls inlined, this kernel has more than a million instructions",
                          "turn repeated calls into a loop");
      }
      inline_call(context, id, *callee);
    }
  }
}

bool is_kernel(const Module& module, FuncId id) {
  return module.target.arch == Arch::Gpu && module.functions[id].linkage == Linkage::Export;
}

}  // namespace

Changed inline_calls(PassContext& context) {
  const u32 sites = context.body.inline_site_ids().size();
  is_kernel(context.module, context.body.function()) ? inline_all_calls(context) : inline_chosen_calls(context);
  if (context.body.inline_site_ids().size() == sites) return Changed::Nothing;
  context.forget_analyses();
  erase_unreachable_blocks(context);
  return Changed::Blocks;
}

// A small recursive function spends most of its time on calls, and most of those are to its base case.
Changed inline_recursion(PassContext& context) {
  Body& body = context.body;
  const Callee& self = context.callees[body.function()];
  if (!self.calls_itself || !self.body || self.frame_bytes > 0) return Changed::Nothing;
  u32 size = self.cost;
  for (u32 level = 0; level < inline_limits::kRecursionLevels; ++level) {
    ArenaVector<InstrId> calls(context.scratch);
    for (const InstrId id : body.instr_ids()) {
      if (body[id].op == Op::Call && FuncId(body[id].aux) == body.function()) calls.push_back(id);
    }
    size += calls.size() * self.cost;
    if (size > inline_limits::kRecursive) break;
    for (const InstrId call : calls) inline_call(context, call, *self.body);
    body.resolve_all();
  }
  context.forget_analyses();
  erase_unreachable_blocks(context);
  return Changed::Blocks;
}

}  // namespace nx
