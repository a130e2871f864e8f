"""The compiler on several threads. `make test-thread` runs these under TSan."""
from common import ROOT, ToolTest

LLAMA = "examples/llama/main.nx"
BUILDS = (("selfhost/main.nx",), (LLAMA, "--target", "riscv64-linux", "--verify"), (LLAMA, "--target", "wasm32-wasi"),
          (LLAMA, "-O0", "-g"), (LLAMA, "--emit", "asm", "--remarks", "--time-passes"), (LLAMA, "--emit", "ir"))


class Threads(ToolTest):
    def test_real_programs_get_the_same_bytes(self):
        for source, *options in BUILDS:
            with self.subTest(source=source, options=options):
                for jobs in ("1", "4"):
                    self.nxc("build", ROOT / source, *options, "-j", jobs, "-o", jobs)
                self.assertTrue((self.folder / "1").read_bytes() == (self.folder / "4").read_bytes())

    def test_libnx(self):
        self.nxc("build", self.write("a.nx", "export func seven() -> i64 { return 7 }"), "--emit", "ir", "-o", "a.nxir")
        self.compile_with_libnx(ROOT / "tests/tools/libnx_user.c")
        self.assertEqual(self.quiet("./user", self.read("a.nxir")), "all is well\n")
