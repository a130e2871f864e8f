// opt/legalize/legalize.cpp: expands the operations that the target lacks, whatever the width of their vectors, and
// then splits the vectors that are wider than its registers.
// Needs: every block reachable. Keeps valid: nothing, once it changes something. Cost: linear.
#include "opt/legalize/legalize.h"

#include "ir/op_info.h"
#include "opt/legalize/expansions.h"

namespace nx::legal {
namespace {

[[gnu::flatten]] bool may_need_rewrite(const LegalBuilder& code, const Instr& instr) {
  if (instr.operand_count == 0 || instr.operand_count > 3) return false;
  return has_special_cases(instr.op) || !code.is_native({instr.op, instr.type, code.type_of(instr.inline_operands[0])});
}

bool rewrite_instr(LegalBuilder& code, InstrId id) {
  Body& body = code.body();
  code.move_before(id);
  const std::optional<ValueId> result = code.rewrite(step_of(body, id));
  if (!result) return false;
  if (*result) body.replace(body[id].result, *result);
  body.erase(id);
  return true;
}

// Backwards, so that an expansion which splits the block moves each instruction only once.
bool expand_block(LegalBuilder& code, BlockId block) {
  const Body& body = code.body();
  bool changed = false;
  for (InstrId id = body[block].last; id;) {
    const InstrId previous = body[id].previous;
    if (may_need_rewrite(code, body[id])) changed |= rewrite_instr(code, id);
    id = previous;
  }
  return changed;
}

bool has_wide_value(const LegalBuilder& code) {
  for (const ValueId id : code.body().value_ids()) {
    if (code.is_wide(code.type_of(id))) return true;
  }
  return false;
}

// No pass follows this one. A new instruction's id is above those of its operands, so one sweep finds most.
void erase_unused(Body& body) {
  for (u32 index = body.instr_ids().size(); index-- > 0;) {
    const Instr& instr = body[InstrId(index)];
    if (instr.block && instr.result_count == 1 && body[instr.result].use_count == 0 && is_removable(instr.op)) {
      body.erase(InstrId(index));
    }
  }
}

}  // namespace

bool legalize_for(const Machine& machine, const Module& module, Body& body, Arena& scratch) {
  LegalBuilder code(module, body, machine);
  bool changed = false;
  for (const BlockId block : body.block_ids()) changed |= expand_block(code, block);
  if (has_wide_value(code)) {
    split_vectors(code, scratch);
    erase_unused(body);
    changed = true;
  }
  body.resolve_all();
  return changed;
}

}  // namespace nx::legal

namespace nx {

bool legalize(const Module& module, Body& body, Arena& scratch) {
  const Target target = module.target_of(body.function());
  const legal::Machine machine{legality_of(target.arch), target.features, vector_register_bytes(target)};
  return legal::legalize_for(machine, module, body, scratch);
}

}  // namespace nx
