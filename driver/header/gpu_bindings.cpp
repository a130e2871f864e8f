#include "driver/header/gpu_bindings.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "backends/gpu/stages.h"
#include "driver/header/type_walk.h"
#include "runtime/embedded_scripts.h"

namespace nx {
namespace {

using BindingsJson = nlohmann::ordered_json;

// Ahead of the description, which costs far more for each part.
void check_describable(const Module& module, TypeId id, TypeWalk& walk) {
  if (!id) return;
  const TypeWalk::Step step(walk);
  const Type& type = module.types[id];
  if (type.kind == TypeKind::Slice || type.kind == TypeKind::Array || type.kind == TypeKind::Enum)
    check_describable(module, type.element, walk);
  if (type.kind != TypeKind::Struct && type.kind != TypeKind::Union) return;
  for (const StructField& field : items_in(module.fields, type.fields)) check_describable(module, field.type, walk);
}

BindingsJson describe_gpu_type(const Module& module, TypeId id) {
  if (!id) return nullptr;  // text IR may leave types out
  const Type& type = module.types[id];
  switch (type.kind) {
    case TypeKind::Slice: return describe_gpu_type(module, type.element);
    case TypeKind::Array:
      return {{"element", describe_gpu_type(module, type.element)}, {"count", type.count}, {"size", type.size}};
    case TypeKind::Struct:
    case TypeKind::Union: {
      BindingsJson fields = BindingsJson::array();
      for (const StructField& field : items_in(module.fields, type.fields)) {
        fields.push_back({{"name", field.name ? module.names[field.name] : ""},
                          {"offset", field.value},
                          {"type", describe_gpu_type(module, field.type)}});
      }
      return {{"fields", std::move(fields)}, {"size", type.size}};
    }
    case TypeKind::Enum: return describe_gpu_type(module, type.element);
    case TypeKind::Bool: return "bool";
    default: {
      const bool is_real = type.kind == TypeKind::F32 || type.kind == TypeKind::F64;
      return fmt::format("{}{}", is_real ? 'f' : type.is_unsigned ? 'u' : 'i', 8 * type.size);
    }
  }
}

BindingsJson describe_params(const Module& module, const Kernel& kernel) {
  BindingsJson params = BindingsJson::array();
  u32 binding = kFirstSliceBinding;
  TypeWalk walk;
  walk.location = module.functions[kernel.function].location;
  for (const KernelParam& param : kernel.params) {
    check_describable(module, param.source_type, walk);
    BindingsJson item{{"name", module.names[param.name]}, {"type", describe_gpu_type(module, param.source_type)}};
    if (param.is_slice) {
      item.update({{"binding", binding++},
                   {"written", param.is_written},
                   {"elementSize", param.element_size},
                   {"lengthOffset", param.offset + kSliceLenOffset}});
    } else {
      item["offset"] = param.offset;
    }
    params.push_back(item);
  }
  return params;
}

BindingsJson describe_kernel(const Module& module, const EntryPoint& entry) {
  const Kernel& kernel = module.kernels[entry.kernel];
  BindingsJson sites = BindingsJson::array();
  for (const auto& [location, reason, text] : entry.sites) {
    sites.push_back({{"file", location.file ? module.files[location.file] : ""},
                     {"line", location.line},
                     {"column", location.column},
                     {"reason", kTrapReasonNames[static_cast<size_t>(reason)]},
                     {"text", text}});
  }
  return {
      {"name", module.name_of(kernel.function)},
      {"entryPoint", entry.name},
      {"threads", kernel.threads},
      {"sharedBytes", entry.shared_bytes},
      {"usesSubgroups", entry.uses_subgroups},
      {"usesF64", entry.uses_f64},
      {"arguments",
       {{"binding", kArgumentsBinding}, {"size", argument_buffer_bytes(kernel)}, {"gridOffset", grid_offset(kernel)}}},
      {"trap", {{"binding", kTrapBinding}, {"size", sizeof(TrapRecord)}, {"sites", sites}}},
      {"params", describe_params(module, kernel)}};
}

// Each is what WebGPU calls a vertex attribute.
BindingsJson describe_locations(std::span<const Port> ports) {
  constexpr std::string_view kFormats[] = {"float32", "sint32", "uint32"};
  BindingsJson locations = BindingsJson::array();
  for (const Port& port : ports) {
    if (port.kind != PortKind::Location) continue;
    const std::string lanes = port.count == 1 ? "" : fmt::format("x{}", port.count);
    locations.push_back({{"name", port.name},
                         {"shaderLocation", locations.size()},
                         {"format", fmt::format("{}{}", kFormats[static_cast<size_t>(port.lane)], lanes)},
                         {"offset", port.offset}});
  }
  return locations;
}

BindingsJson describe_stage(const Module& module, const EntryPoint& entry) {
  const Kernel& stage = module.kernels[entry.kernel];
  const StageInterface& interface = stage.interface;
  BindingsJson resources = BindingsJson::array();
  for (u32 i = 0; i < interface.resources.size(); ++i) {
    resources.push_back({{"name", interface.resources[i].name},
                         {"binding", gpu::resource_binding(stage, i)},
                         {"kind", interface.resources[i].is_sampler ? "sampler" : "texture"}});
  }
  const BindingsJson inputs = describe_locations(interface.inputs);
  BindingsJson buffers = BindingsJson::array();
  if (interface.stride > 0) buffers.push_back({{"arrayStride", interface.stride}, {"attributes", inputs}});
  return {{"name", module.name_of(stage.function)},
          {"entryPoint", entry.name},
          {"stage", kStageWords[static_cast<size_t>(interface.stage)]},
          {"group", gpu::group_of(stage)},
          {"arguments", {{"binding", kArgumentsBinding}, {"size", argument_buffer_bytes(stage)}}},
          {"params", describe_params(module, stage)},
          {"resources", resources},
          {"inputs", inputs},
          {"outputs", describe_locations(interface.outputs)},
          {"buffers", buffers}};
}

BindingsJson describe_stages(const Module& module, const Shader& shader) {
  BindingsJson stages = BindingsJson::array();
  for (const EntryPoint& entry : shader.entries) {
    if (module.kernels[entry.kernel].is_stage()) stages.push_back(describe_stage(module, entry));
  }
  return stages;
}

BindingsJson describe_kernels(const Module& module, const Shader& shader) {
  BindingsJson kernels = BindingsJson::array();
  for (const EntryPoint& entry : shader.entries) {
    if (!module.kernels[entry.kernel].is_stage()) kernels.push_back(describe_kernel(module, entry));
  }
  return kernels;
}

std::string bindings_text(const BindingsJson& json) {
  return json.dump(2, ' ', true, BindingsJson::error_handler_t::replace);
}

}  // namespace

std::string write_bindings_json(const Module& module, const Shader& shader) {
  return bindings_text({{"kernels", describe_kernels(module, shader)}, {"stages", describe_stages(module, shader)}}) +
         "\n";
}

std::string write_bindings_module(const Module& module, const Shader& shader, std::string_view language) {
  const std::string kernels =
      fmt::format("export const kernels = {};\n\nexport const stages = {};\n",
                  bindings_text(describe_kernels(module, shader)), bindings_text(describe_stages(module, shader)));
  if (language != "wgsl") return kernels;
  return fmt::format("{}\n{}\nexport const code = {};\n", kGpuBindingsScript, kernels, bindings_text(shader.code));
}

}  // namespace nx
