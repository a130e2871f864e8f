// backends/gpu/stages.h: what every language needs to know of a vertex or fragment stage.
#pragma once

#include "backends/gpu/prepare.h"

namespace nx::gpu {

// The first operand of a texture opcode, taken apart.
struct TextureSelector {
  u32 channel = 0;
  u32 texture = 0;  // these two are positions among the stage's resources
  u32 sampler = 0;
};

constexpr bool uses_sampler(Op op) { return op == Op::GpuTextureSample || op == Op::GpuTextureSampleLevel; }
constexpr bool uses_texture(Op op) { return uses_sampler(op) || op == Op::GpuTextureLoad || op == Op::GpuTextureSize; }
constexpr bool needs_stage(Op op) {
  return uses_texture(op) || op == Op::GpuStageInput || op == Op::GpuStageOutput || op == Op::GpuDpdx ||
         op == Op::GpuDpdy;
}

// A stage's bindings are numbered as a kernel's, without the trap record, and its resources come last.
inline u32 group_of(const Kernel& kernel) { return kernel.interface.stage == Stage::Fragment ? 1 : 0; }
inline u32 resource_binding(const Kernel& stage, u32 position) {
  return kFirstSliceBinding + static_cast<u32>(std::ranges::count_if(stage.params, &KernelParam::is_slice)) + position;
}

// Nothing unless it is a constant.
std::optional<TextureSelector> texture_selector(const Body& body, const Instr& instr);

// Whether the language has this kind of entry point, and the optimized body names only ports and resources that the
// entry point has. It reports the first that is wrong.
bool check_stage(const Language& language, const Kernel& kernel, const Body& body, const LinkErrors& errors);

}  // namespace nx::gpu
