// backends/gpu/wgsl/wgsl.cpp: WGSL's declarations and arms. Memory is arrays of u32, and the arguments are uniforms.
#include "backends/gpu/wgsl/wgsl.h"

#include <fmt/format.h>

#include "backends/gpu/text/emitter.h"
#include "backends/gpu/wgsl/stages.h"

namespace nx::gpu {
namespace {

// Keywords, reserved words, and the predeclared names that the output uses.
constexpr std::string_view kWgslReserved =
    " alias break case const const_assert continue continuing default diagnostic discard else enable false fn for if"
    " let loop override requires return struct switch true var while NULL Self abstract active alignas alignof as asm"
    " asm_fragment async attribute auto await become binding_array cast catch class co_await co_return co_yield"
    " coherent column_major common compile compile_fragment concept const_cast consteval constexpr constinit crate"
    " debugger decltype delete demote demote_to_helper do dynamic_cast enum explicit export extends extern external"
    " fallthrough filter final finally friend from fxgroup get goto groupshared highp impl implements import inline"
    " instanceof interface layout lowp macro macro_rules match mediump meta mod module move mut mutable namespace new"
    " nil noexcept noinline nointerpolation non_coherent noncoherent noperspective null nullptr of operator package"
    " packoffset partition pass patch pixelfragment precise precision premerge priv protected pub public readonly ref"
    " regardless register reinterpret_cast require resource restrict self set shared sizeof smooth snorm static"
    " static_assert static_cast std subroutine super target template this thread_local throw trait try type typedef"
    " typeid typename typeof union unless unorm unsafe unsized use using varying virtual volatile wgsl where with"
    " writeonly yield array atomic bool f16 f32 i32 u32 ptr sampler vec2 vec3 vec4 function private read read_write"
    " storage uniform workgroup write abs acos asin atan atan2 atomicAdd atomicAnd atomicCompareExchangeWeak"
    " atomicExchange atomicLoad atomicMax atomicMin atomicOr atomicStore atomicXor bitcast ceil cos cosh"
    " countLeadingZeros countOneBits countTrailingZeros exp exp2 floor fma inverseSqrt log log2 max min pow"
    " reverseBits round select sin sinh sqrt storageBarrier subgroupAdd subgroupAll subgroupAny subgroupBallot"
    " subgroupShuffle tan tanh trunc unpack2x16float workgroupBarrier workgroupUniformLoad dpdx dpdy"
    " texture_2d textureDimensions textureLoad textureSample textureSampleLevel ";

constexpr Syntax kWgslSyntax{.constant = "let {0} = {2};",
                             .variable = "var {}: {};",
                             .loop = "loop",
                             .case_separator = ", ",
                             .cases_fall_through = false,
                             .reserved = kWgslReserved,
                             .deepest_nesting = 58,
                             .any_thread = "nx_any_thread({}, nx_index)"};

// WGSL's own exchange may fail for no reason, and its minimum and maximum of a u32 are unsigned.
constexpr std::string_view kUpdateLoop = R"(fn {name}(index: u32, {params}) -> u32 {{
  var old = atomicLoad(&{region}[index]);
  while ({goes_on}) {{
    let attempt = atomicCompareExchangeWeak(&{region}[index], old, value);
    if (attempt.exchanged) {{ break; }}
    old = attempt.old_value;
  }}
  return old;
}})";

class WgslEmitter : public TextEmitter {
 public:
  explicit WgslEmitter(const LinkErrors& errors) : TextEmitter(kWgsl, kWgslSyntax, errors) {}

 private:
  std::string_view type_name(TypeId type) const override {
    return type == kBool ? "bool" : type == kF32 ? "f32" : "u32";
  }

  std::string literal(TypeId type, u64 bits) const override {
    if (type == kBool) return bits != 0 ? "true" : "false";
    if (type != kF32) return word_literal(static_cast<u32>(bits));
    const std::optional<std::string> decimal = decimal_float(type, bits);
    return decimal ? *decimal + "f" : fmt::format("nx_float({:#x}u)", bits);
  }

  std::string arm(const Instr& instr) override {
    if (instr.op == Op::Gep) return place(instr);
    if (instr.op == Op::GpuStageInput) return wgsl::read_port(declared().interface, instr.imm);
    if (instr.op == Op::GpuStageOutput) return wgsl::write_port(declared().interface, instr.imm, operand(instr, 0));
    if (uses_texture(instr.op)) return texture_channel(instr);
    const Instr& address = *kernel().body.definition(instr.inline_operands[0]);
    const std::string region = operand(address, 0);
    const bool is_swap = instr.op == Op::GpuAtomicCas;
    const bool is_least = instr.op == Op::GpuAtomicMinS;
    const std::string name = fmt::format("nx_{}_in_{}", is_swap ? "swap" : is_least ? "min" : "max", region);
    const char* goes_on = is_swap ? "old == expected" : is_least ? "i32(old) > i32(value)" : "i32(old) < i32(value)";
    define_once(fmt::format(fmt::runtime(kUpdateLoop), fmt::arg("name", name), fmt::arg("region", region),
                            fmt::arg("params", is_swap ? "expected: u32, value: u32" : "value: u32"),
                            fmt::arg("goes_on", goes_on)));
    return fmt::format("{}({}, {}{})", name, operand(address, 1), operand(instr, 1),
                       is_swap ? ", " + operand(instr, 2) : "");
  }

  // The opcodes that read the channels of one texel in turn share a call.
  std::string texture_channel(const Instr& instr) {
    const TextureSelector selector = texture_selector(kernel().body, instr).value();
    const auto name = [&](u32 position) { return wgsl::resource_name(declared(), kernel().entry.name, position); };
    std::vector<std::string> operands;
    for (u32 i = 1; i < instr.operand_count; ++i) operands.push_back(operand(instr, i));
    const std::string call = wgsl::texture_call(instr.op, name(selector.texture),
                                                uses_sampler(instr.op) ? name(selector.sampler) : "", operands);
    if (texel_.call != call || texel_.block != instr.block) texel_ = {call, instr.block, bind(instr.type, call)};
    return fmt::format("{}.{}", texel_.name, "xyzw"[selector.channel]);
  }

  // A uniform array has elements of 16 bytes.
  std::string place(const Instr& gep) const {
    const std::string region = operand(gep, 0);
    const std::string index = operand(gep, 1);
    if (gep.inline_operands[0] != kernel().regions[0].base)
      return fmt::format("{}[{}]", region, index.starts_with('(') ? index.substr(1, index.size() - 2) : index);
    const std::optional<i64> known = kernel().body.integer_constant(gep.inline_operands[1]);
    if (known) return fmt::format("{}[{}].{}", region, *known / 4, "xyzw"[*known % 4]);
    return fmt::format("{0}[{1} / 4u][{1} % 4u]", region, index);
  }

  std::string report_trap(i64 site) override {
    if (declared().is_stage()) return wgsl::give_up(declared().interface.stage, kernel().entry.name);
    const u32 first_block = grid_offset(module().kernels[kernel().entry.kernel]) / 16 + 1;
    return fmt::format("nx_trap({}u, nx_index, nx_block + {}[{}].xyz)", site, name_of(kernel().regions[0]),
                       first_block);
  }

  std::string declaration(const Region& region) const {
    const std::string name = name_of(region);
    const char* element = region.is_atomic ? "atomic<u32>" : "u32";
    if (region.binding == kArgumentsBinding)
      return fmt::format("@group({}) @binding(0) var<uniform> {}: array<vec4<u32>, {}>;\n", group_of(declared()), name,
                         region.bytes / 16);
    if (region.binding) {
      return fmt::format("@group({}) @binding({}) var<storage, {}> {}: array<{}>;\n", group_of(declared()),
                         *region.binding, region.is_writable ? "read_write" : "read", name, element);
    }
    const std::string type = fmt::format("array<{}, {}>", element, region.bytes / 4);
    if (region.space == AddressSpace::Shared) return fmt::format("var<workgroup> {}: {};\n", name, type);
    if (region.space == AddressSpace::Private) return fmt::format("  var {}: {};\n", name, type);
    std::string text = fmt::format("var<private> {} = {}(", name, type);
    for (size_t i = 0; i < region.words.size(); ++i)
      text += (i % 8 == 0 ? "\n  " : " ") + word_literal(region.words[i]) + ",";
    return text + "\n);\n";
  }

  std::string open_kernel() override {
    std::string outside;
    std::string inside;
    for (const Region& region : kernel().regions)
      (region.space == AddressSpace::Private ? inside : outside) += declaration(region);
    const EntryPoint& entry = kernel().entry;
    if (declared().is_stage()) {
      return outside + wgsl::declare_resources(declared(), entry.name) + "\n" +
             wgsl::open_stage(declared().interface, entry.name) + inside;
    }
    const char* lanes = "  @builtin(subgroup_invocation_id) nx_lane: u32,\n  @builtin(subgroup_size) nx_lanes: u32,\n";
    return fmt::format(
        "{}\n@compute @workgroup_size({})\nfn {}(\n  @builtin(workgroup_id) nx_block: vec3<u32>,\n"
        "  @builtin(local_invocation_id) nx_thread: vec3<u32>,\n  @builtin(local_invocation_index) nx_index: u32,\n"
        "{}) {{\n{}",
        outside, fmt::join(module().kernels[entry.kernel].threads, ", "), entry.name, entry.uses_subgroups ? lanes : "",
        inside);
  }

  std::string open_module(std::span<const EntryPoint> entries, std::string_view code) override {
    std::string text;
    if (std::ranges::any_of(entries, &EntryPoint::uses_subgroups))
      text = "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n";
    // Every check that may fail would count against the samples after it.
    if (code.find("@fragment") != std::string_view::npos) text += "diagnostic(off, derivative_uniformity);\n";
    return text.empty() ? text : text + "\n";
  }

  const Kernel& declared() const { return module().kernels[kernel().entry.kernel]; }

  struct Texel {
    std::string call;
    BlockId block;
    std::string name;
  };
  Texel texel_;  // the last that was read
};

}  // namespace

std::optional<Shader> write_wgsl(const BodyProvider& kernels, const OptimizerOptions& options,
                                 const LinkErrors& errors) {
  return WgslEmitter(errors).emit(kernels, options);
}

}  // namespace nx::gpu
