// ir/text/print_module.cpp: prints all that a module holds apart from its bodies, and puts those after it.
#include "ir/builder.h"
#include "ir/text/spelling.h"
#include "ir/text/text.h"

namespace nx::text {
namespace {

constexpr size_t kDataBytesPerLine = 36;

std::string type_lines(const Module& module, TypeId id) {
  const Type& type = module.types[id];
  std::string text = fmt::format("type {} {}", id.index, kTypeKindWords[static_cast<size_t>(type.kind)]);
  text += fmt::format(" size={} align={}", type.size, type.alignment);
  if (type.is_unsigned) text += " unsigned";
  if (type.is_const) text += " const";
  if (type.element) text += fmt::format(" element={}", type.element.index);
  if (type.count != 0) text += fmt::format(" count={}", type.count);
  if (type.name) text += " name=" + quoted(module.names[type.name]);
  for (const StructField& field : items_in(module.fields, type.fields)) {
    text += fmt::format("\n  field {}", field.value);
    if (field.type) text += fmt::format(" type={}", field.type.index);
    if (field.name) text += " name=" + quoted(module.names[field.name]);
  }
  return text + '\n';
}

std::string global_lines(const Module& module, GlobalId id) {
  const Global& global = module.globals[id];
  std::string text =
      fmt::format("global {} size={} align={}", symbol('$', module.name_of(id)), global.size, global.alignment);
  if (global.is_constant) text += " const";
  text += optional_word(kLinkageWords, global.linkage) + optional_word(kSpaceWords, global.space);
  if (global.source_type) text += fmt::format(" type={}", global.source_type.index);
  text += location_suffix(global.location) + '\n';

  const std::span<const u8> bytes = module.bytes_of(id);
  const std::string data(bytes.begin(), bytes.end());
  for (size_t at = 0; at < data.size(); at += kDataBytesPerLine) {
    text += "  data " + quoted(std::string_view(data).substr(at, kDataBytesPerLine)) + '\n';
  }
  for (const DataAddress& address : module.addresses_in(id)) {
    text += fmt::format(
        "  address {} {}", address.offset,
        address.function ? symbol('@', module.name_of(address.function)) : symbol('$', module.name_of(address.global)));
    text += address.addend == 0 ? "\n" : fmt::format(" offset={}\n", address.addend);
  }
  return text;
}

std::string port_lines(std::string_view direction, std::span<const Port> ports) {
  std::string text;
  for (const Port& port : ports) {
    text += fmt::format("  {} {} {} {} {} {}\n", direction, port.offset, kPortKindWords[static_cast<size_t>(port.kind)],
                        kPortLaneWords[static_cast<size_t>(port.lane)], port.count, quoted(port.name));
  }
  return text;
}

std::string stage_lines(const StageInterface& interface) {
  std::string text =
      fmt::format("  stage {} size={}\n", kStageWords[static_cast<size_t>(interface.stage)], interface.stride);
  text += port_lines("input", interface.inputs) + port_lines("output", interface.outputs);
  for (const Resource& resource : interface.resources)
    text += fmt::format("  resource {} {}\n", resource.is_sampler ? "sampler" : "texture", quoted(resource.name));
  return text;
}

std::string kernel_lines(const Module& module, const Kernel& kernel) {
  std::string text = fmt::format("kernel {} {} {} {} size={}\n", symbol('@', module.name_of(kernel.function)),
                                 kernel.threads[0], kernel.threads[1], kernel.threads[2], kernel.argument_bytes);
  for (const KernelParam& param : kernel.params) {
    text += fmt::format("  param {}", param.offset);
    if (param.is_slice) text += fmt::format(" slice size={}{}", param.element_size, param.is_written ? "" : " const");
    if (param.source_type) text += fmt::format(" type={}", param.source_type.index);
    text += param.name ? " name=" + quoted(module.names[param.name]) + '\n' : "\n";
  }
  return kernel.is_stage() ? text + stage_lines(kernel.interface) : text;
}

}  // namespace
}  // namespace nx::text

namespace nx {

std::string print_module_header(const Module& module) {
  std::string out =
      fmt::format("nxir {}\ntarget {} features={}\n", kTextIrVersion, text::quoted(target_name(module.target)),
                  text::quoted(feature_list(module.target.features)));
  for (const FileId id : module.files.ids())
    out += fmt::format("file {} {}\n", id.index, text::quoted(module.files[id]));
  for (u32 i = kValueTypeCount; i < module.types.size(); ++i) out += text::type_lines(module, TypeId(i));
  for (const GlobalId id : module.globals.ids()) out += text::global_lines(module, id);
  for (size_t i = 0; i < module.routines.size(); ++i) {
    const FuncId id = module.routines[i];
    if (id) out += fmt::format("routine {} {}\n", kRoutineNames[i], text::symbol('@', module.name_of(id)));
  }
  for (const Kernel& kernel : module.kernels) out += text::kernel_lines(module, kernel);
  for (const FuncId id : module.functions.ids()) {
    if (module.functions[id].linkage == Linkage::Extern) out += text::function_heading(module, id) + '\n';
  }
  return out;
}

std::string print_module(const Module& module, const BodyProvider& bodies) {
  const std::unique_ptr<BodyLoader> loader = bodies.make_loader();
  Body body;
  Builder builder(bodies.module(), body);
  std::string out = print_module_header(module);
  for (const FuncId id : module.functions.ids()) {
    if (module.functions[id].linkage == Linkage::Extern) continue;
    loader->load(id, builder);
    out += print_body(module, body);
  }
  return out;
}

}  // namespace nx
