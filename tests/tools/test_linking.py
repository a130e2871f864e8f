"""Objects, shared libraries, headers, executables with C libraries, and libnx."""
from common import QEMU, RISCV, ROOT, STRICT_C, ToolTest

LIBRARY = ROOT / "tests/tools/library.nx"

OTHER = """import "std/mem.nx"
struct Point { x: f64, y: f64 }
export func release(bytes: []u8) { free(bytes) }
export func end_line() { println("!") }
func main() {}
"""

USER = r"""#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include "library.h"
#include "other.h"

static void *work(void *result) { *(int64_t *)result = churn(20000); return NULL; }
static int64_t twice(int64_t x) { return 2 * x; }

int main(void) {
    Point point = {3, 4};
    Shape shape;
    shape.tag = Shape_Box;
    shape.payload.Box._0 = point;
    shape.payload.Box._1 = 2;
    Pair_i32 pair = {1, 2};
    Odd odd;
    memset(&odd, 0, sizeof odd);
    odd.class_ = 1000;
    double length = norm(point);
    printf("%g %g %d %d %d %d %d\n", length, area(shape), swap(pair).first, (int)calls, register_(Colour_Green),
           size_of_odd(&odd) == 1000 + (int64_t)sizeof odd, (int)apply(twice, 3));

    pthread_t threads[4];
    int64_t totals[4];
    for (int i = 0; i < 4; i++) pthread_create(&threads[i], NULL, work, &totals[i]);
    for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
    printf("%d\n", (int)(totals[0] + totals[1] + totals[2] + totals[3]));
#ifdef ONE_RUNTIME
    nx_slice_u8 first = make(100);
    release(first);
    printf("%d\n", make(100).ptr == first.ptr);
    fflush(stdout);
    nx_str text = {(const uint8_t *)"one line", 8};
    say(text);
    end_line();
#endif
    int32_t items[2] = {0, 0};
    nx_slice_const_i32 slice = {items, 2};
    return pick(slice, 2);
}
"""
PRINTED = "25 24 2 41 1 1 7\n80000\n"


class Libraries(ToolTest):
    def build(self, emit, *options):
        self.write("user.c", USER)
        for source, name in ((LIBRARY, "library"), (self.write("other.nx", OTHER), "other")):
            self.nxc("build", source, "--emit", "header", "-o", name + ".h", *options)
            self.nxc("build", source, "--emit", emit, *options)

    def check_run(self, printed, *runner):
        done = self.call(*runner, "./user", status=101)
        self.assertEqual(done.stdout, printed)
        self.assertRegex(done.stderr, r"library.nx:\d+:\d+: trap: index")

    def test_objects_share_one_runtime(self):
        self.build("obj", "-g")
        for compiler in (["gcc", "-std=c99", "-pedantic", "-pie"], ["clang", "-fuse-ld=lld", "-pie"],
                         ["g++", "-x", "c++", "-no-pie"]):
            with self.subTest(compiler):
                self.quiet(*compiler, *STRICT_C, "-DONE_RUNTIME", "user.c", "-x", "none", "library.o", "other.o",
                           "-pthread", "-o", "user")
                self.check_run(PRINTED + "1\none line!\n")

    def test_an_object_goes_into_a_shared_library(self):
        self.build("obj")
        self.quiet("gcc", "-shared", "library.o", "other.o", "-o", "libboth.so")
        self.quiet("gcc", "user.c", "-L.", "-lboth", "-Wl,-rpath,$ORIGIN", "-o", "user")
        self.check_run(PRINTED)

    def test_shared_library(self):
        self.build("shared")
        self.quiet("readelf", "-aW", "liblibrary.so")
        for compiler in (["gcc", "-no-pie"], ["clang", "-fuse-ld=lld"]):
            with self.subTest(compiler):
                self.quiet(*compiler, "user.c", "-L.", "-llibrary", "-Wl,-rpath,$ORIGIN", "-o", "user")
                self.check_run(PRINTED)

    def test_riscv_objects(self):
        self.build("obj", "-g", *RISCV)
        for compiler in (["riscv64-linux-gnu-gcc"],
                         ["clang", "--target=riscv64-linux-gnu", "-fuse-ld=lld", "-mno-relax"]):
            with self.subTest(compiler):
                self.quiet(*compiler, "-w", "-fPIE", "-DONE_RUNTIME", "-c", "user.c")
                self.quiet("riscv64-linux-gnu-gcc", "-pie", "user.o", "library.o", "other.o", "-o", "user")
                self.check_run(PRINTED + "1\none line!\n", *QEMU)
        self.quiet("ld.lld", "-shared", "library.o", "other.o", "-o", "libboth.so")

    def test_riscv_shared_library(self):
        self.build("shared", *RISCV)
        self.quiet("riscv64-linux-gnu-gcc", "user.c", "-L.", "-llibrary", "-Wl,-rpath,$ORIGIN", "-o", "user")
        self.check_run(PRINTED, *QEMU)

    def test_an_exception_passes_through(self):
        self.write("user.cpp", '#include "library.h"\nint main() {\n'
                   "try { apply([](int64_t x) -> int64_t { throw int(x); }, 7); } catch (int x) { return x; } }\n")
        for emit, library in (("obj", "library.o"), ("shared", "./liblibrary.so")):
            self.build(emit)
            self.quiet("g++", "user.cpp", library, "-o", "user")
            self.call("./user", status=7)

    def test_an_exception_passes_through_named_sections(self):
        body = "(f: func(i64) -> i64) -> i64 { return f(7) + 1 }\n"
        source = self.write("a.nx", f'@section(".text.early") export func first{body}'
                                    f"export func second{body}export func third{body}")
        self.write("user.cpp", '#include <initializer_list>\n#include "a.h"\nint main() {\nint sum = 0;\n'
                   "for (auto f : {first, second, third})\n"
                   "  try { f([](int64_t x) -> int64_t { throw int(x); }); } catch (int x) { sum += x; }\n"
                   "return sum; }\n")
        self.nxc("build", source, "--emit", "header", "-o", "a.h")
        self.nxc("build", source, "--emit", "shared", "-o", "liba.so")
        self.quiet("g++", "user.cpp", "./liba.so", "-o", "user")
        self.call("./user", status=21)

    def test_a_function_has_one_address_within_its_library(self):
        self.write("a.nx", "export func own() {}\nvar table = [own, own]\n"
                           "export func is_own(i: i64) -> bool { return table[i] == own }\n")
        self.write("user.c", "void own(void); _Bool is_own(long); void (*volatile kept)(void);\n"
                             "int main(void) { kept = own; return is_own(1); }\n")
        self.nxc("build", "a.nx", "--emit", "shared", "-o", "liba.so")
        self.quiet("gcc", "-no-pie", "-fno-pie", "user.c", "./liba.so", "-o", "user")
        self.call("./user", status=1)

    def test_arguments_that_no_stack_holds(self):
        self.write("a.nx", """struct Big { bytes: [1500000000]u8 }
            extern func take(a: Big, b: Big, c: Big, d: Big)
            export func give(a: *Big) { take(*a, *a, *a, *a) }
            export func get(a: Big, b: Big, c: Big, d: Big) -> u8 { return c.bytes[1499999999] + d.bytes[7] }""")
        for level in ("-O0", "-O2"):
            text = self.nxc("build", "a.nx", "--emit", "asm", "--verify", level, "-o", "-").stdout
            self.assertRegex(text, r"(?s)\nget:\n.*?\bud2\n.*?\bret\n")

    def test_the_header_keeps_names_and_comments(self):
        header = self.nxc("build", LIBRARY, "--emit", "header").stdout
        for text in ("#include <stdint.h>", "typedef struct Point {", "/** Across. */",
                     "/** The sum of the squares. */\ndouble norm(Point point);"):
            self.assertIn(text, header)


class Executables(ToolTest):
    SOURCE = """import "std/os.nx"
extern func printf(format: *const u8, ...) -> i32
extern func cbrt(x: f64) -> f64
extern func triple(x: i32) -> i32
func main() -> i64 {
    _ = printf("%g %d\\n", cbrt(27.0), triple(args().len as i32))
    return 3
}
"""

    def test_extern_links_through_the_c_compiler(self):
        self.write("a.nx", self.SOURCE)
        self.write("triple.c", "int triple(int x) { return 3 * x; }")
        self.quiet("gcc", "-shared", "triple.c", "-o", "libtriple.so")
        libraries = ["-l", "m", "-l", "triple", "-L", "."]
        self.nxc("build", "a.nx", *libraries)
        self.assertEqual(self.call("./a", "x", status=3).stdout, "3 6\n")
        self.assertEqual(self.nxc("run", "a.nx", *libraries, status=3).stdout, "3 3\n")

    def test_a_failed_link_is_explained_and_leaves_nothing(self):
        self.write("a.nx", self.SOURCE)
        self.assertIn("triple", self.nxc("build", "a.nx", status=1, env={"TMPDIR": str(self.folder)}).stderr)
        self.assertIn("not installed", self.nxc("build", "a.nx", status=1, env={"NXC_CC": "no-such-cc"}).stderr)
        self.assertEqual(self.listing(), ["a.nx"])

    def test_a_pure_program_needs_no_other_tool(self):
        self.nxc("build", LIBRARY, "-o", "a", env={"PATH": ""})
        self.assertEqual(self.quiet("./a"), "the self-test\n")


class Examples(ToolTest):
    def test_jit(self):
        self.compile_with_libnx(ROOT / "examples/interop/jit.c")
        self.assertEqual(self.quiet("./user", "x * x + 1.0"), "f(0) = 1\nf(1) = 2\nf(2) = 5\nf(3) = 10\n")
        self.assertIn("error", self.call("./user", "y", status=1).stderr)

    def test_numpy(self):
        self.nxc("build", ROOT / "examples/interop/kernels.nx", "--emit", "shared")
        python = "/usr/bin/python3"  # the one for which Debian installs NumPy
        self.assertIn("agrees", self.quiet(python, ROOT / "examples/interop/with_numpy.py", "./libkernels.so"))
