// frontend/check/formats.cpp: checks a format against its arguments, and turns it into calls of the runtime.
#include "frontend/check/body_checker.h"

namespace nx::front {
namespace {

// The parts of a style, as std/runtime/format.nx reads them.
constexpr u32 kLargestWidth = 1'000'000;
constexpr u32 kDecimalsShift = 24;
constexpr u64 kPadsWithZeros = u64{1} << 48;

struct Placeholder {
  u64 style = 0;
  bool has_decimals = false;
  char letter = 0;
};

bool take(std::string_view& text, char letter) {
  if (!text.starts_with(letter)) return false;
  text.remove_prefix(1);
  return true;
}

std::optional<u32> take_number(std::string_view& text) {
  std::optional<u32> number;
  for (; !text.empty() && text[0] >= '0' && text[0] <= '9' && number.value_or(0) <= kLargestWidth;
       text.remove_prefix(1)) {
    number = 10 * number.value_or(0) + static_cast<u32>(text[0] - '0');
  }
  return number;
}

// `text` is what stands between the braces.
std::optional<Placeholder> read_placeholder(std::string_view text) {
  Placeholder placeholder;
  if (!text.empty() && !take(text, ':')) return std::nullopt;
  if (take(text, '0')) placeholder.style |= kPadsWithZeros;
  const u32 width = take_number(text).value_or(0);
  placeholder.has_decimals = take(text, '.');
  const std::optional<u32> decimals = placeholder.has_decimals ? take_number(text) : 0;
  if (!placeholder.has_decimals) placeholder.letter = take(text, 'x') ? 'x' : take(text, 'c') ? 'c' : 0;
  if (!text.empty() || width > kLargestWidth || !decimals || *decimals > kLargestWidth) return std::nullopt;
  placeholder.style |= width | (placeholder.has_decimals ? u64{*decimals + 1} << kDecimalsShift : 0);
  return placeholder;
}

// The texts around the placeholders, and the placeholders themselves. A lone brace ends it early.
struct SplitFormat {
  std::vector<std::string> texts{""};
  std::vector<std::string_view> placeholders;
  char lone_brace = 0;
};

SplitFormat split_format(std::string_view format) {
  SplitFormat split;
  for (size_t at = 0; at < format.size() && split.lone_brace == 0; ++at) {
    const char letter = format[at];
    const bool is_brace = letter == '{' || letter == '}';
    if (!is_brace || (at + 1 < format.size() && format[at + 1] == letter)) {
      split.texts.back() += letter;
      at += is_brace ? 1 : 0;
    } else if (const size_t end = format.find('}', at); letter == '{' && end != std::string_view::npos) {
      split.placeholders.push_back(format.substr(at + 1, end - at - 1));
      split.texts.emplace_back();
      at = end;
    } else {
      split.lone_brace = letter;
    }
  }
  return split;
}

}  // namespace

SourceTypeId BodyChecker::check_print(NodeId call, Builtin builtin) {
  const NodeList all = tree_.arguments(call);
  const NodeList arguments = all.empty() ? all : all.subspan(1);
  if (!all.empty() && (check(all[0]) != kStrType || !is_constant(all[0]))) {
    error(all[0], kFormatNotLiteral, {type_of(all[0])}).with_fix("put \"{}\" before it");
    return reject_call(call);
  }
  const std::string format = all.empty() ? "" : constant_table_.text(facts(all[0]).constant());
  SplitFormat split = split_format(format);
  if (split.lone_brace != 0) {
    const std::string brace(1, split.lone_brace);
    error(all[0], kLoneBrace, {brace}).with_fix(say("to print it, write `{0}{0}`", {brace}));
    return reject_call(call);
  }
  const auto is_malformed = [](std::string_view text) { return !read_placeholder(text); };
  if (const auto bad = std::ranges::find_if(split.placeholders, is_malformed); bad != split.placeholders.end()) {
    error(all[0], kBadPlaceholder, {*bad})
        .with_fix("write `{}`, `{:x}`, `{:c}` or `{:.3}`, with or without a width, as in `{:08x}`");
    return reject_call(call);
  }
  if (split.placeholders.size() != arguments.size()) {
    error(all[0], kFormatArguments,
          {counted(split.placeholders.size(), "placeholder"), counted(arguments.size(), "argument")});
    return reject_call(call);
  }

  if (builtin == Builtin::Println || builtin == Builtin::Eprintln) split.texts.back() += '\n';
  std::vector<FormatPiece> pieces;
  for (u32 at = 0; at < split.texts.size(); ++at) {
    if (!split.texts[at].empty()) pieces.push_back({.text = constant_table_.string(std::move(split.texts[at]))});
    if (at == arguments.size()) break;
    pieces.push_back(check_placeholder(split.placeholders[at], arguments[at]));
    pieces.back().argument = at;
  }
  for (const FormatPiece& piece : pieces) checker_.need_runtime(piece.function);
  checker_.need_runtime(RuntimeFunction::PrintBegin);
  checker_.need_runtime(RuntimeFunction::PrintEnd);
  const u32 descriptor = builtin == Builtin::Print || builtin == Builtin::Println ? 1 : 2;
  const FormatId id = program_.formats.add(Format{descriptor, program_.arena.copy<FormatPiece>(pieces)});
  return record(call, kVoidType, Meaning::Print, id.index);
}

FormatPiece BodyChecker::check_placeholder(std::string_view text, NodeId argument) {
  using enum RuntimeFunction;
  const Placeholder placeholder = *read_placeholder(text);
  const SourceTypeId type = check_value(argument);
  const bool is_plain = placeholder.letter == 0 && !placeholder.has_decimals;
  RuntimeFunction function = PutStr;
  if (kind_of(type) == SourceTypeKind::Integer && !placeholder.has_decimals) {
    function = placeholder.letter == 'x'   ? PutHex
               : placeholder.letter == 'c' ? PutChar
               : types_[type].is_signed    ? PutSigned
                                           : PutUnsigned;
  } else if (kind_of(type) == SourceTypeKind::Float && placeholder.letter == 0) {
    function = type == kF32Type ? PutF32 : PutF64;
  } else if (type == kBoolType && is_plain) {
    function = PutBool;
  } else if (is_plain && converts(argument, kStrType)) {
    coerce(argument, kStrType);
  } else {
    const std::string_view fix = types_.is_address(type)                      ? "convert it with `as u64`"
                                 : kind_of(type) == SourceTypeKind::Enum      ? "convert it with `as i64`"
                                 : types_.is_scalar(type) || type == kStrType ? "write `{}`"
                                                                              : "print its parts one by one";
    error(argument, kCannotFormat, {text, type}).with_fix(std::string(fix));
  }
  return {.function = function, .style = placeholder.style};
}

}  // namespace nx::front
