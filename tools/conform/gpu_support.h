// tools/conform/gpu_support.h: the support matrix: what each GPU language makes of each opcode, type by type.
#pragma once

#include "backends/gpu/provision.h"
#include "tools/conform/instances.h"

namespace nx::conform {

// The forms of one opcode that fare alike.
struct GpuSupport {
  std::vector<std::string> types;          // "i32" or "f32 -> i8"; empty if the opcode has one form
  std::vector<std::string_view> needs;     // of the device: "subgroups" and "f64"
  std::vector<gpu::Provision> provisions;  // in the order of `gpu_languages`
};

// Empty unless the row is an intrinsic, an operator or a predeclared function that a GPU has.
std::vector<GpuSupport> gpu_support_of(const OpInfo& row);

}  // namespace nx::conform
