// runtime/host/compute/standalone.h: how a built program launches without nxc.
//
// The build compiles this folder and vulkan/ once more, into an archive inside nxc: see cmake/embed_launcher.cmake.
// A program that launches is linked with it, and holds its kernels as data. So nothing here may need the compiler.
#pragma once

#include "ir/device/shader.h"

namespace nx {

// `_nx_kernels` in std/runtime/launch.nx.
inline constexpr std::string_view kPackedKernelsName = "_nx_kernels";

// Whether the archive has the host of this `--device`.
bool is_standalone_device(std::string_view device);

// Only the archive of the same nxc reads these bytes.
std::vector<u8> pack_kernels(std::string device, Shader shader);

// The bytes of the archive, which is not part of itself.
std::string_view launcher_archive();

}  // namespace nx
