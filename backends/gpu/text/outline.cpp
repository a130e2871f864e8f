#include "backends/gpu/text/outline.h"

#include "ir/builder.h"

namespace nx::gpu {
namespace {

void set_statements(Outline& outline, const Body& body, Structure statements) {
  outline.statements = statements;
  outline.barriers_before.assign(1, 0);
  for (const Statement& statement : statements) {
    u32 count = outline.barriers_before.back();
    if (statement.kind == StatementKind::Code && statement.block) {
      for (const InstrId id : body.instrs_in(statement.block)) count += is_barrier(body[id].op) ? 1 : 0;
    }
    outline.barriers_before.push_back(count);
  }
}

void isolate_barriers(const Module& module, Body& body) {
  Builder builder(module, body);
  const auto split_before = [&](InstrId id) {
    builder.move_to_end(body[id].block);
    builder.jump(body.split_block(id));
  };
  for (const InstrId id : body.instr_ids()) {
    if (!body[id].block || !is_barrier(body[id].op)) continue;
    split_before(body[id].next);
    split_before(id);
  }
}

}  // namespace

Outline make_outline(const Module& module, PreparedKernel& kernel, bool needs_uniform_barriers, Arena& arena) {
  Body& body = kernel.body;
  Outline outline;
  outline.carries_on = needs_uniform_barriers && kernel.has_barrier && !kernel.entry.sites.empty();
  set_statements(outline, body, limit_to_single_exits(structurize(body, arena), arena));
  if (!needs_uniform_barriers || !kernel.has_barrier || has_uniform_barriers(kernel, outline)) return outline;

  isolate_barriers(module, body);
  set_statements(outline, body, structurize(body, arena));
  const Structure in_lockstep = put_in_lockstep(body, outline, outline.steps, arena);
  set_statements(outline, body, limit_to_single_exits(in_lockstep, arena));
  return outline;
}

}  // namespace nx::gpu
