// backends/x86/opcodes.cpp: the table of machine opcodes.
#include "backends/x86/opcodes.h"

namespace nx::x86 {
namespace {

constexpr OpcodeInfo kOpcodeRows[] = {
    {.mnemonic = "copy", .flags = FlagsEffect::Keeps},
    {"jump"},
    {"arguments"},
    {"sum"},
    {.mnemonic = "branch", .flags = FlagsEffect::Reads},
    {"table jump"},
    {.mnemonic = "check", .flags = FlagsEffect::Reads},
    {.mnemonic = "move if", .flags = FlagsEffect::Reads},
    {.mnemonic = "fixup", .flags = FlagsEffect::Reads},
    {"trap"},
    {"call"},
    {"tail call"},
    {"return"},
    {"sequence"},
#define NX_GPR(name, mnemonic, method, encoder, flags, feature) {mnemonic, Feature::feature, FlagsEffect::flags},
#define NX_ROW(encodings, name, mnemonic, form, reg, rm, rm_size, feature, wide_feature)                        \
  {#mnemonic,     Feature::feature,     Form::form == Form::Compare ? FlagsEffect::Writes : FlagsEffect::Keeps, \
   Form::form,    Encodings::encodings, RegOperand::reg,                                                        \
   RmOperand::rm, RmSize::rm_size,      Feature::wide_feature},
#define NX_SSE(...) NX_ROW(Both, __VA_ARGS__)
#define NX_VEX(...) NX_ROW(Vex, __VA_ARGS__)
#define NX_LEGACY(...) NX_ROW(Legacy, __VA_ARGS__)
#include "backends/x86/opcodes.def"
#undef NX_GPR
#undef NX_ROW
#undef NX_SSE
#undef NX_VEX
#undef NX_LEGACY
};
static_assert(kOpcodeRows[kFirstRow - 1].mnemonic == "sequence");

}  // namespace

const OpcodeInfo* const kOpcodeInfos = kOpcodeRows;

u32 rm_bytes(const OpcodeInfo& info, u32 width) {
  const u32 code = static_cast<u32>(info.rm_size);
  return info.rm_size < RmSize::B1 ? width >> code : 1U << (code - static_cast<u32>(RmSize::B1));
}

Opcode vector_load(u32 size) { return size == 4 ? Opcode::Movss : size == 8 ? Opcode::Movsd : Opcode::Movups; }

Opcode vector_store(u32 size) {
  return size == 4 ? Opcode::MovssStore : size == 8 ? Opcode::MovsdStore : Opcode::MovupsStore;
}

}  // namespace nx::x86
