// tests/unit/text_ir_test.cpp: whole programs, with their runtime, come back from text IR as they were.
#include <gtest/gtest.h>

#include <filesystem>

#include "driver/build.h"
#include "driver/files.h"
#include "driver/isolated_run.h"
#include "ir/text/text.h"

namespace nx {
namespace {

std::string contents_of(std::filesystem::path path, const char* extension) {
  return DiskSources().read_file(path.replace_extension(extension)).bytes;
}

void expect_round_trip(const std::filesystem::path& path, u32 level) {
  SCOPED_TRACE(fmt::format("{} at -O{}", path.string(), level));
  Compilation original{{.path = path, .level = level, .jobs = 1}};
  ASSERT_EQ(apply_cpu(original.options.target, ""), "");
  DiskSources disk;
  ASSERT_TRUE(load_for_output(original, disk, Emit::Ir)) << take_report(original);
  const std::string text = build_output(original, Emit::Ir).value();

  Compilation parsed;
  parsed.bodies = parse_ir(parsed.sources.add("text.nxir", text), parsed.diagnostics);
  ASSERT_NE(parsed.bodies, nullptr) << take_report(parsed);
  EXPECT_EQ(run_named_passes(parsed, {}), text);

  const ChildResult run = run_isolated(original.options, Engine::Compiled, [&](Compilation& child) {
    child.bodies = std::move(parsed.bodies);
    return true;
  });
  EXPECT_NE(run.output.find(contents_of(path, ".out")), std::string::npos) << run.output;
}

TEST(TextIr, HoldsWholePrograms) {
  u32 count = 0;
  for (const std::filesystem::path& path : std::filesystem::directory_iterator("tests/cases/language")) {
    // The others need input, arguments or C.
    const std::string source = contents_of(path, ".nx");
    if (path.extension() != ".out" || path.stem() == "std_os" || source.find("// args:") != std::string::npos ||
        source.find("extern ") != std::string::npos)
      continue;
    for (const u32 level : {0, 2}) expect_round_trip(std::filesystem::path(path).replace_extension(".nx"), level);
    ++count;
  }
  EXPECT_GT(count, 30U);
}

}  // namespace
}  // namespace nx
