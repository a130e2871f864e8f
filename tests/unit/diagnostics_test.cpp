// tests/unit/diagnostics_test.cpp: every message of the front end has an example, which reports that and no more.
// Most are in tests/diagnostics/. Those here are too long or too odd for a file.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <sstream>

#include "frontend/frontend.h"

namespace nx {
namespace diagnostics_test {

using namespace std::string_literals;
using Findings = std::multiset<std::pair<u32, std::string>>;  // lines and codes

std::string contents_of(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

// The program "main.nx" is in memory, and imports "self.nx" as a second copy of itself.
struct TestSources final : SourceProvider {
  std::string text;

  FileContents read_file(const std::string& path) override {
    if (path == "main.nx" || path == "self.nx") return {FileContents::Status::Read, text, path};
    if (!std::filesystem::exists(path)) return {.problem = "there is no such file"};
    return {FileContents::Status::Read, contents_of(path), path};
  }
  FileContents read_std(const std::string& path) override { return read_file("runtime/" + path); }
};

struct Checked {
  SourceMap sources;
  Diagnostics diagnostics;
  std::unique_ptr<front::Program> program;

  Checked(FrontendOptions options, std::string text) {
    TestSources provider;
    provider.text = std::move(text);
    options.with_runtime = false;
    program = check_program(options, provider, sources, diagnostics);
  }
};

Findings findings_of(const FrontendOptions& options, std::string text = "") {
  const Checked checked(options, std::move(text));
  Findings findings;
  for (const Diagnostic& found : checked.diagnostics.all()) {
    findings.emplace(checked.sources[found.span.file].locate(found.span.begin).line, found.code);
  }
  return findings;
}

Findings marks_of(const std::string& path) {
  Findings marks;
  std::istringstream lines(contents_of(path));
  u32 number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    const size_t mark = line.find("//! ");
    std::istringstream codes(mark == std::string::npos ? "" : line.substr(mark + 4));
    for (std::string code; codes >> code;) marks.emplace(number, code);
  }
  return marks;
}

std::vector<std::string> example_files() {
  std::vector<std::string> paths;
  for (const auto& entry : std::filesystem::directory_iterator("tests/diagnostics")) {
    if (entry.path().extension() == ".nx") paths.push_back(entry.path());
  }
  return paths;
}

// `{0}` is the number of the copy, and `{1}` the next one.
std::string repeated(std::string_view format, u32 count) {
  std::string text;
  for (u32 copy = 0; copy < count; ++copy) text += fmt::format(fmt::runtime(format), copy, copy + 1);
  return text;
}

// Each row tests one more bool than the last decides.
std::string exponential_match() {
  constexpr u32 kWidth = 40;
  std::string text = "enum E { V(" + repeated("bool, ", 2 * kWidth) + ") } func f(e: E) { match e {";
  for (u32 row = 0; row < kWidth; ++row) {
    const std::string half = repeated("_, ", row) + "true, " + repeated("_, ", kWidth - 1 - row);
    text += fmt::format(" V({0}{0}) => {{}}", half);
  }
  return text + " _ => {} } }";
}

std::vector<std::pair<std::string, std::string>> example_texts() {
  return {
      {"wide-encoding",
       "\xFF\xFE"
       "f\0u\0n\0c\0"s},
      {"binary-file",
       "\x7F"
       "ELF\2\1\1\0\0\0\xFF"s},
      {"invalid-utf8", "// caf\xE9\n"},
      {"bidirectional-control", "// \xE2\x80\xAE\n"},  // NOLINT(misc-misleading-bidirectional)
      {"odd-space",
       "const\xC2\xA0"
       "A = 1"},
      {"unterminated-comment", "/* /* */"},
      {"token-too-long", "const A = \"" + std::string(size_t{1} << 23, 'x') + "\""},
      {"nested-too-deep", "const A = " + repeated("(", 100'000)},
      {"nested-too-deep", "func f() " + repeated("{{", 100'000) + repeated("}}", 100'000)},
      {"nested-too-deep", "var a: " + repeated("*", 100'000) + "u8"},
      {"nested-too-deep", "struct S0 {} " + repeated("struct S{1} {{ s: S{0} }} ", 10'000)},
      {"chain-too-long", "const A = 1" + repeated(" as i64", 100'000)},
      {"exported-twice", "import \"self.nx\" as other; export func f() {}"},
      {"depends-too-deep", repeated("struct S{0} {{ s: S{1} }} ", 10'000) + "struct S10000 {}"},
      {"instantiation-too-deep", "func f<T>(x: T) { f(&x) } func g() { f(1) }"},
      {"instantiation-too-deep", "struct S<T> { next: *S<S<T>> } var s: S<u8>"},
      {"too-many-instances", "func f<T>() { f<*T>(); f<[]T>() } func g() { f<u8>() }"},
      {"instances-too-large",
       "func f<T>() { f<*T>(); f<[]T>(); when false { " + repeated("f();", 1000) + "} } func g() { f<u8>() }"},
      {"too-many-type-parameters", "func f<" + repeated("T{0}, ", 2000) + ">() {}"},
      {"match-too-complex", exponential_match()},
  };
}

TEST(Diagnostics, FilesReportWhatTheyMark) {
  for (const std::string& path : example_files()) {
    EXPECT_EQ(findings_of({.path = path, .warnings = true}), marks_of(path)) << path;
  }
}

TEST(Diagnostics, OddAndHugeTextsGetOneMessage) {
  for (const auto& [code, text] : example_texts()) {
    EXPECT_EQ(findings_of({.path = "main.nx"}, text), (Findings{{1, code}})) << text.substr(0, 60);
  }
  EXPECT_EQ(findings_of({.path = "main.nx", .entry = Entry::Main}), (Findings{{1, "empty-file"}}));
  EXPECT_EQ(findings_of({.path = "main.nx", .entry = Entry::Main}, "func f() {}"), (Findings{{1, "no-main"}}));
  const FrontendOptions board{.path = "main.nx", .target = {Arch::Riscv, System::None}};
  EXPECT_EQ(findings_of(board, "@interrupt func f(code: i64) {}"), (Findings{{1, "bad-interrupt"}}));
  const FrontendOptions without_system{.path = "main.nx", .target = {Arch::Wasm, System::None}};
  EXPECT_TRUE(findings_of(without_system, R"(import "std/os.nx"; func f() { _ = read_file("a") })")
                  .contains({1, "needs-system"}));
}

TEST(Diagnostics, LongChainsAreNotNesting) {
  const std::string texts[] = {
      "func f(x: u8) -> u8 { return 1" + repeated(" + (1 << x)", 40'000) + " }",
      "func f(x: i64) { " + repeated("if x == {0} {{}} else ", 10'000) + "{} }",
      "func f(x: i64) { match x { " + repeated("0..{1} => {{}} ", 10'000) + "_ => {} } }",
      repeated("const C{0} = C{1} + 1; ", 20'000) + "const C20000 = 0",
      repeated("func f{0}() {{ f{1}() }} ", 20'000) + "func f20000() {}",
  };
  for (const std::string& text : texts)
    EXPECT_EQ(findings_of({.path = "main.nx"}, text), Findings()) << text.substr(0, 60);
}

TEST(Diagnostics, EveryMessageHasAnExample) {
  // The first needs eight million names; the others are in a test above.
  std::set<std::string> shown{"too-many-names", "bad-interrupt", "empty-file", "no-main", "needs-system"};
  for (const auto& example : example_texts()) shown.insert(example.first);
  for (const std::string& path : example_files()) {
    for (const auto& mark : marks_of(path)) shown.insert(mark.second);
  }
  const std::string messages = contents_of("frontend/messages.h") + contents_of("support/messages.h");
  for (size_t at = messages.find("Message k"); at != std::string::npos; at = messages.find("Message k", at + 1)) {
    const size_t start = messages.find('"', at) + 1;
    const std::string code = messages.substr(start, messages.find('"', start) - start);
    EXPECT_TRUE(shown.contains(code)) << code << " needs an example in tests/diagnostics/";
  }
}

TEST(Diagnostics, ShowTheInstantiationAndTheNearestName) {
  const Checked checked({.path = "main.nx"},
                        "func twice<T>(x: T) -> T { return x + x }\nfunc f() { _ = twice(true); twise(1) }");
  const std::string text = render_diagnostics(checked.diagnostics, checked.sources);
  EXPECT_NE(text.find("main.nx:2:16: note: in `twice<bool>`, which is instantiated here"), std::string::npos) << text;
  EXPECT_NE(text.find("Fix: did you mean `twice`?"), std::string::npos) << text;
}

TEST(Diagnostics, PointToTheMethodThatWasMeant) {
  const Checked checked({.path = "main.nx"},
                        "import \"std/list.nx\"\nfunc f(list: List<u8>) { _ = list.len; _ = list[0] }");
  const std::string text = render_diagnostics(checked.diagnostics, checked.sources);
  EXPECT_NE(text.find("Fix: to call it, write `len(...)`"), std::string::npos) << text;
  EXPECT_NE(text.find("Fix: write `.items()` after it"), std::string::npos) << text;
}

TEST(Diagnostics, TranslateTheHabitsOfOtherLanguages) {
  const std::pair<std::string, std::string> examples[] = {
      {"i++", "`+= 1`"},
      {"let mut i = 0", "`var`"},
      {"_ = Option::None", "write `.`"},
      {"_ = p->x", "write `.`"},
      {"_ = c ? 1 : 2", "`if condition"},
      {"if a and b {}", "`&&`"},
      {"if a {} elif b {}", "`else if`"},
      {"println!(1)", "no `!`"},
      {"var p: &i64", "`*T`"},
      {"var a: i64[4]", "`[N]T`"},
      {"_ = (1, 2)", "no tuples"},
      {"_ = func() {}", "no closures"},
      {"if P{}.x {}", "parentheses"},
  };
  for (const auto& [statement, advice] : examples) {
    const Checked checked({.path = "main.nx"}, "func f() { " + statement + " }");
    ASSERT_TRUE(checked.diagnostics.has_errors()) << statement;
    EXPECT_NE(sorted_diagnostics(checked.diagnostics)[0]->fix.find(advice), std::string::npos) << statement;
  }
}

TEST(Index, CoversBrokenAndUninstantiatedCode) {
  const std::string text =
      "struct Box<T> { item: T\n func get(self: Box<T>) -> T { return self.item } }\n"
      "func f(count: i64) { _ = count\n let b = ( }";
  front::Index index;
  const Checked checked({.path = "main.nx", .index = &index}, text);
  ASSERT_NE(index.failed_program, nullptr);
  std::map<size_t, front::Reference> by_offset;
  for (const front::Reference& reference : index.references) by_offset[reference.use.begin] = reference;
  for (const auto& [name, type] : {std::pair("item", "T"), std::pair("count", "i64")}) {
    const front::Reference use = by_offset.at(text.rfind(name));
    EXPECT_EQ(use.declaration.begin, text.find(name));
    EXPECT_EQ(type_name(*index.failed_program, use.type), type);
  }
}

}  // namespace diagnostics_test
}  // namespace nx
