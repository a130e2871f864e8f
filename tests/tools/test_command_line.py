"""Usage, wrong files, and the forms of a diagnostic."""
import json
import os
import pty
import subprocess

from common import HELLO, NXC, ROOT, ToolTest


class Usage(ToolTest):
    def test_help_has_examples_and_version_a_number(self):
        self.assertIn("nxc run hello.nx", self.nxc("--help").stdout)
        self.assertRegex(self.nxc("--version").stdout, r"^nxc \d+\.\d+\.\d+\n$")

    def test_wrong_usage_exits_2(self):
        self.write("a.nx", HELLO)
        for words in ([], ["walk"], ["run"], ["run", "a.nx", "-O7"], ["run", "a.nx", "--target", "z80"],
                      ["run", "a.nx", "--cpu", "x86-64,+warp"], ["build", "a.nx", "--emit", "pdf"],
                      ["run", "a.nx", "--dump-after", "nothing"], ["run", "a.nx", "b.nx"]):
            with self.subTest(words):
                self.assertIn("error:", self.nxc(*words, status=2).stderr)

    def test_options_stand_anywhere_and_take_either_spelling(self):
        self.write("a.nx", HELLO)
        for words in (["-O0", "a.nx"], ["a.nx", "--cpu=x86-64"], ["-j", "2", "a.nx"], ["a.nx", "-j=2", "-I=."]):
            self.assertEqual(self.nxc("run", *words).stdout, "hello\n")

    def test_filter_picks_tests(self):
        self.write("a.nx", 'test "good one" { assert(true) }\ntest "bad one" { assert(false) }\n')
        self.assertIn("1 passed, 1 failed", self.nxc("test", "a.nx", status=1).stdout)
        self.assertIn("1 passed, 0 failed", self.nxc("test", "a.nx", "--filter", "good").stdout)

    def test_completions_work_in_bash(self):
        self.write("nxc.bash", self.nxc("manual", "bash").stdout)
        script = 'source nxc.bash; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _nxc; echo "${COMPREPLY[@]}"'
        for words, wanted in ((["bu"], "build"), (["build", "--dep"], "--depfile"), (["build", "--emit", "o"], "obj")):
            self.assertEqual(self.quiet("bash", "-c", script, "-", "nxc", *words), wanted + "\n")

    def test_generated_pages_are_current(self):
        self.assertEqual(self.nxc("ops", "--markdown").stdout, (ROOT / "docs/opcodes.md").read_text(),
                         "run `make docs`")
        self.assertEqual(self.nxc("doc", "--std").stdout, (ROOT / "docs/std.md").read_text(), "run `make docs`")

    def test_opcodes_as_json(self):
        rows = {row["name"]: row for row in json.loads(self.nxc("ops", "--json").stdout)}
        self.assertEqual(rows["ADD"]["number"], 1)
        self.assertIn("commutative", rows["ADD"]["laws"])

    def test_the_layer_check_can_fail(self):
        self.write("ir/a.h", '#include "support/b.h"\n')
        self.call(ROOT / "scripts/check-layers", self.folder)
        self.write("ir/a.h", '#include "opt/b.h"\n')
        self.assertIn("ir/a.h", self.call(ROOT / "scripts/check-layers", self.folder, status=1).stderr)


class WrongInput(ToolTest):
    def test_each_kind_names_its_cause(self):
        (self.folder / "folder.nx").mkdir()
        os.mkfifo(self.folder / "pipe.nx")
        for name, cause in (
            ("missing.nx", "no such file"),
            ("folder.nx", "folder"),
            ("pipe.nx", "pipe"),
            (self.write("empty.nx", ""), "empty"),
            (self.write("binary.nx", b"\x7fELF\2\1\1\0\0\0\xff\xfe"), "binary"),
            (self.write("string.nx", 'func main() { println("hello) }\n'), "string"),
        ):
            for command in ("run", "build"):
                with self.subTest(name=name, command=command):
                    self.assertRegex(self.nxc(command, name, status=1, timeout=20).stderr, f"error: .*{cause}")

    def test_text_ir_without_a_routine_that_it_needs(self):
        self.write("a.nxir", 'nxir 1\ntarget "x86_64-linux" features="+sse2"\n'
                   "func @f(%x: f64) -> f64 export {\nb0:\n%y: f64 = ffma %x, %x, %x\nreturn %y\n}\n")
        self.assertIn("fma_f64", self.nxc("build", "a.nxir", "--emit", "obj", status=1).stderr)


class Diagnostics(ToolTest):
    WRONG = "func main() {\n    let count = 1\n    _ = cuont\n}\n"

    def on_terminal(self, **env):
        reader, writer = pty.openpty()
        env = {"PATH": os.environ["PATH"], "TERM": "xterm", **env}
        subprocess.run([NXC, "check", self.write("a.nx", self.WRONG)], cwd=self.folder, env=env, stderr=writer)
        text = os.read(reader, 4096)
        os.close(reader)
        os.close(writer)
        return text

    def test_colour_is_for_terminals(self):
        self.assertIn(b"\x1b[", self.on_terminal())
        self.assertNotIn(b"\x1b[", self.on_terminal(NO_COLOR="1"))
        self.assertNotIn("\x1b[", self.nxc("check", "a.nx", status=1).stderr)

    def test_json(self):
        error = json.loads(self.nxc("check", "--diagnostics=json", self.write("a.nx", self.WRONG), status=1).stderr)
        self.assertEqual([error[key] for key in ("severity", "file", "line", "column", "end_column")],
                         ["error", "a.nx", 3, 9, 14])
        self.assertIn("count", error["fix"])


class Outputs(ToolTest):
    def test_the_bytes_do_not_depend_on_threads(self):
        self.call(ROOT / "bench/gen-large", "--lines", "3000", "--seed", "2", ".")
        for jobs in ("1", "4"):
            self.nxc("build", "large.nx", "-j", jobs, "-o", jobs)
        self.assertEqual((self.folder / "1").read_bytes(), (self.folder / "4").read_bytes())
