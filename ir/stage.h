// ir/stage.h: what a vertex or fragment stage exchanges with the pipeline around it. docs/graphics.md has the rules.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ir/types.h"

namespace nx {

enum class Stage : u8 { Compute, Vertex, Fragment };
inline constexpr std::string_view kStageWords[] = {"", "vertex", "fragment"};

// `Keep` is an output that discards the fragment if it is 0. It and `FrontFacing` are words that hold 0 or 1.
enum class PortKind : u8 { Location, Position, VertexIndex, InstanceIndex, FrontFacing, Depth, Keep };
inline constexpr std::string_view kPortKindWords[] = {"location",     "position", "vertex_index", "instance_index",
                                                      "front_facing", "depth",    "keep"};

enum class PortLane : u8 { F32, I32, U32 };
inline constexpr std::string_view kPortLaneWords[] = {"f32", "i32", "u32"};

inline constexpr u32 kMostPortLanes = 4;

// One input or output. The `imm` of `gpu_stage_input` and `gpu_stage_output` is `port_lane_number` of one of its lanes.
struct Port {
  std::string name;
  PortKind kind = PortKind::Location;
  PortLane lane = PortLane::F32;
  u32 count = 1;
  u32 offset = 0;  // in the value that holds it, which for a vertex's locations is an element of the vertex buffer
};

constexpr i64 port_lane_number(size_t port, u32 lane) { return static_cast<i64>(kMostPortLanes * port + lane); }
constexpr TypeId value_type_of(PortLane lane) { return lane == PortLane::F32 ? kF32 : kI32; }

// Locations are numbered in their order, from 0.
inline u32 location_of(std::span<const Port> ports, size_t position) {
  return static_cast<u32>(std::ranges::count(ports.first(position), PortKind::Location, &Port::kind));
}

struct Resource {
  std::string name;
  bool is_sampler = false;  // or else a 2D texture of floats
};

// A texture opcode's first operand must fold to a constant: a channel, plus the positions of a texture and of a
// sampler among the resources, each shifted by this much.
inline constexpr u32 kTextureShift = 8, kSamplerShift = 16;

struct StageInterface {
  Stage stage = Stage::Compute;
  u32 stride = 0;  // of the vertex buffer
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Resource> resources;
};

}  // namespace nx
