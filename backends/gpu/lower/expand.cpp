// backends/gpu/lower/expand.cpp: replaces what no GPU language has, and what this one lacks, by simpler instructions.
// What has no expansion stays, for the dispatch to report. Needs: no calls. Cost: linear.
#include <bit>

#include "backends/gpu/lower/expansions.h"
#include "backends/gpu/lower/rewriter.h"
#include "ir/analysis/dominators.h"
#include "ir/analysis/pointer_origins.h"
#include "ir/op_info.h"

namespace nx::gpu {
namespace {

constexpr i64 kMostUnrolledPieces = 16;
constexpr u64 kMostListedCaseValues = 256;

u32 axis_of(Op op, Op first) { return static_cast<u32>(op) - static_cast<u32>(first); }

// No GPU has an instruction that divides, and not every driver sees this case.
std::optional<Numbers> divide_by_power_of_two(Op op, const Number& a, const Number& b) {
  const i64 divisor = b.known().value_or(0);
  if (divisor <= 0 || !std::has_single_bit(static_cast<u64>(divisor))) return std::nullopt;
  const Number rounded = a + (apply(Op::ShrS, a, bit_width(a.type()) - 1) & (divisor - 1));
  if (op == Op::RemS) return Numbers{a - (rounded & -divisor)};
  return Numbers{apply(Op::ShrS, rounded, std::countr_zero(static_cast<u64>(divisor)))};
}

// Those that have one, or dominate one that has.
SideTable<BlockId, bool> find_blocks_above_lane_operations(const Body& body, const BlockOrder& order, Arena& arena) {
  const Dominators dominators(body, order, arena);
  SideTable<BlockId, bool> is_above(arena, body.block_ids().size(), false);
  for (const BlockId block : order.blocks()) {
    for (const InstrId id : body.instrs_in(block)) {
      if (!has_effect(body[id].op, effects::kConvergent) || is_barrier(body[id].op)) continue;
      for (BlockId up = block; up && !is_above[up]; up = dominators.parent(up)) is_above[up] = true;
    }
  }
  return is_above;
}

class Expander : public Rewriter {
 public:
  Expander(const Lowering& context, const Body& old)
      : Rewriter(context, old),
        alignments_(find_alignments(context.module, old, order_, arena_)),
        origins_(find_pointer_origins(context.module, old, order_, arena_)),
        is_above_lane_operation_(find_blocks_above_lane_operations(old, order_, arena_)),
        has_words_(context.language.form == Form::Words) {}

 private:
  void start() override {
    if (context_.language.zeroes_shared) return;
    bool has_shared = false;
    for (const ValueId id : old_.value_ids()) {
      if (old_[id].kind != ValueKind::Global || old_[id].use_count == 0) continue;
      const Global& global = context_.module.globals[GlobalId(static_cast<u32>(old_[id].bits))];
      if (global.space != AddressSpace::Shared) continue;
      clear_shared(parts(id)[0], (global.size + 3) / 4);
      has_shared = true;
    }
    if (has_shared) builder_.emit(Op::WorkgroupBarrier, kVoid, {});
  }

  void clear_shared(const Number& base, u32 words) {
    const auto [x, y, z] = context_.kernel.threads;
    const Numbers ids{nullary(Op::GpuThreadIdX), nullary(Op::GpuThreadIdY), nullary(Op::GpuThreadIdZ)};
    const u32 threads = x * y * z;
    const Number own = ((ids[2] * y + ids[1]) * x + ids[0]).now();
    const auto clear = [&](const Number& at) { store_piece(element(base, resize(at, kI64), 4), word(0), 0); };
    if (words / threads > kMostUnrolledPieces) {
      const auto step = [&](const Numbers& at) { return clear(at[0]), Numbers{at[0] + threads}; };
      repeat(
          {own}, [&](const Numbers& at) { return below(at[0], words); }, step);
      return;
    }
    const Number first = element(base, resize(own, kI64), 4);
    for (u32 done = 0; done + threads <= words; done += threads) store_piece(first, word(0), i64{4} * done);
    if (words % threads == 0) return;
    const auto clear_rest = [&] { return clear(own + (words - words % threads)), Numbers{}; };
    branch(below(own, words % threads), clear_rest, [] { return Numbers{}; });
  }

  Numbers rewrite(const Instr& instr) override {
    Numbers operands;
    for (u32 i = 0; i < instr.operand_count; ++i) operands.push_back(operand(instr, i));
    if (std::optional<Numbers> result = rewrite_always(instr, operands)) return *result;
    if (!has_words_ && op_info(instr.op).operands[0].is_written) return update_atomically(instr, operands);
    // Every language's own shuffle is undefined beyond the subgroup.
    if (instr.op != Op::SubgroupShuffle && can_express(context_.language, typed_op(old_, instr))) return copy(instr);
    std::optional<Number> result = expand_lane_operation(instr.op, operands, builder_);
    if (!result && !operands.empty()) result = expand_arithmetic(instr, operands);
    return result ? Numbers{*result} : copy(instr);
  }

  std::optional<Numbers> rewrite_always(const Instr& instr, const Numbers& operands) {
    switch (instr.op) {
      case Op::Load: return Numbers{load(instr, operands[0])};
      case Op::Store: store(instr, operands[0], operands[1]); return Numbers{};
      case Op::MemoryCopy:
      case Op::MemoryFill: copy_or_fill(instr, operands); return Numbers{};
      case Op::Alloca: return Numbers{number(builder_.stack_slot(align_up(instr.imm, 4), kRegionAlignment))};
      case Op::Copy:
      case Op::AddrOf: return operands;
      case Op::Bitcast: return operands[0].type() == instr.type ? std::optional(operands) : std::nullopt;
      case Op::GpuSuspend: return Numbers{};
      case Op::DivS:
      case Op::RemS: return divide_by_power_of_two(instr.op, operands[0], operands[1]);
      case Op::GpuNumThreadsX:
      case Op::GpuNumThreadsY:
      case Op::GpuNumThreadsZ: return Numbers{word(context_.kernel.threads[axis_of(instr.op, Op::GpuNumThreadsX)])};
      case Op::GpuNumBlocksX:
      case Op::GpuNumBlocksY:
      case Op::GpuNumBlocksZ: return Numbers{grid_word(axis_of(instr.op, Op::GpuNumBlocksX))};
      case Op::GpuBlockIdX:
      case Op::GpuBlockIdY:
      case Op::GpuBlockIdZ: {
        const Number own = nullary(instr.op);
        return Numbers{own + grid_word(4 + axis_of(instr.op, Op::GpuBlockIdX))};
      }
      case Op::GpuIsShared:
      case Op::GpuIsPrivate: {
        const AddressSpace space = origins_[old_.operands(instr)[0]].space;
        if (space == AddressSpace::Generic) return std::nullopt;
        const AddressSpace asked = instr.op == Op::GpuIsShared ? AddressSpace::Shared : AddressSpace::Private;
        return Numbers{operands[0].constant(kBool, space == asked ? 1 : 0)};
      }
      case Op::FEq:
      case Op::FNe:
        // Drivers fold `x != x` to false.
        if (operands[0].value() != operands[1].value()) return std::nullopt;
        return Numbers{instr.op == Op::FNe ? is_nan(operands[0]) : ~is_nan(operands[0])};
      default: return std::nullopt;
    }
  }

  // The hardware has no atomics on a thread's own memory, which needs none.
  Numbers update_atomically(const Instr& atomic, const Numbers& operands) {
    const AddressSpace space = origins_[old_.operands(atomic)[0]].space;
    const Number is_private = space == AddressSpace::Generic
                                  ? convert(Op::GpuIsPrivate, kBool, operands[0])
                                  : operands[0].constant(kBool, space == AddressSpace::Private ? 1 : 0);
    const auto plainly = [&] {
      const Number before = load_piece(operands[0], kI32, 0).now();
      store_piece(operands[0], after_atomic(atomic.op, before, std::span(operands).subspan(1)), 0);
      return Numbers{before};
    };
    return branch(is_private, plainly, [&] { return copy(atomic); });
  }

  std::optional<Number> expand_arithmetic(const Instr& instr, const Numbers& operands) {
    const Number& a = operands.front();
    const Number& b = operands.back();
    switch (instr.op) {
      case Op::DivS:
      case Op::DivU:
      case Op::RemS:
      case Op::RemU: return instr.type == kI64 ? std::optional(divide_longs(instr.op, a, b)) : std::nullopt;
      case Op::Clz32:
      case Op::Ctz32: return resize(apply(instr.op, resize(a, kI32)), instr.type);
      // As bits, or the folder would make the same instruction again.
      case Op::FMin: return convert(Op::Bitcast, instr.type, choose(apply(Op::FLt, b, a), bits_of(b), bits_of(a)));
      case Op::FMax: return convert(Op::Bitcast, instr.type, choose(apply(Op::FLt, a, b), bits_of(b), bits_of(a)));
      case Op::FTrunc:
      case Op::FRoundEven: return round_by_floor(a, instr.op == Op::FRoundEven);
      case Op::F16ToF32: return half_to_float(a);
      case Op::FFma: return exact_fma(a, operands[1], b);
      case Op::IToF:
      case Op::UToF:
        if (a.type() == kI64) return long_to_float(a, instr.type, instr.op == Op::IToF);
        return convert(instr.op, instr.type, resize(a, kI32, instr.op == Op::IToF));
      case Op::FToI:
      case Op::FToU: return float_to_integer(instr, a);
      default: return std::nullopt;
    }
  }

  Number float_to_integer(const Instr& instr, const Number& x) const {
    const bool is_signed = instr.op == Op::FToI;
    const bool has_word = instr.type != kI64 && can_express(context_.language, {instr.op, x.type(), kI32});
    const Number wide = has_word ? convert(instr.op, kI32, x) : float_to_long(x, is_signed);
    const u64 most = low_mask(bit_width(instr.type) - (is_signed ? 1 : 0));
    if (wide.type() == instr.type) return wide;
    return resize(is_signed ? apply(Op::MaxS, apply(Op::MinS, wide, most), ~most) : apply(Op::MinU, wide, most),
                  instr.type);
  }

  Number divide_longs(Op op, const Number& a, const Number& b) {
    const bool is_signed = op == Op::DivS || op == Op::RemS;
    const Number x = (is_signed ? apply(Op::Abs, a) : a).now();
    const Number y = (is_signed ? apply(Op::Abs, b) : b).now();
    const auto in_words = [&] {
      const Number dividend = resize(x, kI32);
      const Number divisor = resize(y, kI32);
      return Numbers{resize(apply(Op::DivU, dividend, divisor), kI64),
                     resize(apply(Op::RemU, dividend, divisor), kI64)};
    };
    // The quotient's bits enter as the dividend's leave.
    const auto step = [&](const Numbers& state) {
      const Number rest = (state[1] << 1) | (state[0] >> 63);
      const Number fits = is_negative(state[1]) | ~below(rest, y);
      return Numbers{(state[0] << 1) | resize(fits, kI64), choose(fits, rest - y, rest), state[2] + 1};
    };
    const auto by_bits = [&] {
      const Numbers state = repeat(
          {x, x.constant(0), word(0)}, [](const Numbers& s) { return below(s[2], 64); }, step);
      return Numbers{state[0], state[1]};
    };
    const Numbers results = branch(equal((x | y) >> 32, 0), in_words, by_bits);
    const bool is_quotient = op == Op::DivS || op == Op::DivU;
    const Number& result = results[is_quotient ? 0 : 1];
    return is_signed ? choose(is_negative(is_quotient ? a ^ b : a), -result, result) : result;
  }

  Number grid_word(u32 position) {
    return number(builder_.load(kI32, body_.params(kEntryBlock)[0], grid_offset(context_.kernel) + 4 * position));
  }

  Number element(const Number& base, const Number& index, u32 scale) {
    return number(body_[builder_.insert({Op::Gep, kPtr, std::array{base.value(), index.value()}, 0, scale})].result);
  }

  u32 piece_bytes(const Instr& instr, u32 pointer_position, i64 size) const {
    const u32 alignment = alignments_[old_.operands(instr)[pointer_position]];
    return alignment_of(alignment | instr.imm | size | (has_words_ ? 4 : 0));
  }

  Number load_piece(const Number& pointer, TypeId type, i64 offset) { return {Op::Load, type, {pointer}, offset}; }
  void store_piece(const Number& pointer, const Number& value, i64 offset) {
    Number(Op::Store, kVoid, {pointer, value}, offset).value();
  }

  Number load(const Instr& instr, const Number& pointer) {
    const u32 size = size_of(instr.type);
    const u32 piece = piece_bytes(instr, 0, size);
    if (piece == size && !has_words_ && instr.type != kBool) return load_piece(pointer, instr.type, instr.imm);
    Number bits = pointer.constant(integer_type(size), 0);
    for (u32 at = 0; at < size; at += piece)
      bits = bits | (resize(load_piece(pointer, integer_type(piece), instr.imm + at), bits.type()) << (8 * at));
    if (instr.type == kBool) return differs(bits, 0);
    return is_integer(instr.type) ? bits : convert(instr.type == kPtr ? Op::IntToPtr : Op::Bitcast, instr.type, bits);
  }

  void store(const Instr& instr, const Number& pointer, const Number& value) {
    const TypeId type = value.type();
    const u32 size = size_of(type);
    const u32 piece = piece_bytes(instr, 0, size);
    if (piece == size && !has_words_ && type != kBool) return store_piece(pointer, value, instr.imm);
    const Number bits = type == kPtr     ? convert(Op::PtrToInt, kI64, value)
                        : is_float(type) ? bits_of(value)
                                         : resize(value, integer_type(size));
    for (u32 at = 0; at < size; at += piece)
      store_piece(pointer, resize(bits >> (8 * at), integer_type(piece)), instr.imm + at);
  }

  void copy_or_fill(const Instr& instr, const Numbers& operands) {
    const bool is_copy = instr.op == Op::MemoryCopy;
    const Number& to = operands[0];
    const Number& from = operands[1];
    const u32 size_alignment = alignments_[old_.operands(instr)[2]];
    const u32 piece = std::min(piece_bytes(instr, 0, size_alignment), is_copy ? piece_bytes(instr, 1, 0) : 4);
    const TypeId type = integer_type(piece);
    const Number filler = is_copy ? from : (resize(from, type) * 0x01010101).now();
    const Number count = apply(Op::DivU, operands[2], piece).now();
    if (count.known().value_or(INT64_MAX) <= kMostUnrolledPieces) {
      Numbers values;
      for (i64 i = 0; i < *count.known(); ++i)
        values.push_back(is_copy ? load_piece(from, type, i * piece).now() : filler);
      for (u32 i = 0; i < values.size(); ++i) store_piece(to, values[i], i64{i} * piece);
      return;
    }
    const Number is_backward = is_copy ? below(from, to).now() : to.constant(kBool, 0);
    const auto step = [&](const Numbers& done) {
      const Number index = choose(is_backward, count - 1 - done[0], done[0]);
      const Number value = is_copy ? load_piece(element(from, index, piece), type, 0).now() : filler;
      store_piece(element(to, index, piece), value, 0);
      return Numbers{done[0] + 1};
    };
    repeat(
        {count.constant(0)}, [&](const Numbers& done) { return below(done[0], count); }, step);
  }

  // A driver may keep lanes apart that reach one arm by different values.
  bool needs_one_value_for_each_arm(BlockId block) const {
    const auto can_tell = [&](BlockId arm) { return is_above_lane_operation_[arm]; };
    return !context_.language.lanes_drift && std::ranges::any_of(old_.successors(block), can_tell);
  }

  // No language has ranges of cases, so long ones are compared first, to give the successor's number.
  Number rewrite_selector(BlockId block, std::vector<SwitchCase>& cases) override {
    const Number value = operand(old_[old_.terminator(block)], 0);
    u64 listed = 0;
    for (const SwitchCase& item : cases)
      listed += std::min(static_cast<u64>(item.high) - static_cast<u64>(item.low), kMostListedCaseValues);
    if (value.type() != kI64 && listed < kMostListedCaseValues && !needs_one_value_for_each_arm(block))
      return resize(value, kI32, true);
    Number chosen = word(0);
    u32 last = 0;
    for (const SwitchCase& item : cases) {
      const u64 span = static_cast<u64>(item.high) - static_cast<u64>(item.low);
      chosen = choose(apply(Op::LeU, value - item.low, span), word(item.successor), chosen).now();
      last = std::max(last, item.successor);
    }
    cases.clear();
    for (u32 successor = 1; successor <= last; ++successor) cases.push_back({successor, successor, successor});
    return chosen;
  }

  SideTable<ValueId, u32> alignments_;
  SideTable<ValueId, PointerOrigin> origins_;
  SideTable<BlockId, bool> is_above_lane_operation_;
  bool has_words_;
};

}  // namespace

Number after_atomic(Op op, const Number& before, std::span<const Number> operands) {
  constexpr std::pair<Op, Op> kPlainOps[] = {{Op::GpuAtomicAdd, Op::Add},   {Op::GpuAtomicMinS, Op::MinS},
                                             {Op::GpuAtomicMinU, Op::MinU}, {Op::GpuAtomicMaxS, Op::MaxS},
                                             {Op::GpuAtomicMaxU, Op::MaxU}, {Op::GpuAtomicAnd, Op::And},
                                             {Op::GpuAtomicOr, Op::Or},     {Op::GpuAtomicXor, Op::Xor}};
  for (const auto& [atomic, plain] : kPlainOps) {
    if (atomic == op) return apply(plain, before, operands[0]);
  }
  return op == Op::GpuAtomicCas ? choose(equal(before, operands[0]), operands[1], before) : operands[0];
}

Body expand(const Lowering& context, const Body& body) { return Expander(context, body).run(); }

}  // namespace nx::gpu
