#include "backends/wasm/opcodes.h"

#include <array>

namespace nx::wasm {
namespace {

// The plain codes, and then those of each prefix.
constexpr u32 slot_of(u32 code) { return code <= 0xFF ? code : code - ((kMiscPrefix - 1) << 8); }

constexpr auto kOpcodeInfos = [] {
  std::array<OpcodeInfo, size_t{3} * 256> infos;
#define NX_WASM(name, code, text, immediate) infos[slot_of(code)] = {text, Immediate::immediate};
#include "backends/wasm/opcodes.def"
#undef NX_WASM
  return infos;
}();

}  // namespace

std::string_view name_of(ValueType type) {
  constexpr std::string_view kNames[kValueTypes] = {"i32", "i64", "f32", "f64", "v128"};
  return kNames[index_of(type)];
}

const OpcodeInfo& opcode_info(Opcode opcode) { return kOpcodeInfos[slot_of(static_cast<u32>(opcode))]; }

u32 access_size_log2(Opcode opcode) {
  using enum Opcode;
  switch (opcode) {
    case I32Load8S:
    case I32Load8U:
    case I64Load8S:
    case I64Load8U:
    case I32Store8:
    case I64Store8:
    case V128Load8Splat: return 0;
    case I32Load16S:
    case I32Load16U:
    case I64Load16S:
    case I64Load16U:
    case I32Store16:
    case I64Store16:
    case V128Load16Splat: return 1;
    case I64Load:
    case F64Load:
    case I64Store:
    case F64Store:
    case V128Load8x8S:
    case V128Load64Splat: return 3;
    case V128Load:
    case V128Store: return 4;
    default: return 2;
  }
}

}  // namespace nx::wasm
