// backends/gpu/lower/words.cpp: makes every integer a word: an i8 or i16 is zero-extended, and an i64 is two, low
// first. Needs: expand.cpp, for division and floats, and addresses.cpp. Cost: linear.
#include "backends/gpu/lower/expansions.h"
#include "backends/gpu/lower/rewriter.h"
#include "ir/op_info.h"

namespace nx::gpu {
namespace {

bool is_narrow(TypeId type) { return type == kI8 || type == kI16; }

Numbers choose_pair(const Number& condition, const Numbers& a, const Numbers& b) {
  return {choose(condition, a[0], b[0]), choose(condition, a[1], b[1])};
}

Numbers subtract_pairs(const Numbers& a, const Numbers& b) {
  return {a[0] - b[0], a[1] - b[1] - resize(below(a[0], b[0]), kI32)};
}

Numbers negate_pair(const Numbers& a) { return subtract_pairs({a[0].constant(0), a[0].constant(0)}, a); }

Number is_less(const Numbers& a, const Numbers& b, bool is_signed) {
  return choose(equal(a[1], b[1]), below(a[0], b[0]), apply(is_signed ? Op::LtS : Op::LtU, a[1], b[1]));
}

// Shifts of words take their count modulo 32, so the bits that cross over move in two steps.
Numbers shift_pair(Op op, const Numbers& a, const Number& count) {
  const Number is_far = differs(count & 32, 0);
  const Number zero = count.constant(0);
  if (op == Op::Shl) {
    const Number low = a[0] << count;
    return choose_pair(is_far, {zero, low}, {low, (a[1] << count) | ((a[0] >> 1) >> ~count)});
  }
  const Number high = apply(op, a[1], count);
  const Number fill = op == Op::ShrS ? apply(op, a[1], 31) : zero;
  return choose_pair(is_far, {high, fill}, {(a[0] >> count) | ((a[1] << 1) << ~count), high});
}

Numbers rotate_pair(const Numbers& a, const Number& left) {
  const Numbers x = shift_pair(Op::Shl, a, left);
  const Numbers y = shift_pair(Op::ShrU, a, -left);
  return {x[0] | y[0], x[1] | y[1]};
}

std::optional<Number> compare_pairs(Op op, const Numbers& a, const Numbers& b) {
  switch (op) {
    case Op::Eq: return equal(a[0], b[0]) & equal(a[1], b[1]);
    case Op::Ne: return differs(a[0], b[0]) | differs(a[1], b[1]);
    case Op::LtS:
    case Op::LtU: return is_less(a, b, op == Op::LtS);
    case Op::GtS:
    case Op::GtU: return is_less(b, a, op == Op::GtS);
    case Op::LeS:
    case Op::LeU: return ~is_less(b, a, op == Op::LeS);
    case Op::GeS:
    case Op::GeU: return ~is_less(a, b, op == Op::GeS);
    default: return std::nullopt;
  }
}

// Empty if it has no formula.
Numbers apply_to_pairs(Op op, const Numbers& a, const Numbers& b) {
  if (const std::optional<Number> result = compare_pairs(op, a, b)) return {*result};
  switch (op) {
    case Op::Add: {
      const Number low = a[0] + b[0];
      return {low, a[1] + b[1] + resize(below(low, b[0]), kI32)};
    }
    case Op::Sub: return subtract_pairs(a, b);
    case Op::Neg: return negate_pair(a);
    case Op::Mul: return {a[0] * b[0], high_product(a[0], b[0]) + a[0] * b[1] + a[1] * b[0]};
    case Op::And:
    case Op::Or:
    case Op::Xor: return {apply(op, a[0], b[0]), apply(op, a[1], b[1])};
    case Op::Not: return {~a[0], ~a[1]};
    case Op::Shl:
    case Op::ShrS:
    case Op::ShrU: return shift_pair(op, a, b[0]);
    case Op::Rotl: return rotate_pair(a, b[0]);
    case Op::Rotr: return rotate_pair(a, -b[0]);
    case Op::MinS:
    case Op::MinU: return choose_pair(is_less(a, b, op == Op::MinS), a, b);
    case Op::MaxS:
    case Op::MaxU: return choose_pair(is_less(a, b, op == Op::MaxS), b, a);
    case Op::Abs: return choose_pair(is_negative(a[1]), negate_pair(a), a);
    default: return {};
  }
}

bool reads_sign(Op op) {
  constexpr Op kSigned[] = {Op::DivS, Op::RemS, Op::ShrS, Op::MinS, Op::MaxS, Op::Abs,
                            Op::LtS,  Op::LeS,  Op::GtS,  Op::GeS,  Op::Sext, Op::IToF};
  return std::ranges::count(kSigned, op) > 0;
}

class WordLowerer : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  std::vector<TypeId> types_for(TypeId type) const override {
    return type == kI64 ? std::vector{kI32, kI32} : std::vector{is_narrow(type) ? kI32 : type};
  }

  Numbers rewrite_constant(ValueId id) override {
    const TypeId type = old_.type_of(id);
    if (!is_integer(type)) return Rewriter::rewrite_constant(id);
    const auto bits = static_cast<i64>(zero_extend(old_[id].bits, bit_width(type)));
    return type == kI64 ? Numbers{word(bits), word(bits >> 32)} : Numbers{word(bits)};
  }

  Numbers rewrite(const Instr& instr) override {
    const std::span<const ValueId> operands = old_.operands(instr);
    if (operands.empty()) return copy(instr);
    const TypeId type = old_.type_of(operands[0]);
    switch (instr.op) {
      case Op::Sext:
      case Op::Zext:
      case Op::Trunc: return change_width(instr);
      case Op::IToF:
      case Op::UToF: return {convert(instr.op, instr.type, extended(instr, 0))};
      case Op::Bitcast: return size_of(type) == 8 ? cast_double(instr) : copy(instr);
      case Op::SubgroupBallot:
      case Op::GpuMatchAny: return {mask_word(instr, 0), mask_word(instr, 1)};
      case Op::Select:
        return instr.type == kI64 ? choose_pair(operand(instr, 0), parts(operands[1]), parts(operands[2]))
                                  : copy(instr);
      default: break;
    }
    if (type == kI64) {
      Numbers result = apply_to_pairs(instr.op, parts(operands[0]), parts(operands.back()));
      if (!result.empty()) return result;
    }
    if (is_narrow(type) && op_info(instr.op).family <= Family::Compare)
      return {apply_to_narrow(instr, bit_width(type))};
    Numbers result = copy(instr);
    // The dispatch will report it.
    if (instr.type == kI64) result.push_back(word(0));
    return result;
  }

  // To or from its words. The folder must not see these, since it would take them for the IR's own.
  Numbers cast_double(const Instr& instr) {
    const Numbers& from = parts(old_.operands(instr)[0]);
    if (instr.type == kI64) return {{Op::VExtract, kI32, {from[0]}, 0}, {Op::VExtract, kI32, {from[0]}, 1}};
    return {number(body_[builder_.insert({Op::Bitcast, kF64, std::array{from[0].value(), from[1].value()}})].result)};
  }

  Number mask_word(const Instr& instr, u32 position) {
    const std::span<const ValueId> operands = old_.operands(instr);
    if (instr.op == Op::SubgroupBallot) return {instr.op, kI32, {operand(instr, 0)}, position};
    return {instr.op, kI32, {parts(operands[0])[position], operand(instr, 1)}, position};
  }

  // The low word of an operand, with its sign if the opcode reads that.
  Number extended(const Instr& instr, u32 position) {
    const TypeId type = old_.type_of(old_.operands(instr)[position]);
    const Number value = resize(operand(instr, position), kI32);
    if (!is_narrow(type) || !reads_sign(instr.op)) return value;
    return apply(Op::ShrS, value << (32 - bit_width(type)), 32 - bit_width(type));
  }

  Numbers change_width(const Instr& instr) {
    const Number low = extended(instr, 0);
    if (instr.type == kI64) return {low, instr.op == Op::Sext ? apply(Op::ShrS, low, 31) : word(0)};
    return {instr.op == Op::Zext ? low : low & low_mask(bit_width(instr.type))};
  }

  Number apply_to_narrow(const Instr& instr, u32 width) {
    const Number a = extended(instr, 0);
    if (instr.operand_count == 1) return apply(instr.op, a) & low_mask(width);
    const Number b = extended(instr, 1);
    switch (instr.op) {
      case Op::Shl:
      case Op::ShrS:
      case Op::ShrU: return apply(instr.op, a, b & (width - 1)) & low_mask(width);
      case Op::Rotl:
      case Op::Rotr: return apply(instr.op, a * (width == 8 ? 0x01010101 : 0x00010001), b) & low_mask(width);
      default: return instr.type == kBool ? apply(instr.op, a, b) : apply(instr.op, a, b) & low_mask(width);
    }
  }
};

}  // namespace

Body lower_to_words(const Lowering& context, const Body& body, std::vector<Region>& regions) {
  WordLowerer lowerer(context, body);
  Body lowered = lowerer.run();
  lowerer.move_regions(regions);
  return lowered;
}

}  // namespace nx::gpu
