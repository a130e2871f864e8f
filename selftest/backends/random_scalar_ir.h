// selftest/backends/random_scalar_ir.h: seeded text IR for `@f(i64, i64) -> i64`. Most values are used once, soon after
// they are made, which is where a selector folds them; the rest stay alive and fill the registers.
#pragma once

#include <fmt/core.h>

#include <array>
#include <string>
#include <vector>

#include "ir/types.h"

namespace nx {

class RandomScalarIr {
 public:
  explicit RandomScalarIr(u64 seed) : state_(seed) {
    text_ = std::string(kStart);
    for (u32 word = 0; word < 8; ++word) line("store %p, {} offset={}", word % 2 == 0 ? "%a" : "%b", 8 * word);
    for (u32 count = 0; count < 12; ++count) statement(2);
    std::string hash = "%a";
    for (u32 word = 0; word < 8; ++word) kept_.push_back({define(kI64, "load %p offset={}", 8 * word), kI64});
    for (const Kept& kept : kept_) {
      const std::string word = kept.type == kI64 ? kept.name : define(kI64, "zext {}", kept.name);
      hash = define(kI64, "add {}, {}", define(kI64, "mul {}, 31", hash), word);
    }
    line("return {}\n}}", hash);
  }

  const std::string& text() const { return text_; }

 private:
  struct Kept {
    std::string name;
    TypeId type;
  };

  static constexpr std::string_view kStart = R"(
func @g(%0: i64, %1: i64, %2: i64, %3: i64, %4: i64, %5: i64, %6: i64, %7: i8, %8: f64) -> i64 {
b0:
  %9: i64 = sext %7
  %10: i64 = sub %9, %6
  %11: i64 = fcast_f_to_i %8
  %12: i64 = xor %10, %11
  %13: i64 = add %12, %3
  return %13
}
func @f(%a: i64, %b: i64) -> i64 {
b0:
  %p: ptr = alloca size=64 align=8
)";

  u32 below(size_t limit) {
    state_ = hash_combine(state_, 1);
    return static_cast<u32>((state_ >> 33) % limit);
  }
  template <typename Item>
  Item one_of(std::initializer_list<Item> items) {
    return items.begin()[below(items.size())];
  }
  TypeId integer_type() { return one_of({kI8, kI16, kI32, kI32, kI64, kI64}); }

  template <typename... Arguments>
  void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text_ += fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  }
  template <typename... Arguments>
  std::string define(TypeId type, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    std::string name = fmt::format("%v{}", names_++);
    line("{}: {} = {}", name, type_name(type), fmt::format(format, std::forward<Arguments>(arguments)...));
    return name;
  }
  std::string label() { return fmt::format("b{}", ++labels_); }

  std::string constant(TypeId type) {
    const auto bits = one_of<u64>({0, 0, 1, 1, 2, 3, 5, 8, 31, 63, 200, 0xFF, 0xFFFF, 0x80000000, 0xFFFFFFFF, ~u64{0},
                                   ~u64{0} << 63, ~u64{0} << 31, state_});
    return fmt::format("{} {}", type_name(type), sign_extend(bits, bit_width(type)));
  }

  std::string address(u32 depth) {
    if (depth == 0) return define(kPtr, "gep %p offset={}", below(48));
    const std::string index = define(kI64, "and {}, 1", integer(kI64, depth - 1));
    const std::string moved = define(kI64, "{} {}, {}", one_of({"add", "shl"}), index, below(2));
    return define(kPtr, "gep %p, {} offset={} scale={}", moved, below(8), one_of({1, 2, 3, 4, 8, 12, 20}));
  }

  std::string resized(const std::string& value, TypeId from, TypeId to) {
    if (from == to) return value;
    return define(to, "{} {}", size_of(from) > size_of(to) ? "trunc" : one_of({"sext", "zext"}), value);
  }

  std::string binary(TypeId type, const char* mnemonic, TypeId operands, u32 depth) {
    const std::string a = is_float(operands) ? real(operands, depth) : integer(operands, depth);
    return define(type, "{} {}, {}", mnemonic, a,
                  is_float(operands) ? real(operands, depth) : integer(operands, depth));
  }

  std::string condition(u32 depth) {
    if (below(8) == 0) return define(kBool, "not {}", condition(depth));
    if (below(5) == 0) return binary(kBool, one_of({"feq", "fne", "flt", "fle"}), one_of({kF32, kF64}), depth);
    const char* mnemonic =
        one_of({"eq", "ne", "eq", "ne", "lt_s", "le_s", "gt_s", "ge_s", "lt_u", "le_u", "gt_u", "ge_u"});
    return binary(kBool, mnemonic, integer_type(), depth);
  }

  std::string choice(TypeId type, u32 depth) {
    const std::string test = condition(depth);
    const std::string a = is_float(type) ? real(type, depth) : integer(type, depth);
    return define(type, "select {}, {}, {}", test, a, is_float(type) ? real(type, depth) : integer(type, depth));
  }

  std::string real(TypeId type, u32 depth) {
    if (depth == 0 && below(2) == 0) return fmt::format("{} {}", type_name(type), one_of({"0", "0.5", "-3", "1e20"}));
    if (depth == 0) return define(type, "{}", one_of({"fcast_i_to_f %a", "fcast_u_to_f %b", "load %p offset=24"}));
    if (below(4) == 0) return choice(type, depth - 1);
    if (below(4) == 0) return define(type, "{} {}", one_of({"fneg", "fabs", "fsqrt", "ffloor"}), real(type, depth - 1));
    return binary(type, one_of({"fadd", "fsub", "fmul", "fdiv", "fmin", "fmax"}), type, depth - 1);
  }

  std::string leaf(TypeId type) {
    if (below(3) == 0) return constant(type);
    if (below(3) == 0) return define(type, "load {}", address(0));
    const Kept kept = kept_[below(kept_.size())];
    return resized(kept.name, kept.type, type);
  }

  std::string integer(TypeId type, u32 depth) {
    if (depth == 0 || below(4) == 0) return leaf(type);
    const TypeId other = integer_type();
    switch (below(16)) {
      case 0: return define(type, "load {}", address(depth));
      case 1: return resized(integer(other, depth - 1), other, type);
      case 2: return define(type, "{} {}", one_of({"neg", "not", "abs"}), integer(type, depth - 1));
      case 3: return choice(type, depth - 1);
      case 4: return define(type, "zext {}", condition(depth - 1));
      case 5: return define(type, "fcast_f_to_i {}", real(one_of({kF32, kF64}), depth - 1));
      case 6: {
        const std::string divisor = define(type, "or {}, {} 1", integer(type, depth - 1), type_name(type));
        const char* mnemonic = one_of({"div_s", "div_u", "rem_s", "rem_u"});
        return define(type, "{} {}, {}", mnemonic, below(8) == 0 ? divisor : integer(type, depth - 1), divisor);
      }
      case 7:
      case 8: return binary(type, one_of({"shl", "shl", "shr_s", "shr_u", "rotl", "rotr"}), type, depth - 1);
      default: return binary(type, one_of({"add", "add", "sub", "mul", "and", "and", "or", "xor"}), type, depth - 1);
    }
  }

  void update(TypeId type) {
    const std::string place = address(below(2));
    const std::string old = define(type, "load {}", place);
    if (below(4) == 0) line("store %p, {} offset={}", constant(kI64), below(56));
    const char* mnemonic = one_of({"add", "sub", "and", "or", "xor"});
    line("store {}, {}", place, define(type, "{} {}, {}", mnemonic, old, integer(type, 1)));
  }

  // Each arm passes a value to the join.
  void arms(TypeId type, std::span<const std::string> labels, u32 nesting) {
    const std::string join = label();
    for (const std::string& arm : labels) {
      const size_t known = kept_.size();
      line("{}{}:", arm, below(6) == 0 ? " cold" : "");
      statement(nesting - 1);
      line("br {}({})", join, integer(type, 1));
      kept_.resize(known);
    }
    kept_.push_back({fmt::format("%v{}", names_++), type});
    line("{}({}: {}):", join, kept_.back().name, type_name(type));
  }

  void branch_by_switch(TypeId type, u32 nesting) {
    const std::string value = integer(type, 2);
    std::vector<std::string> labels{label()};
    std::string cases;
    for (i64 low = one_of({-9, -1, 0, 2}), step = one_of({1, 2, 14}), left = below(9); left > 0; --left) {
      const i64 high = low + below(2);
      labels.push_back(label());
      cases += fmt::format(", {} [{} to {}]", labels.back(), low, high);
      low = high + step;
    }
    line("switch {}, {}{}", value, labels[0], cases);
    arms(integer_type(), labels, std::min(nesting, 1U));
  }

  void loop(TypeId type, u32 nesting) {
    const std::array labels{label(), label(), label()};
    const Kept carried{fmt::format("%v{}", names_++), type};
    const std::string counter = fmt::format("%v{}", names_++);
    line("br {}({}, 3)", labels[0], integer(type, 1));
    line("{}({}: {}, {}: i64):", labels[0], carried.name, type_name(type), counter);
    kept_.push_back(carried);
    statement(nesting - 1);
    const std::string next = integer(type, 2);
    const std::string left = define(kI64, "sub {}, 1", counter);
    line("br_cond {}, {}, {}", define(kBool, "ne {}, 0", left), labels[1], labels[2]);
    line("{}:\nbr {}({}, {})\n{}:", labels[1], labels[0], next, left, labels[2]);
  }

  void call() {
    std::string arguments;
    for (u32 position = 0; position < 8; ++position) arguments += leaf(position < 7 ? kI64 : kI8) + ", ";
    kept_.push_back({define(kI64, "call @g({}{})", arguments, real(kF64, 1)), kI64});
  }

  void statement(u32 nesting) {
    const TypeId type = integer_type();
    switch (below(nesting == 0 ? 5 : 8)) {
      case 0: return update(type);
      case 1: return call();
      case 5: {
        const std::array labels{label(), label()};
        line("br_cond {}, {}, {}", condition(2), labels[0], labels[1]);
        return arms(type, labels, nesting);
      }
      case 6: return branch_by_switch(type, nesting);
      case 7: return loop(type, nesting);
      default: return kept_.push_back({define(type, "copy {}", integer(type, 3)), type});
    }
  }

  u64 state_;
  std::string text_;
  std::vector<Kept> kept_{{"%a", kI64}, {"%b", kI64}};
  u32 names_ = 0;
  u32 labels_ = 0;
};

}  // namespace nx
