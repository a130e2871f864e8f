#!/usr/bin/env python3
"""test_vulkan.py NXC: what SPIR-V modules declare, and how `--device vulkan` chooses a device or fails."""
import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

NXC = sys.argv.pop(1)

PROGRAM = """
@kernel(4)
func fill(out: []u32) {
    out[__gpu_thread_id_x()] = VALUE
}

func main() {
    var out: [4]u32
    launch(fill, 1, out)
    println("{}", out[3])
}
"""
WITH_F64 = "sqrt(out[__gpu_thread_id_x()] as f64 + 26) as u32"


def call(*command: str | Path, **variables: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=120)


class Vulkan(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def program(self, value: str = "7", declarations: str = "") -> Path:
        path = self.folder / "main.nx"
        path.write_text(declarations + PROGRAM.replace("VALUE", value))
        return path

    def validated(self, source: Path, *options: str) -> str:
        module = self.folder / "module.spv"
        built = call(NXC, "build", "--target", "spirv", *options, source, "-o", module)
        self.assertEqual(built.returncode, 0, built.stderr)
        verdict = call("spirv-val", "--target-env", "vulkan1.1", module)
        self.assertEqual((verdict.returncode, verdict.stdout + verdict.stderr), (0, ""))
        return call("spirv-dis", module).stdout

    def assert_refused(self, done: subprocess.CompletedProcess[str], words: str) -> None:
        self.assertEqual((done.returncode, done.stdout), (1, ""), done.stderr)
        self.assertIn(words, done.stderr)
        self.assertIn("Fix:", done.stderr)

    def test_only_the_capabilities_in_use(self) -> None:
        needs: dict[str, list[str]] = {
            "7": [],
            "__gpu_lane_id()": [""],
            "__subgroup_add(3 as u32)": ["", "Arithmetic"],
            "__subgroup_shuffle(__gpu_thread_id_x(), 1)": ["", "Shuffle"],
        }
        for value, wanted in needs.items():
            found = re.findall(r"OpCapability (\w+)", self.validated(self.program(value)))
            self.assertEqual(found, ["Shader"] + ["GroupNonUniform" + name for name in wanted])
        found = re.findall(r"OpCapability (\w+)", self.validated(self.program(WITH_F64)))
        self.assertEqual(found, ["Shader", "Float64"])

    def test_lanes_that_share_an_arm_share_its_selector(self) -> None:
        """Only then does Vulkan promise that they are active together."""
        pick = """func pick(x: u32) -> u32 {
            match x { 10, 13 => { return ARM } 11 => { return x / 3 } _ => { return 0 } }
        }"""
        for arm, wanted in (("__gpu_lane_mask() as u32", ["1", "2"]), ("1000 / (x - 12)", ["10", "11", "13"])):
            listing = self.validated(self.program("pick(out[0])", pick.replace("ARM", arm)), "-O1")
            self.assertEqual(re.findall(r" (\d+) %", " ".join(re.findall(r"OpSwitch .*", listing))), wanted)

    def test_f64_chooses_a_device_that_has_it(self) -> None:
        command = (NXC, "run", "--device", "vulkan", str(self.program(WITH_F64)))
        self.assertEqual(call(*command).stdout, "5\n")
        done = call(*command, NX_VULKAN_DEVICE="SwiftShader")
        if "none has `SwiftShader`" in done.stderr:
            self.skipTest("this machine has a GPU, so SwiftShader is not offered")
        self.assert_refused(done, "needs f64")

    def test_a_constant_beyond_an_instruction(self) -> None:
        table = "const TABLE: [70000]u32 = [" + ", ".join(map(str, range(70000))) + "]\n"
        done = call(NXC, "build", "--target", "spirv", self.program("TABLE[out[0]]", table), "-o", self.folder / "out")
        self.assert_refused(done, "bytes that SPIR-V allows")

    def test_a_listed_device_can_be_chosen(self) -> None:
        names = re.findall(r"^vulkan +(.*): ", call(NXC, "devices").stdout, re.M)
        self.assertTrue(names)
        for name in names:
            done = call(NXC, "run", "--device", "vulkan", self.program(), NX_VULKAN_DEVICE=name)
            self.assertEqual((done.returncode, done.stdout), (0, "7\n"), done.stderr)

    def test_long_loops_run_to_their_end(self) -> None:
        spin = "func spin(n: u32) -> u32 {\n    var x: u32 = 1\n    for i in 0..n { x = x * 3 + i }\n    return x\n}\n"
        source = self.program("spin(out[__gpu_thread_id_x()] + 100000)", spin)
        done = call(NXC, "run", "--device", "vulkan", source)
        self.assertEqual((done.stdout, done.stderr), (call(NXC, "run", source).stdout, ""))
        self.assertRegex(done.stdout, r"^\d+\n$")

    def test_no_driver(self) -> None:
        missing = str(self.folder / "missing.json")
        done = call(NXC, "run", "--device", "vulkan", self.program(), VK_DRIVER_FILES=missing, VK_ICD_FILENAMES=missing)
        self.assert_refused(done, "cannot open a Vulkan device: no driver was found")

    def test_no_such_device(self) -> None:
        done = call(NXC, "run", "--device", "vulkan", self.program(), NX_VULKAN_DEVICE="abacus")
        self.assert_refused(done, "none has `abacus` in its name")

    def test_too_much_shared_memory(self) -> None:
        source = self.program("cells[out[0]]", "@shared var cells: [40000]u32\n")
        self.assert_refused(call(NXC, "run", "--device", "vulkan", source), "160000 bytes of shared memory")

    def test_no_memory(self) -> None:
        source = self.folder / "large.nx"
        source.write_text('import "std/gpu.nx"\n' + PROGRAM.replace("VALUE", "7").replace(
            "launch(fill, 1, out)", "launch(fill, 1, make_buffer<u32>(1 << 30).slice())"))
        done = call(NXC, "run", "--device", "vulkan", source, NX_VULKAN_DEVICE="SwiftShader")
        if "none has `SwiftShader`" in done.stderr:
            self.skipTest("this machine has a GPU, which may well have that much memory")
        self.assertEqual(done.returncode, 101, done.stderr)
        self.assertIn("cannot allocate 4294967296 bytes for a buffer: the device is out of memory", done.stderr)

    def test_glslang_is_missing_or_refuses(self) -> None:
        command = (NXC, "run", "--device", "vulkan-glsl", str(self.program()))
        self.assert_refused(call(*command, PATH=str(self.folder)), "`glslangValidator` is not installed")
        tool = self.folder / "glslangValidator"
        tool.write_text("#!/bin/sh\necho a complaint\nexit 2\n")
        tool.chmod(0o755)
        self.assert_refused(call(*command, PATH=str(self.folder)), "refuses the kernels: a complaint")


if __name__ == "__main__":
    unittest.main()
