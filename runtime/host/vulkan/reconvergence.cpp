// runtime/host/vulkan/reconvergence.cpp: adds the extension after the capabilities, and its mode after the entry point.
#include "runtime/host/vulkan/reconvergence.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "runtime/host/vulkan/instructions.h"

namespace nx::vulkan {
namespace {

constexpr char kExtensionName[] = "SPV_KHR_maximal_reconvergence";
constexpr u32 kExtensionWords = 1 + (sizeof kExtensionName + 3) / 4;
constexpr u32 kMaximallyReconverges = 6023;

bool declares_subgroups(Instruction instruction) {
  return opcode_of(instruction) == spv::OpCapability && instruction[1] == spv::CapabilityGroupNonUniform;
}

}  // namespace

std::vector<u32> with_reconvergence(std::vector<u32> module) {
  std::vector<Instruction> instructions = instructions_of(module);
  if (std::ranges::none_of(instructions, declares_subgroups)) return module;

  const auto entry = std::ranges::find(instructions, spv::OpEntryPoint, opcode_of);
  const std::array<u32, 3> mode{3 << spv::WordCountShift | spv::OpExecutionMode, (*entry)[2], kMaximallyReconverges};
  instructions.insert(entry + 1, mode);

  std::array<u32, kExtensionWords> extension{kExtensionWords << spv::WordCountShift | spv::OpExtension};
  std::memcpy(&extension[1], kExtensionName, sizeof kExtensionName);
  const auto is_capability = [](Instruction instruction) { return opcode_of(instruction) == spv::OpCapability; };
  instructions.insert(std::ranges::find_if_not(instructions, is_capability), extension);
  return with_instructions(module, instructions);
}

}  // namespace nx::vulkan
