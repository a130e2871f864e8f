"""`nxc fmt`."""
import shutil

from common import ROOT, ToolTest

UNTIDY = """

import   "std/mem.nx"
struct  Pair < A , B >{ a:A,b : B }



@ noinline
func f< T >( xs:[ ] const T,p : * const * u8,
g:func( i64 )->[ 2 ]T )->Option< Option<T> >
{

\tlet q:Option<i64>=Some( - 1 )// one
  let longer=Pair<i64,i64> { a : 1 , b : xs . len*-2 }  // two
if xs.len<3&&!( * p==null ){return None}
  for i in 0 .. xs[ 1 .. ].len step 2
{
      _=g( i )[ 0 ]   /* kept */ ;
  }
  if true {
  }
  else
  {
// inside
{ }
  }
let sum=1+
2
    + & &q as i64
return None

}"""

TIDY = """import "std/mem.nx"
struct Pair<A, B> { a: A, b: B }

@noinline
func f<T>(xs: []const T, p: *const *u8,
    g: func(i64) -> [2]T) -> Option<Option<T>> {
    let q: Option<i64> = Some(-1)                      // one
    let longer = Pair<i64, i64>{a: 1, b: xs.len * -2}  // two
    if xs.len < 3 && !(*p == null) { return None }
    for i in 0..xs[1..].len step 2 {
        _ = g(i)[0] /* kept */;
    }
    if true {
    } else {
        // inside
        {}
    }
    let sum = 1 +
        2
        + & &q as i64
    return None
}
"""


class Format(ToolTest):
    def test_one_style_from_any_line_ends(self):
        for mark, end in (("", "\n"), ("\ufeff", "\r\n"), ("", "\r")):
            self.nxc("fmt", self.write("a.nx", mark + UNTIDY.replace("\n", end)))
            self.assertEqual(self.read("a.nx"), TIDY)

    def test_check_changes_nothing(self):
        self.assertIn("a.nx:1:1: error", self.nxc("fmt", "--check", self.write("a.nx", UNTIDY), status=1).stderr)
        self.assertEqual(self.read("a.nx"), UNTIDY)
        self.nxc("fmt", "--check", self.write("a.nx", TIDY))

    def test_a_file_with_syntax_errors_stays(self):
        self.assertIn("a.nx:1:", self.nxc("fmt", self.write("a.nx", "func  f( {\n"), status=1).stderr)
        self.assertEqual(self.read("a.nx"), "func  f( {\n")

    def test_the_mode_and_a_link_stay(self):
        path = self.folder / self.write("a.nx", UNTIDY)
        path.chmod(0o751)
        (self.folder / "link.nx").symlink_to("a.nx")
        self.nxc("fmt", "link.nx")
        self.assertEqual((self.read("a.nx"), path.stat().st_mode & 0o777), (TIDY, 0o751))
        self.assertEqual(self.listing(), ["a.nx", "link.nx"])

    def test_it_is_idempotent_on_the_odd_cases(self):
        for kind in ("language", "pitfalls", "intrinsics"):
            shutil.copytree(ROOT / "tests/cases" / kind, self.folder / kind)
        files = sorted(self.folder.rglob("*.nx"))
        self.assertGreater(len(files), 100)
        self.nxc("fmt", *files)
        self.nxc("fmt", "--check", *files)

    def test_the_repository_is_formatted(self):
        # The cases and benchmark programs keep their layout, which some of them test.
        folders = ("runtime", "examples", "selfhost", "tests/oracles", "tests/vectors", "tests/tools")
        self.nxc("fmt", "--check", *(path for folder in folders for path in (ROOT / folder).rglob("*.nx")))
