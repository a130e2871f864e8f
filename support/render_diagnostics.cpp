// support/render_diagnostics.cpp: diagnostics as text, each with its source line and the span marked.
#include <algorithm>
#include <tuple>

#include "support/diagnostics.h"

namespace nx {
namespace {

constexpr size_t kMostDiagnosticsShown = 50;
constexpr size_t kContextBytes = 100;  // of a very long line, on either side of the span's start

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

// The bytes in the well-formed UTF-8 character that starts `text`, or 0.
size_t character_size(std::string_view text) {
  const u8 lead = static_cast<u8>(text[0]);
  const size_t size = lead < 0x80 ? 1 : lead < 0xC2 ? 0 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : lead < 0xF5 ? 4 : 0;
  if (size == 0 || size > text.size()) return 0;
  return std::all_of(text.begin() + 1, text.begin() + size, continues_character) ? size : 0;
}

// Characters that would steer the terminal, or reorder what it shows.
bool is_control(std::string_view character) {
  const auto between = [&](std::string_view low, std::string_view high) {
    return character >= low && character <= high;
  };
  return character < " " || between("\x7F", "\xC2\x9F") || between("\xE2\x80\xAA", "\xE2\x80\xAE") ||
         between("\xE2\x81\xA6", "\xE2\x81\xA9");
}

// Appends `text` in a form that is safe to show, and returns the columns that it takes.
size_t append_printable(std::string& out, std::string_view text) {
  size_t columns = 0;
  while (!text.empty()) {
    const size_t size = character_size(text);
    const std::string_view character = text.substr(0, std::max<size_t>(size, 1));
    const bool is_tab = character == "\t";
    out += is_tab ? "    " : size == 0 || is_control(character) ? "\xEF\xBF\xBD" : character;
    columns += is_tab ? 4 : 1;
    text.remove_prefix(character.size());
  }
  return columns;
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
  if (shown < sorted.size()) out += fmt::format("nxc: note: {} more are not shown\n", sorted.size() - shown);
  return out;
}

}  // namespace nx
