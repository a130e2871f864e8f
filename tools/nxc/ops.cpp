// tools/nxc/ops.cpp: `nxc ops`: the opcode table and the GPU support matrix as lists, as JSON, and as reference pages.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "driver/outputs.h"
#include "driver/shaders.h"
#include "ir/op_text.h"
#include "tools/conform/gpu_support.h"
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

std::string_view word_for(gpu::Provision provision) { return gpu::kProvisionWords[static_cast<size_t>(provision)]; }

nlohmann::ordered_json gpu_support_as_json(const OpInfo& row) {
  auto groups = nlohmann::ordered_json::array();
  for (const conform::GpuSupport& support : conform::gpu_support_of(row)) {
    auto& entry = groups.emplace_back();
    entry["types"] = support.types;
    entry["device_needs"] = support.needs;
    for (size_t i = 0; i < support.provisions.size(); ++i)
      entry["targets"][std::string(gpu_languages()[i].target)] = word_for(support.provisions[i]);
  }
  return groups;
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
  entry["gpu_support"] = gpu_support_as_json(row);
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
[gpu-support.md](gpu-support.md) splits the last column by language.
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

// A row of headings, then a row for each group of forms. The types come last, since they may be many.
std::vector<std::vector<std::string>> gpu_support_cells(bool (*is_listed)(const OpInfo&)) {
  std::vector<std::vector<std::string>> rows{{"on a GPU", "device needs"}};
  for (const GpuLanguage& language : gpu_languages()) rows[0].emplace_back(language.target);
  rows[0].emplace_back("types");
  for (const Op op : all_ops()) {
    const OpInfo& row = op_info(op);
    if (!is_listed(row)) continue;
    for (const conform::GpuSupport& support : conform::gpu_support_of(row)) {
      std::vector<std::string>& cells = rows.emplace_back();
      cells.push_back(row.builtin.empty() ? op_name(op) : std::string(row.builtin));
      cells.push_back(fmt::format("{}", fmt::join(support.needs, ", ")));
      for (const gpu::Provision provision : support.provisions) cells.emplace_back(word_for(provision));
      cells.push_back(fmt::format("{}", fmt::join(support.types, ", ")));
    }
  }
  return rows;
}

std::string gpu_support_as_list() {
  std::string text;
  for (const std::vector<std::string>& cells : gpu_support_cells([](const OpInfo&) { return true; })) {
    text += fmt::format("{:26}{:16}{:10}", cells[0], cells[1], fmt::join(std::span(cells).subspan(2), ""));
    text.erase(text.find_last_not_of(' ') + 1).push_back('\n');
  }
  return text;
}

constexpr std::string_view kGpuSupportIntroduction = R"(# What each GPU language supports

Generated from the tables of `backends/gpu` by `nxc ops --gpu --markdown`; `make docs` renews it.
[opcodes.md](opcodes.md) says what each row means. An intrinsic that is not here is an error in any kernel.

| word | means |
|---|---|
| native | The language has the operation. nxc may add a guard where the language leaves a result undefined. |
| emulated | nxc builds it from other operations, or knows the answer when it compiles. The same bounds hold. |
| refused | It is an error at its place in the source, with a `Fix:` line. |

A device that lacks what a row needs refuses the program before it starts, also with a `Fix:` line. A signed type stands
for the unsigned one too, unless that has a row.

| `--device` | language | has subgroups | has f64 |
|---|---|---|---|
| `webgpu` | wgsl | with the feature `subgroups` | never |
| `vulkan`, `vulkan-glsl` | spirv, glsl | with vote, arithmetic, ballot and shuffle on 4 to 64 lanes | with `shaderFloat64`, which SwiftShader lacks |
| `cuda`, `cuda-c` | ptx, cuda | always | always |
| `opencl` | opencl | with `cl_khr_subgroup_ballot` and `cl_khr_subgroup_shuffle`, but not on PoCL | with `cl_khr_fp64` |
)";

std::string gpu_support_as_table(std::string_view title, bool (*is_listed)(const OpInfo&)) {
  const std::vector<std::vector<std::string>> rows = gpu_support_cells(is_listed);
  const std::vector<std::string_view> rules(rows[0].size(), "---");
  std::string text = fmt::format("\n## {}\n\n| {} |\n|{}|\n", title, fmt::join(rows[0], " | "), fmt::join(rules, "|"));
  for (const std::vector<std::string>& cells : std::span(rows).subspan(1))
    text += fmt::format("| `{}` | {} |\n", cells[0], fmt::join(std::span(cells).subspan(1), " | "));
  return text;
}

std::string gpu_support_as_markdown() {
  return std::string(kGpuSupportIntroduction) +
         gpu_support_as_table("Intrinsics", [](const OpInfo& row) { return !row.builtin.empty(); }) +
         gpu_support_as_table("Operators and predeclared functions",
                              [](const OpInfo& row) { return row.builtin.empty(); });
}

std::string ops_text(const CommandLine& line) {
  if (line.json) return ops_as_json();
  if (line.markdown) return line.only_gpu ? gpu_support_as_markdown() : ops_as_markdown();
  return (line.only_gpu ? "" : ops_as_list() + "\n") + gpu_support_as_list();
}

}  // namespace

int command_ops(const CommandLine& line) {
  return with_compilation(line.options, [&](Compilation& compilation) {
    return write_output("-", ops_text(line), FileMode::Plain, compilation.diagnostics) ? kSuccess : kInputError;
  });
}

}  // namespace nx
