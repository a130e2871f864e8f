// backends/x86/listing.cpp: spells registers, addresses and labels.
#include "backends/x86/listing.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace nx::x86 {
namespace {

constexpr std::string_view kConditionNames[] = {"o", "no", "b", "ae", "e", "ne", "be", "a",
                                                "s", "ns", "p", "np", "l", "ge", "le", "g"};
constexpr std::string_view kSizeNames[] = {"byte", "word", "dword", "qword", "xmmword", "ymmword"};

std::string_view condition_name(Condition condition) {
  return condition == Condition::Always ? "" : kConditionNames[static_cast<u8>(condition)];
}

std::string gpr_name(u8 reg, u32 size) {
  constexpr std::string_view kWords[] = {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"};
  constexpr std::string_view kSuffixes[] = {"b", "w", "d", ""};
  if (reg >= R8) return fmt::format("r{}{}", reg, kSuffixes[std::countr_zero(size)]);
  if (size == 1) return fmt::format("{}l", reg < Rsp ? kWords[reg].substr(0, 1) : kWords[reg]);
  return fmt::format("{}{}", size == 8 ? "r" : size == 4 ? "e" : "", kWords[reg]);
}

std::string number_text(i64 value) {
  return fits_signed(value, 17) ? fmt::format("{}", value) : fmt::format("{:#x}", value);
}

}  // namespace

void Listing::begin(FuncId function) {
  function_ = function;
  location_ = {};
  lines_.clear();
  is_used_.clear();
}

std::string Listing::use_label(Label label) {
  if (is_used_.size() <= label.index) is_used_.resize(label.index + 1);
  is_used_[label.index] = true;
  return label_name(function_, label);
}

std::string Listing::address(const Arg& arg) const {
  std::string text;
  if (arg.anchor == Anchor::NextInstruction) return "[rip]";
  if (is_relative(arg.anchor)) {
    text = "rip + " + assembly_name(module_, anchor_symbol(arg, function_));
    if (is_slot(arg.anchor)) text += "@GOTPCREL";
  }
  if (arg.reg != kNoRegister) text = gpr_name(arg.reg, 8);
  if (arg.index != kNoRegister) {
    text += (text.empty() ? "" : " + ") + gpr_name(arg.index, 8);
    if (arg.scale != 1) text += fmt::format("*{}", arg.scale);
  }
  if (arg.value != 0) text += fmt::format(" {} {}", arg.value < 0 ? '-' : '+', std::abs(arg.value));
  return "[" + text + "]";
}

std::string Listing::operand(const Arg& arg, bool with_size) const {
  switch (arg.kind) {
    case Arg::Kind::Gpr: return gpr_name(arg.reg, arg.size);
    case Arg::Kind::Vector: return fmt::format("{}mm{}", arg.size == 32 ? 'y' : 'x', arg.reg);
    case Arg::Kind::Immediate: return number_text(arg.value);
    case Arg::Kind::Memory: break;
  }
  return with_size ? fmt::format("{} ptr {}", kSizeNames[std::countr_zero(arg.size)], address(arg)) : address(arg);
}

void Listing::add(std::string_view mnemonic, std::string_view operands) {
  lines_.push_back(
      {operands.empty() ? fmt::format("    {}\n", mnemonic) : fmt::format("    {:7} {}\n", mnemonic, operands)});
}

void Listing::instruction(Opcode opcode, std::span<const Arg> args, Condition condition, bool vex) {
  const OpcodeInfo& info = opcode_info(opcode);
  std::string operands;
  for (const Arg& arg : args) {
    if (!operands.empty()) operands += ", ";
    operands += operand(arg, opcode != Opcode::Lea && opcode != Opcode::Prefetch);
  }
  const std::string_view prefix = info.form == Form::FusedVnni ? "{vex} v" : vex ? "v" : "";
  add(fmt::format("{}{}{}", prefix, info.mnemonic, condition_name(condition)), operands);
}

void Listing::transfer(FuncId callee, bool returns) {
  add(returns ? "call" : "jmp", assembly_name(module_, {SymbolRef::Kind::Function, callee.index}));
}

void Listing::jump(Label target, Condition condition) {
  add(condition == Condition::Always ? "jmp" : fmt::format("j{}", condition_name(condition)), use_label(target));
}

void Listing::align(u32 alignment, u32 most) { add(".balign", fmt::format("{},,{}", alignment, most)); }

void Listing::source_line(Location location) {
  if (!location.file || (location.file == location_.file && location.line == location_.line)) return;
  location_ = location;
  lines_.push_back({source_comment(module_, location)});
}

std::string Listing::text() const {
  std::string text;
  for (const Line& line : lines_) {
    text += line.text;
    if (line.label.index < is_used_.size() && is_used_[line.label.index])
      text += label_name(function_, line.label) + ":\n";
  }
  return text;
}

}  // namespace nx::x86
