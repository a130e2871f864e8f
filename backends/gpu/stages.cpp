#include "backends/gpu/stages.h"

#include "backends/messages.h"
#include "ir/op_info.h"

namespace nx::gpu {
namespace {

bool names_a_port(std::span<const Port> ports, i64 number, TypeId type) {
  const u64 position = static_cast<u64>(number) / kMostPortLanes;
  return position < ports.size() && static_cast<u64>(number) % kMostPortLanes < ports[position].count &&
         type == value_type_of(ports[position].lane);
}

bool names_resources(std::span<const Resource> resources, const Body& body, const Instr& instr) {
  const std::optional<TextureSelector> selector = texture_selector(body, instr);
  if (!selector || selector->channel >= (instr.op == Op::GpuTextureSize ? 2 : 4)) return false;
  if (selector->texture >= resources.size() || resources[selector->texture].is_sampler) return false;
  return !uses_sampler(instr.op) || (selector->sampler < resources.size() && resources[selector->sampler].is_sampler);
}

// The library's intrinsic is shown at the program's call of the library.
Location place_in_program(const Module& module, const Body& body, const Instr& instr) {
  Location place = instr.location;
  for (InlineSiteId site = instr.inline_site; site; site = body[site].parent) {
    if (place.file && !module.files[place.file].starts_with("std/")) break;
    place = body[site].location;
  }
  return place;
}

}  // namespace

std::optional<TextureSelector> texture_selector(const Body& body, const Instr& instr) {
  const std::optional<i64> known = body.integer_constant(body.operands(instr)[0]);
  if (!known) return std::nullopt;
  const auto bits = static_cast<u32>(*known);
  return TextureSelector{bits % (1U << kTextureShift), bits % (1U << kSamplerShift) >> kTextureShift,
                         bits >> kSamplerShift};
}

bool check_stage(const Language& language, const Kernel& kernel, const Body& body, const LinkErrors& errors) {
  if (kernel.is_stage() && !language.has_stages) {
    errors.diagnostics
        .error(errors.span_of(errors.module.functions[kernel.function].location), messages::kNoStagesInGpuLanguage,
               language.name)
        .with_fix("use --target wgsl or spirv, or move the stages into a file of their own");
    return false;
  }
  const StageInterface& interface = kernel.interface;
  for (const InstrId id : body.instr_ids()) {
    const Instr& instr = body[id];
    if (!instr.block) continue;
    if (uses_texture(instr.op) && !names_resources(interface.resources, body, instr)) {
      errors.diagnostics.error(errors.span_of(place_in_program(errors.module, body, instr)), messages::kUnknownTexture)
          .with_fix("choose between the colours of two textures, not between the textures");
      return false;
    }
    const bool is_input = instr.op == Op::GpuStageInput;
    if (!is_input && instr.op != Op::GpuStageOutput) continue;
    if (names_a_port(is_input ? interface.inputs : interface.outputs, instr.imm, row_type(body, instr))) continue;
    errors.diagnostics.error(errors.span_of(instr.location), messages::kUnknownPort, op_info(instr.op).mnemonic);
    return false;
  }
  return true;
}

}  // namespace nx::gpu
