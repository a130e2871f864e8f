// tools/nxc/fmt.cpp: `nxc fmt`.
#include "driver/files.h"
#include "driver/messages.h"
#include "driver/outputs.h"
#include "frontend/format/format.h"
#include "tools/nxc/command_line.h"

namespace nx {
namespace {

Span first_difference(const SourceFile& file, std::string_view formatted) {
  const u32 offset = static_cast<u32>(std::ranges::mismatch(file.text(), formatted).in1 - file.text().begin());
  return {file.id(), offset, offset};
}

bool format_in_place(Compilation& compilation, bool only_check) {
  DiskSources disk;
  const SourceFile* file = read_input(compilation, disk);
  if (file == nullptr) return false;
  const std::optional<std::string> formatted = front::format_file(*file, compilation.diagnostics);
  if (!formatted || *formatted == file->text()) return formatted.has_value();
  if (!only_check) return write_output(file->path(), *formatted, FileMode::AsBefore, compilation.diagnostics);
  compilation.diagnostics.error(first_difference(*file, *formatted), messages::kNotFormatted).with_fix("run `nxc fmt`");
  return false;
}

}  // namespace

int command_fmt(const CommandLine& line) {
  return for_each_file(line, [&](Compilation& compilation) { return format_in_place(compilation, line.only_check); });
}

}  // namespace nx
