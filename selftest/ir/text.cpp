// selftest/ir/text.cpp: text IR prints as it was parsed, and no damage to it gets past the parser unnoticed.
#include <fstream>
#include <sstream>

#include "ir/builder.h"
#include "ir/text/text.h"
#include "selftest/selftest.h"

namespace nx {
namespace {

// The text as it prints again, or else the error.
std::string reprinted(std::string text) {
  SourceMap sources;
  Diagnostics diagnostics;
  const std::unique_ptr<BodyProvider> bodies = parse_ir(sources.add("t.nxir", std::move(text)), diagnostics);
  NX_EXPECT(diagnostics.error_count() == (bodies ? 0 : 1));
  if (!bodies) return render_diagnostics(diagnostics, sources);
  const Module& module = bodies->module();
  std::string printed = print_module_header(module);
  Body body;
  Builder builder(module, body);
  for (const FuncId id : module.functions.ids()) {
    if (module.functions[id].linkage == Linkage::Extern) continue;
    bodies->make_loader()->load(id, builder);
    printed += print_body(module, body);
  }
  return printed;
}

std::string replaced(std::string text, std::string_view old, std::string_view replacement) {
  NX_EXPECT(text.find(old) != std::string::npos);
  for (size_t at = 0; (at = text.find(old, at)) != std::string::npos; at += replacement.size()) {
    text.replace(at, old.size(), replacement);
  }
  return text;
}

struct Damage {
  std::string_view old, replacement, error;
};

constexpr Damage kDamages[] = {
    {"nxir 1", "nxir 2", "t.nxir:1:6: error: this is version 2 of text IR"},
    {"nxir 1", "func", "this is not text IR"},
    {"nxir 1", "\xFF\xFE", "UTF-16"},
    {"x86_64-linux", "vax", "unknown target `vax`"},
    {"popcnt64", "popcnt46", "Fix: write `popcnt64`"},
    {"popcnt64 %1", "pdep %1, %1", "is not offered by x86_64-linux"},
    {"add %i.3, 1", "add %i.3, i32 1", "needs i64 as operand 2, not i32"},
    {"add %i.3, 1", "add %8, 1", "unknown value `%8`"},
    {"%12: i64", "%11: i64", "`%11` is defined twice"},
    {"%12: i64", "%12: i8", "cannot make i8 from i32"},
    {"i8 2", "i8 256", "from -128 to 255"},
    {"lane=2", "lane=4", "from 0 to 3"},
    {"b1(%7, %6)", "b1(%7)", "needs 2 operands, not 1"},
    {"%8, b2, b3", "%8, b1, b3", "cannot enter a block that has parameters"},
    {"%8, b2, b3", "%8, b0, b3", "the entry block is jumped to"},
    {"%8, b2, b3", "%8, b2", "needs 2 successors"},
    {"b3 [7]", "b3 [2]", "overlap"},
    {"  unreachable\n", "", "does not end in a jump"},
    {"return 10", "return 10\n  return 11", "follows the block's end"},
    {"return 10\nb3:\n  return -20", "%x: i64 = neg 1\n  return 1\nb3:\n  return %x", "not defined on every path"},
    {"return 10\nb3:\n  return -20", "br b3\nb3:\n  br b2", "entered at two blocks"},
    {"return %3, %4", "return %3", "needs 2 operands"},
    {"%14: i64, %15: i64", "%14: i64", "callee's results"},
    {"%5: ptr = gep %2, %i.3 scale=8", "%5: ptr = alloca size=1 align=1", "outside the entry block"},
    {"address 16", "address 17", "must lie in its global"},
    {"size=6", "size=5", "more data"},
    {"routine start", "routine trap", "the signature (i64)"},
    {"at 1:4:5", "at 2:4:5", "unknown file `2`"},
    {"hello\\0A\"", "hello", "does not end on its line"},
    {"field 8 type=66", "field 8 type=65", "t.nxir:6:6: error: this type holds itself"},
    {"66 ptr", "66 array", "this type holds itself"},
};

constexpr std::string_view kKernelSample = R"(nxir 1
target "gpu" features=""
kernel @fill 64 1 1 size=16
  param 0 slice size=4 name="items"
func @other(ptr) extern

func @clear(%0: ptr) {
b0:
  store %0, i32 0
  return
}

func @fill(%0: ptr, %1: ptr) export {
b0:
  call @clear(%1)
  return
}
)";

constexpr Damage kKernelDamages[] = {
    {"64 1 1", "64 64 1", "t.nxir:3:8: error: a block has at most 1024 threads"},
    {"size=16", "size=8", "must lie in the block"},
    {"size=16", "size=5000", "from 0 to 4096"},
    {" slice size=4", "", "one for each slice"},
    {"kernel @fill 64 1 1 size=16\n  param 0 slice size=4 name=\"items\"", "kernel @other 1 1 1", "needs a body"},
    {"call @clear", "call @other", "cannot call an `extern`"},
    {"i32 0", "i32x4 [0]", "no vectors"},
    {"i32 0", "@fill", "no pointers to functions"},
    {"store %0, i32 0", "call @fill(%0, %0)", "cannot reach itself"},
    {" name=\"items\"", "", "name=\"p0\""},
    {"func @other", "global $g size=8 align=8 shared\n  address 0 $g\nfunc @other", "5:8: error: shared memory starts"},
};

void expect_outcomes(const std::string& sample, std::span<const Damage> damages) {
  for (const Damage& damage : damages) {
    const std::string error = reprinted(replaced(sample, damage.old, damage.replacement));
    if (error.find(damage.error) == std::string::npos) fmt::print(stderr, "wanted {}, got {}", damage.error, error);
    NX_EXPECT(error.find(damage.error) != std::string::npos);
  }
}

}  // namespace
}  // namespace nx

int main() {
  using namespace nx;
  std::ostringstream stream;
  stream << std::ifstream("tests/ir/version1.nxir").rdbuf();
  const std::string sample = stream.str();
  if (reprinted(sample) != sample) fmt::print(stderr, "{}", reprinted(sample));
  NX_EXPECT(reprinted(sample) == sample);
  NX_EXPECT(reprinted("\xEF\xBB\xBF// note\n" + replaced(sample, "\n", "\t// \xC3\xA9\r\n")) == sample);
  NX_EXPECT(reprinted(replaced(sample, "\n", "\r").substr(0, sample.size() - 1)) == sample);

  expect_outcomes(sample, kDamages);
  NX_EXPECT(reprinted(std::string(kKernelSample)) == kKernelSample);
  expect_outcomes(std::string(kKernelSample), kKernelDamages);
  // Without any one byte, the text is either refused with a place, or stable.
  for (size_t at = 0; at < sample.size(); at += 2) {
    const std::string result = reprinted(std::string(sample).erase(at, 1));
    NX_EXPECT(result.starts_with("t.nxir:") || reprinted(result) == result);
  }
}
