// tests/unit/fuzz_test.cpp: the random program tester finds a planted bug in a pass and in the allocator, and reduces
// it.
#include <gmock/gmock.h>

#include "regalloc/allocator.h"
#include "support/check.h"
#include "tests/unit/wrapped_backend.h"
#include "tools/fuzz/campaign.h"
#include "tools/fuzz/reduce.h"

// tests/fuzz.cmake has the linker send the back ends' calls of the allocator to `spoiled_allocator`.
#define NX_ALLOCATOR(prefix) asm(prefix NX_ALLOCATOR_SYMBOL)

namespace nx {

decltype(allocate_registers) real_allocator NX_ALLOCATOR("__real_");
decltype(allocate_registers) spoiled_allocator NX_ALLOCATOR("__wrap_");

namespace {

bool allocator_is_spoiled = false;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

// A pass that takes `a - b < 0` for `a < b`, which is wrong only where the difference wraps.
struct CompareBySubtraction : NoHooks {
  static void before(Body& body) {
    for (const InstrId id : body.instr_ids()) {
      if (body[id].op != Op::LtS) continue;
      const std::array operands{body.operand(id, 0), body.operand(id, 1)};
      const TypeId type = body.type_of(operands[0]);
      body.set_operand(id, 0, body[body.insert({Op::Sub, type, operands}, body[id].block, id)].result);
      body.set_operand(id, 1, body.constant(type, 0));
    }
  }
};

std::vector<fuzz::Finding> hunt(BackendFactory backend, bool reduces) {
  Options options{.jobs = 1, .backend = backend};
  NX_CHECK(apply_cpu(options.target, "x86-64").empty());
  return fuzz::run_campaign({.count = 400, .targets = {options}, .levels = {2}, .reduces = reduces}).findings;
}

TEST(Fuzz, FindsAndReducesABugInAPass) {
  const std::vector<fuzz::Finding> findings = hunt(make_wrapped_backend<CompareBySubtraction>, true);
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_THAT(findings[0].summary, testing::StartsWith("x86_64-linux -O2: "));
  EXPECT_LT(std::count(findings[0].source.begin(), findings[0].source.end(), '\n'), 45) << findings[0].source;
}

TEST(Fuzz, FindsABugInTheAllocator) {
  allocator_is_spoiled = true;
  const std::vector<fuzz::Finding> findings = hunt(nullptr, false);
  allocator_is_spoiled = false;
  ASSERT_EQ(findings.size(), 1U);
  EXPECT_THAT(findings[0].summary, testing::StartsWith("x86_64-linux -O2: "));
}

TEST(Fuzz, ReducesByLinesBlocksAndExpressions) {
  const std::string text = "func f() {\n  a = 1\n  if (x < y) {\n    b = (c + (v1 * (d - bad1)))\n  }\n}\nvar g\n";
  const auto still_fails = [](const std::string& changed) { return changed.find("bad1") != std::string::npos; };
  EXPECT_EQ(fuzz::reduce(text, still_fails), "    b = bad1\n");
}

}  // namespace

// Where there are many spill slots, two values that are both alive share one.
void spoiled_allocator(const MachineFunction& function, const RegisterFile& registers, AllocationEffort effort,
                       Arena& scratch, Allocation& result) {
  constexpr u32 kSharedSlot = 12;
  real_allocator(function, registers, effort, scratch, result);
  if (!allocator_is_spoiled) return;
  const auto spoil = [](ValueLoc& place) {
    if (place.kind == VL_SPILLED && place.index == kSharedSlot + 1) place.index = kSharedSlot;
  };
  for (ValueLoc& operand : result.operands) spoil(operand);
  for (Edit& edit : result.edits) {
    spoil(edit.to);
    spoil(edit.from);
  }
}

}  // namespace nx
