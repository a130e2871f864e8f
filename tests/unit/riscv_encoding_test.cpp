// Every row of the RISC-V instruction table against the GNU assembler, and the sequences that make constants.
#include <gtest/gtest.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <sstream>

#include "backends/riscv/integer_sequence.h"
#include "backends/riscv/registers.h"
#include "runtime/host/process.h"
#include "runtime/host/temporary.h"

namespace nx::riscv {
namespace {

constexpr u32 kRandomOperands = 40;

// The ends of the range, and both sides of every power of two, where the short forms end.
std::vector<i32> edge_immediates(ImmediateRange range) {
  std::vector<i32> values{range.least, range.most};
  for (i32 power = 1; power <= 1 << 20; power *= 2) {
    for (const i32 step : {0, 1, 2, 4, 8, 16}) {
      for (const i32 value : {power - step, -power - step, range.most + 1 - power - step}) {
        if (range.holds(value)) values.push_back(value);
      }
    }
  }
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

std::vector<Inst> samples_of(Opcode opcode, std::mt19937& random) {
  // The registers that have short forms of their own, and their neighbours.
  constexpr std::array<u8, 8> kEdges{kZero, kRa, kSp, kT2, kS0, kA5, kA6, kT6};
  const ImmediateRange range = immediate_range(opcode);
  const auto any = [&](u32 count) { return static_cast<u32>(random() % count); };
  std::vector<Inst> samples;
  const auto add = [&](Registers regs, i32 immediate) {
    const bool is_empty_fence = opcode == Opcode::Fence && (immediate < 16 || immediate % 16 == 0);
    if (!is_empty_fence) samples.push_back({opcode, regs, info_of(opcode).is_maskable && any(2) == 0, immediate});
  };
  const bool is_base = info_of(opcode).extension == Extension::G;
  for (const i32 immediate : edge_immediates(range)) {
    for (const u8 a : kEdges) {
      for (const u8 b : is_base ? std::span<const u8>(kEdges) : std::span<const u8>(&a, 1)) {
        add({a, b, a, b}, immediate);
        if (info_of(opcode).register_count > 2) add({a, a, b, kEdges[any(kEdges.size())]}, immediate);
        if (info_of(opcode).register_count > 2) add({a, kZero, b, a}, immediate);
      }
    }
  }
  for (u32 i = 0; i < kRandomOperands; ++i) {
    Registers regs{};
    for (u8& reg : regs) reg = static_cast<u8>(any(kRegsPerClass));
    add(regs, range.least +
                  range.step * static_cast<i32>(any(static_cast<u32>((range.most - range.least) / range.step) + 1)));
  }
  return samples;
}

// Through the linker, which is what settles a branch.
std::string assemble(const std::string& text, const std::string& isa) {
  const TemporaryFolder folder;
  const auto path = [&](std::string_view name) { return folder.path_of(name); };
  std::ofstream(path("a.s")) << text;
  const std::vector<std::vector<std::string>> commands{
      {"riscv64-linux-gnu-as", "-mno-relax", "-march=" + isa, path("a.s"), "-o", path("a.o")},
      {"riscv64-linux-gnu-ld", "-Ttext=0x400000", "-e0", path("a.o"), "-o", path("a")},
      {"riscv64-linux-gnu-objcopy", "-Obinary", "-j.text", path("a"), path("a.bin")}};
  for (const std::vector<std::string>& command : commands) {
    const ChildResult result = run_tool(command, Capture::Everything);
    EXPECT_EQ(result.status, 0) << command[0] << ": " << result.output.substr(0, 2000);
  }
  std::ostringstream bytes;
  bytes << std::ifstream(path("a.bin"), std::ios::binary).rdbuf();
  return bytes.str();
}

void compare_with_gnu(bool compresses) {
  FeatureSet features;
  for (const FeatureInfo& info : all_features()) {
    if (info.arch == Arch::Riscv && (compresses || info.feature != Feature::RvC)) features.add({info.feature});
  }
  std::mt19937 random(compresses ? 1 : 2);
  std::vector<Inst> all;
  for (size_t number = 0; number < all_opcodes().size(); ++number) {
    const std::vector<Inst> samples = samples_of(static_cast<Opcode>(number), random);
    all.insert(all.end(), samples.begin(), samples.end());
  }
  std::string text;
  for (const Inst& inst : all) text += print(inst) + "\n";
  const std::string bytes = assemble(text, riscv_isa_string(features));

  size_t offset = 0;
  for (const Inst& inst : all) {
    const std::optional<u16> short_form = compresses ? compress(inst) : std::nullopt;
    ASSERT_LT(offset, bytes.size());
    const size_t size = (bytes[offset] & 3) == 3 ? 4 : 2;
    u32 theirs = 0;
    bytes.copy(reinterpret_cast<char*>(&theirs), size, offset);
    ASSERT_EQ(short_form ? *short_form : encode(inst), theirs) << print(inst);
    offset += size;
  }
  EXPECT_LT(bytes.size() - offset, 4);
}

TEST(RiscvEncoding, FullSizeFormsMatchGnu) { compare_with_gnu(false); }
TEST(RiscvEncoding, CompressedFormsMatchGnu) { compare_with_gnu(true); }

u64 run_sequence(const IntegerSequence& sequence) {
  u64 x = 0;
  for (const auto [opcode, immediate] : std::span(sequence.steps).first(sequence.size)) {
    EXPECT_TRUE(immediate_range(opcode).holds(immediate));
    const auto operand = static_cast<u64>(i64{immediate});
    switch (opcode) {
      case Opcode::Lui: x = static_cast<u64>(sign_extend(operand << 12, 32)); break;
      case Opcode::Addi: x += operand; break;
      case Opcode::Addiw: x = static_cast<u64>(sign_extend(x + operand, 32)); break;
      case Opcode::Slli: x <<= operand; break;
      case Opcode::Srli: x >>= operand; break;
      case Opcode::SlliUw: x = zero_extend(x, 32) << operand; break;
      case Opcode::Bseti: x |= u64{1} << operand; break;
      case Opcode::Binvi: x ^= u64{1} << operand; break;
      default: ADD_FAILURE() << info_of(opcode).mnemonic;
    }
  }
  return x;
}

TEST(RiscvConstants, SequencesMakeTheirValues) {
  std::mt19937_64 random(3);
  for (u32 i = 0; i < 20000; ++i) {
    const u64 field = random() >> random() % 64 << random() % 64;
    const u64 value = (i % 2 == 0 ? field : ~field) + random() % 3 * 2047;
    for (const FeatureSet features : {FeatureSet{}, FeatureSet{Feature::Zba, Feature::Zbs}}) {
      ASSERT_EQ(run_sequence(integer_sequence(static_cast<i64>(value), features)), value);
    }
  }
}

TEST(RiscvConstants, CommonOnesAreShort) {
  EXPECT_EQ(integer_sequence(-2048, {}).size, 1);
  EXPECT_EQ(integer_sequence(INT32_MAX, {}).size, 2);
  EXPECT_EQ(integer_sequence(UINT32_MAX, {}).size, 2);
  EXPECT_EQ(integer_sequence(INT64_MAX, {}).size, 2);
  EXPECT_EQ(integer_sequence(INT64_MIN, {Feature::Zbs}).size, 1);
  EXPECT_EQ(integer_sequence(0x3FF0'0000'0000'0000, {}).size, 2);
}

}  // namespace
}  // namespace nx::riscv
