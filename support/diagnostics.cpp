#include "support/diagnostics.h"

namespace nx {

Diagnostic& Diagnostic::with_label(std::string words) {
  label = std::move(words);
  return *this;
}

Diagnostic& Diagnostic::with_note(Span place, std::string words) {
  notes.push_back({place, std::move(words)});
  return *this;
}

Diagnostic& Diagnostic::with_fix(std::string words) {
  fix = std::move(words);
  return *this;
}

Diagnostic& Diagnostics::add(Severity severity, Span span, const Message& message, fmt::format_args arguments) {
  // A file of noise has an error in every token. Those past this number take turns in the last place.
  constexpr size_t kMostKept = 10'000;
  if (severity == Severity::Error) ++error_count_;
  if (all_.size() < kMostKept) all_.emplace_back();
  return all_.back() = {
             .severity = severity, .code = message.code, .span = span, .text = fmt::vformat(message.format, arguments)};
}

}  // namespace nx
