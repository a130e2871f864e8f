#!/usr/bin/env python3
"""tools.py NXC: RISC-V output as the GNU tools and QEMU see it, firmware options, the runner, and very large code."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

NXC = str(Path(sys.argv.pop(1)).resolve())
LINUX = ["--target", "riscv64-linux"]
BOARD = ["--target", "riscv64-none"]
CPU = ["-cpu", "rv64,v=true,vext_spec=v1.0"]
VIRT = ["qemu-system-riscv64", *CPU, *"-M virt -bios none -nodefaults -display none -serial stdio".split()]
OTHER_BOARD = [*BOARD, "tests/riscv/other_board.nx", "--load-address", "0x80200000", "--memory-size", "256K"]


def call(*command: str | Path, env: dict[str, str] | None = None) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120, env=env)


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.program = self.folder / "program"

    def output_of(self, *command: str | Path) -> str:
        done = call(*command)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def source(self, text: str) -> Path:
        path = self.folder / "source.nx"
        path.write_text(text, encoding="utf-8")
        return path

    def assert_fails(self, status: int, message: str, *arguments: str | Path) -> None:
        done = call(NXC, *arguments)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn(message, done.stderr)

    def build_with_gnu(self, source: str | Path, *options: str) -> None:
        self.output_of(NXC, "build", *LINUX, *options, source, "--emit", "asm", "-o", self.folder / "a.s")
        self.output_of("riscv64-linux-gnu-as", self.folder / "a.s", "-o", self.folder / "a.o")
        self.output_of("riscv64-linux-gnu-ld", self.folder / "a.o", "-o", self.program)


class GnuTools(Case):
    def test_assembly_runs(self) -> None:
        for name in ("language/match_integers", "language/vectors", "intrinsics/threads"):
            source = Path("tests/cases", name + ".nx")
            self.build_with_gnu(source)
            self.assertEqual(self.output_of("qemu-riscv64", *CPU, self.program), source.with_suffix(".out").read_text())

    def test_objdump_knows_the_extensions(self) -> None:
        self.output_of(NXC, "build", *LINUX, "bench/riscv/dots.nx", "-o", self.program)
        listing = self.output_of("riscv64-linux-gnu-objdump", "-d", self.program)
        self.assertIn("vwredsum.vs", listing)
        self.assertNotIn(".4byte", listing)

    def test_plain_rv64g_has_only_full_size_instructions(self) -> None:
        self.output_of(NXC, "build", *LINUX, "--cpu", "rv64g", "tests/cases/language/vectors.nx", "-o", self.program)
        self.output_of("qemu-riscv64", "-cpu", "rv64,c=false,zba=false,zbb=false,zbc=false,zbs=false", self.program)

    def test_the_header_admits_compressed_code_from_one_function(self) -> None:
        source = self.source('@cpu("+c") export func f() {}\n')
        self.output_of(NXC, "build", *LINUX, "--cpu", "rv64g", source, "--emit", "obj", "-o", self.program)
        self.assertIn("RVC", self.output_of("riscv64-linux-gnu-readelf", "-h", self.program))

    def test_object_follows_the_c_abi(self) -> None:
        self.output_of(NXC, "build", *LINUX, "tests/riscv/abi.nx", "--emit", "obj", "-o", self.folder / "a.o")
        self.assertIn(".text.report", self.output_of("riscv64-linux-gnu-objdump", "-h", self.folder / "a.o"))
        inputs = ["tests/riscv/abi.c", str(self.folder / "a.o")]
        self.output_of("riscv64-linux-gnu-gcc", "-O2", "-static", *inputs, "-o", self.program)
        self.assertEqual(self.output_of("qemu-riscv64", *CPU, self.program), f"{2**40 + 65796} 1.50 1\n106 120.0 42\n")


class LargeCode(Case):
    def test_branches_and_calls_beyond_a_mebibyte(self) -> None:
        # An export stands between the entry point and the runtime that it calls.
        filler = "__volatile_store(&cell, __volatile_load(&cell) + 100001)\n"
        source = self.source(
            "var cell: i64\n@noinline func early() { cell += 1 }\n"
            f"@noinline export func big(rounds: i64) {{\nfor i in 0..rounds {{\nif i == 1 {{\n{filler * 300}}}\n"
            f"if i == 2 {{\n{filler * 50000}}}\nearly()\n}}\n}}\n"
            '@noinline func late() { println("{}", cell) }\n'
            "func main() {\nearly()\nbig(__opaque(4))\nlate()\n}\n"
        )
        self.output_of(NXC, "build", *LINUX, "-O0", source, "-o", self.program)
        self.assertGreater(self.program.stat().st_size, 1 << 20)
        self.assertEqual(self.output_of("qemu-riscv64", *CPU, self.program), f"{50300 * 100001 + 5}\n")


class Firmware(Case):
    def test_examples(self) -> None:
        beats = "".join(f"beat {number}\n" for number in range(1, 6))
        printed = self.output_of(NXC, "run", *BOARD, "examples/timer.nx")
        self.assertEqual(printed, beats + "at least 50 ms have passed: true\n")
        for options in (["-O0"], ["--vlen", "1024"], ["--cpu", "rv64gc"]):
            results = self.output_of(NXC, "run", *BOARD, *options, "examples/scheduler.nx")
            self.assertEqual(results, "task 1: 333833500.0000\ntask 2: 7.4855\ntask 3: 18018000.0000\n")

    def test_images_boot_without_the_runner(self) -> None:
        source = self.source('func main() -> i64 {\nprintln("out")\neprintln("err")\nreturn 3\n}\n')
        for emit in ("exe", "bin"):
            self.output_of(NXC, "build", *BOARD, source, "--emit", emit, "-o", self.program)
            done = call(*VIRT, "-smp", "2", "-kernel", self.program)
            self.assertEqual((done.returncode, done.stdout), (3, "out\nerr\n"))

    def test_other_board(self) -> None:
        pinned = "--section-start=.pinned=0x80208000"
        self.output_of(NXC, "build", *OTHER_BOARD, pinned, "--emit", "bin", "-o", self.program)
        with self.program.open("ab") as image:
            image.write(b"\xAA" * 60000)  # real memory does not start as zeros
        done = call(*VIRT, "-device", f"loader,file={self.program},addr=0x80200000,cpu-num=0")
        self.assertEqual((done.returncode, done.stdout), (5, "SUM 9 AT 80208000\n"))

    def test_sections_are_named_in_the_file(self) -> None:
        self.output_of(NXC, "build", *OTHER_BOARD, "-o", self.program)
        self.assertRegex(self.output_of("riscv64-linux-gnu-objdump", "-t", self.program), r"F \.text\.fast\s+\w+ total")

    def test_wrong_boards(self) -> None:
        build = ["build", "-o", str(self.program)]
        self.assert_fails(1, "the board has 16384", *build, *OTHER_BOARD, "--memory-size", "16K")
        self.assert_fails(1, "other code reaches", *build, *OTHER_BOARD, "--section-start", ".pinned=0x80200010")
        self.assert_fails(1, "no function", *build, *OTHER_BOARD, "--section-start", ".other=0x80208000")
        self.assert_fails(2, "outside", *build, *OTHER_BOARD, "--section-start", ".pinned=0x1000")
        self.assert_fails(2, "multiple of 4096", *build, *OTHER_BOARD, "--load-address", "0x")
        self.assert_fails(2, "for riscv64-none", *build, *OTHER_BOARD, *LINUX)
        self.assert_fails(1, "is not for", *build, *LINUX, "--emit", "bin", "tests/cases/language/vectors.nx")
        self.assert_fails(2, "unknown extension `zbq`", *build, *OTHER_BOARD, "--cpu", "rv64gc_zbq")
        self.assert_fails(1, "no memory at", "run", *OTHER_BOARD, "--load-address", "0x20000000")
        self.assertFalse(self.program.exists())


class Runner(Case):
    def test_streams_stay_apart(self) -> None:
        source = self.source('func main() {\nprint("a")\neprint("b")\nprintln("c")\n}\n')
        for options in (LINUX, BOARD, [*BOARD, "--interp"]):
            done = call(NXC, "run", *options, source)
            self.assertEqual((done.returncode, done.stdout, done.stderr), (0, "ac\n", "b"))

    def test_missing_qemu_names_its_package(self) -> None:
        for options, package in ((LINUX, "qemu-user"), (BOARD, "qemu-system-misc")):
            done = call(NXC, "run", *options, self.source("func main() {}\n"), env={"PATH": str(self.folder)})
            self.assertEqual(done.returncode, 1)
            self.assertIn(package, done.stderr)

    def test_no_process_outlives_it(self) -> None:
        source = self.source('func main() {\nprintln("up")\nwhile true { __wfi() }\n}\n')
        with subprocess.Popen([NXC, "run", *BOARD, source], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as nxc:
            assert nxc.stdout
            self.assertEqual(nxc.stdout.readline(), b"up\n")
            (qemu,) = Path(f"/proc/{nxc.pid}/task/{nxc.pid}/children").read_text().split()
            os.kill(nxc.pid, signal.SIGKILL)

        def is_alive() -> bool:
            try:
                return not re.search(r"\) [ZX] ", Path(f"/proc/{qemu}/stat").read_text())
            except OSError:
                return False

        deadline = time.monotonic() + 30
        while is_alive() and time.monotonic() < deadline:
            time.sleep(0.05)
        self.assertFalse(is_alive())


if __name__ == "__main__":
    unittest.main()
