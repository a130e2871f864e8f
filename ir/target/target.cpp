#include "ir/target/target.h"

#include <fmt/core.h>

namespace nx {
namespace {

struct NamedTarget {
  std::string_view name;
  Arch arch;
  System system;
};

constexpr NamedTarget kNamedTargets[] = {
    {"x86_64-linux", Arch::X86, System::Linux},
    {"riscv64-linux", Arch::Riscv, System::Linux},
    {"riscv64-none", Arch::Riscv, System::None},
    {"wasm32-wasi", Arch::Wasm, System::Wasi},
    {"wasm32-none", Arch::Wasm, System::None},
    {"wgsl", Arch::Gpu, System::None},
    {"spirv", Arch::Gpu, System::None},
    {"glsl", Arch::Gpu, System::None},
    {"ptx", Arch::Gpu, System::None},
    {"opencl", Arch::Gpu, System::None},
    {"cuda", Arch::Gpu, System::None},
    {"metal", Arch::Gpu, System::None},
};

// The architectures, then the systems, each in the order of its enum.
constexpr std::string_view kTargetWords[] = {"x86_64", "riscv64", "wasm32", "gpu", "linux", "wasi", "none"};
constexpr size_t kArchCount = 4;

}  // namespace

u32 vector_register_bytes(const Target& target) {
  switch (target.arch) {
    case Arch::X86: return target.features.has(Feature::Avx2) ? 32 : 16;
    case Arch::Riscv: return target.features.has(Feature::RvV) ? 64 : 0;
    case Arch::Wasm: return target.features.has(Feature::Simd128) ? 16 : 0;
    case Arch::Gpu: break;
  }
  return 0;
}

std::string_view target_name(const Target& target) {
  for (const NamedTarget& known : kNamedTargets) {
    if (known.arch != Arch::Gpu && known.arch == target.arch && known.system == target.system) return known.name;
  }
  return "gpu";
}

std::span<const std::string_view> target_words() { return kTargetWords; }

std::optional<bool> target_matches(const Target& target, std::string_view word) {
  for (size_t i = 0; i < std::size(kTargetWords); ++i) {
    if (kTargetWords[i] != word) continue;
    if (i < kArchCount) return static_cast<size_t>(target.arch) == i;
    return target.arch != Arch::Gpu && static_cast<size_t>(target.system) == i - kArchCount;
  }
  return std::nullopt;
}

std::string apply_target_name(Target& target, std::string_view name) {
  std::string choices;
  for (const NamedTarget& known : kNamedTargets) {
    if (known.name == name) {
      target = {known.arch, known.system};
      return "";
    }
    choices += fmt::format("{}{}", choices.empty() ? "" : ", ", known.name);
  }
  return fmt::format("unknown target `{}`; the targets are {}", name, choices);
}

}  // namespace nx
