// runtime/host/vulkan/instructions.h: a SPIR-V module as a list of instructions, for the edits that a host makes.
#pragma once

#define SPV_ENABLE_UTILITY_CODE
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <vector>

#include "support/integers.h"

namespace nx::vulkan {

inline constexpr size_t kHeaderWords = 5;

using Instruction = std::span<const u32>;

inline spv::Op opcode_of(Instruction instruction) { return static_cast<spv::Op>(instruction[0] & spv::OpCodeMask); }

// The module must be valid.
inline std::vector<Instruction> instructions_of(std::span<const u32> module) {
  std::vector<Instruction> instructions;
  for (size_t at = kHeaderWords; at < module.size(); at += instructions.back().size())
    instructions.push_back(module.subspan(at, module[at] >> spv::WordCountShift));
  return instructions;
}

// The header of `module`, and then these.
inline std::vector<u32> with_instructions(std::span<const u32> module, std::span<const Instruction> instructions) {
  std::vector<u32> words(module.begin(), module.begin() + kHeaderWords);
  for (const Instruction instruction : instructions) words.insert(words.end(), instruction.begin(), instruction.end());
  return words;
}

}  // namespace nx::vulkan
