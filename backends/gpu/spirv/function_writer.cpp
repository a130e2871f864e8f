// backends/gpu/spirv/function_writer.cpp: keeps variables apart from code, since they must all come first.
#include "backends/gpu/spirv/function_writer.h"

namespace nx::gpu::spirv {

FunctionWriter::FunctionWriter(ModuleWriter& module) : module_(module), id_(module.new_id()) {
  const Ref nothing = module.scalar_type(kVoid);
  append(head_, spv::OpFunction,
         {nothing, id_, spv::FunctionControlMaskNone, module.type(spv::OpTypeFunction, {nothing})});
  append(head_, spv::OpLabel, {module.new_id()});
}

Ref FunctionWriter::local(Ref pointee, Ref initial) {
  Words operands{module_.pointer_type(spv::StorageClassFunction, pointee), module_.new_id(), spv::StorageClassFunction};
  if (initial != 0) operands.push_back(initial);
  append(head_, spv::OpVariable, operands);
  return operands[1];
}

Ref FunctionWriter::value(spv::Op op, Ref type, const Words& operands) {
  Words all{type, module_.new_id()};
  all.insert(all.end(), operands.begin(), operands.end());
  append(code_, op, all);
  return all[1];
}

Ref FunctionWriter::math(u32 number, Ref type, const Words& operands) {
  Words all{module_.math_library(), number};
  all.insert(all.end(), operands.begin(), operands.end());
  return value(spv::OpExtInst, type, all);
}

void FunctionWriter::start_block(Ref label) {
  append(code_, spv::OpLabel, {label});
  is_open_ = true;
}

void FunctionWriter::end_block(spv::Op terminator, const Words& operands) {
  append(code_, terminator, operands);
  is_open_ = false;
}

Ref FunctionWriter::start_if(Ref condition) {
  const Ref inside = module_.new_id();
  const Ref merge = module_.new_id();
  statement(spv::OpSelectionMerge, {merge, spv::SelectionControlMaskNone});
  end_block(spv::OpBranchConditional, {condition, inside, merge});
  start_block(inside);
  return merge;
}

void FunctionWriter::end_if(Ref merge) {
  if (is_open_) end_block(spv::OpBranch, {merge});
  start_block(merge);
}

void FunctionWriter::finish() {
  if (is_open_) end_block(spv::OpReturn);
  append(code_, spv::OpFunctionEnd);
  module_.add_function(head_);
  module_.add_function(code_);
}

}  // namespace nx::gpu::spirv
