// backends/wasm/opcodes.h: WebAssembly's value types and instructions.
#pragma once

#include <string_view>

#include "ir/types.h"

namespace nx::wasm {

// Each has its code in the binary format.
enum class ValueType : u8 { None = 0x40, V128 = 0x7B, F64 = 0x7C, F32 = 0x7D, I64 = 0x7E, I32 = 0x7F };
inline constexpr u32 kValueTypes = 5;

// Bools, narrow integers and pointers are all i32, with zeros in the bits that they do not use.
constexpr ValueType value_type(TypeId type) {
  if (is_vector(type)) return ValueType::V128;
  if (is_float(type)) return type == kF32 ? ValueType::F32 : ValueType::F64;
  return type == kI64 ? ValueType::I64 : ValueType::I32;
}
constexpr u32 index_of(ValueType type) { return static_cast<u32>(ValueType::I32) - static_cast<u32>(type); }
constexpr ValueType value_type_at(u32 index) { return ValueType(static_cast<u32>(ValueType::I32) - index); }
std::string_view name_of(ValueType type);

// What follows an instruction's code.
enum class Immediate : u8 {
  None,
  BlockType,
  Label,
  LabelTable,
  Function,
  Signature,
  Local,
  Global,
  Access,  // an alignment and an offset
  Memory,
  TwoMemories,
  Integer,
  F32,
  F64,
  Vector,
  Shuffle,
  Lane,
};

enum class Opcode : u16 {
#define NX_WASM(name, code, text, immediate) name = (code),
#include "backends/wasm/opcodes.def"
#undef NX_WASM
};

inline constexpr u8 kMiscPrefix = 0xFC;
inline constexpr u8 kSimdPrefix = 0xFD;

struct OpcodeInfo {
  std::string_view text;
  Immediate immediate = Immediate::None;
};

const OpcodeInfo& opcode_info(Opcode opcode);
// The base-2 logarithm of how many bytes a load or store touches.
u32 access_size_log2(Opcode opcode);

}  // namespace nx::wasm
