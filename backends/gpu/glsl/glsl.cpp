// backends/gpu/glsl/glsl.cpp: GLSL's declarations and arms. Memory is arrays of uint, and the arguments are uniforms.
// As in SPIR-V, a block is one row of threads.
#include "backends/gpu/glsl/glsl.h"

#include <fmt/format.h>

#include "backends/gpu/text/emitter.h"

namespace nx::gpu {
namespace {

// No name is reserved, since only those of regions are printed, and with a prefix.
constexpr Syntax kGlslSyntax{.constant = "{1} {0} = {2};",
                             .variable = "{1} {0} = {1}(0);",
                             .loop = "for (;;)",
                             .case_separator = ": case ",
                             .deepest_nesting = 500};

// The minimum and maximum of a uint are unsigned.
constexpr std::string_view kSignedUpdate = R"(uint {name}(uint index, uint value) {{
  uint old = atomicOr({region}[index], 0u);
  while (int(value) {order} int(old)) {{
    uint found = atomicCompSwap({region}[index], old, value);
    if (found == old) break;
    old = found;
  }}
  return old;
}}
)";

// Each with what shows that the code needs it.
constexpr std::pair<std::string_view, std::string_view> kGlslExtensions[] = {
    {"gl_Subgroup", "shader_subgroup_basic"},        {"subgroupBarrier(", "shader_subgroup_basic"},
    {"subgroupAll(", "shader_subgroup_vote"},        {"subgroupAny(", "shader_subgroup_vote"},
    {"subgroupAdd(", "shader_subgroup_arithmetic"},  {"subgroupBallot(", "shader_subgroup_ballot"},
    {"subgroupShuffle(", "shader_subgroup_shuffle"}, {"gl_ScopeDevice", "memory_scope_semantics"}};

class GlslEmitter : public TextEmitter {
 public:
  explicit GlslEmitter(const LinkErrors& errors) : TextEmitter(kGlsl, kGlslSyntax, errors) {}

 private:
  std::string_view type_name(TypeId type) const override {
    return type == kBool ? "bool" : type == kF32 ? "float" : type == kF64 ? "double" : "uint";
  }

  std::string literal(TypeId type, u64 bits) const override {
    const auto word = static_cast<u32>(bits);
    if (type == kBool) return word != 0 ? "true" : "false";
    if (type == kF32) return decimal_float(type, bits).value_or(fmt::format("uintBitsToFloat({:#x}u)", word));
    if (type != kF64) return word_literal(word);
    const std::optional<std::string> decimal = decimal_float(type, bits);
    return decimal ? *decimal + "lf" : fmt::format("packDouble2x32(uvec2({:#x}u, {:#x}u))", word, bits >> 32);
  }

  std::string array_of(const Region& region) const { return "m_" + name_of(region); }

  std::string arm(const Instr& instr) override {
    const Instr& address = instr.op == Op::Gep ? instr : *kernel().body.definition(instr.inline_operands[0]);
    const Region& region = *kernel().region_at(address.inline_operands[0]);
    const std::string array = array_of(region);
    const std::string index = operand(address, 1);
    if (instr.op != Op::Gep) {
      const bool is_least = instr.op == Op::GpuAtomicMinS;
      const std::string name = fmt::format("nx_{}_in_{}", is_least ? "min" : "max", array);
      updates_.insert(fmt::format(fmt::runtime(kSignedUpdate), fmt::arg("name", name), fmt::arg("region", array),
                                  fmt::arg("order", is_least ? '<' : '>')));
      return fmt::format("{}({}, {})", name, index, operand(instr, 1));
    }
    if (region.binding != kArgumentsBinding) return fmt::format("{}[{}]", array, index);
    // A uniform array has elements of 16 bytes.
    const std::optional<i64> known = kernel().body.integer_constant(address.inline_operands[1]);
    return known ? fmt::format("{}[{}][{}]", array, *known / 4, *known % 4)
                 : fmt::format("{0}[{1} / 4u][{1} % 4u]", array, index);
  }

  std::string report_trap(i64 site) override {
    return fmt::format("nx_site = atomicExchange(nx_trap_record[0], 1u) == 0u ? {}u : ~0u", site);
  }

  std::string return_after_trap() const override {
    return kernel().watches_traps ? "if (nx_site != ~1u) { return; }" : "return;";
  }

  // The first thread to trap fills in the rest of the record here, since drivers inline every call.
  std::string main_function() const {
    const u32 first_block = grid_offset(module().kernels[kernel().entry.kernel]) / 16 + 1;
    const std::string report = fmt::format("  if (nx_site != ~0u) nx_trap(nx_site, gl_WorkGroupID + {}[{}].xyz);\n",
                                           array_of(kernel().regions[0]), first_block);
    return fmt::format("\nuint nx_site = ~0u;\nvoid nx_kernel();\n\nvoid main() {{\n  nx_kernel();\n{}}}\n",
                       kernel().entry.sites.empty() ? "" : report);
  }

  std::string declaration(const Region& region) const {
    const std::string name = array_of(region);
    if (region.binding == kArgumentsBinding)
      return fmt::format("layout(set = 0, binding = 0, std140) uniform nx_binding0 {{ uvec4 {}[{}]; }};\n", name,
                         region.bytes / 16);
    if (region.binding) {
      return fmt::format("layout(set = 0, binding = {0}, std430) {1} buffer nx_binding{0} {{ uint {2}[]; }};\n",
                         *region.binding, region.is_writable ? "coherent" : "readonly", name);
    }
    std::string text =
        fmt::format("{}uint {}[{}]", region.space == AddressSpace::Shared ? "shared " : "", name, region.bytes / 4);
    for (size_t i = 0; i < region.words.size(); ++i)
      text += (i == 0 ? " = {\n  " : i % 8 == 0 ? ",\n  " : ", ") + word_literal(region.words[i]);
    return text + (region.words.empty() ? ";\n" : "\n};\n");
  }

  std::string open_kernel() override {
    const EntryPoint& entry = kernel().entry;
    const auto [x, y, z] = module().kernels[entry.kernel].threads;
    std::string text = fmt::format("#{} NX_KERNEL == {}  // {}\n\nlayout(local_size_x = {}) in;\n",
                                   entry.kernel.index == 0 ? "if" : "elif", entry.kernel.index, entry.name, x * y * z);
    for (const Region& region : kernel().regions) text += declaration(region);
    for (const std::string& update : std::exchange(updates_, {})) text += "\n" + update;
    return text + main_function() +
           fmt::format(
               "\nvoid nx_kernel() {{\n  uvec3 nx_thread = gl_LocalInvocationIndex / uvec3(1, {0}, {3}) % uvec3({0}, "
               "{1}, {2});\n",
               x, y, z, x * y);
  }

  std::string open_module(std::span<const EntryPoint> /*entries*/, std::string_view code) override {
    std::string text = "#version 450\n";
    for (const auto& [sign, extension] : kGlslExtensions) {
      const std::string line = fmt::format("#extension GL_KHR_{} : require\n", extension);
      if (code.find(sign) != std::string_view::npos && !text.ends_with(line)) text += line;
    }
    return text + "\n#ifndef NX_KERNEL\n#define NX_KERNEL 0\n#endif\n\n";
  }

  std::set<std::string> updates_;  // functions that must follow the regions of the kernel in hand
};

}  // namespace

std::optional<Shader> write_glsl(const BodyProvider& kernels, const OptimizerOptions& options,
                                 const LinkErrors& errors) {
  std::optional<Shader> shader = GlslEmitter(errors).emit(kernels, options);
  if (shader && !shader->entries.empty()) shader->code += "\n#endif\n";
  return shader;
}

}  // namespace nx::gpu
