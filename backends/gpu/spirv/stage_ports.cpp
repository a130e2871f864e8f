// backends/gpu/spirv/stage_ports.cpp: each port is a variable, and each texture opcode reads one channel of a texel.
#include "backends/gpu/spirv/stage_ports.h"

namespace nx::gpu::spirv {
namespace {

std::optional<spv::BuiltIn> built_in_of(PortKind kind, Stage stage) {
  switch (kind) {
    case PortKind::Position: return stage == Stage::Vertex ? spv::BuiltInPosition : spv::BuiltInFragCoord;
    case PortKind::VertexIndex: return spv::BuiltInVertexIndex;
    case PortKind::InstanceIndex: return spv::BuiltInInstanceIndex;
    case PortKind::FrontFacing: return spv::BuiltInFrontFacing;
    case PortKind::Depth: return spv::BuiltInFragDepth;
    case PortKind::Location:
    case PortKind::Keep: break;
  }
  return std::nullopt;
}

size_t port_position(i64 number) { return static_cast<size_t>(number / kMostPortLanes); }

}  // namespace

StagePorts::StagePorts(const Kernel& stage, FunctionWriter& out)
    : interface_(stage.interface), out_(out), module_(out.module()) {
  for (size_t i = 0; i < interface_.inputs.size(); ++i)
    inputs_.push_back(declare_port(interface_.inputs, i, spv::StorageClassInput));
  for (size_t i = 0; i < interface_.outputs.size(); ++i)
    outputs_.push_back(declare_port(interface_.outputs, i, spv::StorageClassOutput));
  for (const Resource& resource : interface_.resources) {
    const Ref variable = module_.variable(spv::StorageClassUniformConstant,
                                          resource.is_sampler ? module_.type(spv::OpTypeSampler) : image_type());
    module_.name(variable, resource.name);
    module_.decorate(variable, spv::DecorationDescriptorSet, {group_of(stage)});
    module_.decorate(variable, spv::DecorationBinding, {resource_binding(stage, static_cast<u32>(resources_.size()))});
    resources_.push_back(variable);
  }
}

// The formats of attributes and colour targets must agree with it in sign.
Ref StagePorts::lane_type(const Port& port) {
  if (port.kind == PortKind::FrontFacing) return module_.scalar_type(kBool);
  return port.lane == PortLane::I32 ? module_.type(spv::OpTypeInt, {32, 1})
                                    : module_.scalar_type(value_type_of(port.lane));
}

Ref StagePorts::declare_port(std::span<const Port> ports, size_t position, spv::StorageClass storage) {
  const Port& port = ports[position];
  if (port.kind == PortKind::Keep) return 0;
  const Ref variable = module_.variable(storage, port_type(port));
  module_.name(variable, port.name);
  if (const std::optional<spv::BuiltIn> built_in = built_in_of(port.kind, interface_.stage)) {
    module_.decorate(variable, spv::DecorationBuiltIn, {*built_in});
    return variable;
  }
  module_.decorate(variable, spv::DecorationLocation, {location_of(ports, position)});
  const bool is_interpolated = (storage == spv::StorageClassInput) == (interface_.stage == Stage::Fragment);
  if (is_interpolated && port.lane != PortLane::F32) module_.decorate(variable, spv::DecorationFlat);
  return variable;
}

Ref StagePorts::lane_pointer(const Port& port, Ref variable, spv::StorageClass storage, i64 number) {
  if (port.count == 1) return variable;
  return out_.value(spv::OpAccessChain, module_.pointer_type(storage, lane_type(port)),
                    {variable, module_.word(static_cast<u32>(number % kMostPortLanes))});
}

Ref StagePorts::read(i64 number) {
  const Port& port = interface_.inputs[port_position(number)];
  const Ref pointer = lane_pointer(port, inputs_[port_position(number)], spv::StorageClassInput, number);
  const Ref lane = out_.value(spv::OpLoad, lane_type(port), {pointer});
  if (port.kind == PortKind::FrontFacing) return out_.word(spv::OpSelect, {lane, module_.word(1), module_.word(0)});
  return port.lane == PortLane::I32 ? out_.word(spv::OpBitcast, {lane}) : lane;
}

void StagePorts::write(i64 number, Ref value) {
  const Port& port = interface_.outputs[port_position(number)];
  if (port.kind == PortKind::Keep) {
    const Ref merge = out_.start_if(out_.truth(spv::OpIEqual, {value, module_.word(0)}));
    out_.end_block(spv::OpKill);
    return out_.end_if(merge);
  }
  out_.statement(spv::OpStore,
                 {lane_pointer(port, outputs_[port_position(number)], spv::StorageClassOutput, number),
                  port.lane == PortLane::I32 ? out_.value(spv::OpBitcast, lane_type(port), {value}) : value});
}

// Not a depth image, an array or multisampled; it is read through samplers.
Ref StagePorts::image_type() {
  return module_.type(spv::OpTypeImage, {module_.scalar_type(kF32), spv::Dim2D, 0, 0, 0, 1, spv::ImageFormatUnknown});
}

Ref StagePorts::read_texel(Op op, TextureSelector selector, const Words& operands) {
  const Ref image = out_.value(spv::OpLoad, image_type(), {resources_[selector.texture]});
  const Ref pair = module_.vector_type(module_.scalar_type(uses_sampler(op) ? kF32 : kI32), 2);
  if (op == Op::GpuTextureSize) {
    module_.require(spv::CapabilityImageQuery);
    return out_.value(spv::OpImageQuerySizeLod, pair, {image, module_.word(0)});
  }
  const Ref texel = module_.vector_type(module_.scalar_type(kF32), 4);
  const Ref place = out_.value(spv::OpCompositeConstruct, pair, {operands[1], operands[2]});
  if (op == Op::GpuTextureLoad)
    return out_.value(spv::OpImageFetch, texel, {image, place, spv::ImageOperandsLodMask, module_.word(0)});
  const Ref sampler = out_.value(spv::OpLoad, module_.type(spv::OpTypeSampler), {resources_[selector.sampler]});
  const Ref both =
      out_.value(spv::OpSampledImage, module_.type(spv::OpTypeSampledImage, {image_type()}), {image, sampler});
  if (op == Op::GpuTextureSample) return out_.value(spv::OpImageSampleImplicitLod, texel, {both, place});
  return out_.value(spv::OpImageSampleExplicitLod, texel, {both, place, spv::ImageOperandsLodMask, operands[3]});
}

Ref StagePorts::read_texture(Op op, TextureSelector selector, const Words& operands) {
  const Ref channels = read_texel(op, selector, operands);
  return out_.value(spv::OpCompositeExtract, module_.scalar_type(op == Op::GpuTextureSize ? kI32 : kF32),
                    {channels, selector.channel});
}

void StagePorts::give_up() {
  if (interface_.stage == Stage::Fragment) return out_.end_block(spv::OpKill);
  for (size_t i = 0; i < outputs_.size(); ++i)
    out_.statement(spv::OpStore,
                   {outputs_[i], module_.constant(spv::OpConstantNull, port_type(interface_.outputs[i]))});
}

void StagePorts::add_entry_point(std::string_view name) {
  Words variables = inputs_;
  std::ranges::remove_copy(outputs_, std::back_inserter(variables), Ref{0});
  const bool is_vertex = interface_.stage == Stage::Vertex;
  module_.add_entry_point(is_vertex ? spv::ExecutionModelVertex : spv::ExecutionModelFragment, out_.id(), name,
                          variables);
  if (!is_vertex) module_.add_mode(out_.id(), spv::ExecutionModeOriginUpperLeft);
  if (std::ranges::count(interface_.outputs, PortKind::Depth, &Port::kind) > 0)
    module_.add_mode(out_.id(), spv::ExecutionModeDepthReplacing);
}

}  // namespace nx::gpu::spirv
