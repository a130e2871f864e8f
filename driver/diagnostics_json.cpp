#include "driver/diagnostics_json.h"

#include <nlohmann/json.hpp>

namespace nx {
namespace {

void add_json_place(nlohmann::ordered_json& entry, const SourceMap& sources, Span span) {
  if (!span.file) return;
  const SourceFile& file = sources[span.file];
  const Location begin = file.locate(span.begin);
  const Location end = file.locate(std::max(span.begin, span.end));
  entry["file"] = file.path();
  entry["line"] = begin.line;
  entry["column"] = begin.column;
  entry["end_line"] = end.line;
  entry["end_column"] = end.column;
}

}  // namespace

std::string diagnostics_as_json(const Diagnostics& diagnostics, const SourceMap& sources) {
  std::string lines;
  for (const Diagnostic* diagnostic : sorted_diagnostics(diagnostics)) {
    nlohmann::ordered_json entry;
    entry["severity"] = severity_name(diagnostic->severity);
    entry["code"] = diagnostic->code;
    entry["message"] = diagnostic->text;
    add_json_place(entry, sources, diagnostic->span);
    if (!diagnostic->label.empty()) entry["label"] = diagnostic->label;
    if (!diagnostic->fix.empty()) entry["fix"] = diagnostic->fix;
    for (const Note& note : diagnostic->notes) {
      nlohmann::ordered_json& added = entry["notes"].emplace_back();
      added["message"] = note.text;
      add_json_place(added, sources, note.span);
    }
    lines += entry.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
  }
  return lines;
}

}  // namespace nx
