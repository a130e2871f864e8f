// tests/unit/conform_test.cpp: `nxc conform` can fail, and the table that drives it is whole.
#include "tools/conform/conform.h"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "support/check.h"
#include "tests/unit/wrapped_backend.h"
#include "tools/conform/probes.h"

namespace nx {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::vector<std::string> conform_failures(std::vector<OpInfo> rows, BackendFactory backend = nullptr) {
  conform::Request request{.options = {.backend = backend}, .rows = std::move(rows)};
  NX_CHECK(apply_cpu(request.options.target, "x86-64").empty());
  return conform::check_conformance(request).failures;
}

// Changes each instruction with this opcode, in the probes only.
template <Op kOp, void (*kSpoil)(Body&, Instr&)>
struct WrongArm : NoHooks {
  static void before(Body& body) {
    if (body.params(kEntryBlock).size() != conform::probe_signature().params.size()) return;
    for (const InstrId id : body.instr_ids()) {
      if (body[id].op == kOp) kSpoil(body, body[id]);
    }
  }
};

void compare_signed(Body&, Instr& instr) { instr.op = Op::LtS; }
void read_one_byte_on(Body&, Instr& instr) { instr.imm += instr.type == kF64 ? 1 : 0; }
void give_up(Body&, Instr&) { internal_error("no arm"); }

TEST(Conform, PassesRightArms) { EXPECT_THAT(conform_failures({op_info(Op::LtU), op_info(Op::AdcAcc)}), IsEmpty()); }

TEST(Conform, ShowsAWrongArmWithItsInputsAndBothResults) {
  EXPECT_THAT(
      conform_failures({op_info(Op::FNeg), op_info(Op::LtU)}, make_wrapped_backend<WrongArm<Op::LtU, compare_signed>>),
      ElementsAre("lt_u i8, at -O0\n  operand 1:   i8 0xff\n  operand 2:   i8 0x0\n  interpreter: i8 0x0\n  compiled:  "
                  "  i8 0x1\n"));
}

TEST(Conform, CatchesAnArmThatReadsIntoTheGuardPage) {
  EXPECT_THAT(conform_failures({op_info(Op::Bswap64), op_info(Op::Load)},
                               make_wrapped_backend<WrongArm<Op::Load, read_one_byte_on>>),
              ElementsAre(AllOf(HasSubstr("load f64"), HasSubstr("Segmentation fault"))));
}

TEST(Conform, NamesAnOpcodeThatTheBackEndRefuses) {
  EXPECT_THAT(conform_failures({op_info(Op::Neg), op_info(Op::FSqrt), op_info(Op::Not)},
                               make_wrapped_backend<WrongArm<Op::FSqrt, give_up>>),
              ElementsAre(AllOf(HasSubstr("fsqrt f32"), HasSubstr("no arm"))));
}

TEST(Conform, RefutesEachKindOfFalseLaw) {
  const std::tuple<Op, Laws, const char*> claims[] = {
      {Op::FSub, {.commutative = true}, "`commutative` is false"},
      {Op::FAdd, {.associative = true}, "`associative` is false"},
      {Op::FAdd, {.identity = Identity::Zero}, "`identity` is false"},
      {Op::Abs, {.involution = true}, "`involution` is false"},
      {Op::F64ToF32, {.inverse = Op::F32ToF64}, "`inverse` is false"},
      {Op::Mul256Wide, {.commutative = true}, "`commutative` is false"},
  };
  for (const auto& [op, laws, wanted] : claims) {
    OpInfo row = op_info(op);
    row.laws = laws;
    EXPECT_THAT(conform_failures({row}), ElementsAre(HasSubstr(wanted)));
  }
}

TEST(Conform, FailsOnARowWithNeitherInputsNorATest) {
  OpInfo row = op_info(Op::Switch);
  row.test = {};
  EXPECT_THAT(conform_failures({row}), ElementsAre(HasSubstr("names no test")));
}

TEST(OpcodeTable, NamesTestsThatExist) {
  for (const Op op : all_ops()) {
    EXPECT_TRUE(op_info(op).test.empty() || std::filesystem::is_regular_file(op_info(op).test)) << op_info(op).test;
  }
}

// One line for each opcode: its number, its mnemonic, and a mark under each target that offers it.
std::string opcode_matrix() {
  constexpr std::pair<std::string_view, std::string_view> kColumns[] = {
      {"x86_64-linux", "x86-64"},
      {"x86_64-linux", "x86-64-v2"},
      {"x86_64-linux", "x86-64-v3"},
      {"x86_64-linux", "x86-64-v3,+sha,+aes,+pclmul"},
      {"riscv64-linux", "rv64gc"},
      {"riscv64-linux", ""},
      {"riscv64-linux", "rv64gcv_zba_zbb_zbc_zbs_zbkb_zkne_zknh"},
      {"riscv64-none", ""},
      {"wasm32-wasi", ""},
      {"wasm32-none", ""}};
  std::string text = "The columns:\n";
  std::vector<Target> targets;
  for (const auto& [name, cpu] : kColumns) {
    NX_CHECK(apply_target_name(targets.emplace_back(), name).empty() && apply_cpu(targets.back(), cpu).empty());
    text += fmt::format("  {}{}{}\n", name, cpu.empty() ? "" : " --cpu ", cpu);
  }
  targets.push_back({Arch::Gpu, System::None});
  text += "  a GPU\n";
  for (const Op op : all_ops()) {
    for (const Target& target : targets) text += is_available(op, target) ? 'x' : '.';
    text += fmt::format(" {} {}\n", static_cast<u32>(op), op_info(op).mnemonic);
  }
  return text;
}

// A number is permanent, and so is an offer. A new row needs no line in the file.
TEST(OpcodeTable, StillOffersWhatThePinnedMatrixSays) {
  const std::string matrix = "\n" + opcode_matrix();
  std::ifstream pinned("tests/ir/opcode_matrix.txt");
  ASSERT_TRUE(pinned.is_open());
  for (std::string line; std::getline(pinned, line);) {
    EXPECT_NE(matrix.find("\n" + line + "\n"), std::string::npos) << "this no longer holds: " << line;
  }
}

}  // namespace
}  // namespace nx
