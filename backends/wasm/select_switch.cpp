// backends/wasm/select_switch.cpp: a switch as a binary search whose leaves are `br_table`s or a few comparisons.
// It recurses to the logarithm of the number of cases.
#include "backends/wasm/selector.h"

namespace nx::wasm {
namespace {

using enum Opcode;

constexpr size_t kMostComparisons = 3;
constexpr u64 kTableEntriesPerCase = 8;
constexpr u64 kLargestTable = 65'000;  // V8 refuses a few more

struct Dispatch {
  Selector& selector;
  ValueId value;
  bool is_wide;
  std::span<const Label> labels;

  void add_with_constant(Opcode narrow, Opcode wide, i64 constant) const {
    is_wide ? selector.code.add_i64(constant) : selector.code.add_i32(constant);
    selector.code.add(is_wide ? wide : narrow);
  }

  void push_distance_from(i64 low) const {
    selector.push_signed(value);
    if (low != 0) add_with_constant(I32Sub, I64Sub, low);
  }
};

u64 distance(i64 low, i64 high) { return static_cast<u64>(high) - static_cast<u64>(low); }

void write_comparisons(const Dispatch& dispatch, std::span<const SwitchCase> cases) {
  for (const SwitchCase& tested : cases) {
    if (tested.low == tested.high) {
      dispatch.selector.push_signed(dispatch.value);
      dispatch.add_with_constant(I32Eq, I64Eq, tested.low);
    } else {
      dispatch.push_distance_from(tested.low);
      dispatch.add_with_constant(I32LeU, I64LeU, static_cast<i64>(distance(tested.low, tested.high)));
    }
    dispatch.selector.code.jump(BrIf, dispatch.labels[tested.successor]);
  }
  dispatch.selector.code.jump(Br, dispatch.labels[0]);
}

void write_table(const Dispatch& dispatch, std::span<const SwitchCase> cases) {
  Code& code = dispatch.selector.code;
  // A few more entries are shorter than the subtraction.
  const i64 low = cases.front().low >= 0 && cases.front().low <= 3 ? 0 : cases.front().low;
  const u64 size = distance(low, cases.back().high) + 1;
  const std::span<Label> table = dispatch.selector.arena.array<Label>(size + 1, dispatch.labels[0]);
  for (const SwitchCase& entry : cases) {
    std::fill_n(&table[distance(low, entry.low)], distance(entry.low, entry.high) + 1,
                dispatch.labels[entry.successor]);
  }
  if (dispatch.is_wide) {
    dispatch.push_distance_from(low);
    dispatch.add_with_constant(I32GeU, I64GeU, static_cast<i64>(size));
    code.jump(BrIf, dispatch.labels[0]);
  }
  dispatch.push_distance_from(low);
  if (dispatch.is_wide) code.add(I32WrapI64);
  code.jump_by_table(table);
}

void write_search(const Dispatch& dispatch, std::span<const SwitchCase> cases) {
  if (cases.size() <= kMostComparisons) return write_comparisons(dispatch, cases);
  if (distance(cases.front().low, cases.back().high) < std::min(kTableEntriesPerCase * cases.size(), kLargestTable)) {
    return write_table(dispatch, cases);
  }
  const size_t half = cases.size() / 2;
  dispatch.selector.push_signed(dispatch.value);
  dispatch.add_with_constant(I32LtS, I64LtS, cases[half].low);
  dispatch.selector.code.open(If);
  write_search(dispatch, cases.first(half));
  dispatch.selector.code.close();
  write_search(dispatch, cases.subspan(half));
}

}  // namespace

void write_dispatch(Selector& selector, BlockId block, std::span<const Label> labels) {
  const ValueId value = selector.body.operand(selector.body.terminator(block), 0);
  selector.hold(value);
  write_search({selector, value, selector.body.type_of(value) == kI64, labels}, selector.body.cases(block));
}

}  // namespace nx::wasm
