"""A full disk, a closed pipe, an interrupt or a crash leaves no half-written output, temporary file or process."""
import os
import resource
import select
import signal
import subprocess

from common import HELLO, NXC, RISCV, WASI, ToolTest

INTERRUPTS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
BOARD = ["--target", "riscv64-none"]
JS_MODULE = ["--target", "wasm32-none", "--emit", "header"]
UNTIDY = "func  main( ) {}\n" + "// filler\n" * 200
USES_LIBC = "extern func getpid() -> i32\nfunc main() { _ = getpid() }\ntest \"one\" { _ = getpid() }\n"
RAISE = "extern func raise(signal: i32) -> i32\n"
LAUNCH = "@kernel(1) func set(x: []u32) { x[0] = 1 }\nfunc go() { var x: [1]u32; launch(set, 1, x) }\n"
ENDLESS = 'func forever() { eprintln("ready"); while true { println("more") } }\n'
# It has a file and a process of its own, and ends only when it is killed or `gate` is opened.
SLOW_TOOL = '#!/bin/sh\n: >"$TMPDIR/scrap"\ncat gate &\necho ready >"/dev/fd/$READY"\nwait\nexec cc "$@"\n'
PATIENCE = 120  # seconds, after which something that should have ended counts as left behind


def small_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))


class OutputTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.write("a.nx", HELLO)

    def snapshot(self):
        return {path: path.is_file() and path.read_bytes() for path in self.folder.rglob("*")}

    def fails_and_changes_nothing(self, cause, *words, **options):
        with self.subTest(words):
            before = self.snapshot()
            self.assertRegex(self.nxc(*words, status=1, **options).stderr, f"error: .*{cause}")
            self.assertEqual(self.snapshot(), before)

    def preloading(self, source):
        """The environment in which nxc calls these exports in place of the C library's."""
        self.write("hook.nx", RAISE + source)
        self.nxc("build", "hook.nx", "--emit", "shared")
        sanitizer_options = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
        return {"LD_PRELOAD": "./libhook.so", "ASAN_OPTIONS": sanitizer_options}


class Inputs(OutputTest):
    def test_no_output_replaces_one(self):
        self.write("b.nx", 'import "a.nx"\nexport func f() {}\nfunc main() { print("{}", embed("data.d.ts")) }\n')
        self.write("data.d.ts", "data")
        self.write("libc0.a", "!<arch>\n")
        self.nxc("build", "a.nx", "--emit", "ir", "-o", "a.nxir")
        (self.folder / "soft").symlink_to("a.nx")
        os.link(self.folder / "a.nx", self.folder / "hard")
        for words in (*(["-o", name] for name in ("b.nx", "./a.nx", "soft", "hard", "data.d.ts")),
                      ["--emit", "asm", "-o", "a.nx"], ["--depfile", "soft"], [*JS_MODULE, "-o", "data.js"],
                      ["-L.", "-lc0", "-o", "libc0.a"]):
            self.fails_and_changes_nothing("one of the inputs", "build", "b.nx", *words)
        self.fails_and_changes_nothing("one of the inputs", "opt", "a.nxir", "-o", "a.nxir")
        self.fails_and_changes_nothing("one of the inputs", "build", self.write("c.o", HELLO), "--emit", "obj")
        with open(self.folder / "a.nx", "a") as source:
            self.fails_and_changes_nothing("one of the inputs", "build", "a.nx", "--emit", "asm", stdout=source)

    def test_no_output_replaces_another(self):
        self.fails_and_changes_nothing("two outputs", "build", "a.nx", "-o", "out", "--depfile", "./out")

    def test_a_link_stays_one_even_if_it_leads_nowhere_yet(self):
        (self.folder / "link").symlink_to("real")
        self.nxc("build", "a.nx", "-o", "link")
        self.assertTrue((self.folder / "link").is_symlink())
        self.assertEqual(self.quiet("./real"), "hello\n")

    def test_stdout_by_its_name_is_appended_to(self):
        with open(self.folder / self.write("log", "earlier\n"), "a") as log:
            self.nxc("build", "a.nx", "--emit", "asm", "-o", "/dev/stdout", stdout=log)
        self.assertRegex(self.read("log"), r"^earlier\n\s+\.intel_syntax")


class FullDisk(OutputTest):
    def test_an_unwritable_output_names_the_cause(self):
        for output, cause in (("no/such/out", "no such file"), (".", "folder"), ("/dev/full", "no space")):
            self.fails_and_changes_nothing(cause, "build", "a.nx", "-o", output, "--depfile", "a.d")

    def test_old_files_stay(self):
        for name in ("out", "out.d", "out.js", "out.d.ts"):
            self.write(name, "old")
        self.write("c.nx", USES_LIBC)
        self.write("untidy.nx", UNTIDY)
        self.fails_and_changes_nothing("expected", "build", self.write("b.nx", "func main( {"), "-o", "out")
        self.fails_and_changes_nothing("no such", "build", "a.nx", "-o", "out", "--depfile", "no/such")
        for words in (["build", "a.nx", "-o", "out", "--depfile", "out.d"], ["build", "c.nx", "-o", "out"],
                      ["build", "a.nx", *JS_MODULE, "-o", "out.js"], ["fmt", "untidy.nx"], ["manual", "-o", "out"]):
            self.fails_and_changes_nothing("too large", *words, preexec_fn=small_files, env={"TMPDIR": "."})

    def test_every_command_notices_that_stdout_is_full(self):
        for words in (["--help"], ["ops"], ["manual"], ["doc", "a.nx"], ["test", "a.nx"], ["conform", "add"],
                      ["opt", "a.nx"], ["build", "a.nx", "-o", "-"]):
            with open("/dev/full", "w") as full:
                self.fails_and_changes_nothing("cannot write", *words, stdout=full)


class Processes(OutputTest):
    def start(self, *words, env=None, **options):
        """Every process that nxc starts inherits one end of a pipe, so the other ends when the last of them does."""
        (self.folder / "tmp").mkdir(exist_ok=True)
        self.watch, inherited = os.pipe()
        env = {**os.environ, "TMPDIR": str(self.folder / "tmp"), "READY": str(inherited), **(env or {})}
        options.setdefault("stdout", subprocess.DEVNULL)
        process = subprocess.Popen([NXC, *words], cwd=self.folder, env=env, pass_fds=[inherited], **options)
        os.close(inherited)
        self.addCleanup(os.close, self.watch)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def next_on_watch(self):
        self.assertTrue(select.select([self.watch], [], [], PATIENCE)[0], "a process is left")
        return os.read(self.watch, 100)

    def expect_end(self, process, cause):
        self.assertIn(process.wait(PATIENCE), (-cause, 128 + cause))
        self.assertEqual(self.next_on_watch(), b"")
        self.assertEqual(os.listdir(self.folder / "tmp"), [])

    def running_programs(self, **options):
        self.write("plain.nx", ENDLESS + 'func main() { forever() }\ntest "one" { forever() }\n')
        self.write("gpu.nx", ENDLESS + LAUNCH + "func main() { go(); forever() }\n")
        for words in (*(["run", "plain.nx", *way] for way in ([], ["--interp"], RISCV, BOARD, WASI)),
                      ["test", "plain.nx"], ["test", "plain.nx", *BOARD], ["run", "gpu.nx", "--device", "webgpu"]):
            process = self.start(*words, stderr=subprocess.PIPE, **options)
            self.assertEqual(process.stderr.readline(), b"ready\n", words)
            yield words, process

    def test_an_interrupt_ends_the_program_and_its_runner(self):
        for number, (words, process) in enumerate(self.running_programs()):
            with self.subTest(words):
                cause = INTERRUPTS[number % len(INTERRUPTS)]
                process.send_signal(cause)
                self.expect_end(process, cause)

    def test_so_does_a_closed_pipe(self):
        for words, process in self.running_programs(stdout=subprocess.PIPE):
            with self.subTest(words):
                process.stdout.close()
                self.expect_end(process, signal.SIGPIPE)

    def test_a_closed_pipe_ends_a_build_before_any_file_changes(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.expect_end(self.start("build", "a.nx", "-o", "-", "--depfile", "a.d", stdout=writer), signal.SIGPIPE)
        os.close(writer)
        self.assertEqual(self.listing(), ["a.nx", "tmp"])

    def slow_tools(self):
        self.write("c.nx", USES_LIBC)
        os.mkfifo(self.folder / "gate")
        (self.folder / self.write("bin/glslangValidator", SLOW_TOOL)).chmod(0o755)
        return {"NXC_CC": "bin/glslangValidator", "PATH": f"{self.folder}/bin:{os.environ['PATH']}"}

    def test_an_interrupt_ends_the_linker_and_the_shader_compiler(self):
        env = self.slow_tools()
        self.write("gpu.nx", LAUNCH + "func main() { go() }\n")
        for words in (["build", "c.nx"], ["test", "c.nx", *RISCV], ["run", "gpu.nx", "--device", "vulkan-glsl"]):
            for cause in INTERRUPTS:
                with self.subTest(words=words, cause=cause):
                    process = self.start(*words, env=env)
                    self.assertEqual(self.next_on_watch(), b"ready\n")
                    process.send_signal(cause)
                    self.expect_end(process, cause)
        self.assertNotIn("c", self.listing())

    def test_an_ignored_signal_stays_ignored(self):
        process = self.start("build", "c.nx", env=self.slow_tools(),
                             preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        self.assertEqual(self.next_on_watch(), b"ready\n")
        process.send_signal(signal.SIGHUP)
        self.write("gate", "")
        self.assertEqual(process.wait(PATIENCE), 0)

    def test_an_interrupt_waits_until_all_files_are_replaced(self):
        for cause in INTERRUPTS:
            env = self.preloading(f"""
                extern func renameat(a: i32, old: *const u8, b: i32, new: *const u8) -> i32
                export func rename(old: *const u8, new: *const u8) -> i32 {{
                    _ = raise({cause.value})
                    return renameat(-100, old, -100, new)
                }}""")
            self.nxc("fmt", self.write("untidy.nx", UNTIDY), env=env, status=-cause)
            self.nxc("fmt", "--check", "untidy.nx")
            self.nxc("build", "a.nx", "--depfile", "a.d", env=env, status=-cause)
            self.assertEqual(self.quiet("./a"), "hello\n")
            self.assertEqual(self.listing(), ["a", "a.d", "a.nx", "hook.nx", "libhook.so", "untidy.nx"])


class Crashes(OutputTest):
    def test_one_in_the_compiler_exits_70_and_names_the_pass_and_the_function(self):
        # `--time-passes` reads the clock as each pass starts and ends.
        env = self.preloading(f"""
            var calls = 0
            export func clock_gettime(clock: i32, time: *u8) -> i32 {{
                calls += (clock == 3) as i64
                return if calls == 20 {{ raise({signal.SIGILL.value}) }} else {{ 0 }}
            }}""")
        done = self.nxc("build", "a.nx", "--time-passes", env=env, status=70)
        self.assertRegex(done.stderr, r"^nxc: internal error: SIGILL \(pass `[a-z-]+`, function `\S+`\)\n$")
        self.assertNotIn("a", self.listing())

    def test_the_interpreter_keeps_what_was_printed_before_a_fault(self):
        self.write("b.nx", 'func main() { let p: *const u8 = null; println("one"); print("two{}", p[0..1]) }\n')
        for target in ([], BOARD, WASI):
            done = self.nxc("run", "--interp", *target, "b.nx", status=1)
            self.assertEqual(done.stdout, "one\ntwo")
            self.assertIn("error: ", done.stderr)

    def test_one_in_the_program_is_not_the_compilers(self):
        self.write("b.nx", RAISE + f"func main() {{ _ = raise({signal.SIGILL.value}) }}\n")
        self.assertEqual(self.nxc("run", "b.nx", status=-signal.SIGILL).stderr, "")
