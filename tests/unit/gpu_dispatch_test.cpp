// The GPU dispatch: its tables, its checks and its polyfills.
#include <gmock/gmock.h>

#include "backends/gpu/wgsl/wgsl.h"
#include "support/check.h"

namespace nx::gpu {
namespace {

TEST(GpuDispatch, FindsWrongPlaceholdersAndPolyfills) {
  const Spelling spellings[] = {{Op::GpuAtan2, "atan2($0, $0)"}, {Op::GpuSin, "sin($1)"}, {Op::GpuCos, "cos($0)"}};
  const Polyfill polyfills[] = {{"outer", "outer() { inner() }"}, {"inner", "inner() {}"}};
  EXPECT_THAT(find_table_flaws({.spellings = spellings, .polyfills = polyfills}),
              testing::ElementsAre("gpu_atan2: an operand is left out", "gpu_sin: `$1` is no operand",
                                   "outer: it comes before inner"));
}

TEST(GpuDispatch, WritesEachNeededPolyfillOnce) {
  const Polyfill polyfills[] = {{"inner", "inner() {}"}, {"unused", "unused() {}"}, {"outer", "outer() { inner() }"}};
  EXPECT_EQ(polyfills_for({.polyfills = polyfills}, "outer() + outer()"), "inner() {}\n\nouter() { inner() }\n\n");
}

TEST(GpuDispatch, ReportsAMissingArmAndChecksOperands) {
  Module module(kGpuTarget);
  SourceMap sources;
  Diagnostics diagnostics;
  const LinkErrors errors{diagnostics, sources, module};
  sources.add("k.nx", "first\n  __sin(x)\n");
  Body body;
  body.reset({});
  const auto add = [&](Op op, std::initializer_list<ValueId> operands) {
    return body.insert({op, kF32, {operands.begin(), operands.size()}}, kEntryBlock);
  };
  const InstrId sine = add(Op::GpuSin, {body.constant(kF32, 0)});
  body[sine].location = {module.files.add("k.nx"), 2, 3};

  EXPECT_EQ(dispatch(kWgsl, body, body[sine], errors).value()->text, "sin($0)");
  EXPECT_FALSE(dispatch({.name = "Toy"}, body, body[sine], errors));
  EXPECT_THAT(render_diagnostics(diagnostics, sources),
              testing::HasSubstr("k.nx:2:3: error: `__sin` cannot be expressed in Toy"));
  EXPECT_THROW(dispatch(kWgsl, body, body[add(Op::GpuAtan2, {body.constant(kF32, 0)})], errors), InternalError);
  EXPECT_THROW(dispatch(kWgsl, body, body[add(Op::GpuSin, {body.constant(kI32, 0)})], errors), InternalError);
}

}  // namespace
}  // namespace nx::gpu
