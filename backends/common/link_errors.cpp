#include "backends/common/link_errors.h"

#include "backends/messages.h"
#include "support/utf8.h"

namespace nx {

Span span_at(const SourceFile& file, Location location) {
  const u32 line = std::min(location.line, file.line_count());
  const std::string_view text = file.line_text(line);
  u32 offset = 0;
  for (u32 column = 1; column < location.column && offset < text.size(); ++column) {
    ++offset;
    while (offset < text.size() && continues_character(text[offset])) ++offset;
  }
  offset += file.line_start(line);
  return {file.id(), offset, offset};
}

Span LinkErrors::span_of(Location place) const {
  Span span;
  // The locations in text IR name files that were never loaded.
  for (const FileId id : sources.ids()) {
    if (place.line > 0 && sources[id].path() == module.files[place.file]) span = span_at(sources[id], place);
  }
  return span;
}

Diagnostic& LinkErrors::report(const Symbol& symbol, const Message& message) const {
  return diagnostics.error(span_of(symbol.location), message, symbol.name);
}

void LinkErrors::report_out_of_reach(const Symbol& symbol) const {
  report(symbol, messages::kDataOutOfReach).with_fix("get large arrays from `alloc` in std/mem.nx");
}

}  // namespace nx
