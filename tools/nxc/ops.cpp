// tools/nxc/ops.cpp: `nxc ops`: the opcode table as a list, as JSON, and as the reference page.
#include <nlohmann/json.hpp>

#include "driver/outputs.h"
#include "ir/op_text.h"
#include "tools/nxc/command_line.h"

namespace nx {
namespace {

constexpr std::pair<Arch, const char*> kArchColumns[] = {
    {Arch::X86, "x86_64"}, {Arch::Riscv, "riscv64"}, {Arch::Wasm, "wasm32"}, {Arch::Gpu, "gpu"}};

nlohmann::ordered_json operands_as_json(const OpInfo& row) {
  auto operands = nlohmann::ordered_json::array();
  for (const OperandInfo& operand : row.operands) {
    if (operand.pattern == Pattern::None) break;
    auto& entry = operands.emplace_back();
    entry["type"] = pattern_text(operand.pattern);
    if (operand.is_read) entry["bytes_read"] = extent_text(operand);
    if (operand.is_written) entry["bytes_written"] = extent_text(operand);
  }
  return operands;
}

nlohmann::ordered_json row_as_json(const OpInfo& row) {
  nlohmann::ordered_json entry;
  entry["number"] = static_cast<u32>(row.op);
  entry["name"] = op_name(row.op);
  entry["mnemonic"] = row.mnemonic;
  entry["family"] = family_title(row.family);
  entry["builtin"] = row.builtin.empty() ? nlohmann::ordered_json() : nlohmann::ordered_json(row.builtin);
  entry["signature"] = signature_text(row);
  entry["operands"] = operands_as_json(row);
  entry["result"] = pattern_text(row.result);
  entry["effects"] = effect_words(row.effects);
  entry["laws"] = law_words(row.laws);
  for (const auto& [arch, name] : kArchColumns) entry["targets"][name] = offer_text(row.support, arch);
  if (!row.test.empty()) entry["test"] = row.test;
  entry["doc"] = row.doc;
  return entry;
}

std::string ops_as_json() {
  auto rows = nlohmann::ordered_json::array();
  for (const Op op : all_ops()) rows.push_back(row_as_json(op_info(op)));
  return rows.dump(2) + "\n";
}

std::string ops_as_list() {
  std::string text = fmt::format("{:>3}  {:26}{:28}", "", "opcode", "in Nx");
  for (const auto& [arch, name] : kArchColumns) text += fmt::format("{:15}", name);
  for (const Op op : all_ops()) {
    const OpInfo& row = op_info(op);
    text.erase(text.find_last_not_of(' ') + 1);
    text += fmt::format("\n{:3}  {:26}{:28}", static_cast<u32>(op), op_name(op), row.builtin);
    for (const auto& [arch, name] : kArchColumns) text += fmt::format("{:15}", offer_text(row.support, arch));
  }
  return text.erase(text.find_last_not_of(' ') + 1) + "\n";
}

constexpr std::string_view kReferenceIntroduction = R"(# Opcodes and intrinsics

Generated from `ir/opcodes.def` by `nxc ops --markdown`; `make docs` renews it.

An opcode with an Nx name is an intrinsic. The others are operators, predeclared functions, or the compiler's own.
The operands are `a`, `b`, `c` and `d`, in order. A pointer accepts any pointer type and alignment unless its row says
otherwise, and inputs are read before outputs are written. To fold a vector is to combine the upper half of its lanes
with the lower half until one lane is left. `x[k]` is the k-th group of 8 lanes.

A target's column says `yes`, `no`, or which features and system it takes. `has(__name)` gives the same answer.
)";

std::string row_as_markdown(const OpInfo& row) {
  std::string text =
      fmt::format("| {} | `{}` | {} | `{}` | {}", static_cast<u32>(row.op), op_name(row.op),
                  row.builtin.empty() ? "" : fmt::format("`{}`", row.builtin), signature_text(row), row.doc);
  const std::vector<std::string> laws = law_words(row.laws);
  for (size_t i = 0; i < laws.size(); ++i) {
    text += fmt::format("{}{}{}", i == 0 ? " Laws: " : ", ", laws[i], i + 1 == laws.size() ? "." : "");
  }
  for (const auto& [arch, name] : kArchColumns) text += " | " + offer_text(row.support, arch);
  return text + " |\n";
}

std::string ops_as_markdown() {
  std::string text(kReferenceIntroduction);
  std::vector<Family> families;
  for (const Op op : all_ops()) {
    if (std::ranges::count(families, op_info(op).family) == 0) families.push_back(op_info(op).family);
  }
  for (const Family family : families) {
    text += fmt::format("\n## {}\n\n| number | opcode | Nx | types | meaning |", family_title(family));
    for (const auto& [arch, name] : kArchColumns) text += fmt::format(" {} |", name);
    text += "\n|---|---|---|---|---|---|---|---|---|\n";
    for (const Op op : all_ops()) {
      if (op_info(op).family == family) text += row_as_markdown(op_info(op));
    }
  }
  return text;
}

}  // namespace

int command_ops(const CommandLine& line) {
  return with_compilation(line.options, [&](Compilation& compilation) {
    const std::string text = line.json ? ops_as_json() : line.markdown ? ops_as_markdown() : ops_as_list();
    return write_output("-", text, FileMode::Plain, compilation.diagnostics) ? kSuccess : kInputError;
  });
}

}  // namespace nx
