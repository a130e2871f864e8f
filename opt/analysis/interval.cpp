#include "opt/analysis/interval.h"

#include <bit>

namespace nx {
namespace {

Interval unless_wrapped(TypeId type, i128 low, i128 high) {
  const Interval full = full_interval(type);
  return low < full.low || high > full.high ? full : Interval{static_cast<i64>(low), static_cast<i64>(high)};
}

Interval product(TypeId type, Interval a, i128 low, i128 high) {
  const auto [least, greatest] = std::minmax({a.low * low, a.low * high, a.high * low, a.high * high});
  return unless_wrapped(type, least, greatest);
}

// The ends of the same bits read as unsigned.
std::pair<u64, u64> as_unsigned(Interval a, TypeId type) {
  if (type == kBool) return {a.low, a.high};
  if (a.low < 0 && a.high >= 0) return {0, low_mask(bit_width(type))};
  return {zero_extend(a.low, bit_width(type)), zero_extend(a.high, bit_width(type))};
}

Interval shifted(Op op, TypeId type, Interval a, Interval count) {
  const Interval valid{0, bit_width(type) - 1};
  if (!valid.holds(count) || count.low > count.high) count = valid;
  if (op == Op::Shl) return product(type, a, i128{1} << count.low, i128{1} << count.high);
  if (op == Op::ShrS)
    return hull({a.low >> count.low, a.high >> count.low}, {a.low >> count.high, a.high >> count.high});
  const auto [low, high] = as_unsigned(a, type);
  return unless_wrapped(type, low >> count.high, high >> count.low);
}

Interval bitwise(Op op, TypeId type, Interval a, Interval b) {
  if (op == Op::And && (a.is_natural() || b.is_natural())) {
    return {0, !a.is_natural() ? b.high : !b.is_natural() ? a.high : std::min(a.high, b.high)};
  }
  if (!a.is_natural() || !b.is_natural()) return full_interval(type);
  const i64 all_bits = static_cast<i64>(low_mask(std::bit_width(static_cast<u64>(a.high | b.high | 1))));
  return {op == Op::Or ? std::max(a.low, b.low) : 0, all_bits};
}

Interval divided(Op op, TypeId type, Interval a, Interval b) {
  if (!b.is_natural() || b.high < 1) return full_interval(type);
  b.low = std::max<i64>(b.low, 1);
  const auto [low, high] = as_unsigned(a, type);
  if (op == Op::DivU) return unless_wrapped(type, low / b.high, high / b.low);
  if (op == Op::DivS) return hull({a.low / b.low, a.high / b.low}, {a.low / b.high, a.high / b.high});
  if (op == Op::RemU) return {0, static_cast<i64>(std::min<u64>(high, b.high - 1))};
  return {std::clamp<i64>(a.low, 1 - b.high, 0), std::clamp<i64>(a.high, 0, b.high - 1)};
}

}  // namespace

bool has_interval_rule(Op op) {
  switch (op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Neg:
    case Op::Not:
    case Op::Abs:
    case Op::DivS:
    case Op::DivU:
    case Op::RemS:
    case Op::RemU:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Shl:
    case Op::ShrS:
    case Op::ShrU:
    case Op::MinS:
    case Op::MaxS:
    case Op::MinU:
    case Op::MaxU:
    case Op::Sext:
    case Op::Zext:
    case Op::Trunc:
    case Op::Clz32:
    case Op::Ctz32:
    case Op::Popcnt32:
    case Op::Clz64:
    case Op::Ctz64:
    case Op::Popcnt64: return true;
    default: return false;
  }
}

Interval result_interval(Op op, TypeId type, TypeId from, Interval a, Interval b) {
  const Interval full = full_interval(type);
  const bool are_natural = a.is_natural() && b.is_natural();
  switch (op) {
    case Op::Add: return unless_wrapped(type, i128{a.low} + b.low, i128{a.high} + b.high);
    case Op::Sub: return unless_wrapped(type, i128{a.low} - b.high, i128{a.high} - b.low);
    case Op::Mul: return product(type, a, b.low, b.high);
    case Op::Neg: return product(type, a, -1, -1);
    case Op::Not: return {~a.high, ~a.low};
    case Op::Abs: return unless_wrapped(type, 0, std::max<i128>(-i128{a.low}, a.high));
    case Op::DivS:
    case Op::DivU:
    case Op::RemS:
    case Op::RemU: return divided(op, type, a, b);
    case Op::And:
    case Op::Or:
    case Op::Xor: return bitwise(op, type, a, b);
    case Op::Shl:
    case Op::ShrS:
    case Op::ShrU: return shifted(op, type, a, b);
    case Op::MinS: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::MaxS: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::MinU: return bitwise(Op::And, type, a, b);
    case Op::MaxU: return are_natural ? Interval{std::max(a.low, b.low), std::max(a.high, b.high)} : full;
    case Op::Sext: return a;
    case Op::Zext: return unless_wrapped(type, as_unsigned(a, from).first, as_unsigned(a, from).second);
    case Op::Trunc: return unless_wrapped(type, a.low, a.high);
    case Op::Clz32:
    case Op::Ctz32:
    case Op::Popcnt32: return {0, 32};
    case Op::Clz64:
    case Op::Ctz64:
    case Op::Popcnt64: return {0, 64};
    default: return full;
  }
}

}  // namespace nx
