"""The devices `opencl` and `cuda`."""
from pathlib import Path

from common import NXC, ROOT, ToolTest

CASES = [*sorted(ROOT.glob("tests/cases/gpu/*.nx")), *sorted(ROOT.glob("tests/cases/gpu_f64/*.nx"))]
WITH_F64 = ROOT / "tests/gpu/doubles.nx"
FILL = """
@kernel(4)
func fill(out: []u32) { out[__gpu_thread_id_x()] = 7 }

func main() {
    var out: [4]u32
    launch(fill, 1, out)
    println("{}", out[3])
}
"""


class Devices(ToolTest):
    def run_case(self, case, device):
        self.call(ROOT / "tests/run-cases", NXC, case, "--", "--device", device)

    def test_opencl_runs_each_case_or_lacks_its_subgroups(self):
        for case in CASES:
            with self.subTest(case.name):
                judged = self.call(ROOT / "tests/run-cases", NXC, case, "--", "--device", "opencl", status=None)
                if judged.returncode == 0:
                    continue
                self.assertRegex(case.read_text(), r"__subgroup_|__gpu_\w*lane", judged.stdout)
                done = self.nxc("run", "--device", "opencl", case, status=1)
                self.assertRegex(done.stderr, r"(?s)it has no subgroups.*Fix: ")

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
