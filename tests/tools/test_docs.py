"""Runs the code blocks of the README and the docs, each page in a folder of its own.

| the fence says | the block is |
|---|---|
| a language and a file name | saved under that name, for later blocks; Nx is checked too |
| `nx` | checked, and run if it has a `main` |
| `nxir` | parsed |
| `sh`, `js` | run |
| `console` | run: each line after `$ `, whose output must be the lines that follow |
| `sh long` | only parsed: it builds the project, takes minutes, or needs a download or a GPU |
| `text`, `cpp` | output, a drawing or a piece of the compiler's own source |
"""
import os
import re
import shutil

from common import NXC, ROOT, ToolTest


class Docs(ToolTest):
    def shell(self, script):
        env = {"PATH": f"{NXC.parent}:{os.environ['PATH']}", "PREFIX": str(self.prefix), "HOME": os.environ["HOME"]}
        return self.call("bash", "-e", "-c", "exec 2>&1\n" + script, env=env, timeout=120).stdout

    def run_block(self, language, name, text):
        if name == "long":
            self.call("bash", "-n", self.write("block.sh", text))
        elif language == "nx":
            self.call(NXC, "run" if not name and "func main" in text else "check", self.write(name or "block.nx", text))
        elif name:
            self.write(name, text)
        elif language == "nxir":
            self.nxc("opt", self.write("block.nxir", text))
        elif language == "js":
            self.call("node", self.write("block.mjs", text))
        elif language == "sh":
            self.shell(text)
        elif language == "console":
            for command, output in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
                self.assertEqual(self.shell(command), output, command)
        else:
            self.assertIn(language, ("text", "cpp"), "the fence names no known language")

    def test_every_block(self):
        self.prefix = self.folder / "prefix"
        self.call("cmake", "--install", NXC.parent, "--prefix", self.prefix)
        for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
            self.setUp()
            shutil.copytree(ROOT / "examples", self.folder / "examples")
            shutil.copy(ROOT / "README.md", self.folder)
            (self.folder / "node_modules").symlink_to(ROOT / "node_modules")
            (self.folder / "build").symlink_to(NXC.parent)
            for language, name, text in re.findall(r"^```(\w*) ?(\S*)\n(.*?)^```$", page.read_text(), re.M | re.S):
                with self.subTest(page=page.name, block=text[:60]):
                    self.run_block(language, name, text)

    def test_every_link(self):
        for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
            for target in re.findall(r"\]\((?!https?:)([\w./-]+)[^)]*\)", re.sub(r"`[^`\n]*`", "", page.read_text())):
                self.assertTrue((page.parent / target).exists(), f"{page.name} links to {target}")
