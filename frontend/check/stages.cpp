// frontend/check/stages.cpp: the signature of a `@vertex` or `@fragment` function, and the interface that it implies.
// What a stage's code may not do is in kernel_rules.cpp.
#include "frontend/check/body_checker.h"
#include "ir/module.h"

namespace nx::front {
namespace {

// WebGPU's default limits.
constexpr u32 kMostLocations = 16;
constexpr u32 kMostColourTargets = 8;
constexpr u32 kMostResourcesOfAKind = 16;

constexpr std::string_view kGraphicsFile = "std/graphics.nx";

// Empty unless the type is declared in that file.
std::string_view name_in(const Checker& checker, SourceTypeId type, std::string_view path) {
  const DeclarationId declaration = checker.types[type].declaration;
  if (!declaration || checker.tree_of(declaration).file->path() != path) return {};
  return checker.program.names[checker.program.declarations[declaration].name];
}

// A port's lanes, if the type can be one.
std::optional<Port> port_for(const Checker& checker, SourceTypeId type) {
  const SourceTypes& types = checker.types;
  u32 count = 1;
  if (types.kind(type) == SourceTypeKind::Array) {
    count = types[type].count;
    type = types[type].element;
  } else if (name_in(checker, type, "std/linear.nx").starts_with("Vec")) {
    count = types[type].members.size;
    type = kF32Type;
  }
  if (count < 1 || count > kMostPortLanes || (type != kF32Type && type != kI32Type && type != kU32Type)) return {};
  return Port{.lane = type == kF32Type   ? PortLane::F32
                      : type == kI32Type ? PortLane::I32
                                         : PortLane::U32,
              .count = count};
}

class InterfaceBuilder {
 public:
  InterfaceBuilder(Checker& checker, const SyntaxTree& tree, StageFunction& function)
      : checker_(checker), types_(checker.types), tree_(tree), function_(function), interface_(function.interface) {}

  // False for a uniform or a slice.
  bool add_parameter(NodeId parameter, SourceTypeId type);
  void add_result(NodeId node, SourceTypeId type);
  void check_limits(NodeId name);

 private:
  bool is_vertex() const { return interface_.stage == Stage::Vertex; }
  std::string_view stage_name() const { return kStageWords[static_cast<size_t>(interface_.stage)]; }
  Site site(NodeId node) const { return {tree_.token_span(tree_[node].token)}; }
  bool is_own_struct(SourceTypeId type) const {
    return types_.kind(type) == SourceTypeKind::Struct &&
           !checker_.is_std(checker_.tree_of(types_[type].declaration).file->id());
  }
  void add_built_ins(NodeId spelling, SourceTypeId type, bool is_for_vertex);
  void add_fields(std::vector<Port>& ports, SourceTypeId type, u32 base, PortKind built_in);

  Checker& checker_;
  const SourceTypes& types_;
  const SyntaxTree& tree_;
  StageFunction& function_;
  StageInterface& interface_;
  bool has_built_ins_ = false;
};

bool InterfaceBuilder::add_parameter(NodeId parameter, SourceTypeId type) {
  const NodeId spelling = tree_.child(parameter, 0);
  const std::string_view known = name_in(checker_, type, kGraphicsFile);
  StageParameter added{.first = static_cast<u32>(interface_.inputs.size())};
  if (known == "VertexIds" || known == "FragmentInfo") {
    added.role = StageRole::Inputs;
    add_built_ins(spelling, type, known == "VertexIds");
  } else if (known == "Texture" || known == "Sampler") {
    added = {StageRole::Resource, static_cast<u32>(interface_.resources.size())};
    interface_.resources.push_back({std::string(tree_.text(parameter)), known == "Sampler"});
  } else if (function_.parameters.empty()) {
    added.role = StageRole::Inputs;
    if (is_vertex()) interface_.stride = types_[type].size;
    if (is_own_struct(type)) {
      add_fields(interface_.inputs, type, 0, is_vertex() ? PortKind::Location : PortKind::Position);
    } else {
      checker_.error(site(spelling), kStageInputs, {type})
          .with_fix(is_vertex() ? "put it in a struct, or start with `_ids: VertexIds`"
                                : "put it in a struct, or start with `_info: FragmentInfo`");
    }
  }
  if (added.role == StageRole::Inputs) added.count = static_cast<u32>(interface_.inputs.size()) - added.first;
  function_.parameters.push_back(added);
  return added.role != StageRole::Argument;
}

void InterfaceBuilder::add_built_ins(NodeId spelling, SourceTypeId type, bool is_for_vertex) {
  if (is_for_vertex != is_vertex() || std::exchange(has_built_ins_, true)) {
    checker_.error(site(spelling), kStageBuiltIns, {type, is_for_vertex ? "vertex" : "fragment"});
  } else if (is_for_vertex) {
    interface_.inputs.push_back({"vertex_index", PortKind::VertexIndex, PortLane::U32, 1, 0});
    interface_.inputs.push_back({"instance_index", PortKind::InstanceIndex, PortLane::U32, 1, 4});
  } else {
    interface_.inputs.push_back({"front_facing", PortKind::FrontFacing, PortLane::U32});
  }
}

// The field that is named like `built_in` is that, and each other one is a location.
void InterfaceBuilder::add_fields(std::vector<Port>& ports, SourceTypeId type, u32 base, PortKind built_in) {
  const DeclarationId record = types_[type].declaration;
  const SyntaxTree& tree = checker_.tree_of(record);
  const std::span<const NodeId> nodes = checker_.members_of(record);
  for (size_t at = 0; at < nodes.size(); ++at) {
    const Field field = types_.fields(type)[at];
    const Site place{tree.token_span(tree[nodes[at]].token)};
    const std::optional<Port> found = port_for(checker_, field.type);
    Port& port = ports.emplace_back(found.value_or(Port()));
    port.name = checker_.program.names[field.name];
    port.offset = base + field.offset;
    if (port.name == kPortKindWords[static_cast<size_t>(built_in)]) port.kind = built_in;
    const u32 wanted = port.kind == PortKind::Position ? 4 : 1;
    if (port.kind != PortKind::Location && (!found || port.lane != PortLane::F32 || port.count != wanted)) {
      checker_.error(place, kBuiltInType, {field.name, wanted == 4 ? "Vec4" : "f32", field.type});
    } else if (!found) {
      checker_.error(place, kLocationType, {field.type})
          .with_fix("use `f32`, `i32`, `u32`, an array of up to 4 of one of them, `Vec2`, `Vec3` or `Vec4`");
    }
  }
}

void InterfaceBuilder::add_result(NodeId node, SourceTypeId type) {
  std::vector<Port>& outputs = interface_.outputs;
  const SourceTypeId written = type;
  u32 base = 0;
  if (!is_vertex() && checker_.is_option(type)) {
    const Field payload = types_.payload(types_.variants(type)[kSuccessVariant])[0];
    outputs.push_back({"keep", PortKind::Keep, PortLane::U32});
    base = payload.offset;
    type = payload.type;
  }
  if (std::optional<Port> port = port_for(checker_, type); port && (!is_vertex() || port->count == 4)) {
    const bool is_position = is_vertex() && port->lane == PortLane::F32;
    outputs.push_back({is_position ? "position" : "color", is_position ? PortKind::Position : PortKind::Location,
                       port->lane, port->count, base});
  } else if (is_own_struct(type)) {
    add_fields(outputs, type, base, is_vertex() ? PortKind::Position : PortKind::Depth);
  } else if (!is_vertex() && type != kVoidType) {
    checker_.error(site(node), kFragmentResult, {written})
        .with_fix("return a `Vec4`, a struct with a field for each target, or an `Option` of either");
  }
  if (is_vertex() && std::ranges::count(outputs, PortKind::Position, &Port::kind) == 0) {
    checker_.error(site(node), kNoPosition, {written})
        .with_fix("return a `Vec4`, or a struct with a field `position: Vec4`");
  }
}

void InterfaceBuilder::check_limits(NodeId name) {
  const auto check = [&](size_t count, u32 most, std::string_view what) {
    if (count > most) checker_.error(site(name), kStageLimit, {stage_name(), most, what, count});
  };
  const auto samplers = static_cast<size_t>(std::ranges::count(interface_.resources, true, &Resource::is_sampler));
  check(location_of(interface_.inputs, interface_.inputs.size()), kMostLocations, "inputs");
  check(location_of(interface_.outputs, interface_.outputs.size()), is_vertex() ? kMostLocations : kMostColourTargets,
        "outputs");
  check(samplers, kMostResourcesOfAKind, "samplers");
  check(interface_.resources.size() - samplers, kMostResourcesOfAKind, "textures");
}

}  // namespace

Stage Checker::stage_of(DeclarationId function) const {
  const SyntaxTree& tree = tree_of(function);
  for (const NodeId attribute : tree.function_parts(program.declarations[function].node).attributes) {
    if (tree.text(attribute) == "vertex") return Stage::Vertex;
    if (tree.text(attribute) == "fragment") return Stage::Fragment;
  }
  return Stage::Compute;
}

// A stage is checked for the GPU whether or not anything names it. The host has an instance only if it calls it.
void Checker::check_stage(DeclarationId function) {
  const Declaration found = program.declarations[function];
  const FunctionParts parts = tree(found.file).function_parts(found.node);
  const auto roles = std::ranges::count_if(parts.attributes, [&](NodeId attribute) {
    const std::string_view name = tree(found.file).text(attribute);
    return name == "vertex" || name == "fragment" || name == "kernel";
  });
  const std::string_view flaw = !type_parameters(function).empty() ? "generic"
                                : found.owner                      ? "declared in a struct or enum"
                                : !parts.body                      ? "`extern`"
                                : roles > 1                        ? "a kernel or a second stage as well"
                                                                   : "";
  if (flaw.empty()) return void(instantiate(function, {}, {name_span(function)}, true));
  error({name_span(function)}, kBadStage, {flaw});
}

void BodyChecker::check_stage_signature(Stage stage, Instance& instance, TypeList parameters, SourceTypeId result) {
  const FunctionParts parts = tree_.function_parts(instance.node);
  const auto is_sound = [&](SourceTypeId type) {
    return type != kErrorType && checker_.lay_out(type, site(instance.node));
  };
  if (!std::ranges::all_of(parameters, is_sound) || !is_sound(result)) return;

  StageFunction function{.interface = {stage}};
  InterfaceBuilder builder(checker_, tree_, function);
  std::vector<SourceTypeId> arguments;
  u64 size = 0;
  for (size_t at = 0; at < parameters.size(); ++at) {
    if (builder.add_parameter(parts.parameters[at], parameters[at])) continue;
    check_stage_argument(tree_.child(parts.parameters[at], 0), parameters[at]);
    arguments.push_back(parameters[at]);
    size += types_[parameters[at]].size;
  }
  if (size > kMostArgumentBytes) {
    error_at(instance.node, kStageLimit,
             {kStageWords[static_cast<size_t>(stage)], kMostArgumentBytes, "bytes of uniforms", size})
        .with_fix("pass large data in a slice");
  }
  builder.add_result(parts.result ? parts.result : instance.node, result);
  builder.check_limits(instance.node);
  function.arguments = type_table_.function(arguments, kVoidType, false);
  instance.stage = program_.stage_functions.add(std::move(function));
}

void BodyChecker::check_stage_argument(NodeId spelling, SourceTypeId type) {
  const bool is_slice = kind_of(type) == SourceTypeKind::Slice;
  check_plain_data(spelling, is_slice ? element_of(type) : type, "a stage's argument");
  if (is_slice && !types_[type].is_const) {
    error(spelling, kStageWritesSlice).with_fix(say("write `[]const {}`", {element_of(type)}));
  }
}

}  // namespace nx::front
