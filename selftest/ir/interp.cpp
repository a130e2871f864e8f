// selftest/ir/interp.cpp: the interpreter runs text IR, and says what is wrong where a program misbehaves.
#include <fstream>
#include <sstream>

#include "ir/interp/machine.h"
#include "ir/text/text.h"
#include "selftest/selftest.h"

namespace nx {
namespace {

// All that a run shows: its output, then its report, status or first result.
std::string run_text(std::string text) {
  SourceMap sources;
  Diagnostics diagnostics;
  const std::unique_ptr<BodyProvider> bodies = parse_ir(sources.add("t.nxir", std::move(text)), diagnostics);
  if (!bodies) return render_diagnostics(diagnostics, sources);
  std::string shown;
  const std::unique_ptr<interp::Host> host = interp::make_host(bodies->module().target, {.output = &shown});
  interp::Machine machine(*bodies, *host);
  machine.limit_branches(2'000'000);
  const bool is_program = static_cast<bool>(bodies->module().routine(Routine::Start));
  const interp::Outcome outcome = is_program ? machine.run_program() : machine.call(FuncId(0), {});
  const i64 result = outcome.results.empty() ? outcome.status : static_cast<i64>(outcome.results[0].words[0]);
  return shown + (outcome.report.empty() ? std::to_string(result) : outcome.report);
}

constexpr std::string_view kFrame = R"(nxir 1
target "x86_64-linux"
file 0 "a.nx"
global $fixed size=8 align=8 const
global $word size=16 align=8
func @main() -> i64 {{
b0:
  %p: ptr = alloca size=16 align=8
{}
  return %r
}}
func @puts(ptr) extern
func @escape() -> ptr {{
b0:
  %p: ptr = alloca size=4 align=4
  return %p
}}
func @scribble(%p: ptr stack_copy size=8 align=8) {{
b0:
  store %p, 9
  return
}}
func @signal(%p: ptr) {{
b0:
  store %p, 7
  %at: i64 = ptr_to_int %p
  %n: i64 = syscall 202, %at, 1, 1
  return
}}
)";

constexpr std::pair<std::string_view, std::string_view> kCases[] = {
    {"store %p, i16 -2 offset=14\n%x: i8 = load %p offset=15\n%r: i64 = zext %x", "255"},
    {"br b1(1, 2, 0)\nb1(%a: i64, %b: i64, %n: i64):\n%m: i64 = add %n, 1\n%c: bool = lt_s %n, 3\nbr_cond %c, b2, b3\n"
     "b2:\nbr b1(%b, %a, %m)\nb3:\n%r: i64 = sub %a, %b",
     "1"},
    {"store %p, 5\ncall @scribble(%p)\n%r: i64 = load %p", "5"},
    {"%r: i64 = load %p offset=9 at 0:3:4",
     "a.nx:3:4: error: a read of 8 bytes at offset 9 of a local of `main`, which has 16 bytes\n  in `main` at "
     "a.nx:3:4\n"},
    {"%r: i64 = load $word offset=-1", "at offset -1 of the global `word`"},
    {"%r: i64 = load null offset=8", "through a null pointer"},
    {"%r: i64 = load ptr -8", "where there is no memory"},
    {"%r: i64 = load $fixed\nstore $fixed, %r", "which is read-only"},
    {"%q: ptr = call @escape()\n%x: i32 = load %q\n%r: i64 = zext %x", "a local of `escape`, which has returned"},
    {"memory_fill %p, i8 0, 17\n%r: i64 = copy 0", "a write of 17 bytes"},
    {"%q: ptr = gep %p offset=1\n%r: i64 = atomic_load_i64 %q", "no multiple of 8"},
    {"%a: i64 = syscall 9, 0, 8192, 3, 34, -1, 0\n%q: ptr = int_to_ptr %a\n%e: i64 = syscall 10, %a, 4096, 0\n"
     "store %q, 1 offset=4096\n%r: i64 = load %q offset=4090",
     "at offset 4090 of a block from the system, in a page without access"},
    {"%a: i64 = syscall 9, 0, 1, 3, 34, -1, 0\n%q: ptr = int_to_ptr %a\n%e: i64 = syscall 11, %a, 1\n%r: i64 = load %q",
     "which was freed"},
    {"%r: i64 = div_s 1, 0", "`div_s` is undefined"},
    {"%r: i64 = call @main()", "stack overflow"},
    {"%r: i64 = call_indirect @escape() as () -> i64", "through a pointer of another type"},
    {"%r: i64 = call_indirect %p() as () -> i64", "where there is no function"},
    {"call @puts(%p)\n%r: i64 = copy 0", "cannot call the `extern` function `puts`"},
    {"%r: i64 = syscall 57", "does not serve system call 57"},
    {"%r: i64 = syscall 1, 1, 8, 1", "-14"},
    {"%r: i64 = copy 0\ncheck false reason=step at 0:9:1", "a.nx:9:1: trap: step"},
    {"%r: i64 = copy 0\nbr b1\nb1:\nbr b1\nb2:", "limit of 2000000 branches"},
    {"%a: i64 = ptr_to_int $word\n%r: i64 = syscall 202, %a, 0, 0, 0", "deadlock"},
    {"%t: i64 = thread_clone %p, @signal, $word\n%a: i64 = ptr_to_int $word\n%e: i64 = syscall 202, %a, 0, 0, 0\n"
     "%x: i64 = load $word\n%r: i64 = add %x, %e",
     "7"},
};

}  // namespace
}  // namespace nx

int main() {
  using namespace nx;
  std::ostringstream sample;
  sample << std::ifstream("tests/ir/version1.nxir").rdbuf();
  NX_EXPECT(run_text(sample.str()) == "hello\n17");

  for (const auto& [code, wanted] : kCases) {
    const std::string shown = run_text(fmt::format(kFrame, code));
    const bool is_right = shown == wanted || (wanted.size() > 4 && shown.find(wanted) != std::string::npos);
    if (!is_right) fmt::print(stderr, "{}\nwanted {}, got {}\n", code, wanted, shown);
    NX_EXPECT(is_right);
  }
}
