// backends/wasm/write_text.cpp: the text format, WAT. It decodes the finished code, so it shows just what is run.
#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "backends/wasm/byte_reader.h"
#include "backends/wasm/conventions.h"
#include "backends/wasm/link.h"

namespace nx::wasm {
namespace {

constexpr u32 kDeepestIndent = 24;  // a large switch nests as deep as it has arms
constexpr size_t kDataBytesPerLine = 48;

template <typename Characters>
std::string quoted(const Characters& characters) {
  std::string text = "\"";
  for (const auto character : characters) {
    const auto byte = static_cast<u8>(character);
    const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
    text += is_plain ? std::string(1, static_cast<char>(byte)) : fmt::format("\\{:02x}", byte);
  }
  return text + '"';
}

// A name that had to be changed gains its number, after a character that no other name has.
std::string function_label(const LinkedModule& linked, u64 number) {
  const LinkedFunction& function = linked.functions[number];
  std::string name(function.name);
  const auto is_foreign = [](char c) {
    return c <= ' ' || c > '~' || std::string_view("\"(),;[]{}|").find(c) != std::string_view::npos;
  };
  std::replace_if(name.begin(), name.end(), is_foreign, '_');
  return name == function.name && function.source ? "$" + name : fmt::format("${}|{}", name, number);
}

std::string type_list(std::string_view keyword, std::span<const ValueType> types) {
  if (types.empty()) return "";
  std::string text = fmt::format(" ({}", keyword);
  for (const ValueType type : types) text += fmt::format(" {}", name_of(type));
  return text + ')';
}

std::string signature_text(const FunctionType& type) {
  return type_list("param", type.params) + type_list("result", type.results);
}

template <typename Float, typename Bits>
std::string float_text(Bits bits) {
  const auto value = std::bit_cast<Float>(bits);
  if (!std::isnan(value)) return fmt::format(" {}", value);
  const u64 payload = zero_extend(bits, std::numeric_limits<Float>::digits - 1);
  return fmt::format(" {}nan:{:#x}", std::signbit(value) ? "-" : "", payload);
}

template <typename Next>
std::string repeated(u64 count, Next next) {
  std::string text;
  for (; count > 0; --count) text += fmt::format(" {}", next());
  return text;
}

std::string immediate_text(const LinkedModule& linked, Immediate immediate, ByteReader& reader) {
  switch (immediate) {
    case Immediate::None: break;
    case Immediate::BlockType: {
      const ValueType type{reader.byte()};
      return type == ValueType::None ? "" : type_list("result", {&type, 1});
    }
    case Immediate::Label:
    case Immediate::Local:
    case Immediate::Global:
    case Immediate::Lane: return fmt::format(" {}", reader.take_unsigned());
    case Immediate::LabelTable: return repeated(reader.take_unsigned() + 1, [&] { return reader.take_unsigned(); });
    case Immediate::Function: return " " + function_label(linked, reader.take_unsigned());
    case Immediate::Signature: {
      const u64 type = reader.take_unsigned();
      reader.byte();
      return fmt::format(" (type {})", type);
    }
    case Immediate::Access: {
      reader.byte();
      const u64 offset = reader.take_unsigned();
      return offset == 0 ? "" : fmt::format(" offset={}", offset);
    }
    case Immediate::Memory: reader.byte(); break;
    case Immediate::TwoMemories: reader.take_little_endian(2); break;
    case Immediate::Integer: return fmt::format(" {}", reader.take_signed());
    case Immediate::F32: return float_text<float>(static_cast<u32>(reader.take_little_endian(4)));
    case Immediate::F64: return float_text<double>(reader.take_little_endian(8));
    case Immediate::Vector:
      return " i32x4" + repeated(4, [&] { return fmt::format("{:#010x}", reader.take_little_endian(4)); });
    case Immediate::Shuffle: return repeated(16, [&] { return reader.byte(); });
  }
  return "";
}

std::string locals_text(ByteReader& reader) {
  std::vector<ValueType> locals;
  for (u64 groups = reader.take_unsigned(); groups > 0; --groups) {
    const u64 count = reader.take_unsigned();
    locals.insert(locals.end(), count, ValueType{reader.byte()});
  }
  return locals.empty() ? "" : "\n   " + type_list("local", locals);
}

void write_function_text(std::string& text, const LinkedModule& linked, u32 number) {
  const LinkedFunction& function = linked.functions[number];
  ByteReader reader(function.code);
  text += fmt::format("\n  (func {}", function_label(linked, number));
  if (function.is_exported) text += fmt::format(" (export {})", quoted(function.name));
  text +=
      fmt::format(" (type {}){}{}", function.type, signature_text(linked.types[function.type]), locals_text(reader));
  // The last `end` is the closing parenthesis.
  for (u32 depth = 2; reader.left() > 1;) {
    u32 code = reader.byte();
    if (code == kMiscPrefix || code == kSimdPrefix) code = code << 8 | static_cast<u32>(reader.take_unsigned());
    const auto opcode = static_cast<Opcode>(code);
    const OpcodeInfo& info = opcode_info(opcode);
    if (opcode == Opcode::End || opcode == Opcode::Else) --depth;
    text += fmt::format("\n{:{}}{}{}", "", 2 * std::min(depth, kDeepestIndent), info.text,
                        immediate_text(linked, info.immediate, reader));
    if (info.immediate == Immediate::BlockType || opcode == Opcode::Else) ++depth;
  }
  text += ")\n";
}

void write_state_text(std::string& text, const LinkedModule& linked) {
  text += fmt::format("  (memory (export {}) {})\n", quoted(kMemoryExport), linked.memory_pages);
  text += fmt::format("  (global (export {}) (mut i32) (i32.const {}))\n", quoted(kStackPointerExport), kStackTop);
  if (linked.has_table) text += fmt::format("  (table {} funcref)\n", 1 + linked.table.size());
  if (linked.table.empty()) return;
  text += "  (elem (i32.const 1) func";
  for (const u32 function : linked.table) text += " " + function_label(linked, function);
  text += ")\n";
}

}  // namespace

std::string write_text(const LinkedModule& linked) {
  std::string text = "(module\n";
  for (u32 number = 0; number < linked.types.size(); ++number) {
    text += fmt::format("  (type (;{};) (func{}))\n", number, signature_text(linked.types[number]));
  }
  for (u32 number = 0; number < linked.import_count; ++number) {
    const ImportName name = import_name(linked.functions[number].name);
    text += fmt::format("  (import {} {} (func {} (type {})))\n", quoted(name.module), quoted(name.field),
                        function_label(linked, number), linked.functions[number].type);
  }
  write_state_text(text, linked);
  for (u32 number = linked.import_count; number < linked.functions.size(); ++number) {
    write_function_text(text, linked, number);
  }
  for (const Segment& segment : linked.segments) {
    text += fmt::format("\n  (data (i32.const {})", segment.address);
    for (size_t at = 0; at < segment.bytes.size(); at += kDataBytesPerLine) {
      text += "\n    " +
              quoted(std::span(segment.bytes).subspan(at, std::min(kDataBytesPerLine, segment.bytes.size() - at)));
    }
    text += ')';
  }
  return text + ")\n";
}

}  // namespace nx::wasm
