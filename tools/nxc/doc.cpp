// tools/nxc/doc.cpp: `nxc doc`: a reference page in Markdown, from doc comments.
#include <sstream>

#include "driver/files.h"
#include "driver/outputs.h"
#include "frontend/syntax/documentation.h"
#include "frontend/syntax/parse.h"
#include "runtime/embedded_std.h"
#include "support/utf8.h"
#include "tools/nxc/command_line.h"

namespace nx {
namespace {

using front::NodeId;
using front::NodeKind;
using front::SyntaxTree;

constexpr std::string_view kStdIntroduction = R"(# The standard library

Generated from the doc comments in `runtime/std` by `nxc doc --std`; `make docs` renews it. The library is embedded in
`nxc`: `import "std/mem.nx"` needs no file. A name that stands under `when` exists on some targets only.
)";

std::string on_one_line(std::string text) {
  std::ranges::replace(text, '\n', ' ');
  return text;
}

// The page may well be read on a terminal.
std::string printable_lines(const std::string& text) {
  std::string safe;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) safe += printable(line) + '\n';
  return safe;
}

void describe_all(std::string& page, const SyntaxTree& tree, std::span<const NodeId> declarations, u32 depth);

void describe(std::string& page, const SyntaxTree& tree, NodeId node, u32 depth) {
  const NodeKind kind = tree.kind(node);
  if (kind == NodeKind::When) {
    for (const NodeId part : tree.children(node)) {
      if (tree.kind(part) == NodeKind::Block) describe_all(page, tree, tree.children(part), depth);
    }
    return;
  }
  if (kind == NodeKind::Import || kind == NodeKind::Test) return;
  if (tree.text(node).starts_with('_') || tree.text(node) == "main") return;

  const std::string doc = on_one_line(doc_comment(tree, node));
  const std::string entry =
      fmt::format("{:{}}- `{}`{}{}\n", "", 2 * depth, declaration_heading(tree, node), doc.empty() ? "" : ": ", doc);
  // The branches of a `when` often declare the same thing.
  if (depth == 0 && page.find(entry.substr(0, entry.find('`', 3) + 1)) != std::string::npos) return;
  page += entry;
  if (kind == NodeKind::Struct || kind == NodeKind::Enum) describe_all(page, tree, tree.record_parts(node).members, 1);
}

void describe_all(std::string& page, const SyntaxTree& tree, std::span<const NodeId> declarations, u32 depth) {
  for (const NodeId node : declarations) describe(page, tree, node, depth);
}

std::string describe_file(const SourceFile& file, Diagnostics& diagnostics) {
  front::Names names;
  const SyntaxTree tree = parse_file(file, names, diagnostics);
  if (diagnostics.has_errors()) return "";
  std::string page = fmt::format("\n## `{}`\n\n", printable(file.path()));
  if (const std::string comment = file_comment(tree); !comment.empty()) page += comment + "\n\n";
  describe_all(page, tree, tree.children(tree.root()), 0);
  return page;
}

bool print_page(Compilation& compilation, const std::string& page) {
  return !compilation.diagnostics.has_errors() &&
         write_output("-", printable_lines(page), FileMode::Plain, compilation.diagnostics);
}

bool describe_std(Compilation& compilation) {
  std::string page(kStdIntroduction);
  for (const EmbeddedFile& file : embedded_std_files()) {
    if (file.path.starts_with("std/runtime/")) continue;
    const SourceFile& source = compilation.sources.add(std::string(file.path), std::string(file.text));
    page += describe_file(source, compilation.diagnostics);
  }
  return print_page(compilation, page);
}

}  // namespace

int command_doc(const CommandLine& line) {
  if (line.whole_std) {
    return with_compilation(
        line.options, [](Compilation& compilation) { return describe_std(compilation) ? kSuccess : kInputError; });
  }
  return for_each_file(line, [](Compilation& compilation) {
    DiskSources disk;
    const SourceFile* file = read_input(compilation, disk);
    return file != nullptr && print_page(compilation, describe_file(*file, compilation.diagnostics));
  });
}

}  // namespace nx
