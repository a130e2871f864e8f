"""What `-g` gives: gdb on both CPUs, symbols for other tools, and the calls that led to a trap."""
import subprocess

from common import QEMU, RISCV, ToolTest

PROGRAM = """struct Point { x: i32, y: f64 }
enum Colour { Red, Green }
extern func through_c(callback: func(i64) -> i64, n: i64) -> i64
var total: u32 = 9
func inner(n: i64) -> i64 {
    var point = Point{x: 3, y: 0.5}
    let text = "hello"
    let items = [10, 20, 30]
    let part = items[1..]
    let colour = Colour.Green
    for n in 7..8 {
        point.x += n as i32
    }
    total += 1
    return n + part[0] + (point.x as i64) + text.len + (colour as i64)
}
@noinline func outer(n: i64) -> i64 { return through_c(inner, n) + 1 }
func main() -> i64 {
    return outer(4)
}
"""
BRIDGE = "long through_c(long (*callback)(long), long n) { return callback(n) + 1; }\n"
COMMANDS = ["break a.nx:12", "continue", "print n", "print point", "tbreak 14", "continue", "print n", "print point.x",
            "print *part.ptr@part.len", "print text", "print colour", "next", "print total", "backtrace",
            "set variable point.x = 0", "continue"]
SHOWN = [r"Breakpoint 1, inner \(n=4\) at a.nx:12", r"\$1 = 7\n", r"\$2 = {x = 3, y = 0.5}", r"\$3 = 4\n",
         r"\$4 = 10\n",
         r"\$5 = {20, 30}", r'\$6 = {ptr = 0x\w+ (<.*> )?"hello", len = 5}', r"\$7 = Green", r"15\s+return n",
         r"\$8 = 10\n",
         r"#0 +inner \(n=4\) at a.nx:15\n#1 .* in through_c .* at bridge.c:1\n#2 .* in outer \(n=4\) at a.nx:17\n"
         r"#3 .* in main.* at a.nx:19", r"exited with code 040"]

INLINED = """import "std/os.nx"
@inline func leaf(xs: []const i64, i: i64) -> i64 {
    return xs[i]
}
@noinline func middle(i: i64) -> i64 {
    return leaf([1, 2], i) + 1
}
func main() -> i64 {
    return middle(args().len + 5) + 1
}
"""


class Debugger(ToolTest):
    def gdb(self, start, commands):
        words = [word for command in start + commands for word in ("-ex", command)]
        return self.call("gdb-multiarch", "-batch", "-nx", *words, "./a", status=None).stdout

    def build(self, c_compiler, *options, program=PROGRAM):
        self.nxc("build", self.write("a.nx", program), "--emit", "obj", "-g", "-O0", *options)
        self.quiet(*c_compiler, "-g", self.write("bridge.c", BRIDGE), "a.o", "-o", "a")

    def check_shown(self, text):
        for pattern in SHOWN:
            self.assertRegex(text, pattern, text)

    def test_x86_64(self):
        self.build(["gcc"])
        self.check_shown(self.gdb(["starti"], COMMANDS))

    def test_a_section_that_the_linker_moves(self):
        program = PROGRAM.replace("func inner", '@section(".apart") func inner')
        self.build(["gcc", "-Wl,--section-start=.apart=0x200000"], program=program)
        self.check_shown(self.gdb(["starti"], COMMANDS))

    def test_riscv_through_the_stub_of_qemu(self):
        self.build(["riscv64-linux-gnu-gcc", "-static"], *RISCV)
        with subprocess.Popen([*QEMU, "-g", "stub", "./a"], cwd=self.folder) as qemu:
            try:
                self.call("sh", "-c", "until [ -S stub ]; do sleep 0.05; done", timeout=60)
                self.check_shown(self.gdb(["target remote stub"], COMMANDS))
            finally:
                qemu.kill()

    def test_inlined_frames(self):
        self.nxc("build", self.write("a.nx", INLINED), "-g")
        self.quiet("readelf", "--debug-dump", "a")
        self.assertRegex(self.gdb(["break trap", "run"], ["backtrace"]),
                         r"in leaf .*at a.nx:3\n#\d +middle .*at a.nx:6\n#\d .* in main.* at a.nx:9\n")

    def test_a_trap_prints_its_calls(self):
        self.write("a.nx", INLINED)
        chain = ("a.nx:3:14: trap: index out of range\n"
                 "  in leaf at a.nx:3:14\n  in middle at a.nx:6:12\n  in main at a.nx:9:12\n")
        for options in (["-O0"], ["-O2"], ["-O0", *RISCV], ["-O2", *RISCV]):
            with self.subTest(options):
                self.assertEqual(self.nxc("run", "a.nx", "-g", *options, status=101).stderr, chain)
        self.assertEqual(self.nxc("run", "a.nx", status=101).stderr, chain.splitlines(True)[0])

    def test_valgrind_names_functions(self):
        self.nxc("build", self.write("a.nx", INLINED), "--cpu", "x86-64")
        self.call("valgrind", "--tool=callgrind", "--callgrind-out-file=profile", "./a", status=101)
        self.assertRegex(self.read("profile"), r"fn=\(\d+\) middle")
