// support/render_diagnostics.cpp: diagnostics as text, each with its source line and the span marked.
#include <algorithm>
#include <tuple>

#include "support/diagnostics.h"
#include "support/utf8.h"

namespace nx {
namespace {

constexpr size_t kMostDiagnosticsShown = 50;
constexpr size_t kContextBytes = 100;  // of a very long line, on either side of the span's start

// Gives the columns that the text takes.
size_t append_printable(std::string& out, std::string_view text) {
  const std::string safe = printable(text);
  out += safe;
  return safe.size() - std::ranges::count_if(safe, continues_character);
}

// The terminal's codes for one kind of message. All are empty without colour.
struct Style {
  std::string_view accent;
  std::string_view strong;
  std::string_view plain;
};

Style style_of(std::string_view kind, Colour colour) {
  if (colour == Colour::No) return {};
  return {kind == "error" ? "\x1B[1;31m" : kind == "warning" ? "\x1B[1;35m" : "\x1B[1;36m", "\x1B[0;1m", "\x1B[0m"};
}

void append_excerpt(std::string& out, const SourceFile& file, Span span, u32 line_number, std::string_view label,
                    Style style) {
  const std::string_view line = file.line_text(line_number);
  const size_t start = file.line_start(line_number);
  const size_t begin = std::min(std::max<size_t>(span.begin, start) - start, line.size());
  size_t first = begin > kContextBytes ? begin - kContextBytes : 0;
  size_t last = std::min(begin + kContextBytes, line.size());
  while (first > 0 && continues_character(line[first])) --first;
  while (last > begin && last < line.size() && continues_character(line[last])) --last;
  const size_t end = std::clamp(std::max<size_t>(span.end, start) - start, begin, last);

  const std::string gutter = fmt::format("{:4} | ", line_number);
  out += gutter;
  size_t indent = append_printable(out, first > 0 ? "..." : "");
  indent += append_printable(out, line.substr(first, begin - first));
  const size_t width = append_printable(out, line.substr(begin, end - begin));
  append_printable(out, line.substr(end, last - end));
  out += last < line.size() ? "...\n" : "\n";
  out += fmt::format("{:>{}}{:{}}{}{:^<{}}", "| ", gutter.size(), "", indent, style.accent, "^",
                     std::max<size_t>(width, 1));
  if (!label.empty()) append_printable(out += ' ', label);
  (out += style.plain) += '\n';
}

void append_message(std::string& out, const SourceMap& sources, Span span, std::string_view kind, std::string_view text,
                    std::string_view label, Colour colour) {
  const Style style = style_of(kind, colour);
  const Location place = span.file ? sources[span.file].locate(span.begin) : Location{};
  append_printable(out += style.strong,
                   span.file ? fmt::format("{}:{}:{}", sources[span.file].path(), place.line, place.column) : "nxc");
  append_printable(out += fmt::format(": {}{}:{} ", style.accent, kind, style.strong), text);
  (out += style.plain) += '\n';
  if (span.file) append_excerpt(out, sources[span.file], span, place.line, label, style);
}

void append_diagnostic(std::string& out, const SourceMap& sources, const Diagnostic& diagnostic, Colour colour) {
  append_message(out, sources, diagnostic.span, severity_name(diagnostic.severity), diagnostic.text, diagnostic.label,
                 colour);
  if (!diagnostic.fix.empty()) {
    const Style style = style_of("Fix", colour);
    append_printable(out += fmt::format("{}Fix:{} ", style.accent, style.plain), diagnostic.fix);
    out += '\n';
  }
  for (const Note& note : diagnostic.notes) append_message(out, sources, note.span, "note", note.text, "", colour);
}

}  // namespace

std::vector<const Diagnostic*> sorted_diagnostics(const Diagnostics& diagnostics) {
  const auto place = [](const Diagnostic* item) { return std::tie(item->span.file.index, item->span.begin); };
  std::vector<const Diagnostic*> sorted;
  for (const Diagnostic& diagnostic : diagnostics.all()) sorted.push_back(&diagnostic);
  std::stable_sort(sorted.begin(), sorted.end(), [&](auto* a, auto* b) { return place(a) < place(b); });
  const auto repeats = [&](auto* a, auto* b) { return place(a) == place(b) && a->text == b->text; };
  sorted.erase(std::unique(sorted.begin(), sorted.end(), repeats), sorted.end());
  return sorted;
}

std::string render_diagnostics(const Diagnostics& diagnostics, const SourceMap& sources, Colour colour) {
  const std::vector<const Diagnostic*> sorted = sorted_diagnostics(diagnostics);
  std::string out;
  const size_t shown = std::min(sorted.size(), kMostDiagnosticsShown);
  for (size_t i = 0; i < shown; ++i) append_diagnostic(out, sources, *sorted[i], colour);
  const size_t dropped =
      std::max<size_t>(diagnostics.error_count(), diagnostics.all().size()) - diagnostics.all().size();
  const size_t hidden = sorted.size() - shown + dropped;
  if (hidden > 0) out += fmt::format("nxc: note: {} more are not shown\n", hidden);
  return out;
}

}  // namespace nx
