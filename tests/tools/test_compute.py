"""OpenCL C, CUDA C, Metal and PTX under other compilers, and the devices `opencl` and `cuda`."""
import os
import shutil
from pathlib import Path

from common import IS_FULL, NXC, ROOT, ToolTest

CASES = sorted((ROOT / "tests/cases/gpu").glob("*.nx"))
WITH_F64 = ROOT / "tests/gpu/doubles.nx"
DECLARATIONS = ROOT / "tests/gpu"
FILL = """
@kernel(4)
func fill(out: []u32) { out[__gpu_thread_id_x()] = 7 }

func main() {
    var out: [4]u32
    launch(fill, 1, out)
    println("{}", out[3])
}
"""


class Languages(ToolTest):
    def build_all(self, target, *more):
        """Gives the code of every case that has a kernel which is not generic."""
        outputs = []
        for case in [*CASES, *more]:
            done = self.nxc("build", "--target", target, case, "-o", f"{case.stem}.{target}", status=None)
            if "a generic one needs a plain kernel" not in done.stderr:
                self.assertEqual(done.returncode, 0, done.stderr)
                outputs.append(f"{case.stem}.{target}")
        self.assertGreater(len(outputs), len(CASES) // 2)
        return outputs

    def test_clang_accepts_opencl(self):
        self.quiet("clang", "-x", "cl", "-cl-std=CL2.0", "-target", "spir64", "-fsyntax-only", "-Werror",
                   *self.build_all("opencl"))

    def test_clang_accepts_cuda(self):
        self.quiet("clang", "-x", "cuda", "--cuda-device-only", "--cuda-gpu-arch=sm_75", "--cuda-path=/nonexistent",
                   "-nocudainc", "-nocudalib", "-fsyntax-only", "-Werror", "-include", DECLARATIONS / "cuda.cuh",
                   *self.build_all("cuda", WITH_F64))

    def test_clang_accepts_metal_as_cpp(self):
        self.quiet("clang", "-x", "c++", "-std=c++14", "-fsyntax-only", "-Werror", "-Wno-unknown-attributes",
                   "-I", DECLARATIONS / "metal", *self.build_all("metal"))

    def test_ptxas_accepts_ptx(self):
        outputs = self.build_all("ptx", WITH_F64, ROOT / "bench/gpu/cuda/kernels.nx")
        ptxas = shutil.which("ptxas", path=os.pathsep.join([os.environ["PATH"], str(ROOT / ".tools/cuda/bin")]))
        if ptxas is None or not IS_FULL:
            self.skipTest("ptxas is not in Debian; `make test-full` takes it from conda-forge if micromamba is here")
        for output in outputs:
            self.quiet(ptxas, "-arch=sm_75", output, "-o", "/dev/null")

    def test_f64_is_refused_where_memory_is_words(self):
        for target in ("opencl", "metal"):
            self.assertRegex(self.nxc("build", "--target", target, WITH_F64, status=1).stderr, r"(?s)f64.*Fix: ")


class Devices(ToolTest):
    def run_case(self, case, device):
        self.call(ROOT / "tests/run-cases", NXC, case, "--", "--device", device)

    def test_opencl_runs_each_case_or_lacks_its_subgroups(self):
        quick = ("atomics_bits_and_swaps", "integers_8_and_16", "pitfall_barriers", "subgroup_votes",
                 "trap_out_of_bounds")
        for case in CASES if IS_FULL else [case for case in CASES if case.stem in quick]:
            with self.subTest(case.name):
                done = self.nxc("run", "--device", "opencl", case, status=None)
                if "it has no subgroups" not in done.stderr:
                    self.run_case(case, "opencl")
                    continue
                self.assertEqual(done.returncode, 1)
                self.assertIn("Fix: ", done.stderr)
                self.nxc("build", "--target", "opencl", case, "-o", "refused.cl")
                self.assertIn("sub_group", self.read("refused.cl"))

    def test_opencl_conforms(self):
        self.nxc("conform", "--device", "opencl", *([] if IS_FULL else ["div_s", "gpu_atomic_min_s"]), timeout=1000)

    def test_opencl_without_a_device(self):
        self.write("fill.nx", FILL)
        for env in ({"OCL_ICD_VENDORS": str(self.folder)}, {"NX_OPENCL_DEVICE": "no such name"}):
            done = self.nxc("run", "--device", "opencl", "fill.nx", env=env, status=1)
            self.assertRegex(done.stderr, r"(?s)cannot open a device for OpenCL.*Fix: ")

    def test_cuda_without_a_device(self):
        done = self.nxc("run", "--device", "cuda", self.write("fill.nx", FILL), env={"CUDA_VISIBLE_DEVICES": ""},
                        status=1)
        self.assertRegex(done.stderr, r"(?s)cannot open a device for CUDA.*Fix: ")

    def test_cuda_runs_each_case(self):
        if not Path("/dev/nvidiactl").exists():
            self.skipTest("there is no NVIDIA GPU")
        for case in [*CASES, WITH_F64]:
            with self.subTest(case.name):
                self.run_case(case, "cuda")
        self.nxc("conform", "--device", "cuda")
