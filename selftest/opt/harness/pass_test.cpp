#include "selftest/opt/harness/pass_test.h"

#include <cstdlib>

#include "ir/interp/machine.h"
#include "ir/stored_bodies.h"
#include "ir/text/text.h"
#include "opt/optimizer.h"
#include "support/check.h"

namespace nx {
namespace {

// The routines are only named, so that passes which may call them will run.
constexpr std::string_view kModule = R"(nxir 1
target "x86_64-linux" features="+sse2,+avx2,+fma,+f16c,+bmi"
file 0 "f.nx"
file 1 "runtime.nx"
global $g size=256 align=16
global $h size=256 align=16
routine memory_copy @copy
routine memory_fill @fill
func @copy(%0: ptr, %1: ptr, %2: i64) at 1:1:1 {{
b0:
  unreachable
}}
func @fill(%0: ptr, %1: i8, %2: i64) at 1:2:1 {{
b0:
  unreachable
}}
{}
func @f(%a: i64, %b: i64) -> i64 at 0:1:1 {{
b0:
{}
}}
)";

constexpr i64 kArguments[] = {0,         1,        2, 3, 7, 16, 31, 32, 33, 100, 256, -1, -5, INT32_MAX, INT64_MAX - 1,
                              INT64_MAX, INT64_MIN};

[[noreturn]] void fail(std::string_view why, std::string_view text) {
  fmt::print(stderr, "{}\n{}\n", why, text);
  std::exit(1);
}

class PassedBodies : public BodyProvider {
 public:
  PassedBodies(const BodyProvider& original, std::string_view passes) : module_(original.module()) {
    Callees callees(module_);
    Optimizer optimizer(module_, {.level = 0, .verify = true}, callees);
    const std::unique_ptr<BodyLoader> loader = original.make_loader();
    for (const FuncId id : module_.functions.ids()) {
      Body& body = bodies_[bodies_.add()];
      optimizer.load(*loader, id, body);
      for (size_t start = 0, end = 0; start < passes.size(); start = end + 1) {
        end = std::min(passes.find(' ', start), passes.size());
        if (!optimizer.run_pass(passes.substr(start, end - start), body)) fail("a pass is unknown", passes);
      }
    }
  }

  const Module& module() const override { return module_; }
  std::unique_ptr<BodyLoader> make_loader() const override { return std::make_unique<StoredBodyLoader>(bodies_); }
  const Body& operator[](FuncId id) const { return bodies_[id]; }

 private:
  const Module& module_;
  Pool<FuncId, Body> bodies_;
};

class Observer {
 public:
  explicit Observer(const BodyProvider& bodies)
      : host_(interp::make_host(bodies.module().target, {})), machine_(bodies, *host_) {}

  // All that a call shows. Empty if it does something undefined or runs too long.
  std::string observe(FuncId function, i64 a, i64 b, u64 most_branches) {
    constexpr u32 kGlobalBytes = 256;
    std::array<u8*, 2> globals{};
    for (u32 i = 0; i < globals.size(); ++i) {
      globals[i] = machine_.place(machine_.addresses().of(GlobalId(i)), kGlobalBytes, interp::Access::Write);
      for (u32 k = 0; k < kGlobalBytes; ++k) globals[i][k] = static_cast<u8>(k * 37 + i);
    }
    machine_.limit_branches(most_branches);
    const std::array arguments{scalar_datum(kI64, a), scalar_datum(kI64, b)};
    const interp::Outcome outcome = machine_.call(function, arguments);
    if (outcome.kind == interp::Outcome::Kind::Failed) return {};
    std::string seen = outcome.results.empty() ? outcome.report.substr(0, outcome.report.find('\n'))
                                               : std::to_string(outcome.results[0].words[0]);
    for (const u8* bytes : globals) seen.append(bytes, bytes + kGlobalBytes);
    return seen;
  }

 private:
  std::unique_ptr<interp::Host> host_;
  interp::Machine machine_;
};

void expect_same_behaviour(const BodyProvider& before, const BodyProvider& after, FuncId function,
                           std::string_view text) {
  constexpr u64 kMostBranches = 1000;
  Observer reference(before);
  Observer optimized(after);
  u32 compared = 0;
  for (const i64 a : kArguments) {
    for (const i64 b : kArguments) {
      const std::string expected = reference.observe(function, a, b, kMostBranches);
      if (expected.empty()) continue;
      if (optimized.observe(function, a, b, 100 * kMostBranches) != expected)
        fail(fmt::format("f({}, {}) has changed", a, b), text);
      ++compared;
    }
  }
  if (compared < std::size(kArguments)) fail("too few arguments are valid", text);
}

int count_in(std::string_view text, std::string_view part) {
  int count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace

void expect_passes(std::string_view passes, std::string_view body, std::initializer_list<Occurrences> expected,
                   std::string_view others) try {
  SourceMap sources;
  Diagnostics diagnostics;
  const std::unique_ptr<BodyProvider> before =
      parse_ir(sources.add("test.nxir", fmt::format(kModule, others, body)), diagnostics);
  if (!before) fail("the test is not valid IR", render_diagnostics(diagnostics, sources));
  const PassedBodies after(*before, passes);
  const FuncId function(before->module().functions.size() - 1);
  const std::string text = print_body(before->module(), after[function]);
  for (const Occurrences& wanted : expected) {
    if (count_in(text, wanted.text) != wanted.count)
      fail(fmt::format("expected {} of `{}`", wanted.count, wanted.text), text);
  }
  expect_same_behaviour(*before, after, function, text);
} catch (const InternalError& error) {
  fail(error.message, body);
}

}  // namespace nx
