// backends/gpu/spirv/function_writer.h: the blocks and variables of one SPIR-V function.
#pragma once

#include "backends/gpu/spirv/module_writer.h"

namespace nx::gpu::spirv {

// The function has no parameters or result. It starts in its first block.
class FunctionWriter {
 public:
  explicit FunctionWriter(ModuleWriter& module);

  ModuleWriter& module() { return module_; }
  Ref id() const { return id_; }
  Ref local(Ref pointee, Ref initial = 0);

  void statement(spv::Op op, const Words& operands) { append(code_, op, operands); }
  Ref value(spv::Op op, Ref type, const Words& operands);
  Ref word(spv::Op op, const Words& operands) { return value(op, module_.word_type(), operands); }
  Ref truth(spv::Op op, const Words& operands) { return value(op, module_.scalar_type(kBool), operands); }
  // An instruction of GLSL.std.450.
  Ref math(u32 number, Ref type, const Words& operands);

  // Whether the current block still lacks its terminator.
  bool is_open() const { return is_open_; }
  void start_block(Ref label);
  void end_block(spv::Op terminator, const Words& operands = {});
  // Goes on where the condition holds. Gives the label at which both paths meet again.
  Ref start_if(Ref condition);
  void end_if(Ref merge);

  // Adds it to the module.
  void finish();

 private:
  ModuleWriter& module_;
  Ref id_;
  Words head_;  // up to the last variable
  Words code_;
  bool is_open_ = true;
};

}  // namespace nx::gpu::spirv
