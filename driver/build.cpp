#include "driver/build.h"

#include "driver/devices.h"
#include "driver/header/c_header.h"
#include "driver/messages.h"
#include "driver/native.h"
#include "driver/optimized_bodies.h"
#include "driver/pass_page.h"
#include "driver/shaders.h"
#include "driver/wasm.h"
#include "driver/workers.h"
#include "ir/builder.h"
#include "ir/text/text.h"

namespace nx {
namespace {

std::optional<std::string> build_assembly(Compilation& compilation) {
  const BackendFactory backend = require_backend(compilation);
  if (backend == nullptr) return std::nullopt;
  return print_assembly(compilation.module(),
                        generate_code(compilation, backend, {.roots = Roots::Everything, .assembly = true}));
}

std::optional<std::string> build_header(Compilation& compilation) {
  if (compilation.program) return write_c_header(*compilation.program, compilation.options.path);
  compilation.diagnostics.error({}, messages::kNoSuchOutput, "header", "text IR");
  return std::nullopt;
}

bool can_use_libc(const Options& options) {
  return options.target.system == System::Linux && !options.path.ends_with(".nxir");
}

Entry entry_for(Emit emit, const Target& target) {
  if (target.arch == Arch::Wasm && target.system == System::None) return Entry::MainIfAny;
  if (emit == Emit::Shared || emit == Emit::Header || target.arch == Arch::Gpu) return Entry::None;
  return emit == Emit::Executable || emit == Emit::Binary ? Entry::Main : Entry::MainIfAny;
}

// What the first load has shown calls for another setting of the runtime.
bool load_again(Compilation& compilation, SourceProvider& provider, Entry entry, u32 test_index = 0) {
  compilation.options.uses_libc = true;
  compilation.options.has_launcher = needs_launcher(compilation);
  compilation.bodies.reset();
  compilation.program.reset();
  compilation.sources = {};
  compilation.diagnostics = {};
  return load_input(compilation, provider, entry, test_index);
}

std::string build_text_ir(Compilation& compilation) {
  return print_module(compilation.module(), *optimize_bodies(compilation));
}

}  // namespace

bool load_for_output(Compilation& compilation, SourceProvider& provider, Emit emit) {
  const Entry entry = entry_for(emit, compilation.options.target);
  if (emit == Emit::Executable) return load_for_executable(compilation, provider, entry);
  compilation.options.has_scalar_runtime = emit == Emit::Ir;
  compilation.options.uses_libc = can_use_libc(compilation.options) && (emit == Emit::Object || emit == Emit::Shared);
  if (!load_input(compilation, provider, entry)) return false;
  return emit != Emit::Shared || !needs_launcher(compilation) || load_again(compilation, provider, entry);
}

bool load_for_executable(Compilation& compilation, SourceProvider& provider, Entry entry, u32 test_index) {
  if (!load_input(compilation, provider, entry, test_index)) return false;
  if (!can_use_libc(compilation.options)) return true;
  const bool needs_libc = names_externs(compilation.module()) || needs_launcher(compilation);
  return !needs_libc || load_again(compilation, provider, entry, test_index);
}

std::optional<std::string> build_output(Compilation& compilation, Emit emit) {
  if (compilation.module().target.arch == Arch::Gpu && emit != Emit::Ir) return build_gpu_output(compilation, emit);
  const bool is_run = emit == Emit::Executable || emit == Emit::Binary || emit == Emit::Object || emit == Emit::Shared;
  if (is_run && !check_output_can_launch(compilation, emit)) return std::nullopt;
  if (compilation.module().target.arch == Arch::Wasm && emit != Emit::Ir && emit != Emit::Binary)
    return build_wasm(compilation, emit);
  switch (emit) {
    case Emit::Executable: return build_executable(compilation);
    case Emit::Binary: return build_raw_image(compilation);
    case Emit::Object: return build_relocatable(compilation);
    case Emit::Shared: return build_shared_library(compilation);
    case Emit::Header: return build_header(compilation);
    case Emit::Assembly: return build_assembly(compilation);
    case Emit::Html: return build_pass_page(compilation);
    case Emit::Ir: break;
  }
  return build_text_ir(compilation);
}

std::string run_named_passes(Compilation& compilation, std::span<const std::string> passes) {
  const Module& module = compilation.module();
  Callees callees(module);
  Optimizer optimizer(module, optimizer_options(compilation.options, compilation.times_if_wanted()), callees);
  const std::unique_ptr<BodyLoader> loader = compilation.bodies->make_loader();
  std::vector<FuncId> all;
  for (const FuncId id : module.functions.ids()) all.push_back(id);

  Body body;
  Builder builder(module, body);
  std::vector<std::string> texts(all.size());
  for (const Component& component : CallGraph(module).new_components(all)) {
    for (const FuncId id : component.functions) {
      loader->load(id, builder);
      for (const std::string& pass : passes) optimizer.run_pass(pass, body);
      texts[id.index] = print_body(module, body);
    }
  }
  compilation.log += optimizer.take_dumps() + optimizer.take_remarks();
  std::string text = print_module_header(module);
  for (const std::string& part : texts) text += part;
  return text;
}

BackendFactory require_backend(Compilation& compilation) {
  const Target& target = compilation.module().target;
  const BackendFactory factory = compilation.options.backend ? compilation.options.backend : backend_for(target);
  if (factory == nullptr) {
    compilation.diagnostics.error({}, messages::kNoBackend, target_name(target))
        .with_fix("use `nxc check`, or `nxc run --interp`");
  }
  return factory;
}

bool check_whole_program(Compilation& compilation) {
  if (compilation.module().routine(Routine::Start)) return true;
  compilation.diagnostics.error({}, messages::kNoStartRoutine, compilation.options.path)
      .with_fix("write it with `nxc build --emit ir` from a file that has `main`");
  return false;
}

}  // namespace nx
