"""Stage 2 of the compiler in Nx, which NX_STAGE2 names. Its programs run on x86-64 and, under QEMU, on RISC-V."""
import itertools
import os
import re
from pathlib import Path

from common import HELLO, NXC, RISCV, ROOT, ToolTest
from test_limits import PAST_A_LIMIT, doubling_calls, expect_located_error
from test_nothing_lost import small_files
from test_saved_files import FORMS, TEXT_IR, spoiled

STAGE2 = Path(os.environ["NX_STAGE2"]).resolve()
SOURCE = ROOT / "selfhost/main.nx"
TARGETS = [[], RISCV]
BEYOND_SCALAR = re.compile(r"\b[iuf](8|16|32|64)x[0-9]|\b__\w|\bextern\b|@(kernel|shared|interrupt|vertex|fragment)")
REFUSAL = "the self-hosted compiler"


class SelfhostTest(ToolTest):
    def stage2(self, *words, **options):
        return self.call(STAGE2, *words, **options)

    def applies(self, path):
        """A refusal excuses a program only if its text shows why."""
        if not BEYOND_SCALAR.search(path.read_text(errors="replace")):
            return True
        return REFUSAL not in self.stage2("check", path, status=None).stderr

    def run_cases(self, folders, option_sets):
        cases = [path for folder in folders for path in sorted((ROOT / folder).glob("*.nx")) if self.applies(path)]
        for options in option_sets:
            with self.subTest(options=options):
                self.call(ROOT / "tests/run-cases", STAGE2, *cases, "--", *options, timeout=1000)

    def compare_generated(self, first_seed, count):
        """The interpreter of nxc says what a program prints, and where it traps."""
        programs = (self.call(os.environ["NXFUZZ"], "--seed", seed, "--print") for seed in itertools.count(first_seed))
        for program in programs:
            name = self.write("program.nx", program.stdout)
            if not self.applies(self.folder / name):
                continue
            wanted = self.nxc("run", "--interp", name, status=None)
            for options in [["-O0"], ["--verify"], RISCV]:
                with self.subTest(program=program.args, options=options):
                    found = self.stage2("run", *options, name, status=wanted.returncode)
                    self.assertEqual((found.stdout, found.stderr), (wanted.stdout, wanted.stderr))
            count -= 1
            if count == 0:
                return


class CommandLine(SelfhostTest):
    def test_builds_without_any_other_program(self):
        self.write("lib/greeting.nx", 'const GREETING = "hello"\n')
        self.write("main.nx", 'import "greeting.nx"\nfunc main() { println("{}", GREETING) }\n')
        self.stage2("build", "-I", "lib", "main.nx", "-o=main", env={"PATH": ""})
        self.assertEqual(self.quiet("./main"), "hello\n")
        self.assertEqual(self.stage2("run", "-I=lib", "main.nx", env={"PATH": ""}).stdout, "hello\n")
        self.assertEqual(self.listing(), ["lib", "main", "main.nx"])

    def test_run_passes_arguments_and_status(self):
        self.write("a.nx", 'import "std/os.nx"\nfunc main() -> i64 { print("{}", args()[1]); return args().len }\n')
        for target in TARGETS:
            self.assertEqual(self.stage2("run", *target, "a.nx", "--", "-O0", "b", status=3).stdout, "-O0")

    def test_an_error_is_located_and_keeps_the_old_output(self):
        self.write("out", "old")
        self.write("a.nx", "func main() {\n    let é = 1\n}\n")
        message = self.stage2("build", "a.nx", "-o", "out", status=1).stderr
        self.assertEqual(message, "a.nx:2:9: error: unexpected character\n    let é = 1\n        ^\n")
        self.assertEqual(self.read("out"), "old")

    def test_what_only_nxc_has_is_refused(self):
        for text in ["var v: f32x8", "extern func f()", "@kernel(1) func k() {}", "func f() { _ = __vredsum(1) }"]:
            message = self.stage2("check", self.write("a.nx", "\n" + text), status=1).stderr
            self.assertRegex(message, r"(?s)^a\.nx:2:\d+: error: .*Fix: .*`nxc`")
        self.write("a.nx", 'func main() { print("{} {}", has(__lookup), has(__clz64)) }')
        self.assertEqual(self.stage2("run", "a.nx").stdout, "false true")

    def test_wrong_usage_and_missing_files(self):
        name = self.write("a.nx", HELLO)
        for words in [[], ["run"], ["build", name], ["run", name, "--cpu", "native"], ["run", name, "--target=wgsl"]]:
            self.stage2(*words, status=2)
        self.assertIn("cannot read `b.nx`", self.stage2("run", "b.nx", status=1).stderr)
        self.assertIn("cannot write `b/c`", self.stage2("build", name, "-o", "b/c", status=1).stderr)

    def test_files_as_people_save_them(self):
        program = "// naïve\nfunc main() {\n    _ = missing\n}\n"
        for name, form in FORMS.items():
            with self.subTest(name):
                self.assertRegex(self.stage2("check", self.write("a.nx", form(program)), status=1).stderr, "^a.nx:3:")
                self.stage2("check", self.write("a.nxir", form(TEXT_IR)))
        for content, line, cause in spoiled(program, "_ ="):
            message = self.stage2("check", self.write("a.nx", content), status=1).stderr
            self.assertRegex(message, rf"^a.nx:{line}:\d+: error: .*{cause}")

    def test_limits(self):
        for name in ("import of a device", "import of a pipe", "huge embed", "huge constant", "nested defers"):
            with self.subTest(name):
                expect_located_error(self, STAGE2, PAST_A_LIMIT[name])
        self.stage2("build", self.write("a.nx", doubling_calls("@inline") + "func main() { _ = f0(1) }"), "-o", "a")

    def test_an_input_is_never_overwritten(self):
        self.write("a.nx", 'import "b.nx"\n' + HELLO)
        (self.folder / "link").symlink_to(self.write("b.nx", "// kept"))
        for output in ("a.nx", "link"):
            self.assertIn("one of the inputs", self.stage2("build", "a.nx", "-o", output, status=1).stderr)
        self.assertEqual(self.read("b.nx"), "// kept")

    def test_a_full_disk_leaves_nothing(self):
        done = self.stage2("build", self.write("a.nx", HELLO), "-o", "a", status=None, preexec_fn=small_files)
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual(self.listing(), ["a.nx"])

    def test_each_compiler_reads_the_others_text_ir(self):
        name = self.write("a.nx", HELLO)
        for writer, reader in [(STAGE2, NXC), (NXC, STAGE2), (STAGE2, STAGE2)]:
            self.call(writer, "build", name, "-O0", "--emit", "ir", "-o", "a.nxir")
            self.assertEqual(self.quiet(reader, "run", "a.nxir"), "hello\n")


class Cases(SelfhostTest):
    def test_programs(self):
        folders = [f"tests/cases/{name}" for name in ["language", "pitfalls", "intrinsics", "reduced"]]
        self.run_cases(folders, [[level, "--verify", *target] for level in ["-O0", "-O2"] for target in TARGETS])

    def test_blocks_share_large_stack_slots(self):
        blocks = "".join(f"{{ var a: [{3_000_000 + n}]u8; mark(a) }}\n" for n in range(4))
        self.write("a.nx", '@noinline func mark(a: []u8) { a[0] += 1; print("{}", a[0]) }\n'
                   f"func main() {{ var kept: [3_000_000]u8; mark(kept)\n{blocks}mark(kept) }}\n")
        self.assertEqual(self.stage2("run", "a.nx").stdout, "111112")

    def test_long_chain_of_constants(self):
        chain = "".join(f"const C{n} = C{n + 1} + 1\n" for n in range(5000))
        self.write("a.nx", chain + 'const C5000 = 0\nfunc main() { print("{}", C0) }\n')
        self.assertEqual(self.stage2("run", "a.nx").stdout, "5000")

    def test_errors(self):
        self.run_cases(["tests/cases/errors"], [[]])


class FewGenerated(SelfhostTest):
    def test_against_the_interpreter(self):
        self.compare_generated(1, 40)


class ManyGenerated(SelfhostTest):
    def test_against_the_interpreter(self):
        self.compare_generated(1000, 2000)


class Benchmarks(SelfhostTest):
    def test_programs(self):
        self.run_cases(["bench/programs"], TARGETS)


class OtherHosts(SelfhostTest):
    """The compiler writes the same bytes wherever it runs."""

    def compare_self_compiles(self, *runner):
        for target in TARGETS:
            self.stage2("build", SOURCE, *target, "-o", "native")
            self.call(*runner, "build", SOURCE, *target, "-o", self.folder / "hosted")
            self.call("cmp", "native", "hosted")

    def test_riscv(self):
        self.stage2("build", SOURCE, *RISCV, "-o", "compiler")
        self.compare_self_compiles("qemu-riscv64", "compiler")

    def test_wasm(self):
        self.compare_self_compiles(NXC, "run", "--target", "wasm32-wasi", SOURCE, "--")
