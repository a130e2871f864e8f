#include "ir/op_text.h"

#include <fmt/core.h>

#include <cctype>

namespace nx {
namespace {

void append_word(std::string& text, std::string_view separator, std::string_view word) {
  if (!text.empty()) text += separator;
  text += word;
}

std::string type_set_text(TypeSet set) {
  // Groups come first, so that they take their members out of the set.
  constexpr std::pair<TypeSet, std::string_view> kLaneWords[] = {
      {types::kNumber, "number"}, {types::kInteger, "integer"},
      {types::kSigned, "signed"}, {types::kUnsigned, "unsigned"},
      {types::kFloat, "float"},   {types::kI8, "i8"},
      {types::kI16, "i16"},       {types::kI32, "i32"},
      {types::kI64, "i64"},       {types::kU8, "u8"},
      {types::kU16, "u16"},       {types::kU32, "u32"},
      {types::kU64, "u64"},       {types::kF32, "f32"},
      {types::kF64, "f64"},       {types::kBool, "bool"},
      {types::kPtr, "pointer"}};
  std::string text;
  TypeSet left = set;
  for (const auto& [members, word] : kLaneWords) {
    if ((left & members) != members) continue;
    append_word(text, "/", word);
    left &= ~members;
  }
  if ((set & types::kVector) == 0) return text;
  return text + ((set & types::kScalar) != 0 ? " scalar or vector" : " vector");
}

std::string operand_text(const OperandInfo& operand) {
  std::string text(pattern_text(operand.pattern));
  if (!operand.is_read && !operand.is_written) return text;
  const std::string_view access = !operand.is_written ? "in" : operand.is_read ? "inout" : "out";
  return fmt::format("{} {}[{}]", access, text, extent_text(operand));
}

std::string_view identity_text(Identity identity) {
  switch (identity) {
    case Identity::Zero: return "0";
    case Identity::One: return "1";
    case Identity::AllOnes: return "all ones";
    case Identity::None: break;
  }
  return "";
}

}  // namespace

std::string op_name(Op op) {
  std::string name(op_info(op).mnemonic);
  for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
  return name;
}

std::string_view family_title(Family family) {
  switch (family) {
    case Family::Integer: return "Integers";
    case Family::Compare: return "Comparisons";
    case Family::Float: return "Floats";
    case Family::Convert: return "Conversions";
    case Family::Memory: return "Memory";
    case Family::Control: return "Control";
    case Family::Atomic: return "Atomics";
    case Family::Wide: return "Wide arithmetic";
    case Family::Crypto: return "Crypto and checksums";
    case Family::System: return "System";
    case Family::Vector: return "Vector values";
    case Family::MemorySimd: return "Portable SIMD";
    case Family::Dot: return "Dot products and quantized blocks";
    case Family::Gpu: return "GPU kernels";
  }
  return "";
}

std::string_view pattern_text(Pattern pattern) {
  switch (pattern) {
    case Pattern::None: return "void";
    case Pattern::Bool: return "bool";
    case Pattern::U8: return "u8";
    case Pattern::U16: return "u16";
    case Pattern::U32: return "u32";
    case Pattern::U64: return "u64";
    case Pattern::I64: return "i64";
    case Pattern::F32: return "f32";
    case Pattern::F64: return "f64";
    case Pattern::U8x16: return "u8x16";
    case Pattern::U32x4: return "u32x4";
    case Pattern::Ptr: return "ptr";
    case Pattern::BytePtr: return "*u8";
    case Pattern::ThreadEntry: return "func(*u8)";
    case Pattern::AnyInteger: return "integer";
    case Pattern::Immediate: return "constant";
    case Pattern::T: return "T";
    case Pattern::R: return "R";
    case Pattern::PtrToT: return "*T";
    case Pattern::LaneOfT: return "lane(T)";
    case Pattern::SignedT: return "signed(T)";
    case Pattern::MaskOfT: return "mask(T)";
    case Pattern::PairsOfT: return "pairs(T)";
    case Pattern::FloatsOfT: return "floats(T)";
    case Pattern::LaneNumbers: return "lane numbers";
  }
  return "";
}

std::string extent_text(const OperandInfo& operand) {
  const char count = static_cast<char>('a' + operand.count);
  switch (operand.extent) {
    case Extent::Fixed: return std::to_string(operand.bytes);
    case Extent::SizeOfT: return "size of T";
    case Extent::PerCount: return fmt::format("{} * {}", operand.bytes, count);
    case Extent::Lanes: break;
  }
  return fmt::format("{} lanes", count);
}

std::string signature_text(const OpInfo& row) {
  std::string operands;
  for (const OperandInfo& operand : row.operands) {
    if (operand.pattern != Pattern::None) append_word(operands, ", ", operand_text(operand));
  }
  if (row.is_variadic) append_word(operands, ", ", "...");
  std::string text = fmt::format("({})", operands);
  if (row.result != Pattern::None) text += fmt::format(" -> {}", pattern_text(row.result));
  if (row.types != 0) text += "; T: " + type_set_text(row.types);
  if (row.result_types != 0) text += "; R: " + type_set_text(row.result_types);
  return text;
}

std::vector<std::string> effect_words(Effects set) {
  using namespace effects;
  constexpr std::pair<Effects, std::string_view> kWords[] = {
      {kReads, "reads"},     {kWrites, "writes"},         {kPartial, "partial"},      {kTraps, "traps"},
      {kOrdered, "ordered"}, {kConvergent, "convergent"}, {kEndsBlock, "ends block"}, {kUnique, "unique"}};
  std::vector<std::string> words;
  for (const auto& [effect, word] : kWords) {
    if ((set & effect) != 0) words.emplace_back(word);
  }
  return words;
}

std::vector<std::string> law_words(const Laws& laws) {
  std::vector<std::string> words;
  if (laws.commutative) words.emplace_back("commutative");
  if (laws.associative) words.emplace_back("associative");
  if (laws.involution) words.emplace_back("involution");
  if (laws.identity != Identity::None) words.push_back(fmt::format("identity {}", identity_text(laws.identity)));
  if (laws.inverse != Op::None) words.push_back("inverse " + op_name(laws.inverse));
  return words;
}

std::string offer_text(const Support& support, Arch arch) {
  const Offer& offer = offer_for(support, arch);
  if (!offer.is_offered || (support.linux_only && arch == Arch::Wasm)) return "no";
  std::string text = feature_list(offer.needs);
  if (support.linux_only) append_word(text, " ", "Linux");
  if (support.bare_metal_only) append_word(text, " ", "bare metal");
  return text.empty() ? "yes" : text;
}

}  // namespace nx
