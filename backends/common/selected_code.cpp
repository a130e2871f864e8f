#include "backends/common/selected_code.h"

namespace nx {

FunctionCode begin_function_code(const SelectedCode& selected, const Body& body, Arch arch) {
  FunctionCode code;
  code.constants = selected.constants.bytes;
  code.constants_alignment = selected.constants.alignment;
  for (size_t i = 0; i < selected.variable_objects.size(); ++i) {
    if (selected.variable_objects[i] == kNoFrameObject) continue;
    const auto offset = static_cast<i64>(selected.frame_objects[selected.variable_objects[i]].offset);
    code.variables.push_back({body.variables[i], frame_registers(arch).stack_pointer, offset});
  }
  return code;
}

}  // namespace nx
