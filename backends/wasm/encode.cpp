// backends/wasm/encode.cpp: a function's instructions as bytes. Where an index or address is not known yet, nothing is
// written: linking inserts the number at the relocation's offset, so it takes no more bytes than it needs.
#include "backends/common/put_bytes.h"
#include "backends/wasm/code.h"

namespace nx::wasm {

FunctionCode Code::encode(bool has_results) {
  if (ends_with(Opcode::Return)) {
    instructions_.pop_back();
  } else if (has_results && is_reachable()) {
    add(Opcode::Unreachable);  // validation does not know that every path has left
  }

  FunctionCode code;
  Bytes& out = code.bytes;
  out.reserve(2 * instructions_.size() + 16);
  encode_locals(out);
  for (const Instruction& instruction : instructions_) {
    const auto number = static_cast<u32>(instruction.opcode);
    if (number > 0xFF) {
      out.push_back(static_cast<u8>(number >> 8));
      put_unsigned(out, number & 0xFF);
    } else {
      out.push_back(static_cast<u8>(number));
    }
    if (instruction.is_relocated) {
      code.relocations.push_back(relocations_[instruction.immediate]);
      code.relocations.back().offset = static_cast<u32>(out.size());
    }
    encode_immediate(instruction, out);
    depth_ += opcode_info(instruction.opcode).immediate == Immediate::BlockType ? 1 : 0;
    depth_ -= instruction.opcode == Opcode::End ? 1 : 0;
  }
  out.push_back(static_cast<u8>(Opcode::End));
  return code;
}

void Code::encode_locals(Bytes& out) {
  std::array<u32, kValueTypes> counts{};
  for (u32 i = param_count_; i < locals_.size(); ++i) ++counts[index_of(locals_[LocalId(i)])];
  put_unsigned(out, kValueTypes - static_cast<u32>(std::count(counts.begin(), counts.end(), 0)));
  std::array<u32, kValueTypes> next{};
  u32 first = param_count_;
  for (u32 type = 0; type < kValueTypes; first += counts[type++]) {
    next[type] = first;
    if (counts[type] == 0) continue;
    put_unsigned(out, counts[type]);
    out.push_back(static_cast<u8>(value_type_at(type)));
  }
  local_numbers_.clear();
  for (const LocalId id : locals_.ids()) {
    local_numbers_.push_back(id.index < param_count_ ? id.index : next[index_of(locals_[id])]++);
  }
}

void Code::encode_immediate(const Instruction& instruction, Bytes& out) const {
  const u64 immediate = instruction.immediate;
  switch (opcode_info(instruction.opcode).immediate) {
    case Immediate::None:
    case Immediate::Function: break;
    case Immediate::BlockType:
    case Immediate::Global:
    case Immediate::Lane: out.push_back(static_cast<u8>(immediate)); break;
    case Immediate::Label: put_unsigned(out, depth_ - 1 - immediate); break;
    case Immediate::LabelTable:
      put_unsigned(out, instruction.extra - 1);
      for (u32 i = 0; i < instruction.extra; ++i) put_unsigned(out, depth_ - 1 - label_tables_[immediate + i].level);
      break;
    case Immediate::Local: put_unsigned(out, local_numbers_[immediate]); break;
    case Immediate::Access:
      put_unsigned(out, access_size_log2(instruction.opcode));
      put_unsigned(out, immediate);
      break;
    case Immediate::Signature:  // the table's number
    case Immediate::Memory: out.push_back(0); break;
    case Immediate::TwoMemories: put_little_endian(out, 0, 2); break;
    case Immediate::Integer:
      if (!instruction.is_relocated) put_signed(out, static_cast<i64>(immediate));
      break;
    case Immediate::F32: put_little_endian(out, immediate, 4); break;
    case Immediate::F64: put_little_endian(out, immediate, 8); break;
    case Immediate::Vector:
    case Immediate::Shuffle: put_bytes(out, vectors_[immediate]); break;
  }
}

}  // namespace nx::wasm
