"""Files as people save them give the same result, and what is not text gets a message that names the cause."""
import itertools
import re

from common import HELLO, RISCV, WASI, ToolTest

LIBRARY = """/// Café ☕
/// and more.
func at(xs: []const i64, i: i64) -> i64 {
    /* über
       two lines */
    return xs[i]
}
"""
PROGRAM = """// naïve
import "l'ib é.nx"
func main() {
    println("né 😀")
    _ = at([1], 1)
}
"""
TEXT_IR = """// für später
nxir 1
target "x86_64-linux" features="+sse2"

func @"größe"(%x: i64) -> i64 export {
b0:
    %y: i64 = add %x, 1  // ☕
    return %y
}
"""


def with_mixed_ends(text):
    ends = itertools.cycle(["\r\n", "\r", "\r\n", "\n"])
    return re.sub("\n", lambda _: next(ends), text)


# Each keeps every line where it is, and its meaning.
FORMS = {
    "plain": lambda text: text,
    "mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "mixed": with_mixed_ends,
    "tabs": lambda text: text.replace("\n    ", "\n\t"),
    "no final newline": lambda text: text.rstrip("\n"),
    "script": lambda text: "\ufeff#!/usr/bin/env nxc\r\n" + text.split("\n", 1)[1],
}


def spoiled(text, space):
    """Each way to spoil a text: its bytes, the line that is to blame, and the cause. `space` is code with a space."""
    line = text[:text.index(space)].count("\n") + 1
    yield text.encode("utf-16"), 1, "UTF-16"
    yield ("// a\n" + text).encode("utf-16-be"), 1, "UTF-16"
    yield b"\n// caf\xe9\n" + text.encode(), 2, "invalid UTF-8"
    yield "\n// \u202e\n" + text, 2, "bidirectional"
    yield text.replace(space, space.replace(" ", "\u00a0")), line, "no-break space"
    yield text.replace(space, space.replace(" ", " \u201cx\u201d ")), line, "smart quote"


class SameResult(ToolTest):
    MAIN = 'a b/"máin".nx'
    IMPORT = "a b/l'ib é.nx"

    def test_a_program_and_its_import(self):
        for name, form in FORMS.items():
            self.write(self.IMPORT, form(LIBRARY))
            self.write(self.MAIN, form(PROGRAM))
            for options in [[], ["--interp"], RISCV, WASI] if name == "mixed" else [[]]:
                with self.subTest(form=name, options=options):
                    done = self.nxc("run", self.MAIN, *options, status=101)
                    self.assertEqual(done.stdout, "né 😀\n")
                    self.assertRegex(done.stderr, rf"^{self.IMPORT}:6:{11 if name == 'tabs' else 14}: trap: ")

    def test_the_place_of_an_error_in_a_terminal_and_in_an_editor(self):
        self.write(self.IMPORT, with_mixed_ends(LIBRARY))
        for name, form in FORMS.items():
            with self.subTest(name):
                self.write(self.MAIN, form(PROGRAM.replace('"né 😀")', '"né 😀"); _ = missing')))
                column = 23 if name == "tabs" else 26
                self.assertRegex(self.nxc("check", self.MAIN, status=1).stderr, f"^{self.MAIN}:4:{column}: error")
                # An editor counts from 0, and takes two units for the emoji.
                self.assertEqual([found["range"]["start"] for found in self.in_editor(self.MAIN)],
                                 [{"line": 3, "character": column}])

    def test_text_ir(self):
        wanted = self.nxc("opt", self.write("a é.nxir", TEXT_IR)).stdout
        for name, form in FORMS.items():
            with self.subTest(name):
                self.assertEqual(self.nxc("opt", self.write("a é.nxir", form(TEXT_IR))).stdout, wanted)
                self.write("a é.nxir", form(TEXT_IR.replace("%x, 1", "%z, 1")))
                self.assertRegex(self.nxc("check", "a é.nxir", status=1).stderr, r"^a é.nxir:7:\d+: error")

    def test_fmt_and_doc(self):
        page = self.nxc("doc", self.write(self.IMPORT, LIBRARY)).stdout
        self.assertIn("Café ☕ and more.", page)
        for name, form in FORMS.items():
            with self.subTest(name):
                self.write(self.IMPORT, form("// first\n\n" + LIBRARY))
                self.assertIn(page.splitlines()[-1], self.nxc("doc", self.IMPORT).stdout)
                self.nxc("fmt", self.IMPORT)
                first = "#!/usr/bin/env nxc" if name == "script" else "// first"
                wanted = first + "\n\n" + LIBRARY
                # The inside of a comment stays as it was typed.
                self.assertEqual(self.read(self.IMPORT).replace("\t", "    "), wanted)

    def test_a_folder_of_ones_own_named_std(self):
        self.write("std/runtime/mine.nx", "export func twice(x: i64) -> i64 { return 2 * x }\n" + HELLO)
        self.assertEqual(self.nxc("run", "std/runtime/mine.nx").stdout, "hello\n")
        module = self.nxc("build", "std/runtime/mine.nx", "--target=wasm32-none", "--emit=header").stdout
        self.assertIn("'twice'", module)


class NamedCause(ToolTest):
    def expect(self, done, name, line, cause):
        self.assertRegex(done.stderr, rf"(?m)^{name}:{line}:\d+: error: .*{cause}")

    def test_in_source_and_imports(self):
        self.write("main.nx", 'import "a.nx"\n' + HELLO)
        for content, line, cause in spoiled(LIBRARY, "return xs"):
            self.write("a.nx", content)
            before = (self.folder / "a.nx").read_bytes()
            for words in (["check", "a.nx"], ["fmt", "a.nx"], ["doc", "a.nx"], ["run", "main.nx"]):
                with self.subTest(cause=cause, words=words):
                    self.expect(self.nxc(*words, status=1), "a.nx", line, cause)
            self.assertEqual((self.folder / "a.nx").read_bytes(), before)

    def test_in_text_ir(self):
        for content, line, cause in spoiled(TEXT_IR, "return %y"):
            with self.subTest(cause):
                self.expect(self.nxc("opt", self.write("a.nxir", content), status=1), "a.nxir", line, cause)

    def test_in_an_editor(self):
        for content, line, cause in spoiled(LIBRARY, "return xs"):
            with self.subTest(cause):
                # What an editor has open is text already, but an import comes from the disk.
                name = self.write("a.nx", content)
                if isinstance(content, bytes):
                    name = self.write("main.nx", 'import "a.nx"\n' + HELLO)
                self.assertIn(cause, str(self.in_editor(name)))
