"""Input past a limit gets a located error in 2 GiB of memory, and large input within the limits builds there."""
import os
import resource
from typing import NamedTuple

from common import GPU_LANGUAGES, HELLO, NXC, SANITIZER, ToolTest

# A sanitizer reserves terabytes for its shadow memory.
MANY = 100_000
HUGE = 2_000_000_000
JS_MODULE = ("--target", "wasm32-none", "--emit", "header")
KERNEL = "@kernel(1) func k(data: []u32) { data[0] = f0(data[1]) }\n"


class Case(NamedTuple):
    text: str
    cause: str
    options: tuple = ()


def in_main(statements, declarations=""):
    return f"{declarations}\nfunc main() {{\n{statements}\n}}\n"


def lines(template, count):
    """In the template, {0} counts from 0 and {1} from 1."""
    return "".join(template.format(n, n + 1) + "\n" for n in range(count))


def doubling_calls(attribute="", levels=40):
    calls = attribute + " func f{0}(x: u32) -> u32 {{ return f{1}(x * 3) ^ f{1}(x + {0}) }}"
    return lines(calls, levels) + f"func f{levels}(x: u32) -> u32 {{ return x * x }}\n"


def nested_defers(levels):
    inner = "print(\"\")" if levels == 0 else nested_defers(levels - 1)
    return f"while __opaque(1) == 1 {{ defer {{ {inner} }}; if __opaque(1) == 1 {{ break }} }}"


BRANCHING = "func f<T>() {{ f<*T>(); f<[]T>()\n{} }}"
PAST_A_LIMIT = {
    "parentheses": Case(in_main("_ = " + "(" * MANY + "1" + ")" * MANY), "nested deeper"),
    "brackets": Case(in_main("_ = " + "[" * MANY), "nested deeper"),
    "blocks": Case(in_main("{" * MANY + "}" * MANY), "nested deeper"),
    "unary operators": Case(in_main("_ = " + "!" * MANY + "true"), "nested deeper"),
    "types": Case(in_main("var x: " + "Option<" * MANY + "u8" + ">" * MANY), "nested deeper"),
    "patterns": Case(in_main("match x { " + "Some(" * MANY + "_" + ")" * MANY + " => {} }"), "nested deeper"),
    "fields": Case(in_main("_ = x" + ".y" * MANY), "in a row"),
    "endless generic": Case(in_main("f(1)", "func f<T>(x: T) { f(&x) }"), "deeper than 64"),
    "branching generic": Case(in_main("f<u8>()", BRANCHING.format("")), "instances"),
    "large branching generic": Case(in_main("f<u8>()", BRANCHING.format("_ = 1 + 2 + 3\n" * 2000)), "tokens in all"),
    "type parameters": Case("func f<" + lines("T{0},", 2000) + ">() {}" + HELLO, "type parameters"),
    "recursive type": Case(in_main("", "struct A { b: [1]B }\nstruct B { a: Option<A> }"), "contains itself"),
    "constant cycle": Case(in_main("", lines("const C{0} = C{1} + 1", 5000) + "const C5000 = C0"), "itself"),
    "huge type": Case(in_main("var a: [1 << 20][1 << 20]u8"), "2 GiB"),
    "huge constant": Case(in_main("_ = __opaque(A[__opaque(1)])", f"const A: [{HUGE}]u8 = [7; {HUGE}]"), "256 MiB"),
    "huge global": Case(in_main("a.last += 1", f"struct A {{ all: [{HUGE}]u8, last: u8 }}\nvar a = A{{last: 1}}"),
                        "256 MiB"),
    "huge constant of a kernel": Case(KERNEL + "const A: [1 << 28]u32 = [0; 1 << 28]\n"
                                      "func f0(x: u32) -> u32 { return A[x] }", "256 MiB", ("--target", "ptx")),
    "huge embed": Case(in_main('_ = embed("huge")'), "256 MiB"),
    "huge import": Case(in_main("", 'import "huge"'), "256 MiB"),
    "huge literal": Case(in_main('_ = "' + "x" * (1 << 23) + '"'), "8 MiB"),
    "import of a device": Case(in_main("", 'import "/dev/zero"'), "device"),
    "import of a pipe": Case(in_main("", 'import "pipe"'), "pipe"),
    "import of a folder": Case(in_main("", 'import "."'), "folder"),
    "nested defers": Case(in_main(nested_defers(40)), "deferred code"),
    "calls in a kernel": Case(KERNEL + doubling_calls(), "million instructions", ("--target", "wgsl")),
    "deep type in JavaScript": Case("export func f(x: T0) {}\ntype T5000 = u8\n" + lines("type T{0} = []T{1}", 5000),
                                    "for a header", JS_MODULE),
    "wide type in C": Case("export func f(x: T0) {}\ntype T40 = u8\n" + lines("type T{0} = func(T{1}, T{1})", 40),
                           "for a header", ("--emit", "header")),
    "wide type in bindings": Case("@kernel(1) func k(x: []S0) {}\nstruct S24 { x: u32 }\n" +
                                  lines("struct S{0} {{ a: S{1}, b: S{1} }}", 24),
                                  "for a header", ("--target", "wgsl", "--emit", "header")),
    "noise": Case("$ " * 1_000_000, "unexpected character"),
}


def in_2_gib():
    if not SANITIZER:  # it reserves terabytes of addresses
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))


def expect_located_error(test, compiler, case):
    if not (test.folder / "pipe").exists():
        os.mkfifo(test.folder / "pipe")
        os.truncate(test.folder / test.write("huge", ""), 3 << 30)
    test.write("a.nx", case.text)
    done = test.call(compiler, "build", "a.nx", *case.options, "-o", "out", status=1, preexec_fn=in_2_gib)
    test.assertRegex(done.stderr, rf"^a\.nx:\d+:\d+: error: .*{case.cause}")
    test.assertNotIn("out", test.listing())


class Limits(ToolTest):
    def test_past_each(self):
        for name, case in PAST_A_LIMIT.items():
            with self.subTest(name):
                expect_located_error(self, NXC, case)

    def test_in_the_formatter_and_the_language_server(self):
        for name in ("parentheses", "blocks", "types", "fields"):
            case = PAST_A_LIMIT[name]
            self.write("a.nx", case.text)
            self.assertIn(case.cause, self.nxc("fmt", "a.nx", status=1, preexec_fn=in_2_gib).stderr)
            self.assertIn(case.cause, str(self.in_editor("a.nx", preexec_fn=in_2_gib)))


class WithinLimits(ToolTest):
    def run_in_2_gib(self, text, *options):
        return self.nxc("run", self.write("a.nx", text), *options, preexec_fn=in_2_gib).stdout

    def test_many_threads(self):
        functions = lines("@noinline func f{0}() -> i64 {{ return f{1}() + 1 }}", 500)
        text = in_main('print("{}", f0())', functions + "func f500() -> i64 { return 0 }")
        self.assertEqual(self.run_in_2_gib(text, "-j", "500"), "500")

    def test_repeated_data_with_and_without_pointers(self):
        tables = 'const A: [1000][3]u16 = [[1, 2, 3]; 1000]\nconst B: [77]str = ["ab"; 77]'
        text = in_main('print("{}{}", A[__opaque(999)][2], B[__opaque(76)])', tables)
        self.assertEqual(self.run_in_2_gib(text), "3ab")

    def test_one_file_embedded_in_many_places(self):
        os.truncate(self.folder / self.write("data", ""), 8 << 20)
        text = in_main("var sum = 0\n" + 'sum += embed("data").len\n' * 5000 + 'print("{}", sum >> 23)')
        self.assertEqual(self.run_in_2_gib(text), "5000")

    def test_a_long_chain_of_calls_in_a_kernel(self):
        # The barrier at its end has to stay where it is, however late each call is inlined.
        chain = lines("func f{0}(x: u32) -> u32 {{ return f{1}(x * 3 + {0}) ^ x }}", 300)
        last = """@shared var seen: [2]u32
            func f300(x: u32) -> u32 {
                let t = __gpu_thread_id_x(); seen[t] = x; __gpu_sync_threads(); return seen[1 - t]
            }
            @kernel(2) func k(data: []u32) { let t = __gpu_thread_id_x(); data[t] = f0(data[t]) }"""
        text = in_main('var data: [2]u32 = [1, 2]; launch(k, 1, data); print("{} {}", data[0], data[1])', chain + last)
        wanted = self.run_in_2_gib(text)
        self.assertEqual(self.nxc("run", "a.nx", "--device", "webgpu", "--verify").stdout, wanted)
        for language in GPU_LANGUAGES:
            self.nxc("build", "a.nx", "--target", language, preexec_fn=in_2_gib)
