// backends/gpu/spirv/module_writer.h: the sections of a SPIR-V module, with each type, constant and capability once.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <spirv/unified1/spirv.hpp>
#include <string>
#include <vector>

#include "ir/types.h"

namespace nx::gpu::spirv {

// What SPIR-V calls an <id>. No id is 0.
using Ref = u32;
using Words = std::vector<u32>;

// An instruction counts its words in 16 bits.
inline constexpr size_t kMostOperands = 0xFFFE;

void append(Words& section, spv::Op op, const Words& operands = {});

class ModuleWriter {
 public:
  Ref new_id() { return bound_++; }
  void require(spv::Capability capability) { capabilities_.insert(capability); }
  Ref math_library();

  Ref type(spv::Op op, const Words& operands = {});
  // Void, bool, i32 or a float. Integers are declared unsigned, since the opcodes say how they are read.
  Ref scalar_type(TypeId type);
  Ref word_type() { return scalar_type(kI32); }
  // The lane's own type, for one lane.
  Ref vector_type(Ref lane, u32 count) { return count == 1 ? lane : type(spv::OpTypeVector, {lane, count}); }
  Ref array_type(Ref element, u32 count) { return type(spv::OpTypeArray, {element, word(count)}); }
  Ref pointer_type(spv::StorageClass storage, Ref pointee) { return type(spv::OpTypePointer, {storage, pointee}); }
  // A type that equals no other, so that it may be decorated.
  Ref distinct_type(spv::Op op, const Words& operands);

  Ref constant(spv::Op op, Ref type, const Words& operands = {});
  Ref scalar_constant(TypeId type, u64 bits);
  Ref word(u32 bits) { return scalar_constant(kI32, bits); }
  std::optional<u32> known_word(Ref id) const;
  Ref variable(spv::StorageClass storage, Ref pointee, Ref initial = 0);

  void decorate(Ref target, spv::Decoration decoration, const Words& operands = {});
  void decorate_first_member(Ref structure, spv::Decoration decoration, const Words& operands = {});
  void name(Ref target, std::string_view text);

  void add_entry_point(spv::ExecutionModel model, Ref function, std::string_view name, const Words& interface);
  void add_mode(Ref function, spv::ExecutionMode mode, const Words& operands = {});
  void add_function(const Words& code) { functions_.insert(functions_.end(), code.begin(), code.end()); }

  // The module's bytes.
  std::string finish() const;

 private:
  Ref bound_ = 1;
  Ref math_library_ = 0;
  std::set<spv::Capability> capabilities_{spv::CapabilityShader};
  std::map<std::pair<spv::Op, Words>, Ref> declared_;
  std::map<Ref, u32> known_words_;
  Words entry_points_, modes_, names_, decorations_, declarations_, functions_;
};

}  // namespace nx::gpu::spirv
