// opt/vectorize/vector_loop.cpp: writes one vector loop, as a single block.
//
// A bool becomes a mask with the lanes of whatever was compared. Branches inside the loop become selections. Affine
// values are never computed again: addresses follow from the number of the turn, and the others are carried round.
#include "ir/op_info.h"
#include "opt/vectorize/rewrite.h"

namespace nx::vectorize {
namespace {

// Neighbours that are at most this far apart share a pointer.
constexpr i64 kFarthestNeighbour = 1 << 16;

class VectorLoopWriter {
 public:
  VectorLoopWriter(PassContext& context, Plan& plan, Guards& guards, Builder& code, u32 lanes)
      : plan_(plan),
        body_(plan.body),
        guards_(guards),
        code_(code),
        lanes_{code, lanes},
        vectors_(context.scratch.array<ValueId>(plan.values.size())),
        blocks_(plan.loops.blocks(plan.loop)),
        masks_(context.scratch.array<ValueId>(blocks_.size())),
        arguments_(context.scratch) {}

  void run(ValueId from, ValueId to, std::span<ValueId> results) {
    const BlockId loop = body_.add_block();
    const BlockId again = body_.add_block();
    const BlockId after = body_.add_block();
    turn_ = body_.add_param(loop, kI64);
    enter(loop, from, results);

    code_.move_to_end(loop);
    for (u32 place = 0; place < blocks_.size(); ++place) widen_block(place);
    const ValueId next_turn = code_.binary(Op::Add, turn_, code_.constant(kI64, lanes_.lanes));
    collect_next_values(next_turn);
    code_.branch(code_.compare(Op::Ne, next_turn, to), again, after);
    code_.move_to_end(again);
    code_.jump(loop, arguments_.items());

    code_.move_to_end(after);
    for (u32 i = 0; i < results.size(); ++i) {
      const Reduction& reduction = plan_.reductions[i];
      const ValueId last = vector_of(reduction.next);
      const bool is_in_order = !is_vector(body_.type_of(last));
      results[i] =
          is_in_order ? last : code_.binary(reduction.op, results[i], lanes_of(reduction).folded(reduction.op, last));
    }
  }

 private:
  ValueId& slot(ValueId value) { return vectors_[plan_.place_of(value)]; }
  LaneBuilder lanes_of(const Reduction& reduction) const {
    return {code_, lanes_.lanes / (reduction.factors[0] ? 2 : 1)};
  }
  bool is_counter(ValueId value) {
    return plan_[value].is_needed && plan_[value].shape == Shape::Affine && plan_[value].step != 0;
  }

  void enter(BlockId loop, ValueId from, std::span<const ValueId> results) {
    const auto carry = [&](ValueId value, ValueId initial) {
      slot(value) = body_.add_param(loop, body_.type_of(initial));
      arguments_.push_back(initial);
    };
    arguments_.push_back(from);
    for (u32 i = 0; i < results.size(); ++i) {
      carry(plan_.reductions[i].param, empty_accumulator(plan_.reductions[i], results[i]));
    }
    for (const ValueId value : plan_.values) {
      if (!is_counter(value)) continue;
      const ValueId start = lanes_.splat(guards_.in_turn(code_, value, from));
      carry(value, code_.binary(Op::VAdd, start, lanes_.steps(body_.type_of(value), plan_[value].step)));
    }
    code_.jump(loop, arguments_.items());
  }

  ValueId empty_accumulator(const Reduction& reduction, ValueId so_far) {
    if (is_float(body_.type_of(so_far))) return so_far;
    const TypeId type = lanes_of(reduction).type(body_.type_of(so_far));
    switch (op_info(reduction.op).laws.identity) {
      case Identity::Zero: return code_.constant(type, 0);
      case Identity::One: return code_.constant(type, 1);
      case Identity::AllOnes: return code_.constant(type, -1);
      case Identity::None: break;
    }
    // A minimum or maximum may see a value twice.
    return lanes_.splat(so_far);
  }

  void collect_next_values(ValueId next_turn) {
    arguments_.clear();
    arguments_.push_back(next_turn);
    for (const Reduction& reduction : plan_.reductions) arguments_.push_back(vector_of(reduction.next));
    for (const ValueId value : plan_.values) {
      if (!is_counter(value)) continue;
      const ValueId advance =
          body_.repeated_constant(body_.type_of(slot(value)), static_cast<u64>(plan_[value].step) * lanes_.lanes);
      arguments_.push_back(code_.binary(Op::VAdd, slot(value), advance));
    }
  }

  ValueId vector_of(ValueId value) {
    if (!plan_.is_uniform(value)) return slot(value);
    if (body_.type_of(value) == kBool) return mask_of(value, kI8);
    return LaneBuilder{guards_.code(), lanes_.lanes}.splat(guards_.first(value));
  }

  // A bool as a mask for lanes of that type.
  ValueId mask_of(ValueId value, TypeId lane) {
    const TypeId bits = integer_type(size_of(lane));
    if (!plan_.is_uniform(value)) return lanes_.resized(slot(value), bits, true);
    Builder& before = guards_.code();
    return LaneBuilder{before, lanes_.lanes}.splat(
        before.unary(Op::Neg, before.resize(guards_.first(value), bits, false)));
  }

  // The operand in the lanes of `model`, which differ only if both are masks.
  ValueId like(ValueId model, ValueId value) {
    return body_.type_of(value) == kBool ? mask_of(value, lanes_.lane_of(model)) : vector_of(value);
  }

  ValueId blend(ValueId mask, ValueId if_set, ValueId if_clear) {
    const TypeId type = body_.type_of(if_set);
    return code_.emit(Op::VSelect, type, {lanes_.resized(mask, lane_type(mask_type(type)), true), if_set, if_clear});
  }

  ValueId combine_masks(Op op, ValueId a, ValueId b) {
    return a ? code_.binary(op, a, lanes_.resized(b, lanes_.lane_of(a), true)) : b;
  }

  // None for a block that every turn runs.
  ValueId& block_mask(BlockId block) {
    return masks_[std::find(blocks_.begin(), blocks_.end(), block) - blocks_.begin()];
  }

  ValueId edge_mask(BlockId from, BlockId to) {
    const std::span<const BlockId> targets = body_.successors(from);
    const bool is_first = targets[0] == to;
    const BlockId other = is_first ? targets.back() : targets[0];
    if (other == to || !plan_.loops.contains(plan_.loop, other)) {
      return block_mask(from) ? block_mask(from) : code_.constant(lanes_.type(kI8), -1);
    }
    const ValueId condition = vector_of(body_.operand(body_.terminator(from), 0));
    return combine_masks(Op::VAnd, block_mask(from), is_first ? condition : code_.unary(Op::VNot, condition));
  }

  void widen_block(u32 place) {
    const BlockId block = blocks_[place];
    const auto source_count = static_cast<u32>(body_.predecessors(block).size());
    for (u32 i = 0; i < source_count && !plan_.runs_every_turn(block); ++i) {
      masks_[place] = combine_masks(Op::VOr, masks_[place], edge_mask(body_.predecessors(block)[i], block));
    }
    for (u32 i = 0; place > 0 && i < body_.params(block).size(); ++i) {
      const ValueId param = body_.params(block)[i];
      if (plan_[param].is_needed) slot(param) = merged(block, param);
    }
    for (const InstrId id : body_.instrs_in(block)) {
      const Instr instr = body_[id];
      code_.set_location(instr.location, instr.inline_site);
      if (instr.op == Op::Store) widen_store(id);
      if (!instr.result || !plan_[instr.result].is_needed || plan_[instr.result].shape == Shape::Affine) continue;
      slot(instr.result) = instr.op == Op::Load ? widen_load(id) : widen_computed(instr);
    }
  }

  ValueId merged(BlockId block, ValueId param) {
    ValueId result = vector_of(plan_.argument(body_.predecessors(block)[0], param));
    for (u32 i = 1; i < body_.predecessors(block).size(); ++i) {
      const BlockId source = body_.predecessors(block)[i];
      result = blend(block_mask(source), like(result, plan_.argument(source, param)), result);
    }
    return result;
  }

  struct VectorAddress {
    ValueId pointer;
    i64 offset = 0;
    bool is_descending = false;
  };

  const Access& access_of(InstrId id) const {
    return *std::find_if(plan_.accesses.begin(), plan_.accesses.end(),
                         [&](const Access& access) { return access.instr == id; });
  }

  VectorAddress address_of(InstrId id) {
    const Access& access = access_of(id);
    const auto distance = [&](const Access& other) {
      return static_cast<i64>(access.address.constant - other.address.constant);
    };
    const Access& leader = *std::find_if(plan_.accesses.begin(), plan_.accesses.end(), [&](const Access& other) {
      return other.address.terms == access.address.terms && other.step == access.step &&
             distance(other) > -kFarthestNeighbour && distance(other) < kFarthestNeighbour;
    });
    const bool is_descending = access.step < 0;
    const ValueId base = guards_.first(leader.pointer);
    return {code_.element(base, is_descending ? code_.unary(Op::Neg, turn_) : turn_, access.size),
            leader.offset + distance(leader) + (is_descending ? access.step * (lanes_.lanes - 1) : 0), is_descending};
  }

  ValueId widen_load(InstrId id) {
    const TypeId type = body_[id].type;
    const VectorAddress place = address_of(id);
    const ValueId loaded = lanes_.load(type == kBool ? kI8 : type, place.pointer, place.offset);
    const ValueId ordered = place.is_descending ? lanes_.reversed(loaded) : loaded;
    return type == kBool ? code_.unary(Op::VNeg, ordered) : ordered;
  }

  void widen_store(InstrId id) {
    const ValueId value = body_.operand(id, 1);
    ValueId stored = body_.type_of(value) == kBool ? as_number(value, kI8) : vector_of(value);
    if (deferred_) {
      const ValueId others = code_.bitcast(std::exchange(deferred_, {}), body_.type_of(stored));
      stored = blend(block_mask(body_[id].block), stored, others);
    }
    if (access_of(id).is_deferred) {
      deferred_ = stored;
      return;
    }
    const VectorAddress place = address_of(id);
    lanes_.store(place.pointer, place.is_descending ? lanes_.reversed(stored) : stored, place.offset);
  }

  // A bool as 0 or 1.
  ValueId as_number(ValueId value, TypeId lane) {
    const Instr* source = body_.definition(vector_of(value));
    if (source != nullptr && source->op == Op::VNeg) return lanes_.resized(source->inline_operands[0], lane, false);
    return code_.unary(Op::VNeg, mask_of(value, lane));
  }

  ValueId widen_shift(Op op, ValueId x, ValueId count, bool is_negated) {
    if (!plan_.is_uniform(count)) {
      return code_.binary(vector_op_for(op), x, is_negated ? code_.unary(Op::VNeg, slot(count)) : slot(count));
    }
    const ValueId by = is_negated ? guards_.code().unary(Op::Neg, guards_.first(count)) : guards_.first(count);
    return code_.binary(op == Op::Shl ? Op::VShl : op == Op::ShrS ? Op::VShrS : Op::VShrU, x, by);
  }

  ValueId widen_in_order(const Instr& instr) {
    const u32 running = plan_.shape_of(instr.inline_operands[0]) == Shape::Reduction ? 0 : 1;
    const ValueId terms = vector_of(instr.inline_operands[1 - running]);
    ValueId result = slot(instr.inline_operands[running]);
    for (u32 lane = 0; lane < lanes_.lanes; ++lane)
      result = code_.binary(instr.op, result, code_.emit(Op::VExtract, instr.type, {terms}, lane));
    return result;
  }

  ValueId widen_in_pairs(const Reduction& reduction) {
    const auto shorts = [&](ValueId extension) {
      if (!extension) return code_.constant(lanes_.type(kI16), 1);
      const bool is_signed = body_.definition(extension)->op == Op::Sext;
      return lanes_.resized(vector_of(body_.definition(extension)->inline_operands[0]), kI16, is_signed);
    };
    const ValueId sums = slot(reduction.param);
    const ValueId pairs =
        code_.emit(Op::VDotPairs, body_.type_of(sums), {shorts(reduction.factors[0]), shorts(reduction.factors[1])});
    return code_.binary(Op::VAdd, sums, pairs);
  }

  ValueId widen_computed(const Instr& instr) {
    const ValueId a = instr.inline_operands[0];
    const ValueId b = instr.inline_operands[1];
    if (plan_.is_summed_in_pairs(instr.result)) return widen_in_pairs(plan_.reductions[plan_[instr.result].reduction]);
    if (plan_[instr.result].shape == Shape::Reduction && is_float(instr.type)) return widen_in_order(instr);
    if (instr.op == Op::Zext && body_.type_of(a) == kBool) return as_number(a, instr.type);
    if (instr.op == Op::Select) {
      const ValueId if_true = vector_of(b);
      const ValueId mask = mask_of(a, lanes_.lane_of(if_true));
      return blend(mask, if_true, like(if_true, instr.inline_operands[2]));
    }
    const ValueId x = vector_of(a);
    if (instr.op == Op::Copy) return x;
    if (op_info(instr.op).family == Family::Convert) return lanes_.converted(instr.op, x, instr.type);
    if (instr.operand_count == 1) return code_.unary(vector_op_for(instr.op), x);
    if (instr.operand_count == 2) return widen_binary(instr.op, x, b);
    return code_.emit(Op::VFFma, body_.type_of(x), {x, vector_of(b), vector_of(instr.inline_operands[2])});
  }

  ValueId widen_binary(Op op, ValueId x, ValueId b) {
    switch (op) {
      case Op::Shl:
      case Op::ShrS:
      case Op::ShrU: return widen_shift(op, x, b, false);
      case Op::Rotl:
      case Op::Rotr: {
        const ValueId left = widen_shift(Op::Shl, x, b, op == Op::Rotr);
        return code_.binary(Op::VOr, left, widen_shift(Op::ShrU, x, b, op == Op::Rotl));
      }
      default: break;
    }
    const ValueId y = like(x, b);
    if (op == Op::RemS || op == Op::RemU) {
      return code_.binary(Op::VSub, x,
                          code_.binary(Op::VMul, code_.binary(op == Op::RemS ? Op::VDiv : Op::VDivU, x, y), y));
    }
    if (op_info(op).family != Family::Compare) return code_.binary(vector_op_for(op), x, y);
    const Op less = as_less_than(op);
    return less == op ? code_.compare(vector_op_for(op), x, y) : code_.compare(vector_op_for(less), y, x);
  }

  Plan& plan_;
  Body& body_;
  Guards& guards_;
  Builder& code_;
  LaneBuilder lanes_;
  std::span<ValueId> vectors_;  // by place in Plan::values
  std::span<const BlockId> blocks_;
  std::span<ValueId> masks_;
  ArenaVector<ValueId> arguments_;
  ValueId turn_;
  ValueId deferred_;  // what the arms so far have stored
};

}  // namespace

void write_vector_loop(PassContext& context, Plan& plan, Guards& guards, Builder& code, u32 lanes,
                       std::array<ValueId, 2> from_to, std::span<ValueId> results) {
  VectorLoopWriter(context, plan, guards, code, lanes).run(from_to[0], from_to[1], results);
}

}  // namespace nx::vectorize
