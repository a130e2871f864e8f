// backends/gpu/wgsl/stages.h: the WGSL of a stage's interface. Inside a stage, its ports are the fields of `nx_in` and
// `nx_out`.
#pragma once

#include "backends/gpu/stages.h"

namespace nx::gpu::wgsl {

// The names of these are `nx_` and the entry point's name, then more.
std::string resource_name(const Kernel& stage, std::string_view entry, u32 position);
std::string declare_resources(const Kernel& stage, std::string_view entry);
// The structs of the ports, and the function up to its first statement.
std::string open_stage(const StageInterface& interface, std::string_view entry);

// `number` is the `imm` of the opcode.
std::string read_port(const StageInterface& interface, i64 number);
std::string write_port(const StageInterface& interface, i64 number, std::string_view value);

// A call that gives all channels. `operands` are those after the selector.
std::string texture_call(Op op, std::string_view texture, std::string_view sampler,
                         std::span<const std::string> operands);

// A statement for a stage that traps. It draws nothing of the fragment, or of the triangles at the vertex.
std::string give_up(Stage stage, std::string_view entry);

}  // namespace nx::gpu::wgsl
