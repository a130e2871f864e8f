"""No memory is both writable and executable, and a user's names, strings and paths stay text wherever they go."""
import html
import json
import os
import re

from common import GPU_LANGUAGES, HELLO, RISCV, STRICT_C, WASI, ToolTest

# It would end a comment, a string, a tag or a line in some language, or run something in a shell.
ODD = "-@a *'\"`$(touch pwned)<b>&%s{}#;\\\n.error\x1b[2J\u202e"
ODD_IN_NX = "".join(f"\\x{byte:02x}" for byte in (ODD + "*/ ;) </script>").encode())
ODD_IN_IR = ODD_IN_NX.replace("\\x", "\\")
PRINTED = ODD + "*/ ;) </script>"
LIBRARY = f"""
/// Ends */ early ??/
/// or goes on \\
export func at(xs: []const u8, i: i64) -> u8 {{ return xs[i] }}
func main() {{ print("{{}}", "{ODD_IN_NX}") }}
"""
USES_LIBC = "extern func getpid() -> i32\nexport func pid() -> i32 { return getpid() }\n"


class Permissions(ToolTest):
    def test_of_segments_and_stacks(self):
        self.write("a.nx", "var count = 1\nexport func next() -> i64 { count += 1; return count }\n" + HELLO)
        self.write("c.nx", USES_LIBC + HELLO)
        for target, compiler in (([], "cc"), (RISCV, "riscv64-linux-gnu-gcc")):
            for words in (["a.nx"], ["a.nx", "-g"], ["c.nx"], ["a.nx", "--emit=shared"],
                          ["c.nx", "--emit=shared", "-lm"]):
                self.nxc("build", *target, *words, "-o", "out")
                self.expect_safe("out", words)
            for emit, name, flags in (("obj", "a.o", []), ("asm", "a.s", ["-nostdlib", "-static"])):
                self.nxc("build", *target, "a.nx", "--emit", emit, "-o", name)
                self.quiet(compiler, *flags, name, "-o", "out")
                self.expect_safe("out", [*target, emit])

    def expect_safe(self, name, case):
        segments = self.quiet("readelf", "-lW", name)
        self.assertRegex(segments, r"GNU_STACK .* RW ", case)
        self.assertNotIn("RWE", segments, case)

    def test_of_a_running_program(self):
        self.write("a.nx", 'import "std/os.nx"\nfunc main() { print("{}", read_file("/proc/self/maps").unwrap()) }\n')
        self.nxc("build", "a.nx")
        for maps in (self.quiet("./a"), self.nxc("run", "a.nx").stdout):
            modes = {line.split()[1][:3] for line in maps.splitlines()}
            self.assertIn("r-x", modes)
            self.assertNotIn("rwx", modes)


class OnlyRunRuns(ToolTest):
    def test_check_fmt_and_lsp_run_neither_the_program_nor_its_libraries(self):
        self.write("loaded.c", '#include <stdio.h>\n__attribute__((constructor)) void f(void) { fopen("ran", "w"); }\n')
        self.quiet("cc", "-shared", "-fPIC", "loaded.c", "-o", "libloaded.so")
        mark = '_ = write_file("ran", "")'
        self.write("a.nx", f'import "std/os.nx"\nfunc main() {{ {mark} }}\ntest "one" {{ {mark} }}\n')
        self.nxc("check", "a.nx", "-L.", "-lloaded")
        self.nxc("check", "a.nx", "--interp")
        self.nxc("fmt", "a.nx")
        self.assertEqual(self.in_editor("a.nx"), [])
        self.assertNotIn("ran", self.listing())
        self.nxc("run", "a.nx")
        self.assertIn("ran", self.listing())


class StaysText(ToolTest):
    def setUp(self):
        super().setUp()
        self.source = "./" + self.write(ODD + ".nx", LIBRARY)

    def tearDown(self):
        self.assertNotIn("pwned", self.listing())

    def with_odd_names(self, *target):
        """Text IR, in which a function may have any name."""
        self.write("named.nx", LIBRARY + "@noinline export func outer(x: i64) -> i64 { return inner(x) + 1 }\n"
                   "@noinline func inner(x: i64) -> i64 { count += x; return count }\nvar count = 1\n")
        text = self.nxc("build", "named.nx", *target, "--emit", "ir").stdout
        renamed = re.sub(r"([@$])(inner|outer|count)\b", lambda name: f'{name[1]}"{ODD_IN_IR}{name[2]}"', text)
        return self.write("named.nxir", renamed)

    def test_in_assembly(self):
        for target, tools, runner in (([], "", []), (RISCV, "riscv64-linux-gnu-", ["qemu-riscv64"])):
            target = [*target, "--cpu", "rv64gc"] if target else []
            for source in (self.source, self.with_odd_names(*target)):
                with self.subTest(target=target, source=source):
                    self.nxc("build", source, *target, "-g", "--emit", "asm", "-o", "a.s")
                    self.quiet(tools + "as", "a.s", "-o", "a.o")
                    self.quiet(tools + "ld", "a.o", "-o", "a")
                    self.assertEqual(self.quiet(*runner, "./a"), PRINTED)

    def test_as_symbols_that_are_registers_or_operators_in_assembly(self):
        self.write("a.nx", "extern func mod(x: i64) -> i64\nextern var rcx: i64\nexport var offset = 20\n"
                   "export func rax(x: i64) -> i64 { return mod(x) + rcx + offset }\n")
        self.write("main.c", "extern long offset, rax(long); long rcx = 3; long mod(long x) { return 100 * x; }\n"
                   "int main(void) { offset += 20; return rax(1); }\n")
        self.nxc("build", "a.nx", "--emit", "asm", "-o", "a.s")
        self.quiet("cc", "main.c", "a.s", "-o", "a")
        self.call("./a", status=143)

    def test_as_names_that_shading_languages_reserve(self):
        self.write("a.nx", """struct float { int: u32, fn: u32 }
            @shared var uniform: [2]u32
            @kernel(1) func fn(buffer: []u32, __x: float, gl_Position: u32, nx_trap: u32) {
                uniform[buffer[0]] = __x.fn
                buffer[0] = uniform[0] + gl_Position + nx_trap
            }
            func main() { var a: [1]u32; launch(fn, 1, a, float{fn: 4}, 2, 3); print("{}", a[0]) }""")
        for device in ("webgpu", "vulkan-glsl", "opencl"):
            self.assertEqual(self.nxc("run", "a.nx", "--device", device).stdout, "9", device)

    def test_in_wat(self):
        for source in (self.source, self.with_odd_names(*WASI)):
            self.nxc("build", source, *WASI, "--emit", "asm", "-o", "a.wat")
            self.quiet("wat2wasm", "--enable-tail-call", "a.wat")

    def test_in_text_ir_and_debug_information(self):
        self.nxc("build", self.source, "--emit", "ir", "-o", "a.nxir")
        self.assertEqual(self.nxc("run", "a.nxir").stdout, PRINTED)
        # A zero byte would end a string of DWARF early.
        self.write("a.nxir", self.read(self.with_odd_names()).replace("\\2d\\40", "\\00"))
        for source in (self.source, "a.nxir"):
            self.nxc("build", source, "-g", "-O0", "-o", "a")
            self.assertIn("DW_TAG_subprogram", self.quiet("readelf", "--debug-dump=info,rawline", "a"))

    def test_as_arguments_of_each_runner(self):
        self.write(self.source, 'import "std/os.nx"\nfunc main() { print("{}{}", args()[0], args()[1]) }\n')
        for way in ([], ["--interp"], RISCV, ["--target", "riscv64-none"], WASI):
            self.assertEqual(self.nxc("run", self.source, *way, "--", ODD).stdout, self.source + ODD, way)

    def test_in_a_c_header(self):
        self.nxc("build", self.source, "--emit", "header", "-o", "a.h")
        self.write("a.c", '#include "a.h"\nvoid* f(void) { return (void*)at; }\n')
        self.quiet("cc", *STRICT_C, "-std=c11", "-c", "a.c")

    def test_in_a_javascript_module(self):
        name = ODD.replace("\\", "")  # Node refuses that one in the URL of a module
        self.nxc("build", self.source, "--target", "wasm32-none", "-o", f"./{name}.wasm")
        self.nxc("build", self.source, "--target", "wasm32-none", "--emit", "header", "-o", f"./{name}.mjs")
        self.write("use.mjs", """const { load } = await import('./' + encodeURIComponent(process.argv[2]));
            const module = await load();
            try { module.at([], 0n); } catch (trap) { process.stdout.write(trap.file); }""")
        self.assertEqual(self.quiet("node", "use.mjs", name + ".mjs"), self.source)

    def test_in_shaders_and_their_bindings(self):
        self.write(self.source, f'@kernel(1) func k(x: []u32) {{ assert(x[0] == 1, "{ODD_IN_NX}") }}\n')
        for language in GPU_LANGUAGES:
            self.nxc("build", self.source, "--target", language, "-o", "shader")
            self.assertNotIn(b"pwned", (self.folder / "shader").read_bytes(), language)
        bindings = json.loads(self.nxc("build", self.source, "--target", "wgsl", "--emit", "header").stdout)
        sites = bindings["kernels"][0]["trap"]["sites"]
        self.assertIn((self.source, PRINTED), [(site["file"], site["text"]) for site in sites])
        self.nxc("build", self.source, "--target", "wgsl", "--emit", "header", "-o", "a.mjs")
        self.write("use.mjs", "console.log(JSON.stringify((await import('./a.mjs')).kernels))")
        self.assertEqual(json.loads(self.quiet("node", "use.mjs")), bindings["kernels"])

    def test_in_html(self):
        page = self.nxc("build", self.with_odd_names(), "--emit", "html", "--function", PRINTED + "outer").stdout
        self.assertIn("<summary>load</summary><svg", page)
        self.assertNotRegex(page, "<b>|</script>")
        self.assertIn(PRINTED + "outer", html.unescape(page))
        self.assertIn("main", self.nxc("build", self.source, "--emit", "html", "--function", "mian", status=1).stderr)

    def test_on_a_terminal(self):
        self.write(self.source, f'/// \x1b[2J\n{LIBRARY.lstrip()}test "{ODD_IN_NX}" {{}}\n')
        self.write("b.nx", f'import "{ODD_IN_NX}"\nconst A = \x1b[2J\n')
        for words in (["check", "b.nx"], ["test", self.source], ["doc", self.source], ["conform", ODD[1:]],
                      ["build", self.source, "--remarks", "-o", "a"], ["run", "b.nx", "--target", ODD[1:]]):
            done = self.nxc(*words, status=None)
            self.assertIn("pwned", done.stdout + done.stderr, words)
            self.assertNotRegex(done.stdout + done.stderr, "[\x1b\u202e]", words)

    def test_on_the_linkers_command_line(self):
        self.write("one.nx", "export func one() -> i64 { return 1 }\n")
        self.write("b.nx", "extern func one() -> i64\nfunc main() -> i64 { return one() - 1 }\n")
        for name in ("-static", "@options", "a b,`touch pwned`"):
            with self.subTest(name):
                (self.folder / name).mkdir()
                self.nxc("build", "one.nx", "--emit", "shared", f"-o./{name}/lib{name}.so")
                self.nxc("build", "b.nx", f"-L{name}", f"-l{name}", f"-o{name}/b", env={"TMPDIR": name})
                self.quiet(f"./{name}/b")
        self.nxc("build", "b.nx", "-l", "", status=2)

    def test_in_the_loaders_search_path(self):
        self.nxc("build", self.write("b.nx", USES_LIBC + HELLO), "-L", "a:b", "-L", "$ORIGIN", "-L", "plain")
        self.assertIn(f"[{self.folder.resolve()}/plain]", self.quiet("readelf", "-d", "b"))


class Depfiles(ToolTest):
    def build(self, name, *options, status=0):
        self.write(name, "const N = 1\n")
        self.write("b.nx", f'import {json.dumps(name, ensure_ascii=False)}\nfunc main() {{ println("{{}}", N) }}\n')
        return self.nxc("build", "b.nx", "-o", "b", "--depfile", "b.d", *options, status=status)

    def test_make_sees_each_import_and_nothing_more(self):
        self.write("Makefile", "b: b.nx\n\tfalse\ninclude b.d\n")
        for name in ("odd $#/n.nx", "$(shell touch pwned).nx", "c:é'\"&", "100%.nx", ".IGNORE"):
            with self.subTest(name):
                self.build(name)
                self.call("make")
                os.utime(self.folder / name, (2 ** 33, 2 ** 33))
                self.assertIn("false", self.call("make", status=2).stdout)
        self.assertNotIn("pwned", self.listing())

    def test_a_path_that_make_would_misread_is_refused(self):
        for name in ("a\nb.nx", "a;b.nx", "a=b.nx", "~/a.nx", "lib(a)"):
            self.assertIn("a depfile cannot name", self.build(name, status=1).stderr)
        self.assertNotIn("b", self.listing())

    def test_a_javascript_module_has_one_too(self):
        self.build("n.nx", "--target", "wasm32-none", "--emit", "header")
        self.assertIn("n.nx", self.read("b.d"))
