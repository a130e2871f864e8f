// ir/verify.cpp: the rules of a body as a whole: links, edges, use counts and dominance. Cost: a sort of the edges.
#include "ir/verify.h"

#include "ir/analysis/dominators.h"
#include "ir/op_info.h"
#include "ir/text/text.h"
#include "support/check.h"

namespace nx {
namespace {

// Each step relies on those before it. A step gives false once it has recorded a flaw.
class Verifier {
 public:
  Verifier(const Module& module, const Body& body, Arena& arena)
      : module_(module),
        body_(body),
        arena_(arena),
        places_(arena, body.instr_ids().size(), 0),
        uses_(arena, body.value_ids().size(), 0) {}

  std::optional<Flaw> run() && {
    const bool is_sound = check_entry() && every_block(&Verifier::check_params) &&
                          every_block(&Verifier::check_links) && check_edges() &&
                          every_block(&Verifier::check_instructions) && check_use_counts() && check_dominance();
    return is_sound ? std::nullopt : std::optional(std::move(flaw_));
  }

 private:
  bool fail(std::string text, BlockId block = {}, InstrId instr = {}) {
    flaw_ = {std::move(text), block, instr};
    return false;
  }

  bool every_block(bool (Verifier::*check)(BlockId)) {
    for (const BlockId id : body_.block_ids()) {
      if (!body_[id].is_erased && !(this->*check)(id)) return false;
    }
    return true;
  }

  bool exists(BlockId id) const { return id.index < body_.block_ids().size() && !body_[id].is_erased; }

  bool check_entry() {
    if (!exists(kEntryBlock)) return fail("the entry block is erased");
    if (!body_.predecessors(kEntryBlock).empty()) return fail("the entry block is jumped to", kEntryBlock);
    const auto has_type = [&](ValueId value, const Param& param) { return body_.type_of(value) == param.type; };
    const std::span<const ValueId> values = body_.params(kEntryBlock);
    const std::vector<Param>& params = module_.signature_of(body_.function()).params;
    return std::equal(values.begin(), values.end(), params.begin(), params.end(), has_type) ||
           fail("the entry block's parameters are not the function's", kEntryBlock);
  }

  bool check_params(BlockId block) {
    u32 position = 0;
    for (const ValueId id : body_.params(block)) {
      const Value& value = body_[id];
      if (value.kind != ValueKind::Param || value.block != block || value.position != position++) {
        return fail("a parameter does not know its place", block);
      }
      if (value.type == kVoid || type_name(value.type).empty()) return fail("a parameter has no value type", block);
    }
    return true;
  }

  bool check_links(BlockId block) {
    InstrId previous;
    u32 place = 0;
    for (const InstrId id : body_.instrs_in(block)) {
      const Instr& instr = body_[id];
      if (instr.block != block || instr.previous != previous || instr.op == Op::None) {
        return fail("the list of instructions is broken", block, id);
      }
      if (instr.next && is_terminator(instr.op)) return fail("this follows the block's end", block, instr.next);
      places_[id] = ++place;
      previous = id;
    }
    if (previous != body_[block].last) return fail("the block does not know its last instruction", block);
    return (previous && is_terminator(body_[previous].op)) ||
           fail("the block does not end in a jump, return or trap", block, previous);
  }

  bool check_edges() {
    ArenaVector<u64> forward(arena_);
    ArenaVector<u64> backward(arena_);
    for (const BlockId id : body_.block_ids()) {
      if (body_[id].is_erased) continue;
      for (const BlockId to : body_.successors(id)) {
        if (!exists(to)) return fail("the successor is erased", id, body_.terminator(id));
        forward.push_back(u64{id.index} << 32 | to.index);
      }
      for (const BlockId from : body_.predecessors(id)) backward.push_back(u64{from.index} << 32 | id.index);
    }
    std::sort(forward.begin(), forward.end());
    std::sort(backward.begin(), backward.end());
    return std::equal(forward.begin(), forward.end(), backward.begin(), backward.end()) ||
           fail("the predecessor lists do not match the successor lists");
  }

  bool exists(ValueId id) const {
    const Value& value = body_[id];
    switch (value.kind) {
      case ValueKind::Instr: return value.instr && places_[value.instr] != 0;
      case ValueKind::Param: return exists(value.block);
      case ValueKind::Global: return value.bits < module_.globals.size();
      case ValueKind::FuncAddr: return value.bits < module_.functions.size();
      case ValueKind::ConstInt:
      case ValueKind::ConstFloat: return value.type != kVoid && !is_vector(value.type);
      case ValueKind::ConstVector: break;
    }
    return is_vector(value.type);
  }

  bool check_instructions(BlockId block) {
    for (const InstrId id : body_.instrs_in(block)) {
      for (const ValueId operand : body_.operands(id)) {
        if (!uses_.covers(operand) || !exists(body_.resolve(operand))) {
          return fail("an operand is missing or erased", block, id);
        }
        ++uses_[body_.resolve(operand)];
      }
      for (const ValueId result : body_.results(id)) {
        if (body_[result].instr != id) return fail("a result does not know its instruction", block, id);
      }
      const Instr& instr = body_[id];
      if (instr.type != (instr.result_count == 0 ? kVoid : body_.type_of(instr.result))) {
        return fail("the instruction's type is not its result's", block, id);
      }
      if (instr.inline_site && instr.inline_site.index >= body_.inline_site_ids().size()) {
        return fail("the inline site does not exist", block, id);
      }
      std::string flaw = instruction_flaw(module_, body_, id);
      if (!flaw.empty()) return fail(std::move(flaw), block, id);
    }
    return true;
  }

  bool check_use_counts() {
    for (const ValueId id : body_.value_ids()) {
      if (body_[id].use_count == uses_[id]) continue;
      return fail(fmt::format("a value has {} uses and counts {}", uses_[id], body_[id].use_count), body_[id].block,
                  body_[id].instr);
    }
    return true;
  }

  bool check_dominance() {
    const BlockOrder order(body_, arena_);
    const Dominators dominators(body_, order, arena_);
    if (!dominators.is_reducible()) return fail("a loop can be entered at two blocks");
    const auto reaches = [&](ValueId value, InstrId user) {
      const BlockId home = body_.defining_block(value);
      if (home == body_[user].block) return !body_[value].instr || places_[body_[value].instr] < places_[user];
      return !home || (order.is_reachable(home) && dominators.dominates(home, body_[user].block));
    };
    for (const BlockId block : order.blocks()) {
      for (const InstrId id : body_.instrs_in(block)) {
        for (u32 i = 0; i < body_[id].operand_count; ++i) {
          if (reaches(body_.resolve(body_.operand(id, i)), id)) continue;
          return fail(fmt::format("operand {} is not defined on every path to here", i + 1), block, id);
        }
      }
    }
    return true;
  }

  const Module& module_;
  const Body& body_;
  Arena& arena_;
  SideTable<InstrId, u32> places_;  // in its block, from 1
  SideTable<ValueId, u32> uses_;
  Flaw flaw_;
};

}  // namespace

std::optional<Flaw> find_flaw(const Module& module, const Body& body, Arena& scratch) {
  return Verifier(module, body, scratch).run();
}

void verify_body(const Module& module, const Body& body, Arena& scratch) {
  const std::optional<Flaw> flaw = find_flaw(module, body, scratch);
  if (!flaw) return;
  internal_error("invalid IR: {}\n{}", flaw->text, print_marked_body(module, body, flaw->block, flaw->instr));
}

}  // namespace nx
