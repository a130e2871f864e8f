#include "frontend/format/format.h"

#include <algorithm>

#include "frontend/format/roles.h"
#include "frontend/syntax/parse.h"
#include "support/check.h"

namespace nx::front {
namespace {

constexpr u32 kIndentWidth = 4;

struct OutputLine {
  u32 indent = 0;
  std::string code;
  std::string comment;  // a `//` comment after the code
};

struct OpenBracket {
  u32 closer_indent = 0;
  u32 inner_indent = 0;
  u32 item_indent = 0;  // of the line where the current statement or element began
};

u32 count_line_breaks(std::string_view text) {
  u32 count = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    count += text[at] == '\n' || (text[at] == '\r' && text.substr(at, 2) != "\r\n");
  }
  return count;
}

// With LF for every line end, and no space before one.
std::string tidy_comment(std::string_view text) {
  std::string tidy;
  for (size_t at = 0; at <= text.size(); ++at) {
    const bool ends_line = at == text.size() || text[at] == '\n' || text[at] == '\r';
    if (ends_line) tidy.erase(tidy.find_last_not_of(" \t") + 1);
    if (at < text.size() && text.substr(at, 2) != "\r\n") tidy += ends_line ? '\n' : text[at];
  }
  return tidy;
}

bool is_spaced_from_comment(TokenKind kind) {
  using enum TokenKind;
  return kind != RightParen && kind != RightBracket && kind != Comma && kind != Semicolon;
}

size_t width_of(const OutputLine& line) {
  const std::string_view last_line = std::string_view(line.code).substr(line.code.rfind('\n') + 1);
  return kIndentWidth * line.indent + std::ranges::count_if(last_line, [](char byte) { return (byte & 0xC0) != 0x80; });
}

// The trailing comments of neighbouring lines with one indentation share a column.
std::string join_lines(std::span<const OutputLine> lines) {
  std::string text;
  size_t column = 0;
  size_t run_end = 0;
  for (size_t at = 0; at < lines.size(); ++at) {
    const OutputLine& line = lines[at];
    if (at >= run_end) column = 0;
    for (run_end = std::max(run_end, at); run_end < lines.size(); ++run_end) {
      if (lines[run_end].comment.empty() || lines[run_end].indent != line.indent) break;
      column = std::max(column, width_of(lines[run_end]) + 2);
    }
    if (!line.code.empty()) text.append(size_t{kIndentWidth} * line.indent, ' ').append(line.code);
    if (!line.comment.empty()) text.append(column - width_of(line), ' ').append(line.comment);
    text += '\n';
  }
  return text;
}

class Formatter {
 public:
  explicit Formatter(const SyntaxTree& tree) : tree_(tree), roles_(find_roles(tree)) {}

  std::string run() && {
    for (const TokenId token : tree_.tokens.ids()) {
      while (next_comment_ < tree_.comments.size() &&
             tree_.comments[next_comment_].offset < tree_.tokens[token].offset) {
        add_comment(tree_.comments[next_comment_++], token);
      }
      if (kind(token) != TokenKind::End) add_token(token);
    }
    return join_lines(lines_);
  }

 private:
  TokenKind kind(TokenId token) const { return tree_.tokens[token].kind; }
  u32 breaks_before(u32 offset) const { return count_line_breaks(tree_.file->text().substr(done_, offset - done_)); }

  bool continues_statement(TokenId token) const {
    using enum TokenKind;
    if (token.index == 0) return false;
    const auto joins = [&](TokenId at) {
      return roles_[at] == Role::Infix || kind(at) == Dot || kind(at) == Equal || kind(at) == Arrow ||
             kind(at) == FatArrow || kind(at) == DotDot || kind(at) == DotDotEqual || kind(at) == In;
    };
    return joins(token) || joins(TokenId(token.index - 1));
  }

  // A block's `{` moves up to its header, and an `else` to the `}` that starts the line before it.
  bool moves_up(TokenId token) const {
    if (follows_comment_ || lines_.empty()) return false;
    if (kind(token) == TokenKind::Else) return lines_.back().code == "}";
    if (kind(token) != TokenKind::LeftBrace || roles_[token] != Role::Plain) return false;
    return !is_opening_bracket(kind(TokenId(token.index - 1))) && kind(TokenId(token.index - 1)) != TokenKind::Comma;
  }

  void start_line(u32 indent, bool after_blank) {
    if (after_blank && !lines_.empty() && !follows_opener_) lines_.emplace_back();
    lines_.push_back({.indent = indent});
  }

  void add_comment(Range place, TokenId next) {
    const std::string text = tidy_comment(tree_.file->text().substr(place.offset, place.size));
    const u32 breaks = breaks_before(place.offset);
    if (breaks > 0 || lines_.empty()) {
      start_line(open_.back().inner_indent + continues_statement(next), breaks > 1);
      lines_.back().code = text;
      follows_opener_ = false;
    } else if (text.starts_with("//")) {
      lines_.back().comment = text;
    } else {
      lines_.back().code += " " + text;
    }
    follows_comment_ = true;
    done_ = place.offset + place.size;
  }

  void start_line_with(TokenId token, bool after_blank) {
    OpenBracket& bracket = open_.back();
    if (is_closing_bracket(kind(token))) return start_line(bracket.closer_indent, false);
    if (continues_statement(token)) return start_line(bracket.inner_indent + 1, false);
    bracket.item_indent = bracket.inner_indent;
    start_line(bracket.inner_indent, after_blank);
  }

  void add_token(TokenId token) {
    const Span span = tree_.token_span(token);
    const u32 breaks = breaks_before(span.begin);
    if (lines_.empty() || (breaks > 0 && !moves_up(token))) {
      start_line_with(token, breaks > 1);
    } else if (follows_comment_ ? is_spaced_from_comment(kind(token)) : is_spaced_from_previous(tree_, roles_, token)) {
      lines_.back().code += ' ';
    }
    lines_.back().code += text_of(token);
    track_brackets(token);
    follows_comment_ = false;
    follows_opener_ = is_opening_bracket(kind(token));
    done_ = span.end;
  }

  // In `let x: Option<i64>= y`, one token is both a bracket and the `=`.
  std::string_view text_of(TokenId token) const {
    if (roles_[token] == Role::Plain && kind(token) == TokenKind::GreaterEqual) return "> =";
    if (roles_[token] == Role::Plain && kind(token) == TokenKind::ShiftRightEqual) return ">> =";
    return tree_.text(tree_.token_span(token));
  }

  void track_brackets(TokenId token) {
    if (is_closing_bracket(kind(token))) open_.pop_back();
    if (!is_opening_bracket(kind(token))) return;
    // A body lines up with the start of its header, however many lines that takes.
    const bool is_body = kind(token) == TokenKind::LeftBrace && roles_[token] != Role::LiteralBrace;
    const u32 indent = is_body ? std::min(open_.back().item_indent, lines_.back().indent) : lines_.back().indent;
    open_.push_back({.closer_indent = indent, .inner_indent = indent + 1, .item_indent = indent});
  }

  const SyntaxTree& tree_;
  const Roles roles_;
  std::vector<OutputLine> lines_;
  std::vector<OpenBracket> open_{OpenBracket{}};
  size_t next_comment_ = 0;
  u32 done_ = 0;  // the offset up to which the file has been read
  bool follows_comment_ = false;
  bool follows_opener_ = false;
};

bool is_same_program(const SyntaxTree& a, const SyntaxTree& b) {
  if (a.nodes.size() != b.nodes.size() || a.child_ids != b.child_ids) return false;
  for (const NodeId node : IdRange<NodeId>{1, a.nodes.size() - 1}) {
    if (a.kind(node) != b.kind(node) || a[node].flags != b[node].flags || a.text(node) != b.text(node)) return false;
  }
  return a.comments.size() == b.comments.size();
}

}  // namespace

std::optional<std::string> format_file(const SourceFile& file, Diagnostics& diagnostics) {
  Names names;
  const u32 earlier_errors = diagnostics.error_count();
  const SyntaxTree tree = parse_file(file, names, diagnostics);
  if (diagnostics.error_count() != earlier_errors) return std::nullopt;

  // The result replaces the user's file, so it is parsed again before it is trusted.
  const SourceFile result(file.id(), file.path(), Formatter(tree).run());
  Diagnostics unexpected;
  if (!is_same_program(tree, parse_file(result, names, unexpected)) || unexpected.has_errors()) {
    internal_error("formatting `{}` would change its meaning", file.path());
  }
  return std::string(result.text());
}

}  // namespace nx::front
