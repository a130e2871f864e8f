// backends/gpu/lower/expand_lanes.cpp: the subgroup operations from the three that every language has.
#include "backends/gpu/lower/expansions.h"

namespace nx::gpu {
namespace {

Number ballot(const Number& condition) { return convert(Op::SubgroupBallot, kI64, condition); }
Number shuffle(const Number& value, const Number& lane) { return {Op::SubgroupShuffle, value.type(), {value, lane}}; }

Number first_lane(const Number& mask) {
  const Number low = resize(mask, kI32);
  return choose(equal(low, 0), apply(Op::Ctz32, resize(mask >> 32, kI32)) + 32, apply(Op::Ctz32, low));
}

// 64 sums of 16 bits each cannot overflow a word.
Number add_across_lanes(const Number& x) {
  const auto sum = [&](const Number& part) { return resize(apply(Op::SubgroupAdd, resize(part, kI32)), x.type()); };
  if (x.type() != kI64) return sum(x);
  return sum(x & 0xFFFF) + (sum((x >> 16) & 0xFFFF) << 16) + (sum(x >> 32) << 32);
}

}  // namespace

std::optional<Number> expand_lane_operation(Op op, std::span<const Number> operands, Builder& builder) {
  const auto ask = [&](Op question) { return Number(builder, builder.emit(question, kI32, {})); };
  if (op == Op::GpuLaneMask) return ballot(Number(builder, builder.constant(kBool, 1)));
  if (operands.empty()) return std::nullopt;
  const Number& a = operands.front();
  const Number& b = operands.back();
  switch (op) {
    case Op::GpuBallot: return ballot(b) & a;
    case Op::GpuReadFirstLane: return shuffle(b, first_lane(a));
    case Op::GpuMatchAll: return choose(equal(ballot(differs(b, shuffle(b, first_lane(a)))) & a, 0), a, a.constant(0));
    case Op::GpuShuffleIdx:
      return shuffle(operands[2], (ask(Op::GpuLaneId) & -b) + apply(Op::RemU, operands[1], apply(Op::MaxU, b, 1)));
    case Op::SubgroupAll: return equal(ballot(~a), 0);
    case Op::SubgroupAny: return differs(ballot(a), 0);
    case Op::SubgroupAdd: return is_integer(a.type()) ? std::optional(add_across_lanes(a)) : std::nullopt;
    case Op::SubgroupShuffle:
    case Op::SubgroupShuffleUp:
    case Op::SubgroupShuffleDown:
    case Op::SubgroupShuffleXor: break;
    default: return std::nullopt;
  }
  const Number own = ask(Op::GpuLaneId);
  const Number lanes = ask(Op::GpuNumLanes);
  const Number distance = apply(Op::MinU, b, 1 << 16);
  const Number source = op == Op::SubgroupShuffle       ? b
                        : op == Op::SubgroupShuffleUp   ? own - distance
                        : op == Op::SubgroupShuffleDown ? own + distance
                                                        : own ^ b;
  return shuffle(a, choose(below(source, lanes), source, own));
}

}  // namespace nx::gpu
