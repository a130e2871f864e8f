// tests/unit/encoding_test.cpp: Zydis decodes all the code of the test programs and of every opcode's probes, and finds
// no instruction that the function's features do not allow.
#include <Zydis/Zydis.h>
#include <gtest/gtest.h>

#include <filesystem>

#include "driver/files.h"
#include "support/check.h"
#include "tests/unit/wrapped_backend.h"
#include "tools/conform/batch.h"

namespace nx {
namespace {

// Nothing for an instruction set that nxc must never use.
std::optional<FeatureSet> features_needed(const ZydisDecodedInstruction& instruction) {
  using enum Feature;
  switch (instruction.meta.isa_set) {
    case ZYDIS_ISA_SET_I86:
    case ZYDIS_ISA_SET_I186:
    case ZYDIS_ISA_SET_I386:
    case ZYDIS_ISA_SET_I486REAL:
    case ZYDIS_ISA_SET_PENTIUMREAL:
    case ZYDIS_ISA_SET_PPRO:
    case ZYDIS_ISA_SET_CMOV:
    case ZYDIS_ISA_SET_FAT_NOP:
    case ZYDIS_ISA_SET_LONGMODE:
    case ZYDIS_ISA_SET_SSE:
    case ZYDIS_ISA_SET_SSE_PREFETCH:
    case ZYDIS_ISA_SET_SSE2:
    case ZYDIS_ISA_SET_XSAVE: return FeatureSet{};  // `xgetbv`, which its callers guard with `cpuid`
    case ZYDIS_ISA_SET_SSE3: return FeatureSet{Sse3};
    case ZYDIS_ISA_SET_SSSE3: return FeatureSet{Ssse3};
    case ZYDIS_ISA_SET_SSE4: return FeatureSet{Sse41};
    case ZYDIS_ISA_SET_SSE42: return FeatureSet{Sse42};
    case ZYDIS_ISA_SET_POPCNT: return FeatureSet{Popcnt};
    case ZYDIS_ISA_SET_AVX: return FeatureSet{Avx};
    case ZYDIS_ISA_SET_AVX2:
    case ZYDIS_ISA_SET_AVX2GATHER: return FeatureSet{Avx2};
    case ZYDIS_ISA_SET_FMA: return FeatureSet{Fma};
    case ZYDIS_ISA_SET_F16C: return FeatureSet{F16c};
    case ZYDIS_ISA_SET_BMI1: return FeatureSet{Bmi};
    case ZYDIS_ISA_SET_BMI2: return FeatureSet{Bmi2};
    case ZYDIS_ISA_SET_LZCNT: return FeatureSet{Lzcnt};
    case ZYDIS_ISA_SET_MOVBE: return FeatureSet{Movbe};
    case ZYDIS_ISA_SET_ADOX_ADCX: return FeatureSet{Adx};
    case ZYDIS_ISA_SET_AES: return FeatureSet{Aes};
    case ZYDIS_ISA_SET_AVXAES: return FeatureSet{Aes, Avx};
    case ZYDIS_ISA_SET_PCLMULQDQ: return FeatureSet{Pclmul};
    case ZYDIS_ISA_SET_SHA: return FeatureSet{Sha};
    case ZYDIS_ISA_SET_VAES: return FeatureSet{Vaes};
    case ZYDIS_ISA_SET_VPCLMULQDQ: return FeatureSet{Vpclmul};
    case ZYDIS_ISA_SET_AVX_VNNI: return FeatureSet{AvxVnni};
    default: return std::nullopt;
  }
}

// What is wrong with the code, or an empty string.
std::string encoding_flaw(std::span<const u8> bytes, FeatureSet features) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction instruction;
  for (size_t at = 0; at < bytes.size(); at += instruction.length) {
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, nullptr, &bytes[at], bytes.size() - at, &instruction))) {
      return fmt::format("no instruction at offset {}", at);
    }
    const std::optional<FeatureSet> needed = features_needed(instruction);
    if (needed && features.includes(*needed)) continue;
    return fmt::format("{} is from {}", ZydisMnemonicGetString(instruction.mnemonic),
                       ZydisISASetGetString(instruction.meta.isa_set));
  }
  return "";
}

struct Disassembly : NoHooks {
  static void after(const Module& module, const Body& body, FunctionCode& code) {
    const std::string flaw = encoding_flaw(code.bytes, module.functions[body.function()].features);
    if (!flaw.empty()) internal_error("{}: {}", module.name_of(body.function()), flaw);
  }
};

void expect_decodes(Compilation& compilation) {
  try {
    generate_code(compilation, make_wrapped_backend<Disassembly>);
  } catch (const InternalError& error) {
    ADD_FAILURE() << compilation.options.path << " at -O" << compilation.options.level << ": " << error.message;
  }
}

class Encoding : public testing::TestWithParam<const char*> {
 protected:
  static Options options_for(std::string path, u32 level) {
    Options options{.path = std::move(path), .level = level, .jobs = 1};
    NX_CHECK(apply_cpu(options.target, GetParam()).empty());
    return options;
  }
};

TEST_P(Encoding, OfTestPrograms) {
  u32 compiled = 0;
  for (const char* folder : {"tests/cases/language", "tests/cases/pitfalls", "tests/cases/intrinsics",
                             "tests/cases/std", "tests/vectors", "bench/programs", "examples"}) {
    for (const std::filesystem::path& path : std::filesystem::directory_iterator(folder)) {
      for (const u32 level : {0, 2}) {
        Compilation compilation{options_for(path, level)};
        DiskSources disk;
        // Some need intrinsics that this level lacks.
        if (path.extension() != ".nx" || !load_input(compilation, disk, Entry::Main)) continue;
        expect_decodes(compilation);
        ++compiled;
      }
    }
  }
  EXPECT_GT(compiled, 200U);
}

TEST_P(Encoding, OfEveryOpcode) {
  Compilation harness{options_for("", 2)};
  ASSERT_TRUE(conform::load_harness(harness));
  conform::Inputs inputs(harness.options.target, 1);
  for (const Op op : all_ops()) {
    if (!op_info(op).test.empty() || !is_available(op, harness.options.target)) continue;
    std::vector<conform::Probe> probes;
    for (const conform::Instance& instance : conform::instances_of(op_info(op))) {
      for (conform::Probe& probe : conform::plan_probes(instance, inputs)) probes.push_back(std::move(probe));
    }
    Compilation compilation{harness.options};
    compilation.bodies = conform::make_batch(*harness.bodies, probes, {}, conform::Flushing::WhenFull);
    expect_decodes(compilation);
  }
}

INSTANTIATE_TEST_SUITE_P(Levels, Encoding,
                         testing::Values("x86-64", "x86-64-v2,+aes,+pclmul,+sha", "x86-64-v3",
                                         "x86-64-v3,+aes,+pclmul,+sha,+adx,-bmi2,-fma,-f16c,-lzcnt"));

TEST(EncodingCheck, CanFail) {
  constexpr u8 kPopcnt[] = {0xF3, 0x48, 0x0F, 0xB8, 0xC0};
  EXPECT_EQ(encoding_flaw(kPopcnt, {Feature::Popcnt}), "");
  EXPECT_EQ(encoding_flaw(kPopcnt, {}), "popcnt is from POPCNT");
  EXPECT_EQ(encoding_flaw(std::span(kPopcnt).first(4), {Feature::Popcnt}), "no instruction at offset 0");
}

}  // namespace
}  // namespace nx
