#include "backends/gpu/wgsl/stages.h"

#include <fmt/format.h>

#include "backends/gpu/text/emitter.h"

namespace nx::gpu::wgsl {
namespace {

// The number makes it unique, and no reserved word.
std::string field_name(std::span<const Port> ports, size_t position) {
  return fmt::format("{}_{}", plain_name(ports[position].name), position);
}

std::string port_type(const Port& port) {
  if (port.kind == PortKind::FrontFacing) return "bool";
  const std::string_view lane = kPortLaneWords[static_cast<size_t>(port.lane)];
  return port.count == 1 ? std::string(lane) : fmt::format("vec{}<{}>", port.count, lane);
}

std::string port_attributes(std::span<const Port> ports, size_t position, bool is_interpolated) {
  const Port& port = ports[position];
  if (port.kind == PortKind::Depth) return "@builtin(frag_depth)";
  if (port.kind != PortKind::Location)
    return fmt::format("@builtin({})", kPortKindWords[static_cast<size_t>(port.kind)]);
  const bool is_flat = is_interpolated && port.lane != PortLane::F32;
  return fmt::format("@location({}){}", location_of(ports, position), is_flat ? " @interpolate(flat)" : "");
}

// Empty without fields, since WGSL has no empty struct.
std::string port_struct(std::string_view name, std::span<const Port> ports, bool is_interpolated) {
  std::string fields;
  for (size_t i = 0; i < ports.size(); ++i) {
    if (ports[i].kind == PortKind::Keep) continue;
    fields += fmt::format("  {} {}: {},\n", port_attributes(ports, i, is_interpolated), field_name(ports, i),
                          port_type(ports[i]));
  }
  return fields.empty() ? "" : fmt::format("struct {} {{\n{}}}\n\n", name, fields);
}

std::string port_lane(std::span<const Port> ports, i64 number) {
  const auto position = static_cast<size_t>(number / kMostPortLanes);
  const std::string field = field_name(ports, position);
  return ports[position].count == 1 ? field : fmt::format("{}.{}", field, "xyzw"[number % kMostPortLanes]);
}

}  // namespace

std::string resource_name(const Kernel& stage, std::string_view entry, u32 position) {
  return fmt::format("nx_{}_{}_{}", entry, plain_name(stage.interface.resources[position].name), position);
}

std::string declare_resources(const Kernel& stage, std::string_view entry) {
  std::string text;
  for (u32 i = 0; i < stage.interface.resources.size(); ++i) {
    text += fmt::format("@group({}) @binding({}) var {}: {};\n", group_of(stage), resource_binding(stage, i),
                        resource_name(stage, entry, i),
                        stage.interface.resources[i].is_sampler ? "sampler" : "texture_2d<f32>");
  }
  return text;
}

std::string open_stage(const StageInterface& interface, std::string_view entry) {
  const bool is_vertex = interface.stage == Stage::Vertex;
  const std::string in = fmt::format("nx_{}_inputs", entry);
  const std::string out = fmt::format("nx_{}_outputs", entry);
  const std::string inputs = port_struct(in, interface.inputs, !is_vertex);
  const std::string outputs = port_struct(out, interface.outputs, is_vertex);
  return fmt::format("{}{}@{}\nfn {}({}){}", inputs, outputs, kStageWords[static_cast<size_t>(interface.stage)], entry,
                     inputs.empty() ? "" : "nx_in: " + in,
                     outputs.empty() ? " {\n" : fmt::format(" -> {0} {{\n  var nx_out: {0};\n", out));
}

std::string read_port(const StageInterface& interface, i64 number) {
  const Port& port = interface.inputs[static_cast<size_t>(number / kMostPortLanes)];
  const std::string place = "nx_in." + port_lane(interface.inputs, number);
  return port.kind == PortKind::FrontFacing || port.lane == PortLane::I32 ? fmt::format("u32({})", place) : place;
}

std::string write_port(const StageInterface& interface, i64 number, std::string_view value) {
  const Port& port = interface.outputs[static_cast<size_t>(number / kMostPortLanes)];
  if (port.kind == PortKind::Keep) return fmt::format("if ({} == 0u) {{ discard; }}", value);
  const std::string place = "nx_out." + port_lane(interface.outputs, number);
  return port.lane == PortLane::I32 ? fmt::format("{} = bitcast<i32>({})", place, value)
                                    : fmt::format("{} = {}", place, value);
}

std::string texture_call(Op op, std::string_view texture, std::string_view sampler,
                         std::span<const std::string> operands) {
  if (op == Op::GpuTextureSize) return fmt::format("textureDimensions({})", texture);
  const std::string place = fmt::format("vec2({})", fmt::join(operands.first(2), ", "));
  if (op == Op::GpuTextureLoad) return fmt::format("textureLoad({}, {}, 0)", texture, place);
  if (op == Op::GpuTextureSample) return fmt::format("textureSample({}, {}, {})", texture, sampler, place);
  return fmt::format("textureSampleLevel({}, {}, {}, {})", texture, sampler, place, operands[2]);
}

// A position of four zeros lies in the plane of any other two, so its triangles have no area.
std::string give_up(Stage stage, std::string_view entry) {
  return stage == Stage::Vertex ? fmt::format("nx_out = nx_{}_outputs()", entry) : "discard";
}

}  // namespace nx::gpu::wgsl
