"""Usage, wrong files, and outputs that must never be half written."""
import json
import os
import pty
import resource
import signal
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
            (self.write("wide.nx", HELLO.encode("utf-16")), "UTF-16"),
            (self.write("latin.nx", b"// caf\xe9\n" + HELLO.encode()), "UTF-8"),
            (self.write("string.nx", 'func main() { println("hello) }\n'), "string"),
            (self.write("quotes.nx", "func main() { println(\u201chello\u201d) }\n"), "quot"),
            (self.write("space.nx", "func\u00a0main() {}\n"), "space"),
            (self.write("bidi.nx", "// \u202e\n" + HELLO), "bidirectional"),
            (self.write("device.nx", 'import "/dev/zero"\n' + HELLO), "device"),
        ):
            for command in ("run", "build"):
                with self.subTest(name=name, command=command):
                    self.assertRegex(self.nxc(command, name, status=1, timeout=20).stderr, f"error: .*{cause}")

    def test_text_ir_without_a_routine_that_it_needs(self):
        self.write("a.nxir", 'nxir 1\ntarget "x86_64-linux" features="+sse2"\n'
                   "func @f(%x: f64) -> f64 export {\nb0:\n%y: f64 = ffma %x, %x, %x\nreturn %y\n}\n")
        self.assertIn("fma_f64", self.nxc("build", "a.nxir", "--emit", "obj", status=1).stderr)

    def test_files_as_people_save_them(self):
        library = "// café ☕\nfunc at(xs: []const i64, i: i64) -> i64 {\n\treturn xs[i]\n}"
        program = '#!/usr/bin/env nxc\nimport "l\'ib é.nx"\nfunc main() {\n\tprintln("né")\n\t_ = at([1], 1)\n}'
        for mark, end in (("", "\n"), ("\ufeff", "\r\n"), ("", "\r"), ("", "\r\n")):
            with self.subTest(mark=mark, end=end):
                self.write("a b/l'ib é.nx", mark + library.replace("\n", end))
                self.write('a b/"main".nx', mark + program.replace("\n", end, 3))
                done = self.nxc("run", 'a b/"main".nx', status=101)
                self.assertEqual(done.stdout, "né\n")
                self.assertRegex(done.stderr, r"^a b/l'ib é.nx:3:11: trap: ")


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
    def setUp(self):
        super().setUp()
        self.write("a.nx", HELLO)

    def test_an_unwritable_output_names_the_cause(self):
        for output, cause in (("no/such/out", "no such file"), (".", "folder"), ("/dev/full", "no space")):
            self.assertRegex(self.nxc("build", "a.nx", "-o", output, status=1).stderr, f"cannot write .*{cause}")

    def test_an_input_is_never_overwritten(self):
        self.write("b.nx", 'import "a.nx"\nfunc main() {}\n')
        (self.folder / "link").symlink_to("a.nx")
        for output in ("b.nx", "./a.nx", "link"):
            self.assertIn("one of the inputs", self.nxc("build", "b.nx", "-o", output, status=1).stderr)
        self.assertEqual(self.read("a.nx"), HELLO)

    def test_a_failure_leaves_the_old_output_and_nothing_else(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

        self.write("out", "old")
        self.nxc("build", self.write("b.nx", "func main( {"), "-o", "out", status=1)
        self.assertIn("too large", self.nxc("build", "a.nx", "-o", "out", status=1, preexec_fn=limit_file_size).stderr)
        self.assertEqual(self.read("out"), "old")
        self.assertEqual(self.listing(), ["a.nx", "b.nx", "out"])

    def test_no_segment_is_writable_and_executable(self):
        for emit in ("exe", "shared"):
            self.nxc("build", "a.nx", "--emit", emit, "-o", "out")
            segments = self.quiet("readelf", "-lW", "out")
            self.assertRegex(segments, r"GNU_STACK .* RW ")
            self.assertNotIn("RWE", segments)

    def test_the_bytes_do_not_depend_on_threads(self):
        self.call(ROOT / "bench/gen-large", "--lines", "3000", "--seed", "2", ".")
        for jobs in ("1", "4"):
            self.nxc("build", "large.nx", "-j", jobs, "-o", jobs)
        self.assertEqual((self.folder / "1").read_bytes(), (self.folder / "4").read_bytes())

    def test_make_rebuilds_when_an_import_changes(self):
        self.write("odd $#/n.nx", "const N = 1\n")
        self.write("b.nx", 'import "odd $#/n.nx"\nfunc main() { println("{}", N) }\n')
        self.write("Makefile", f"b: b.nx\n\t{NXC} build b.nx -o b --depfile b.d\n-include b.d\n")
        self.call("make")
        self.call("make", "-q")
        self.write("odd $#/n.nx", "const N = 2\n")
        os.utime(self.folder / "b", (1, 1))
        os.utime(self.folder / "b.nx", (0, 0))
        self.call("make")
        self.assertEqual(self.quiet("./b"), "2\n")

    def test_the_page_of_passes_keeps_names_as_text(self):
        self.write("b.nx", "@noinline func id<T>(x: T) -> T { return x }\nfunc main() -> i64 { return id(1) }\n")
        page = self.nxc("build", "b.nx", "--emit", "html", "--function", "id<i64>").stdout
        self.assertIn("<summary>load</summary><svg", page)
        self.assertIn("id&#60;i64&#62;", page)
        self.assertNotIn("<i64>", page)
        self.assertIn("main", self.nxc("build", "b.nx", "--emit", "html", "--function", "mian", status=1).stderr)
