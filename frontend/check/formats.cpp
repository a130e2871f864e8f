// frontend/check/formats.cpp: checks a format against its arguments, and turns it into calls of the runtime.
#include "frontend/check/body_checker.h"

namespace nx::front {
namespace {

// The parts of a style, as std/runtime/format.nx reads them.
constexpr u32 kLargestWidth = 1'000'000;
constexpr u32 kDecimalsShift = 24;
constexpr u64 kPadsWithZeros = u64{1} << 48;
constexpr size_t kMostPieces = 10'000;

struct Placeholder {
  u64 style = 0;
  bool has_decimals = false;
  char letter = 0;
  u32 width = 0;  // unless it is in the style
  bool aligns_left = false;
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
  placeholder.aligns_left = take(text, '<');
  if (!placeholder.aligns_left) take(text, '>');
  if (!placeholder.aligns_left && take(text, '0')) placeholder.style |= kPadsWithZeros;
  const u32 width = take_number(text).value_or(0);
  placeholder.has_decimals = take(text, '.');
  const std::optional<u32> decimals = placeholder.has_decimals ? take_number(text) : 0;
  if (!placeholder.has_decimals) placeholder.letter = take(text, 'x') ? 'x' : take(text, 'c') ? 'c' : 0;
  if (!text.empty() || width > kLargestWidth || !decimals || *decimals > kLargestWidth) return std::nullopt;
  placeholder.width = width;
  placeholder.style |=
      (placeholder.aligns_left ? 0 : width) | (placeholder.has_decimals ? u64{*decimals + 1} << kDecimalsShift : 0);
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

// For a number, a bool or a string.
std::optional<RuntimeFunction> printer_of(const SourceTypes& types, SourceTypeId type, const Placeholder& placeholder) {
  using enum RuntimeFunction;
  if (types.kind(type) == SourceTypeKind::Integer && !placeholder.has_decimals) {
    if (placeholder.letter != 0) return placeholder.letter == 'x' ? PutHex : PutChar;
    return types[type].is_signed ? PutSigned : PutUnsigned;
  }
  if (types.kind(type) == SourceTypeKind::Float && placeholder.letter == 0) return type == kF32Type ? PutF32 : PutF64;
  if (placeholder.letter != 0 || placeholder.has_decimals) return std::nullopt;
  if (types.kind(type) == SourceTypeKind::Slice && types[type].element == kU8Type) return PutStr;
  return type == kBoolType ? std::optional(PutBool) : std::nullopt;
}

// As `put_variant` reads them: for each variant its number in eight bytes, its name and a zero byte.
std::string variant_names(const Program& program, SourceTypeId type) {
  std::string table;
  for (const Variant& variant : program.types.variants(type)) {
    for (u32 byte = 0; byte < 8; ++byte) table += static_cast<char>(variant.number >> (8 * byte));
    table += program.names[variant.name];
    table += '\0';
  }
  return table;
}

}  // namespace

SourceTypeId BodyChecker::check_print(NodeId call, Builtin builtin) {
  Format format{.descriptor = builtin == Builtin::Eprint || builtin == Builtin::Eprintln ? 2U : 1U};
  const bool has_target = builtin == Builtin::Format;
  const bool is_sound = !has_target || check_format_target(tree_.arguments(call)[0], format);
  const std::optional<std::vector<FormatPiece>> pieces = check_format(
      tree_.arguments(call).subspan(has_target ? 1 : 0), builtin == Builtin::Println || builtin == Builtin::Eprintln);
  if (!is_sound || !pieces) return reject_call(call);

  std::vector<RuntimeFunction> functions{format.begin};
  if (!format.append) functions.push_back(has_target ? RuntimeFunction::FormatEnd : RuntimeFunction::PrintEnd);
  for (const FormatPiece& piece : *pieces) functions.push_back(piece.function);
  for (const RuntimeFunction function : functions) checker_.need_runtime(function);
  format.pieces = program_.arena.copy<FormatPiece>(*pieces);
  format.functions = program_.arena.copy<RuntimeFunction>(functions);
  const SourceTypeId type = format.begin == RuntimeFunction::FormatBegin ? kStrType : kVoidType;
  return record(call, type, Meaning::Print, program_.formats.add(format).index);
}

bool BodyChecker::check_format_target(NodeId target, Format& format) {
  const SourceTypeId type = check_value(target);
  if (kind_of(type) == SourceTypeKind::Array || kind_of(type) == SourceTypeKind::Slice) {
    format.begin = RuntimeFunction::FormatBegin;
    return coerce(target, type_table_.slice_of(kU8Type, false));
  }
  const DeclarationId owner =
      kind_of(type) == SourceTypeKind::Pointer ? types_[element_of(type)].declaration : DeclarationId();
  const DeclarationId method = owner ? checker_.find_function(owner, known_name("append")) : DeclarationId();
  if (method && checker_.type_parameters(method).empty()) {
    const InstanceId instance =
        checker_.instantiate(method, start_inference(method, element_of(type)).types, site(target));
    const SourceTypeId wanted = type_table_.function(std::array{type, kStrType}, kVoidType, false);
    if (instance && program_.instances[instance].type == wanted) {
      program_.instances[instance].is_address_taken = true;
      format.begin = RuntimeFunction::AppendBegin;
      format.append = constant_table_.function(wanted, instance);
      return true;
    }
  }
  error(target, kFormatTarget, {type}).with_fix(types_[type].declaration ? "take its address with `&`" : "");
  return false;
}

// `nodes` are the format and its arguments, or none at all.
std::optional<std::vector<FormatPiece>> BodyChecker::check_format(NodeList nodes, bool ends_line) {
  const NodeList arguments = nodes.subspan(nodes.empty() ? 0 : 1);
  if (!nodes.empty() && (check(nodes[0]) != kStrType || !is_constant(nodes[0]))) {
    error(nodes[0], kFormatNotLiteral, {type_of(nodes[0])}).with_fix("put \"{}\" before it");
    return std::nullopt;
  }
  const std::string format = nodes.empty() ? "" : constant_table_.text(facts(nodes[0]).constant());
  // It is not evaluated.
  if (!nodes.empty()) facts(nodes[0]).meaning = Meaning::Untyped;
  SplitFormat split = split_format(format);
  const auto bad =
      std::ranges::find_if(split.placeholders, [](std::string_view text) { return !read_placeholder(text); });
  if (split.lone_brace != 0) {
    const std::string brace(1, split.lone_brace);
    error(nodes[0], kLoneBrace, {brace}).with_fix(say("to print it, write `{0}{0}`", {brace}));
  } else if (bad != split.placeholders.end()) {
    error(nodes[0], kBadPlaceholder, {*bad})
        .with_fix("write `{}`, `{:x}`, `{:c}` or `{:.3}`, with or without a width, as in `{:08x}` or `{:<8}`");
  } else if (split.placeholders.size() != arguments.size()) {
    error(nodes[0], kFormatArguments,
          {counted(split.placeholders.size(), "placeholder"), counted(arguments.size(), "argument")});
  } else {
    if (ends_line) split.texts.back() += '\n';
    std::vector<FormatPiece> pieces;
    for (u32 at = 0; at < split.texts.size(); ++at) {
      if (!split.texts[at].empty()) pieces.push_back({.text = constant_table_.string(std::move(split.texts[at]))});
      if (at < arguments.size()) check_placeholder(split.placeholders[at], arguments[at], at, pieces);
    }
    return pieces;
  }
  return std::nullopt;
}

void BodyChecker::check_placeholder(std::string_view text, NodeId argument, u32 position,
                                    std::vector<FormatPiece>& pieces) {
  const Placeholder placeholder = *read_placeholder(text);
  SourceTypeId type = check_value(argument);
  if (kind_of(type) == SourceTypeKind::Array && converts(argument, kStrType) && coerce(argument, kStrType))
    type = kStrType;
  // Padding on the left needs the length first, which a payload does not tell.
  const bool prints_enum = types_.is_enum(type) && placeholder.letter == 0 && !placeholder.has_decimals &&
                           (kind_of(type) == SourceTypeKind::Enum || placeholder.style == 0);
  if (placeholder.aligns_left) pieces.push_back({.function = RuntimeFunction::PutPadding});
  if (const std::optional<RuntimeFunction> printer = printer_of(types_, type, placeholder)) {
    pieces.push_back({.function = *printer, .argument = position, .style = placeholder.style});
  } else if (!prints_enum) {
    const std::string_view fix = types_.is_address(type) ? "convert it with `as u64`"
                                 : types_.is_enum(type) || printer_of(types_, type, {})
                                     ? "write `{}`, or `{:<8}` for a width"
                                     : "print its parts one by one";
    error(argument, kCannotFormat, {text, type}).with_fix(std::string(fix));
  } else if (checker_.lay_out(type, site(argument)) && !add_enum_pieces(type, position, placeholder.style, pieces)) {
    error(argument, kFormatTooLarge, {type, kMostPieces});
  }
  if (placeholder.aligns_left) pieces.push_back({.function = RuntimeFunction::PutPadding, .style = placeholder.width});
}

// A part of a payload that has no format of its own prints as `_`. False if there are too many pieces.
bool BodyChecker::add_enum_pieces(SourceTypeId type, u32 position, u64 style, std::vector<FormatPiece>& pieces) {
  const auto add_text = [&](const char* text) { pieces.push_back({.text = constant_table_.string(text)}); };
  pieces.push_back(
      {RuntimeFunction::PutVariant, constant_table_.string(variant_names(program_, type)), position, style});
  for (u32 variant = 0; variant < types_[type].members.size; ++variant) {
    const std::span<const Field> payload = types_.payload(types_.variants(type)[variant]);
    const size_t first = pieces.size();
    for (u32 at = 0; at < payload.size(); ++at) {
      add_text(at == 0 ? "(" : ", ");
      if (const std::optional<RuntimeFunction> printer = printer_of(types_, payload[at].type, {})) {
        pieces.push_back({.function = *printer, .argument = at});
      } else if (!types_.is_enum(payload[at].type)) {
        add_text(payload[at].type == kVoidType ? "" : "_");
      } else if (pieces.size() > kMostPieces || !add_enum_pieces(payload[at].type, at, 0, pieces)) {
        return false;
      }
    }
    if (payload.empty()) continue;
    add_text(")");
    pieces[first] = {.text = pieces[first].text,
                     .argument = position,
                     .payload_pieces = static_cast<u32>(pieces.size() - first - 1),
                     .variant = variant};
  }
  return true;
}

}  // namespace nx::front
