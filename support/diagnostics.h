// support/diagnostics.h: what the compiler tells the user about their input.
#pragma once

#include <fmt/core.h>

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "support/source.h"

namespace nx {

// Each folder registers its messages as constants of this type, in its `messages.h`.
struct Message {
  std::string_view code;    // a stable name in kebab case, for tests and tools
  std::string_view format;  // in {fmt} syntax
};

enum class Severity : u8 { Error, Warning };

struct Note {
  Span span;
  std::string text;
};

struct Diagnostic {
  Severity severity = Severity::Error;
  std::string_view code;
  Span span;
  std::string text;
  std::string label;  // stands beside the marked span
  std::vector<Note> notes;
  std::string fix;

  Diagnostic& with_label(std::string words);
  Diagnostic& with_note(Span place, std::string words);
  Diagnostic& with_fix(std::string words);
};

class Diagnostics {
 public:
  template <typename... Arguments>
  Diagnostic& error(Span span, const Message& message, const Arguments&... arguments) {
    return add(Severity::Error, span, message, fmt::make_format_args(arguments...));
  }

  template <typename... Arguments>
  Diagnostic& warning(Span span, const Message& message, const Arguments&... arguments) {
    return add(Severity::Warning, span, message, fmt::make_format_args(arguments...));
  }

  bool has_errors() const { return error_count_ > 0; }
  u32 error_count() const { return error_count_; }
  const std::deque<Diagnostic>& all() const { return all_; }

 private:
  Diagnostic& add(Severity severity, Span span, const Message& message, fmt::format_args arguments);

  std::deque<Diagnostic> all_;
  u32 error_count_ = 0;
};

inline std::string_view severity_name(Severity severity) { return severity == Severity::Error ? "error" : "warning"; }

// By file and place, without repeats.
std::vector<const Diagnostic*> sorted_diagnostics(const Diagnostics& diagnostics);

enum class Colour : bool { No, Yes };

// As printed on stderr, and cut off after a screenful or two.
std::string render_diagnostics(const Diagnostics& diagnostics, const SourceMap& sources, Colour colour = Colour::No);

}  // namespace nx
