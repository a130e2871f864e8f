// backends/gpu/provision.h: what a language makes of an opcode, as its tables tell.
#pragma once

#include "backends/gpu/dispatch.h"

namespace nx::gpu {

enum class Provision : u8 { Native, Emulated, Refused };
inline constexpr std::string_view kProvisionWords[] = {"native", "emulated", "refused"};

// For an opcode that kernels or stages may use.
Provision provision_of(const Language& language, TypedOp form);

}  // namespace nx::gpu
