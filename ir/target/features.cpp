// ir/target/features.cpp: the feature table, and the spellings of `--cpu` and `@cpu`.
#include <cpuid.h>
#include <fmt/core.h>

#include <array>

#include "ir/target/target.h"
#include "support/nearest_name.h"

namespace nx {
namespace {

using enum Feature;

constexpr u32 cpuid(u32 word, u32 bit) { return 32 * word + bit; }
constexpr u32 hwcap(char letter) { return static_cast<u32>(letter - 'a'); }
constexpr u32 hwprobe(u32 bit) { return 64 + bit; }

constexpr FeatureInfo kFeatures[] = {
#define NX_FEATURE(name, spelling, arch, probe, ...) {name, spelling, Arch::arch, probe, {__VA_ARGS__}},
#include "ir/target/features.def"
#undef NX_FEATURE
};

constexpr std::string_view kDefaultRiscvCpu = "rv64gcv_zba_zbb_zbc_zbs";

struct CpuLevel {
  std::string_view name;
  FeatureSet adds;
};

constexpr CpuLevel kX86Levels[] = {
    {"x86-64", {Sse2}},
    {"x86-64-v2", {Sse3, Ssse3, Sse41, Sse42, Popcnt}},
    {"x86-64-v3", {Avx, Avx2, Fma, F16c, Bmi, Bmi2, Lzcnt, Movbe}},
    {"x86-64-v4", {Avx512F, Avx512Bw, Avx512Cd, Avx512Dq, Avx512Vl}},
};

void add_foundations(FeatureSet& features) {
  for (size_t i = std::size(kFeatures); i-- > 0;) {
    if (features.has(kFeatures[i].feature)) features.add(kFeatures[i].builds_on);
  }
}

void remove_unfounded(FeatureSet& features) {
  for (const FeatureInfo& info : kFeatures) {
    if (!features.includes(info.builds_on)) features.remove({info.feature});
  }
}

// Removes and returns the text up to the next separator.
std::string_view take_item(std::string_view& list, char separator) {
  const std::string_view item = list.substr(0, list.find(separator));
  list.remove_prefix(std::min(item.size() + 1, list.size()));
  return item;
}

std::string switch_feature(Target& target, std::string_view name, bool is_on) {
  const FeatureInfo* info = find_feature(name);
  if (info == nullptr || info->arch != target.arch) {
    NearestName nearest(name);
    for (const FeatureInfo& known : kFeatures) {
      if (known.arch == target.arch) nearest.consider(known.name);
    }
    const std::string hint = nearest.best().empty() ? "" : fmt::format("; did you mean `{}`?", nearest.best());
    const std::string_view noun = target.arch == Arch::Riscv ? "extension" : "feature";
    return fmt::format("unknown {} `{}` for {}{}", noun, name, target_name(target), hint);
  }
  if (is_on) {
    target.features.add({info->feature});
    add_foundations(target.features);
  } else if (info->feature == Sse2) {
    return "`sse2` is part of x86-64 and cannot be turned off";
  } else {
    target.features.remove({info->feature});
    remove_unfounded(target.features);
  }
  return "";
}

std::string apply_x86_level(Target& target, std::string_view name) {
  if (name.empty() || name == "native") {
    target.features = host_features();
    return "";
  }
  for (const CpuLevel& level : kX86Levels) {
    target.features.add(level.adds);
    if (level.name == name) return "";
  }
  return fmt::format("unknown CPU `{}`; choose native, x86-64, x86-64-v2, x86-64-v3 or x86-64-v4", name);
}

std::string apply_riscv_isa(Target& target, std::string_view isa) {
  std::string_view rest = isa.empty() ? kDefaultRiscvCpu : isa;
  std::string_view letters = take_item(rest, '_');
  const std::string_view base = letters.starts_with("rv64g") ? "rv64g" : "rv64imafd";
  if (!letters.starts_with(base)) {
    return fmt::format("`{}` is no ISA string that starts with rv64g or rv64imafd, such as {}", isa, kDefaultRiscvCpu);
  }
  std::string problem;
  for (letters.remove_prefix(base.size()); !letters.empty() && problem.empty();) {
    // The first long name may follow the letters without an underscore.
    const std::string_view name = letters[0] == 'z' ? letters : letters.substr(0, 1);
    problem = switch_feature(target, name, true);
    letters.remove_prefix(name.size());
  }
  while (!rest.empty() && problem.empty()) {
    const std::string_view name = take_item(rest, '_');
    if (name != "zicsr" && name != "zifencei") problem = switch_feature(target, name, true);  // those are part of G
  }
  return problem;
}

std::string apply_base_cpu(Target& target, std::string_view name) {
  target.features = {};
  if (target.arch == Arch::X86) return apply_x86_level(target, name);
  if (target.arch == Arch::Riscv) return apply_riscv_isa(target, name);
  if (target.arch == Arch::Wasm) target.features = {Simd128};
  return name.empty() ? "" : fmt::format("{} has no CPU named `{}`", target_name(target), name);
}

std::array<u32, 4> ask_processor(u32 leaf, u32 subleaf) {
  std::array<u32, 4> registers{};
  __get_cpuid_count(leaf, subleaf, registers.data(), &registers[1], &registers[2], &registers[3]);
  return registers;
}

u32 saved_register_state() {
  u32 low = 0;
  u32 high = 0;
  __asm__("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
  return low;
}

}  // namespace

std::span<const FeatureInfo> all_features() { return kFeatures; }

const FeatureInfo* find_feature(std::string_view name) {
  for (const FeatureInfo& info : kFeatures) {
    if (info.name == name) return &info;
  }
  return nullptr;
}

std::string feature_list(FeatureSet features) {
  std::string list;
  for (const FeatureInfo& info : kFeatures) {
    if (features.has(info.feature)) list += fmt::format("{}+{}", list.empty() ? "" : ",", info.name);
  }
  return list;
}

// The GNU linker needs each version, and the order of the ISA manual.
std::string riscv_isa_string(FeatureSet features) {
  constexpr Feature kOrder[] = {RvV, Zfh, Zfhmin, Zba, Zbb, Zbc, Zbkb, Zbs, Zkne, Zknh};
  std::string text = features.has(RvC) ? "rv64i2p0_m2p0_a2p0_f2p0_d2p0_c2p0" : "rv64i2p0_m2p0_a2p0_f2p0_d2p0";
  for (const Feature feature : kOrder) {
    if (features.has(feature)) text += fmt::format("_{}1p0", kFeatures[static_cast<size_t>(feature)].name);
  }
  return text;
}

std::string apply_features(Target& target, std::string_view list) {
  while (!list.empty()) {
    const std::string_view item = take_item(list, ',');
    if (!item.starts_with('+') && !item.starts_with('-')) {
      return fmt::format("the feature `{0}` needs a sign: write `+{0}` or `-{0}`", item);
    }
    std::string problem = switch_feature(target, item.substr(1), item[0] == '+');
    if (!problem.empty()) return problem;
  }
  return "";
}

std::string apply_cpu(Target& target, std::string_view cpu) {
  const bool has_base = !cpu.starts_with('+') && !cpu.starts_with('-');
  const std::string problem = apply_base_cpu(target, has_base ? take_item(cpu, ',') : "");
  return problem.empty() ? apply_features(target, cpu) : problem;
}

FeatureSet host_features() {
  constexpr u32 kOsSavesState = 1U << 27;
  constexpr u32 kAvxState = 0x06;
  constexpr u32 kAvx512State = 0xE6;
  const std::array<u32, 4> basic = ask_processor(1, 0);
  const std::array<u32, 4> extended = ask_processor(7, 0);
  const u32 words[] = {basic[2],
                       basic[3],
                       extended[1],
                       extended[2],
                       ask_processor(0x80000001, 0)[2],
                       extended[0] >= 1 ? ask_processor(7, 1)[0] : 0};
  const u32 state = (basic[2] & kOsSavesState) != 0 ? saved_register_state() : 0;

  FeatureSet features;
  for (const FeatureInfo& info : kFeatures) {
    if (info.arch != Arch::X86 || (words[info.probe / 32 % 8] >> (info.probe % 32) & 1) == 0) continue;
    const u32 needed = (info.probe & kProbeAvx512State) != 0 ? kAvx512State
                       : (info.probe & kProbeAvxState) != 0  ? kAvxState
                                                             : 0;
    if ((state & needed) == needed) features.add({info.feature});
  }
  remove_unfounded(features);
  return features;
}

}  // namespace nx
