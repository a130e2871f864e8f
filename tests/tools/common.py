"""What the tests of the tools share. Each test runs nxc as a user would, in a folder of its own."""
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NXC = Path(os.environ["NXC"]).resolve()
IS_FULL = os.environ.get("NX_TEST_FULL") == "1"
SANITIZER = os.environ.get("NX_SANITIZE", "")
# A program that uses a sanitized libnx brings the sanitizer's runtime.
LIBNX_CC = ["clang", f"-fsanitize={SANITIZER}", "-fsanitize-link-c++-runtime", "-lstdc++"] if SANITIZER else ["gcc"]
HELLO = 'func main() { println("hello") }\n'
STRICT_C = ["-Wall", "-Wextra", "-Werror"]
RISCV = ["--target", "riscv64-linux"]
WASI = ["--target", "wasm32-wasi"]
GPU_LANGUAGES = ["wgsl", "spirv", "glsl", "ptx", "opencl", "cuda", "metal"]
QEMU = ["qemu-riscv64", "-L", "/usr/riscv64-linux-gnu", "-cpu", "rv64,v=true,vext_spec=v1.0"]


class ToolTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="nxc-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def read(self, name):
        return (self.folder / name).read_bytes().decode()

    def listing(self):
        return sorted(path.name for path in self.folder.iterdir())

    def call(self, *command, status=0, env=None, timeout=300, **options):
        """Runs a program, and checks its exit status unless that is None."""
        options.setdefault("stdout", subprocess.PIPE)
        done = subprocess.run([str(word) for word in command], cwd=self.folder, env={**os.environ, **(env or {})},
                              stderr=subprocess.PIPE, text=True, errors="replace", timeout=timeout, **options)
        if status is not None:
            self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}{done.stderr}")
        return done

    def quiet(self, *command):
        """Runs a program that must succeed without a warning, and gives its output."""
        done = self.call(*command)
        self.assertEqual(done.stderr, "", command)
        return done.stdout

    def nxc(self, *words, **options):
        return self.call(NXC, *words, **options)

    def in_editor(self, name, **options):
        """Opens a file in the language server, and gives the diagnostics that it publishes for that file."""
        uri = (self.folder / name).as_uri()
        document = {"uri": uri, "languageId": "nx", "version": 1, "text": self.read(name)}
        messages = [{"id": 1, "method": "initialize", "params": {"capabilities": {}}},
                    {"method": "textDocument/didOpen", "params": {"textDocument": document}},
                    {"id": 2, "method": "shutdown"}, {"method": "exit"}]
        framed = "".join(f"Content-Length: {len(text)}\r\n\r\n{text}" for text in map(json.dumps, messages))
        answers = re.split(r"Content-Length: \d+\s+", self.nxc("lsp", input=framed, **options).stdout)[1:]
        notices = [json.loads(answer).get("params", {}) for answer in answers]
        return [notice["diagnostics"] for notice in notices if notice.get("uri") == uri][-1]

    def compile_with_libnx(self, source):
        folder = NXC.parent
        self.quiet(*LIBNX_CC, *STRICT_C, source, f"-I{ROOT}/tools/libnx", f"-L{folder}", f"-Wl,-rpath,{folder}",
                   "-lnx", "-pthread", "-o", "user")
