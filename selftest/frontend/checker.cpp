// selftest/frontend/checker.cpp: inference, layout and constants, as the checked program records them.
#include "frontend/frontend.h"
#include "selftest/selftest.h"

using namespace nx;
using namespace nx::front;

namespace {

struct OneFile final : SourceProvider {
  FileContents read_file(const std::string& path) override {
    return {FileContents::Status::Read, R"(
      struct Pair<T> { flag: bool, value: T }
      func pair<T>(value: T) -> Pair<T> { return Pair{flag: true, value: value} }
      const WORDS: [2]u16 = [0x0102, (1 << 100) >> 90]
      var table = Pair{value: WORDS}
      func main() {
          let small: Pair<u8> = pair(1)
          let real = pair(1.5)
          let mask = (1 << small.value) - small.value
          let maybe = if small.flag { None } else { Some(WORDS[..]) }
      })",
            path};
  }
  FileContents read_std(const std::string&) override { return {}; }
};

}  // namespace

int main() {
  OneFile provider;
  SourceMap sources;
  Diagnostics diagnostics;
  const std::unique_ptr<Program> program =
      check_program({.path = "test.nx", .entry = Entry::Main, .with_runtime = false}, provider, sources, diagnostics);
  fmt::print(stderr, "{}", render_diagnostics(diagnostics, sources));
  NX_EXPECT(program != nullptr);

  std::string types;
  for (const Local& local : program->instances[program->main].body.locals)
    types += type_name(*program, local.type) + " ";
  NX_EXPECT(types == "Pair<u8> Pair<f64> u8 Option<[]const u16> ");
  NX_EXPECT(program->instances.size() == 3);

  const ConstantImage image =
      constant_image(program->types, program->constants, program->variables[VariableId(0)].initializer);
  NX_EXPECT(image.bytes == (std::vector<u8>{0, 0, 2, 1, 0, 4}));
}
