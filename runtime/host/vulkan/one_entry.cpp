// runtime/host/vulkan/one_entry.cpp: drops the functions that the entry point does not reach, and what describes them.
#include "runtime/host/vulkan/one_entry.h"

#include <cstring>

#include "runtime/host/vulkan/instructions.h"

namespace nx::vulkan {
namespace {

constexpr size_t kIdBoundPosition = 3;

// 0 if it has none.
u32 result_of(Instruction instruction) {
  bool has_result = false;
  bool has_type = false;
  spv::HasResultAndType(opcode_of(instruction), &has_result, &has_type);
  return has_result ? instruction[has_type ? 2 : 1] : 0;
}

// The id that it describes, or 0.
u32 subject_of(Instruction instruction) {
  const spv::Op op = opcode_of(instruction);
  if (op == spv::OpEntryPoint) return instruction[2];
  return op == spv::OpExecutionMode || op == spv::OpName || op == spv::OpDecorate ? instruction[1] : 0;
}

// Backwards, so that a function's callers have been seen, and its ids before their descriptions.
void drop_unreached(std::vector<Instruction>& instructions, u32 root, u32 id_bound) {
  std::vector<bool> is_reached(id_bound);
  std::vector<bool> is_dropped(id_bound);
  is_reached[root] = true;
  size_t end = instructions.size();
  for (size_t i = end; i-- > 0;) {
    if (is_dropped[subject_of(instructions[i])]) {
      instructions[i] = {};
    } else if (opcode_of(instructions[i]) == spv::OpFunction) {
      const bool is_kept = is_reached[result_of(instructions[i])];
      for (Instruction& inside : std::span(instructions).subspan(i, end - i)) {
        if (is_kept && opcode_of(inside) == spv::OpFunctionCall) is_reached[inside[3]] = true;
        if (is_kept) continue;
        if (const u32 result = result_of(inside)) is_dropped[result] = true;
        inside = {};
      }
      end = i;
    }
  }
}

}  // namespace

std::vector<u32> keep_one_entry(std::string_view spirv, std::string_view entry) {
  std::vector<u32> words(spirv.size() / sizeof(u32));
  std::memcpy(words.data(), spirv.data(), words.size() * sizeof(u32));
  std::vector<Instruction> instructions = instructions_of(words);
  u32 root = 0;
  u32 entry_count = 0;
  for (const Instruction instruction : instructions) {
    if (opcode_of(instruction) != spv::OpEntryPoint) continue;
    ++entry_count;
    if (entry == reinterpret_cast<const char*>(&instruction[3])) root = instruction[2];
  }
  if (entry_count > 1) drop_unreached(instructions, root, words[kIdBoundPosition]);
  return with_instructions(words, instructions);
}

}  // namespace nx::vulkan
