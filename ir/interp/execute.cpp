// ir/interp/execute.cpp: the inner loop. It is one long function so that the step and the frame stay in registers, and
// each action jumps straight to the next, which gives the processor one branch per action to predict.
#include <algorithm>
#include <cstring>

#include "ir/eval/scalar.h"
#include "ir/interp/machine.h"

namespace nx::interp {
namespace {

u64 address_in(const Step& step, const u64* r) { return r[step.a] + r[step.b] * step.c + step.imm; }

template <typename Item>
[[gnu::always_inline]] inline bool load(const Memory& memory, const Step& step, u64* r) {
  const u8* place = memory.place(address_in(step, r), sizeof(Item), Access::Read);
  if (place == nullptr) return false;
  Item item;
  std::memcpy(&item, place, sizeof item);
  r[step.to] = static_cast<u64>(i64{item});
  return true;
}

template <typename Item>
[[gnu::always_inline]] inline bool store(const Memory& memory, const Step& step, const u64* r) {
  u8* place = memory.place(address_in(step, r), sizeof(Item), Access::Write);
  if (place != nullptr) std::memcpy(place, &r[step.to], sizeof(Item));
  return place != nullptr;
}

bool divides_by_zero(const Step& step, const u64* r) {
  return r[step.b] == 0 && (step.op == Op::DivS || step.op == Op::DivU || step.op == Op::RemS || step.op == Op::RemU);
}

u64 scalar_result(const Step& step, const u64* r) {
  return evaluate_scalar(step.op, TypeId(step.imm), TypeId(step.imm >> 32), r[step.a], r[step.b], r[step.c]);
}

u32 switch_target(const Code& code, const Step& step, i64 value) {
  const std::span<const SwitchCase> cases(code.cases.data() + step.b, step.c);
  const auto found =
      std::partition_point(cases.begin(), cases.end(), [&](const SwitchCase& item) { return item.high < value; });
  return found != cases.end() && found->low <= value ? found->successor : step.to;
}

}  // namespace

// Runs the top frame up to and with the first step that may change the frames. False when the turn is over.
// NOLINTNEXTLINE(readability-function-size, readability-function-cognitive-complexity)
bool Machine::run_steps(i64& branches_left) {
  // clang-format off
  static const void* const kLabels[] = {
#define NX_INTEGER(op) &&op, &&op##Word,
#define NX_COMPARE(op) &&op, &&Branch##op,
#define NX_FLOAT(op) &&op##Single, &&op##Double,
      NX_INTEGER_STEPS(NX_INTEGER) NX_COMPARE_STEPS(NX_COMPARE) NX_FLOAT_STEPS(NX_FLOAT)
#undef NX_INTEGER
#undef NX_COMPARE
#undef NX_FLOAT
      &&Move, &&Truncate, &&ZeroExtend, &&Select, &&Scalar, &&Address, &&Load8, &&Load16, &&Load32, &&LoadSingle,
      &&Load64, &&Store8, &&Store16, &&Store32, &&Store64, &&Jump, &&Switch, &&Leave, &&Leave, &&Leave};
  static_assert(std::size(kLabels) == static_cast<size_t>(Action::Other) + 1);

  Frame& frame = current_->frames.back();
  const Step* const steps = frame.code->steps.data();
  const Step* step = frame.step;
  u64* const r = registers();
  i64 left = branches_left;

#define NX_DISPATCH() goto* kLabels[static_cast<u8>(step->action)]
#define NX_GIVE(value) r[step->to] = (value); ++step; NX_DISPATCH()
#define NX_ACCESS(succeeds) if (!(succeeds)) goto Leave; ++step; NX_DISPATCH()
#define NX_GO_TO(index) step = steps + (index); if (--left <= 0) goto Pause; NX_DISPATCH()
#define NX_INTEGER(op)                                                                             \
  op: NX_GIVE(sign_extend(eval::integer_result(Op::op, step->width, r[step->a], r[step->b]), step->width)); \
  op##Word: NX_GIVE(eval::integer_result(Op::op, 64, r[step->a], r[step->b]));
#define NX_COMPARE(op)                                                                       \
  op: NX_GIVE(eval::integer_result(Op::op, 64, r[step->a], r[step->b]));                     \
  Branch##op: if (eval::integer_result(Op::op, 64, r[step->a], r[step->b])) { NX_GO_TO(step->to); } \
  NX_GO_TO(step->c);
#define NX_FLOAT(op)                                                              \
  op##Single: NX_GIVE(eval::float_result<float>(Op::op, r[step->a], r[step->b])); \
  op##Double: NX_GIVE(eval::float_result<double>(Op::op, r[step->a], r[step->b]));

  NX_DISPATCH();
  NX_INTEGER_STEPS(NX_INTEGER)
  NX_COMPARE_STEPS(NX_COMPARE)
  NX_FLOAT_STEPS(NX_FLOAT)
  Move: NX_GIVE(r[step->a]);
  Truncate: NX_GIVE(sign_extend(r[step->a], step->width));
  ZeroExtend: NX_GIVE(zero_extend(r[step->a], step->width));
  Select: NX_GIVE(r[r[step->a] != 0 ? step->b : step->c]);
  Scalar: if (divides_by_zero(*step, r)) goto Leave; NX_GIVE(scalar_result(*step, r));
  Address: NX_GIVE(address_in(*step, r));
  Load8: NX_ACCESS(load<i8>(memory_, *step, r));
  Load16: NX_ACCESS(load<i16>(memory_, *step, r));
  Load32: NX_ACCESS(load<i32>(memory_, *step, r));
  LoadSingle: NX_ACCESS(load<u32>(memory_, *step, r));
  Load64: NX_ACCESS(load<i64>(memory_, *step, r));
  Store8: NX_ACCESS(store<u8>(memory_, *step, r));
  Store16: NX_ACCESS(store<u16>(memory_, *step, r));
  Store32: NX_ACCESS(store<u32>(memory_, *step, r));
  Store64: NX_ACCESS(store<u64>(memory_, *step, r));
  Jump: NX_GO_TO(step->to);
  Switch: NX_GO_TO(switch_target(*frame.code, *step, static_cast<i64>(r[step->a])));
  // clang-format on
#undef NX_DISPATCH
#undef NX_GIVE
#undef NX_ACCESS
#undef NX_GO_TO
#undef NX_INTEGER
#undef NX_COMPARE
#undef NX_FLOAT

Pause:
  frame.step = step;
  return false;
Leave:
  frame.step = step;
  branches_left = left - 1;
  if (step->action == Action::Call) {
    call_function(FuncId(step->c), *step);
  } else if (step->action == Action::Return) {
    return_words(*step);
  } else if (step->action >= Action::Load8 && step->action <= Action::Store64) {
    fail_access(*step, address_in(*step, r));
  } else {
    perform(*step);
  }
  return branches_left > 0;
}

}  // namespace nx::interp
