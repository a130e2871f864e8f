// backends/gpu/spirv/stage_ports.h: the inputs, outputs, textures and samplers of a vertex or fragment stage.
#pragma once

#include "backends/gpu/spirv/function_writer.h"
#include "backends/gpu/stages.h"

namespace nx::gpu::spirv {

class StagePorts {
 public:
  // Declares them all. A kernel has none.
  StagePorts(const Kernel& stage, FunctionWriter& out);

  // `number` is the `imm` of the opcode.
  Ref read(i64 number);
  void write(i64 number, Ref value);
  // `operands` start with the selector.
  Ref read_texture(Op op, TextureSelector selector, const Words& operands);
  // After a trap: nothing is drawn of the fragment, or of the triangles at the vertex. It may end the block.
  void give_up();

  void add_entry_point(std::string_view name);

 private:
  Ref lane_type(const Port& port);
  Ref port_type(const Port& port) { return module_.vector_type(lane_type(port), port.count); }
  Ref declare_port(std::span<const Port> ports, size_t position, spv::StorageClass storage);
  Ref lane_pointer(const Port& port, Ref variable, spv::StorageClass storage, i64 number);
  Ref image_type();
  Ref read_texel(Op op, TextureSelector selector, const Words& operands);

  const StageInterface& interface_;
  FunctionWriter& out_;
  ModuleWriter& module_;
  Words inputs_;
  Words outputs_;  // 0 for `Keep`
  Words resources_;
};

}  // namespace nx::gpu::spirv
