"""The hosts of `vulkan`, `cuda` and `opencl`, under `nxc run` and in built programs, on real and on mock drivers."""
import functools
import re
import shutil
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

from common import NXC, ROOT, STRICT_C, ToolTest

HOSTS = ROOT / "tests/hosts"
PROGRAM = HOSTS / "launches.nx"
CUDA_HEADER = Path("/usr/local/cuda/include/cuda.h")
LIBRARIES = {"vulkan": "libvulkan.so.1", "cuda": "libcuda.so.1", "opencl": "libOpenCL.so.1"}
# For each argument of the program: its exit status, and what it prints after that argument.
RESULTS = {
    "copy": (0, "801\n"),
    "buffer": (0, "1000\n20 27 1020 120\n"),
    "trap": (101, ""),
    "tall": (0, "39200140000\n"),
    "threads": (0, "210 1470\n"),
    "exit": (7, ""),
}
TRAP = r"launches\.nx:10:\d+: trap: index out of range: in thread 2 of block 1\n$"
LIBRARY = """
@kernel(4)
func add(items: []u32, count: i64, amount: u32) {
    let i = __gpu_thread_id_x() as i64
    if i < count { items[i] += amount }
}

export func add_five(items: *u32) { launch(add, 1, items[0..2], 2, 5) }
"""
LIBRARY_USER = """
void add_five(unsigned* items);
int main(void) {
  unsigned items[] = {1, 2};
  add_five(items);
  return items[0] * items[1];
}
"""


def setUpModule():
    global BUILT
    BUILT = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory(prefix="nxc-test-")))


@functools.cache
def mock_folder(device):
    (BUILT / device).mkdir()
    subprocess.run(["cc", *STRICT_C, "-shared", "-fPIC", HOSTS / f"{device}.c", "-o", LIBRARIES[device]],
                   cwd=BUILT / device, check=True)
    return BUILT / device


@functools.cache
def executable(device):
    subprocess.run([NXC, "build", "--device", device, PROGRAM, "-o", BUILT / f"on-{device}"], check=True)
    return BUILT / f"on-{device}"


def run_command(device, mode, *options):
    return [NXC, "run", "--device", device, *options, PROGRAM, "--", mode]


def both_commands(device, mode):
    return [run_command(device, mode), [executable(device), mode]]


class HostTest(ToolTest):
    def check_result(self, command, env=None):
        mode = command[-1]
        with self.subTest(command=command):
            done = self.call(*command, env=env, status=RESULTS[mode][0])
            self.assertEqual(done.stdout, f"{mode}\n{RESULTS[mode][1]}")
            self.assertRegex(done.stderr, TRAP if mode == "trap" else "^$")

    def mock(self, device, **more):
        """The environment for a mock driver, with an empty log. Naming Vulkan's drivers keeps SwiftShader out."""
        self.write("calls", "")
        return {"LD_LIBRARY_PATH": str(mock_folder(device)), "MOCK_LOG": str(self.folder / "calls"),
                "VK_DRIVER_FILES": "none", "XDG_CACHE_HOME": str(self.folder / "cache"), **more}

    def count_calls(self, name):
        return self.read("calls").split().count(name)


class RealDrivers(HostTest):
    def test_built_programs(self):
        for device in ("vulkan", "opencl", *(["cuda"] if Path("/dev/nvidiactl").exists() else [])):
            for mode in RESULTS:
                self.check_result([executable(device), mode])

    def test_webgpu(self):
        for mode in ("copy", "buffer", "threads", "exit"):
            self.check_result(run_command("webgpu", mode))

    def test_a_slice_that_takes_several_transfers(self):
        for device in ("vulkan", "webgpu"):
            self.assertEqual(self.call(*run_command(device, "long")).stdout, "long\n10\n")

    def test_large_local_arrays_run_or_are_refused(self):
        self.write("a.nx", """@kernel(64) func k(out: []u32) {
                var large: [60000]u32
                let t = __gpu_thread_id_x()
                large[out[t] + t] = 5
                out[t] = large[out[t] + 1]
            }
            func main() { var out: [64]u32; launch(k, 1, out); print("{} {}", out[0], out[1]) }""")
        for device, env in (("opencl", {}), ("vulkan", {"NX_VULKAN_DEVICE": "SwiftShader"})):
            done = self.nxc("run", "a.nx", "--device", device, env=env, status=None)
            self.assertRegex(f"{done.returncode} {done.stdout}{done.stderr}", "(?s)^0 0 5$|^1 nxc: error: .*\nFix: ")

    def test_text_ir_says_that_it_cannot_launch(self):
        self.nxc("build", PROGRAM, "--emit", "ir", "-o", "a.nxir")
        self.assertIn("text IR holds no kernels", self.nxc("run", "a.nxir", "--", "copy", status=101).stderr)

    def test_every_device_has_a_clock(self):
        for device, *options in (["interp"], ["interp", "--interp"], ["webgpu"], ["vulkan"], ["opencl"]):
            with self.subTest(device):
                done = self.call(*run_command(device, "time", "--time-kernels", *options))
                before, last, both = map(float, done.stdout.split()[1:])
                self.assertTrue(before == 0 < last < both, done.stdout)
                launches, total_ms, *_, name = done.stderr.splitlines()[1].split()
                self.assertEqual((launches, name), ("2", "add"))
                self.assertAlmostEqual(float(total_ms), 1000 * both, places=3)

    def test_every_kind_is_listed(self):
        lines = self.nxc("devices", env={"CUDA_VISIBLE_DEVICES": ""}).stdout.splitlines()
        has_device = {line.split()[0]: line.split()[1] != "none" for line in lines}
        self.assertEqual(has_device, {"interp": True, "webgpu": True, "vulkan": True, "vulkan-glsl": True,
                                      "cuda": False, "cuda-c": False, "opencl": True})


class Building(HostTest):
    def test_a_copied_compiler_gives_the_same_bytes(self):
        shutil.copy(NXC, self.folder / "nxc")
        self.quiet("./nxc", "build", "--device", "cuda", PROGRAM, "-o", "program")
        self.assertEqual((self.folder / "program").read_bytes(), executable("cuda").read_bytes())

    def test_it_needs_only_the_c_and_cpp_libraries(self):
        dynamic = self.quiet("readelf", "-d", executable("vulkan"))
        self.assertLessEqual(set(re.findall(r"\[(\S+)\.so", dynamic)),
                             {"libc", "libm", "libstdc++", "libgcc_s", "ld-linux-x86-64"})
        self.assertNotRegex(dynamic, "RPATH|RUNPATH")

    def test_what_cannot_launch_is_refused(self):
        for options in ([], ["--device", "webgpu"], ["--device", "cuda-c"], ["--emit", "shared"],
                        ["--emit", "obj", "--device", "cuda"], ["--target", "riscv64-linux", "--device", "cuda"]):
            done = self.nxc("build", *options, self.write("a.nx", LIBRARY + "func main() {}\n"), "-o", "out", status=1)
            self.assertRegex(done.stderr, r"(?s)^a\.nx:8:\d+: error: .*launch.*\nFix: ")
        done = self.nxc("build", "--device", "cuda", "a.nx", "-o", "out", env={"PATH": "/nonexistent"}, status=1)
        self.assertRegex(done.stderr, r"needs `cc`.*\nFix: ")
        self.assertEqual(self.listing(), ["a.nx"])

    def test_a_shared_library(self):
        self.quiet(NXC, "build", "--device", "cuda", "--emit", "shared", self.write("add.nx", LIBRARY))
        self.quiet("cc", self.write("user.c", LIBRARY_USER), "./libadd.so", "-o", "user")
        self.assertEqual(self.quiet("nm", "-Dj", "--defined-only", "libadd.so"), "add_five\n")
        self.call("./user", env=self.mock("cuda"), status=42)
        done = self.call("./user", env=self.mock("cuda", MOCK_FAILS="cuInit"), status=101)
        self.assertRegex(done.stderr, r"^add\.nx:8:\d+: trap: .*cannot open a device for CUDA: .*\nFix: ")


class MockDrivers(HostTest):
    def check_error(self, device, env, words):
        """The program does not start."""
        for command in both_commands(device, "copy"):
            with self.subTest(command=command, words=words):
                done = self.call(*command, env=env, status=1)
                self.assertEqual(done.stdout, "")
                self.assertRegex(done.stderr, f"(?s)^(nxc|on-{device}): error: .*{words}")
                self.assertIn("\nFix: ", done.stderr)

    def check_trap(self, device, mode, failing, words):
        for command in both_commands(device, mode):
            with self.subTest(command=command, words=words):
                done = self.call(*command, env=self.mock(device, MOCK_FAILS=failing), status=101)
                self.assertEqual(done.stdout, f"{mode}\n")
                self.assertRegex(done.stderr, rf"\.nx:\d+:\d+: trap: .* on Mock 0: {words}\n$")

    def test_the_cuda_mock_has_nvidias_signatures(self):
        if not CUDA_HEADER.exists():
            self.skipTest("cuda.h is not in Debian")
        self.quiet("cc", *STRICT_C, "-fsyntax-only", "-include", CUDA_HEADER, HOSTS / "cuda.c")

    def test_results(self):
        for device in LIBRARIES:
            for mode in RESULTS:
                for command in both_commands(device, mode):
                    self.check_result(command, self.mock(device))

    def test_times_are_the_devices(self):
        for device in LIBRARIES:
            self.assertEqual(self.call(executable(device), "time", env=self.mock(device)).stdout,
                             "time\n0.000000000 0.001500000 0.003000000\n")
        self.assertEqual(self.call(*run_command("cuda", "time", "--time-kernels"), env=self.mock("cuda")).stderr,
                         "launches    total ms     mean ms    least ms     most ms  kernel\n"
                         "       2      3.0000      1.5000      1.5000      1.5000  add\n")

    def test_launches_share_their_set_up(self):
        """Twenty launches compile once, wait once each, and allocate only the first time."""
        for device, calls in {"vulkan": {"CreateComputePipelines": 1, "QueueSubmit": 20, "AllocateMemory": 4},
                              "cuda": {"cuModuleLoadDataEx": 1, "cuCtxSynchronize": 20, "cuMemAlloc_v2": 2},
                              "opencl": {"clBuildProgram": 1, "clFinish": 20, "clCreateBuffer": 3}}.items():
            self.call(executable(device), "repeat", env=self.mock(device))
            self.assertEqual({name: self.count_calls(name) for name in calls}, calls)

    def test_vulkan_asks_lanes_to_meet_again_where_a_kernel_could_tell(self):
        for case, can_tell in (("lanes_meet_again", True), ("tiled_matmul", False)):
            self.nxc("run", "--device", "vulkan", ROOT / f"tests/cases/gpu/{case}.nx", status=101,
                     env=self.mock("vulkan", MOCK_MODULE="seen.spv"))
            module = (self.folder / "seen.spv").read_bytes()
            extension = struct.pack("<HH32s", 10, 9, b"SPV_KHR_maximal_reconvergence")
            mode = re.search(re.escape(struct.pack("<HH", 16, 3)) + b"...." + struct.pack("<I", 6023), module, re.S)
            self.assertEqual((extension in module, bool(mode)), (can_tell, can_tell))
            # Debian's validator knows the extension's place, but not its mode.
            self.write("rest.spv", module.replace(mode[0], b"") if mode else module)
            self.call("spirv-val", "--target-env", "vulkan1.1", "rest.spv")

    def test_no_driver(self):
        for device, library in LIBRARIES.items():
            self.write(f"{device}/{library}", "")
            self.check_error(device, self.mock(device, LD_LIBRARY_PATH=str(self.folder / device)),
                             f"cannot open a .*{library}")

    def test_a_driver_that_lacks_a_function(self):
        shutil.copy(mock_folder("opencl") / LIBRARIES["opencl"], self.folder / LIBRARIES["cuda"])
        self.check_error("cuda", self.mock("cuda", LD_LIBRARY_PATH=str(self.folder)), "the driver lacks cuInit")

    def test_no_device(self):
        for device, call, words in [("vulkan", "EnumeratePhysicalDevices", "no driver has a device"),
                                    ("cuda", "cuInit", "no CUDA-capable device"),
                                    ("opencl", "clGetDeviceIDs", "no driver has a device")]:
            self.check_error(device, self.mock(device, MOCK_FAILS=call), words)

    def test_a_failed_compile(self):
        for device, call in [("cuda", "cuModuleLoadDataEx"), ("opencl", "clBuildProgram")]:
            self.check_error(device, self.mock(device, MOCK_FAILS=call),
                             "`Mock 0` refuses the kernels: .*the log's first line\n.*and its second\n")
        self.check_trap("vulkan", "copy", "CreateComputePipelines", "cannot compile `add`: .* error -13")

    def test_no_memory(self):
        for device, call in [("vulkan", "CreateDevice"), ("vulkan", "AllocateMemory"),
                             ("cuda", "cuDevicePrimaryCtxRetain"), ("opencl", "clCreateContext")]:
            self.check_error(device, self.mock(device, MOCK_FAILS=call), "out of memory")
        for device in LIBRARIES:
            for mode, purpose in [("large_slice", "`items`"), ("large_buffer", "a buffer")]:
                self.check_trap(device, mode, "", f"cannot allocate 16777216 bytes for {purpose}: .*out of memory")

    def test_a_device_that_fails_in_a_launch(self):
        self.check_trap("vulkan", "copy", "QueueSubmit", "cannot run: the device was lost.*")
        self.check_trap("cuda", "copy", "cuCtxSynchronize", "unspecified launch failure")
        self.check_trap("opencl", "copy", "clEnqueueNDRangeKernel", "the device is out of resources")


class Cache(HostTest):
    LOADS = {"vulkan": "CreatePipelineCacheWithData", "opencl": "clCreateProgramWithBinary"}

    def hits(self, device, *command, **env):
        self.check_result(command or [executable(device), "copy"], self.mock(device, **env))
        return self.count_calls(self.LOADS[device]) == 1

    def test_it_is_keyed_by_driver_and_code(self):
        self.write("other.nx", PROGRAM.read_text().replace("i < count {", "i < count && amount != 12345 {"))
        for device in self.LOADS:
            self.assertEqual([self.hits(device), self.hits(device, *run_command(device, "copy"))], [False, True])
            self.assertFalse(self.hits(device, MOCK_VERSION="2"))
            self.assertFalse(self.hits(device, NXC, "run", "--device", device, "other.nx", "--", "copy"))

    def test_a_damaged_file_is_replaced(self):
        for device, load in self.LOADS.items():
            self.hits(device)
            [entry] = (self.folder / "cache/nxc/kernels").iterdir()
            whole = entry.read_bytes()
            for damaged in (b"", whole[:40], whole[:-1], whole[:-1] + b"?", whole + b"?"):
                entry.write_bytes(damaged)
                self.assertFalse(self.hits(device))
                self.assertEqual(entry.read_bytes(), whole)
            self.assertTrue(self.hits(device, MOCK_FAILS=load), "a driver may refuse what it once gave")
            entry.unlink()

    def test_it_is_in_the_home_if_there_is_one(self):
        home = self.folder / "home"
        for env in ({"HOME": ""}, {"HOME": str(home)}, {"HOME": str(self.folder / "calls")}, {"HOME": "/proc"}):
            self.assertEqual([self.hits("opencl", XDG_CACHE_HOME="relative", **env) for _ in range(2)], [False, False])
        self.assertEqual(self.listing(), ["calls"])
        home.mkdir()
        self.assertEqual([self.hits("opencl", XDG_CACHE_HOME="", HOME=str(home)) for _ in range(2)], [False, True])
        self.assertEqual(len(list((home / ".cache/nxc/kernels").iterdir())), 1)
