#include "ir/analysis/pointer_origins.h"

namespace nx {
namespace {

class OriginFinder {
 public:
  OriginFinder(const Module& module, const Body& body, Arena& arena)
      : body_(body), origins_(arena, body.value_ids().size()), is_open_(arena, body.value_ids().size(), true) {
    for (const ValueId id : body.value_ids()) {
      const Value& value = body[id];
      if (value.kind == ValueKind::ConstInt && value.bits == 0) {
        origins_[id].base = id;
      } else if (value.kind == ValueKind::Global) {
        const AddressSpace space = module.globals[GlobalId(static_cast<u32>(value.bits))].space;
        meet(id, {id, space});
      } else if (value.kind == ValueKind::Param && value.block == kEntryBlock) {
        meet(id, {id, value.space});
      } else if (body.is_constant(id)) {
        meet(id, {});
      }
    }
  }

  SideTable<ValueId, PointerOrigin> run(const BlockOrder& order) {
    do {
      has_changed_ = false;
      for (const BlockId block : order.blocks()) {
        for (const InstrId instr : body_.instrs_in(block)) visit(instr);
      }
    } while (has_changed_ && order.has_cycle());
    return origins_;
  }

 private:
  void visit(InstrId id) {
    const Instr& instr = body_[id];
    const std::span<const ValueId> operands = body_.operands(instr);
    if (instr.op == Op::Br) {
      const std::span<const ValueId> params = body_.params(body_.successors(instr.block)[0]);
      for (size_t i = 0; i < params.size(); ++i) flow(operands[i], params[i]);
    } else if (instr.op == Op::Alloca) {
      meet(instr.result, {instr.result, AddressSpace::Private});
    } else if (instr.op == Op::Gep || instr.op == Op::AddrOf || instr.op == Op::Copy) {
      flow(operands[0], instr.result);
    } else if (instr.op == Op::Select) {
      flow(operands[1], instr.result);
      flow(operands[2], instr.result);
    } else {
      for (const ValueId result : body_.results(id)) meet(result, {});
    }
  }

  void flow(ValueId from, ValueId to) {
    from = body_.resolve(from);
    if (body_.type_of(to) != kPtr) return;
    if (!is_open_[from]) return meet(to, origins_[from]);
    if (is_open_[to] && origins_[from].base) origins_[to] = origins_[from];
  }

  void meet(ValueId id, PointerOrigin other) {
    PointerOrigin& origin = origins_[id];
    if (!std::exchange(is_open_[id], false)) {
      if (other.base != origin.base) other.base = {};
      if (other.space != origin.space) other.space = AddressSpace::Generic;
      if (other == origin) return;
    }
    origin = other;
    has_changed_ = true;
  }

  const Body& body_;
  SideTable<ValueId, PointerOrigin> origins_;
  SideTable<ValueId, bool> is_open_;  // nothing but null has reached it yet
  bool has_changed_ = false;
};

}  // namespace

SideTable<ValueId, PointerOrigin> find_pointer_origins(const Module& module, const Body& body, const BlockOrder& order,
                                                       Arena& arena) {
  return OriginFinder(module, body, arena).run(order);
}

}  // namespace nx
