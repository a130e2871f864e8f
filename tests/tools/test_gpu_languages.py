"""Every kernel under each GPU language's own compilers, and the support matrix against what nxc really does."""
import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from common import IS_FULL, NXC, ROOT, ToolTest

TARGETS = ("wgsl", "spirv", "glsl", "ptx", "cuda", "opencl", "metal")
WITHOUT_F64 = ("wgsl", "metal")
DECLARATIONS = ROOT / "tests/gpu"
CASES = sorted(ROOT.glob("tests/cases/gpu/*.nx"))
PROGRAMS = [*CASES, *sorted(ROOT.glob("tests/cases/gpu_f64/*.nx")), ROOT / "tests/gpu/doubles.nx"]
CLANG = {
    "opencl": ["-x", "cl", "-cl-std=CL2.0", "-target", "spir64"],
    "cuda": ["-x", "cuda", "--cuda-device-only", "--cuda-gpu-arch=sm_75", "--cuda-path=/nonexistent", "-nocudainc",
             "-nocudalib", "-include", DECLARATIONS / "cuda.cuh"],
    "metal": ["-x", "c++", "-std=c++14", "-Wno-unknown-attributes", "-I", DECLARATIONS / "metal"],
}
NVIDIA_PATH = os.pathsep.join([os.environ["PATH"], str(ROOT / ".tools/cuda/bin"), "/usr/local/cuda/bin"])

SCALARS = ("bool", "i8", "i16", "i32", "u32", "i64", "f32", "f64")
MEMORY = "struct Memory { " + ", ".join(f"{name}s: [4]{name}" for name in (*SCALARS, "u8", "u16", "u64")) + " }\n"
# Only stages have these, and the library is the way to a texture.
STAGE_CALLS = {
    "__texture_sample": "image.sample(blend, vec2(x, x)).x",
    "__texture_sample_level": "image.sample_level(blend, vec2(x, x), 0).x",
    "__texture_load": "image.load(1, 2).x",
    "__texture_size": "image.width() as f32",
    "__dpdx": "__dpdx(x)",
    "__dpdy": "__dpdy(x)",
}
STAGE = """import "std/graphics.nx"
import "std/linear.nx"
@fragment
func paint(_info: FragmentInfo, x: f32, image: Texture, blend: Sampler) -> f32 { return x + CALL }
"""


def statement_for(row, kind):
    """Calls the intrinsic on values in `m`, and adds its result to one."""
    def operand(position, pattern):
        pattern = pattern.replace("T", kind)
        if pattern == "ptr":
            return f"&m.u8s[{position}]"
        return f"&m.{pattern[1:]}s[{position}]" if pattern[0] == "*" else f"m.{pattern}s[{position}]"

    call = f"{row['builtin']}({', '.join(operand(i, item['type']) for i, item in enumerate(row['operands']))})"
    result = row["result"].replace("T", kind)
    # Arithmetic, since an f64 that is only moved needs no f64.
    start = "m.f64s[1] *= 3; " if kind == "f64" else ""
    return start + (f"m.{result}s[3] {'^=' if result == 'bool' else '+='} {call}" if result != "void" else call)


def kernel_of(name, statements):
    lines = "".join(f"    if choice == {i} {{ {statement} }}\n" for i, statement in enumerate(statements))
    return f"@kernel(4)\nfunc {name}(all: []Memory, choice: u32) {{\n    let m = &all[__gpu_thread_id_x()]\n{lines}}}\n"


def intrinsic_forms():
    """A statement, or None for one of a stage, with its row and its group of the matrix."""
    rows = json.loads(subprocess.run([NXC, "ops", "--json"], capture_output=True, check=True).stdout)
    assert all(row["gpu_support"] for row in rows if row["builtin"] and row["targets"]["gpu"] == "yes")
    return [(None if row["builtin"] in STAGE_CALLS else statement_for(row, kind), row["builtin"], group)
            for row in rows if row["builtin"] for group in row["gpu_support"] for kind in group["types"] or [""]]


class Matrix(ToolTest):
    def test_the_page_is_current(self):
        self.assertEqual(self.nxc("ops", "--gpu", "--markdown").stdout, (ROOT / "docs/gpu-support.md").read_text(),
                         "run `make docs`")

    def test_the_list_tells_the_three_apart(self):
        text = self.nxc("ops").stdout
        self.assertTrue(text.endswith(self.nxc("ops", "--gpu").stdout))
        self.assertRegex(text, r"\n__gpu_match_any +subgroups +emulated +emulated +emulated +native +native ")
        self.assertRegex(text, r"\nFFMA +f64 +refused +emulated +emulated +native +native +native +refused +f64\n")

    def test_what_is_refused_says_where_and_how_to_fix_it(self):
        refused = 0
        for statement, name, group in intrinsic_forms():
            for target in TARGETS:
                is_refused = group["targets"][target] == "refused"
                if statement is not None and not is_refused:
                    continue
                source = MEMORY + kernel_of("k", [statement]) if statement else STAGE.replace("CALL", STAGE_CALLS[name])
                with self.subTest(target=target, source=source):
                    done = self.nxc("check", "--target", target, self.write("a.nx", source), status=int(is_refused))
                    if is_refused:
                        self.assertRegex(done.stderr, r"(?s)a\.nx:\d+:\d+: error: (this uses f64|a stage).*\nFix: ")
                        refused += 1
        self.assertGreater(refused, 40)

    def test_the_rest_compiles_and_needs_what_the_matrix_says(self):
        for target in TARGETS:
            forms = [(statement, group["device_needs"]) for statement, _, group in intrinsic_forms()
                     if statement and group["targets"][target] != "refused"]
            source = MEMORY + "".join(kernel_of(f"k{i}", [statement]) for i, (statement, _) in enumerate(forms))
            header = self.nxc("build", "--target", target, "--emit", "header", self.write("a.nx", source)).stdout
            kernels = {kernel["name"]: kernel for kernel in json.loads(header)["kernels"]}
            self.assertGreater(len(kernels), 100)
            for i, (statement, needs) in enumerate(forms):
                found = kernels[f"k{i}"]
                self.assertEqual((found["usesSubgroups"], found["usesF64"]), ("subgroups" in needs, "f64" in needs),
                                 f"{target}: {statement}")


class Validators(ToolTest):
    """On the kernels of every case, of std/ and of `nxc conform`, and on every intrinsic in each of its types."""
    outputs: Path

    @classmethod
    def setUpClass(cls):
        cls.outputs = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="nxc-test-")))
        programs = list(PROGRAMS)
        for name, wants_f64 in (("intrinsics", False), ("intrinsics_f64", True)):
            statements = [statement for statement, _, group in intrinsic_forms()
                          if statement and ("f64" in group["device_needs"]) == wants_f64]
            # Else no thread would get past it.
            statements.sort(key=lambda statement: "__gpu_exit" in statement)
            programs.append(cls.outputs / f"{name}.nx")
            programs[-1].write_text(MEMORY + kernel_of("k", statements) +
                                    "func main() { var all: [4]Memory; launch(k, 1, all, 0) }\n")
        subprocess.run([os.environ["WRITE_KERNELS"], cls.outputs, *programs], check=True)

    def files(self, target):
        found = sorted(self.outputs.glob(f"*.{target}"))
        # Those with f64 are left out where the language has none.
        self.assertEqual(len(found), len(CASES) + 2 if target in WITHOUT_F64 else len(PROGRAMS) + 4)
        return found

    def nvidia_tool(self, name):
        tool = shutil.which(name, path=NVIDIA_PATH)
        if tool is None:
            self.skipTest(f"{name} is not installed, and neither Debian nor npm has it")
        return tool

    def test_every_kernel_of_the_library_is_among_them(self):
        library = "".join(file.read_text() for file in ROOT.glob("runtime/std/**/*.nx"))
        names = re.findall(r"^@kernel.*\s+func (\w+)", library, re.M)
        self.assertTrue(names)
        entries = " ".join(re.findall(r"\.entry (\S+)\(", "".join(file.read_text() for file in self.files("ptx"))))
        for name in names:
            self.assertIn(name.strip("_"), entries, "launch it from a program in tests/cases/gpu")

    def test_tint_accepts_wgsl(self):
        self.call("node", DECLARATIONS / "validate.mjs", *self.files("wgsl"))

    def test_spirv_val_accepts_spirv(self):
        for file in self.files("spirv"):
            with self.subTest(file.name):
                self.assertEqual(self.quiet("spirv-val", "--target-env", "vulkan1.1", file), "")
                text = self.quiet("spirv-dis", "--raw-id", file)
                self.assertIn("; Version: 1.3", text)
                # Drivers differ on these for negative operands.
                self.assertNotRegex(text, "OpSRem|OpSMod")

    def test_glslang_accepts_glsl(self):
        # `--device vulkan-glsl` compiles the others for its own tests.
        for file in (file for file in self.files("glsl") if IS_FULL or file.stem.startswith("intrinsics")):
            for kernel in re.findall(r"NX_KERNEL == (\d+)", file.read_text()):
                with self.subTest(f"{file.name} {kernel}"):
                    self.quiet("glslangValidator", "--target-env", "vulkan1.1", "-S", "comp", f"-DNX_KERNEL={kernel}",
                               file, "-o", "out.spv")
                    self.quiet("spirv-val", "--target-env", "vulkan1.1", "out.spv")

    def test_clang_accepts_the_c_family(self):
        self.assertIn("sub_group_ballot(", (self.outputs / "intrinsics.opencl").read_text())
        for target, options in CLANG.items():
            with self.subTest(target):
                self.quiet("clang", *options, "-fsyntax-only", "-Werror", *self.files(target))

    def test_ptxas_accepts_ptx(self):
        ptxas = self.nvidia_tool("ptxas")
        self.nxc("build", "--target", "ptx", ROOT / "bench/gpu/cuda/kernels.nx", "-o", "bench.ptx")
        for file in [*self.files("ptx"), self.folder / "bench.ptx"]:
            with self.subTest(file.name):
                self.quiet(ptxas, "-arch=sm_75", "-O3" if IS_FULL else "-O0", file, "-o", "out.cubin")

    def test_nvcc_and_nvrtc_accept_cuda(self):
        nvcc = Path(self.nvidia_tool("nvcc")).resolve()
        library = nvcc.parents[1] / "lib64"
        if not (library / "libnvrtc.so").exists():
            self.skipTest("this nvcc is not that of a whole CUDA toolkit, which neither Debian nor npm has")
        # These have constants that hold addresses, and every spelling.
        quick = ("doubles", "intrinsics")
        for file in (file for file in self.files("cuda") if IS_FULL or file.stem in quick):
            with self.subTest(file.name):
                self.quiet(nvcc, "-x", "cu", "-arch=sm_75", "--ptx", file, "-o", "out.ptx")
                self.call("python3", DECLARATIONS / "nvrtc.py", file, env={"LD_LIBRARY_PATH": str(library)})
