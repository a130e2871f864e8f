// frontend/lower/stages.cpp: both ends of a vertex or fragment stage. Inputs and outputs pass lane by lane through a
// stack slot, which the optimizer takes apart.
#include "frontend/lower/body_lowerer.h"

namespace nx::front::lowering {

void BodyLowerer::receive_stage_parameters() {
  const StageFunction& function = program_.stage_functions[instance_->stage];
  const ArgumentBlock block = argument_block(types_, function.arguments);
  locate(instance_->node);
  u32 next_argument = 0;
  u32 next_slice = 1;
  for (u32 at = 0; at < function.parameters.size(); ++at) {
    const StageParameter& parameter = function.parameters[at];
    declare_local(LocalId(at), parameter.role == StageRole::Argument
                                   ? receive_kernel_argument(block.fields[next_argument++], next_slice)
                                   : receive_from_pipeline(parameter, types_.parameters(instance_->type)[at]));
  }
  const SourceType& result = types_[convention_->result.type];
  result_pointer_ = result.size == 0 ? ValueId() : builder_->stack_slot(result.size, result.alignment);
}

// A texture or sampler is all zero but for its first word, which names it in a texture opcode.
Operand BodyLowerer::receive_from_pipeline(const StageParameter& parameter, SourceTypeId type) {
  const StageInterface& interface = program_.stage_functions[instance_->stage].interface;
  if (parameter.role == StageRole::Resource) {
    Operand handle = zero_operand(type);
    const u32 shift = interface.resources[parameter.first].is_sampler ? kSamplerShift : kTextureShift;
    handle.items[0] = builder_->constant(kI32, i64{parameter.first} << shift);
    return handle;
  }
  const Place inputs = temporary(type);
  for (u32 at = parameter.first; at < parameter.first + parameter.count; ++at) {
    const Port& port = interface.inputs[at];
    for (u32 lane = 0; lane < port.count; ++lane) {
      ValueId value = builder_->emit(Op::GpuStageInput, value_type_of(port.lane), {}, port_lane_number(at, lane));
      if (port.kind == PortKind::FrontFacing) value = builder_->compare(Op::Ne, value, builder_->constant(kI32, 0));
      builder_->store(inputs.address.pointer, value, port.offset + 4 * lane);
    }
  }
  return read(inputs);
}

void BodyLowerer::send_stage_outputs() {
  const std::vector<Port>& outputs = program_.stage_functions[instance_->stage].interface.outputs;
  for (size_t at = 0; at < outputs.size(); ++at) {
    const Port& port = outputs[at];
    for (u32 lane = 0; lane < port.count; ++lane) {
      const ValueId value =
          port.kind == PortKind::Keep
              ? builder_->resize(tag_of({convention_->result.type, {}, {result_pointer_}}), kI32, false)
              : builder_->load(value_type_of(port.lane), result_pointer_, port.offset + 4 * lane);
      builder_->emit(Op::GpuStageOutput, kVoid, {value}, port_lane_number(at, lane));
    }
  }
}

}  // namespace nx::front::lowering
