// opt/legalize/split_vectors.cpp: replaces each vector that is wider than the registers by several that fit, low lanes
// first. Without vector registers the parts are the lanes. Every opcode that is left is one that `can_split` accepts.
#include "ir/analysis/block_order.h"
#include "ir/op_info.h"
#include "opt/legalize/expansions.h"
#include "support/check.h"

namespace nx::legal {
namespace {

using Parts = std::span<const ValueId>;

bool narrows_two_vectors(Op op) { return op_info(op).relation == Relation::HalfLanes; }

// The form of a conversion whose operand has more lanes than its result, or half as many in each of two.
Op uneven_conversion(Op op) {
  switch (op_info(op).lane_op) {
    case Op::Sext: return Op::VSextLow;
    case Op::Zext: return Op::VZextLow;
    case Op::IToF: return Op::VIToFLow;
    case Op::F32ToF64: return Op::VF32ToF64Low;
    case Op::F64ToF32: return Op::VF64ToF32Pair;
    case Op::FToI: return Op::VFToIPair;
    default: internal_error("`{}` cannot be split", op_info(op).mnemonic);
  }
}

class Splitter {
 public:
  Splitter(LegalBuilder& code, Arena& scratch)
      : code_(code),
        body_(code.body()),
        scratch_(scratch),
        has_registers_(code.machine().vector_bytes > 0),
        parts_(scratch, body_.value_ids().size()) {}

  void run() {
    const BlockOrder order(body_, scratch_);
    for (const BlockId block : order.blocks()) add_split_params(block);
    for (const BlockId block : order.blocks()) {
      for (const InstrId id : body_.instrs_in(block)) {
        if (touches_wide_value(id)) split_instr(id);
      }
    }
    for (const BlockId block : order.blocks()) remove_wide_params(block);
  }

 private:
  bool is_wide(ValueId value) const { return code_.is_wide(body_.type_of(value)); }

  TypeId part_type(TypeId type) const {
    if (!code_.is_wide(type)) return type;
    return has_registers_ ? vector_type(lane_type(type), code_.machine().vector_bytes) : lane_type(type);
  }

  // Calls `make` with each part's number.
  template <typename Maker>
  Parts make_parts(TypeId type, const Maker& make) {
    const std::span<ValueId> parts = scratch_.array<ValueId>(size_of(type) / size_of(part_type(type)));
    for (u32 i = 0; i < parts.size(); ++i) parts[i] = make(i);
    return parts;
  }

  // A value that fits is its own part.
  Parts parts_of(ValueId value) {
    const TypeId type = body_.type_of(value);
    if (!is_wide(value)) return scratch_.array(1, value);
    if (!body_.is_constant(value)) return parts_[value];
    const TypeId part = part_type(type);
    return make_parts(type, [&](u32 i) {
      return has_registers_ ? code_.pick_lanes(part, value, value, i * lane_count(part)) : code_.lane(value, i);
    });
  }

  Parts parts_of_both(const Step& step) {
    const Parts first = parts_of(step.operands[0]);
    const Parts second = parts_of(step.operands[1]);
    const std::span<ValueId> both = scratch_.array<ValueId>(first.size() + second.size());
    std::copy(second.begin(), second.end(), std::copy(first.begin(), first.end(), both.begin()));
    return both;
  }

  void add_split_params(BlockId block) {
    for (const ValueId param : scratch_.copy(body_.params(block))) {
      if (!is_wide(param)) continue;
      NX_CHECK(block != kEntryBlock);
      const TypeId type = body_.type_of(param);
      parts_[param] = make_parts(type, [&](u32) { return body_.add_param(block, part_type(type)); });
    }
  }

  void append_split_arguments(InstrId jump) {
    for (const ValueId argument : scratch_.copy(body_.operands(jump))) {
      if (!is_wide(argument)) continue;
      for (const ValueId part : parts_of(body_.resolve(argument))) body_.append_operand(jump, part);
    }
  }

  void remove_wide_params(BlockId block) {
    const std::span<const ValueId> params = body_.params(block);
    const std::span<bool> removed = scratch_.array<bool>(params.size());
    std::transform(params.begin(), params.end(), removed.begin(), [&](ValueId param) { return is_wide(param); });
    if (std::find(removed.begin(), removed.end(), true) != removed.end()) body_.remove_params(block, removed);
  }

  bool touches_wide_value(InstrId id) const {
    // A shuffle's lane numbers are never in a register.
    const std::span<const ValueId> all = body_.operands(id);
    const std::span<const ValueId> operands = body_[id].op == Op::VShuffle ? all.first(2) : all;
    return code_.is_wide(body_[id].type) ||
           std::any_of(operands.begin(), operands.end(), [&](ValueId operand) { return is_wide(operand); });
  }

  void split_instr(InstrId id) {
    code_.move_before(id);
    if (body_[id].op == Op::Br) return append_split_arguments(id);
    const Parts parts = split(step_of(body_, id));
    const ValueId result = body_[id].result;
    if (result && is_wide(result)) {
      parts_[result] = parts;
    } else if (result) {
      body_.replace(result, parts[0]);
    }
    body_.erase(id);
  }

  Parts split(const Step& step) {
    const ValueId a = step.operands[0];
    const TypeId part = part_type(step.type);
    switch (step.op) {
      case Op::Load:
        return make_parts(step.type, [&](u32 i) {
          return code_.emit({Op::Load, part, {a}, step.imm + i * size_of(part)});
        });
      case Op::Store: split_store(a, parts_of(step.operands[1]), step.imm); return {};
      case Op::VSplat: return make_parts(step.type, [value = code_.splat(part, a)](u32) { return value; });
      case Op::VExtract: return split_extract(step);
      case Op::VInsert: return split_insert(step);
      case Op::VShuffle: return split_shuffle(step);
      case Op::VMaskBits: return split_mask_bits(parts_of(a));
      case Op::Bitcast: return split_bitcast(step);
      default: break;
    }
    if (narrows_two_vectors(step.op)) return narrow_pairs(step.op, step.type, parts_of_both(step));
    if (has_registers_ && op_info(step.op).lane_op != Op::None) {
      const u32 operand_bits = lane_bits(body_.type_of(a));
      if (operand_bits > lane_bits(step.type)) return narrow_pairs(uneven_conversion(step.op), step.type, parts_of(a));
      if (operand_bits < lane_bits(step.type)) return split_widening(step);
    }
    return split_evenly(step);
  }

  void split_store(ValueId pointer, Parts parts, i64 offset) {
    for (const ValueId part : parts) {
      code_.emit({Op::Store, kVoid, {pointer, part}, offset});
      offset += size_of(body_.type_of(part));
    }
  }

  Parts split_extract(const Step& step) {
    const Parts parts = parts_of(step.operands[0]);
    const u32 lanes = lane_count(body_.type_of(parts[0]));
    const auto number = static_cast<u32>(step.imm);
    return parts_of(code_.lane(parts[number / lanes], number % lanes));
  }

  Parts split_insert(const Step& step) {
    const Parts parts = parts_of(step.operands[0]);
    const u32 lanes = lane_count(part_type(step.type));
    const auto number = static_cast<u32>(step.imm);
    return make_parts(step.type, [&](u32 i) {
      if (i != number / lanes) return parts[i];
      return has_registers_ ? code_.with_lane(parts[i], number % lanes, step.operands[1]) : step.operands[1];
    });
  }

  // Each part of the result depends on the same part of each wide operand.
  Parts split_evenly(const Step& step) {
    std::array<Parts, 3> sources;
    for (size_t i = 0; i < operands_of(step).size(); ++i) sources[i] = parts_of(step.operands[i]);
    return make_parts(step.type, [&](u32 number) {
      Step part{step.op, part_type(step.type)};
      for (size_t i = 0; i < operands_of(step).size(); ++i) part.operands[i] = sources[i][number % sources[i].size()];
      return has_registers_ ? code_.emit(part) : emit_lane(part);
    });
  }

  // The step has a vector opcode, and single lanes for its operands and result.
  ValueId emit_lane(Step step) {
    if (step.op == Op::VSelect) {
      const TypeId bits = bits_type(step.type);
      const ValueId if_set = code_.bitcast(step.operands[1], bits);
      const ValueId if_clear = code_.bitcast(step.operands[2], bits);
      const ValueId flips = code_.apply(Op::And, {code_.apply(Op::Xor, {if_set, if_clear}), step.operands[0]});
      return code_.bitcast(code_.apply(Op::Xor, {if_clear, flips}), step.type);
    }
    step.op = lane_op_of(step);
    if (op_info(step.op).family != Family::Compare) return code_.emit(step);
    const ValueId holds = code_.apply(step.op, {step.operands[0], step.operands[1]});
    return code_.apply(Op::Neg, {code_.convert(Op::Zext, step.type, holds)});
  }

  Parts narrow_pairs(Op op, TypeId type, Parts sources) {
    return make_parts(type, [&](u32 i) {
      return code_.emit({op, part_type(type), {sources[2 * i], sources[2 * i + 1]}});
    });
  }

  Parts split_widening(const Step& step) {
    const Parts sources = parts_of(step.operands[0]);
    const TypeId source = body_.type_of(sources[0]);
    const TypeId part = part_type(step.type);
    const TypeId piece = vector_type(lane_type(source), std::max(16U, lane_count(part) * lane_bits(source) / 8));
    const bool is_even = lane_count(piece) == lane_count(part);
    return make_parts(step.type, [&](u32 number) {
      const u32 first = number * lane_count(part);
      LaneNumbers lanes{};
      // The lanes that are not converted wrap around, which makes the shuffle a rotation or nothing.
      for (u32 i = 0; i < lane_count(piece); ++i) {
        lanes[i] = static_cast<u8>(first / lane_count(piece) * lane_count(piece) + (first + i) % lane_count(piece));
      }
      return code_.emit(
          {is_even ? even_conversion(step.op) : uneven_conversion(step.op), part, {gather(piece, sources, lanes)}});
    });
  }

  static Op even_conversion(Op op) {
    switch (op) {
      case Op::VSextLow: return Op::VSext;
      case Op::VZextLow: return Op::VZext;
      case Op::VIToFLow: return Op::VIToF;
      case Op::VF32ToF64Low: return Op::VF32ToF64;
      default: return op;
    }
  }

  Parts split_shuffle(const Step& step) {
    const Parts sources = parts_of_both(step);
    const TypeId part = part_type(step.type);
    LaneNumbers all;
    std::copy_n(body_.vector_bytes(step.operands[2]).begin(), all.size(), all.begin());
    return make_parts(step.type, [&](u32 i) {
      if (!has_registers_) return sources[all[i]];
      LaneNumbers lanes{};
      std::copy_n(&all[size_t{i} * lane_count(part)], lane_count(part), lanes.begin());
      return gather(part, sources, lanes);
    });
  }

  // `lanes` count through all the sources. They are shuffled two at a time, and each such result is blended in.
  ValueId gather(TypeId type, Parts sources, const LaneNumbers& lanes) {
    const u32 count = lane_count(type);
    const u32 source_lanes = lane_count(body_.type_of(sources[0]));
    ValueId result;
    for (u64 missing = low_mask(count); missing != 0;) {
      std::array<ValueId, 2> pair;
      LaneNumbers picks{}, blend{};
      bool is_identity = body_.type_of(sources[0]) == type;
      for (u32 i = 0; i < count; ++i) {
        picks[i] = static_cast<u8>(i % source_lanes);
        blend[i] = static_cast<u8>(i);
        const ValueId source = sources[lanes[i] / source_lanes];
        const u32 side = !pair[0] || pair[0] == source ? 0 : 1;
        if ((missing >> i & 1) == 0 || (pair[side] && pair[side] != source)) continue;
        pair[side] = source;
        picks[i] = static_cast<u8>(side * source_lanes + lanes[i] % source_lanes);
        blend[i] = static_cast<u8>(count + i);
        missing &= ~(u64{1} << i);
        is_identity &= picks[i] == i;
      }
      const ValueId picked = is_identity ? pair[0] : code_.shuffle(type, pair[0], pair[pair[1] ? 1 : 0], picks);
      result = result ? code_.shuffle(type, result, picked, blend) : picked;
    }
    return result;
  }

  Parts split_mask_bits(Parts sources) {
    const TypeId source = body_.type_of(sources[0]);
    ValueId mask;
    for (u32 i = 0; i < sources.size(); ++i) {
      const ValueId bits = has_registers_ ? code_.apply(Op::VMaskBits, {sources[i]}) : top_bit(sources[i]);
      const ValueId placed = code_.apply(Op::Shl, {bits, i * lane_count(source)});
      mask = mask ? code_.apply(Op::Or, {mask, placed}) : placed;
    }
    return parts_of(mask);
  }

  ValueId top_bit(ValueId lane) {
    const TypeId bits = bits_type(body_.type_of(lane));
    return code_.resize(code_.apply(Op::ShrU, {code_.bitcast(lane, bits), bit_width(bits) - 1}), kI64, false);
  }

  Parts split_bitcast(const Step& step) {
    const Parts sources = parts_of(step.operands[0]);
    const TypeId part = part_type(step.type);
    return make_parts(step.type, [&](u32 i) {
      return code_.bitcast(has_registers_ ? sources[i] : bits_at(sources, i * bit_width(part), bits_type(part)), part);
    });
  }

  // The integer that starts at a bit of these lanes.
  ValueId bits_at(Parts lanes, u32 first_bit, TypeId type) {
    const TypeId source = bits_type(body_.type_of(lanes[0]));
    const u32 width = bit_width(source);
    ValueId result;
    for (u32 bit = 0; bit < bit_width(type); bit += width) {
      const ValueId lane = code_.bitcast(lanes[(first_bit + bit) / width], source);
      const ValueId piece = code_.resize(code_.apply(Op::ShrU, {lane, first_bit % width}), type, false);
      result = result ? code_.apply(Op::Or, {result, code_.apply(Op::Shl, {piece, bit})}) : piece;
    }
    return result;
  }

  LegalBuilder& code_;
  Body& body_;
  Arena& scratch_;
  bool has_registers_;
  SideTable<ValueId, Parts> parts_;
};

}  // namespace

bool can_split(Op op, u32 register_bytes) {
  const OpInfo& info = op_info(op);
  if (info.family != Family::Vector) return true;
  switch (op) {
    case Op::VSplat:
    case Op::VExtract:
    case Op::VInsert:
    case Op::VSelect:
    case Op::VShuffle:
    case Op::VMaskBits: return true;
    case Op::VLoadFirst:
    case Op::VStoreFirst: return false;
    default: break;
  }
  if (register_bytes == 0) return info.lane_op != Op::None;
  const bool is_reduction = info.result == Pattern::LaneOfT;
  return !is_reduction && op != Op::VTrunc;
}

void split_vectors(LegalBuilder& code, Arena& scratch) { Splitter(code, scratch).run(); }

}  // namespace nx::legal
