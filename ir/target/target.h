// ir/target/target.h: what a program is compiled for, as data. Every target is known here, back end or not.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/integers.h"

namespace nx {

enum class Arch : u8 { X86, Riscv, Wasm, Gpu };
enum class System : u8 { Linux, Wasi, None };

enum class Feature : u8 {
#define NX_FEATURE(name, ...) name,
#include "ir/target/features.def"
#undef NX_FEATURE
};

struct FeatureSet {
  u64 bits = 0;

  constexpr FeatureSet() = default;
  constexpr FeatureSet(std::initializer_list<Feature> features) {
    for (const Feature feature : features) bits |= u64{1} << static_cast<u32>(feature);
  }

  constexpr bool has(Feature feature) const { return (bits >> static_cast<u32>(feature) & 1) != 0; }
  constexpr bool includes(FeatureSet other) const { return (other.bits & ~bits) == 0; }
  constexpr void add(FeatureSet other) { bits |= other.bits; }
  constexpr void remove(FeatureSet other) { bits &= ~other.bits; }
  constexpr bool operator==(const FeatureSet&) const = default;
};

// A probe is the argument of the runtime's `cpu_probe`.
// x86-64: a bit of one of six CPUID words (leaf 1 ecx and edx, leaf 7 ebx and ecx, leaf 0x80000001 ecx, leaf 7.1 eax),
// and the register state that the system must save. RISC-V: a bit of AT_HWCAP, or 64 plus a bit of `riscv_hwprobe`.
inline constexpr u32 kProbeAvxState = 256;
inline constexpr u32 kProbeAvx512State = 512;

struct FeatureInfo {
  Feature feature;
  std::string_view name;
  Arch arch;
  u32 probe;
  FeatureSet builds_on;
};

std::span<const FeatureInfo> all_features();
const FeatureInfo* find_feature(std::string_view name);
// "+sse3,+popcnt", as `apply_features` reads it.
std::string feature_list(FeatureSet features);

// "rv64i2p0_m2p0_a2p0_f2p0_d2p0_c2p0_zba1p0", as the GNU tools read it.
std::string riscv_isa_string(FeatureSet features);

struct Target {
  Arch arch = Arch::X86;
  System system = System::Linux;
  FeatureSet features;

  bool operator==(const Target&) const = default;
};

// What kernels are checked and lowered for, whichever device or language they end up on.
inline constexpr Target kGpuTarget{Arch::Gpu, System::None};

constexpr bool is_board(const Target& target) { return target.arch == Arch::Riscv && target.system == System::None; }

// The width of a vector value that one register, or register group, holds. 0 where there are no vector registers.
u32 vector_register_bytes(const Target& target);

// As `--target` spells it.
std::string_view target_name(const Target& target);
// The answer to `target("word")`, if it is one of `target_words`.
std::optional<bool> target_matches(const Target& target, std::string_view word);
std::span<const std::string_view> target_words();

// Each of these three returns what is wrong with its text, or an empty string.
// Sets the architecture and system, and no features.
[[nodiscard]] std::string apply_target_name(Target& target, std::string_view name);
// Sets the features from a `--cpu` value; an empty one is the target's default.
[[nodiscard]] std::string apply_cpu(Target& target, std::string_view cpu);
// Applies "+a,-b". Adding a feature adds those that it builds on; removing one removes those that build on it.
[[nodiscard]] std::string apply_features(Target& target, std::string_view list);

// Of the processor that runs the compiler.
FeatureSet host_features();

}  // namespace nx
