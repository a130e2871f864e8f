#include "driver/native.h"

#include <filesystem>

#include "backends/common/call_table.h"
#include "backends/elf/dwarf.h"
#include "backends/elf/executable.h"
#include "backends/elf/relocatable.h"
#include "backends/elf/shared_library.h"
#include "backends/elf/unwind.h"
#include "driver/build.h"
#include "driver/devices.h"
#include "driver/firmware.h"
#include "driver/messages.h"
#include "driver/system_linker.h"

namespace nx {
namespace {

std::optional<std::string> as_output(const std::vector<u8>& bytes) {
  if (bytes.empty()) return std::nullopt;
  return std::string(bytes.begin(), bytes.end());
}

// Several objects in one program share one heap and one stdout buffer. The number in the name keeps apart objects
// whose runtimes lay their state out differently, so it must rise when that changes.
void share_runtime_state(Object& object, const Module& module) {
  for (const GlobalId id : module.globals.ids()) {
    const Global& global = module.globals[id];
    if (!object.global_symbols[id] || global.is_constant || !is_from_std(module, global.location)) continue;
    Symbol& symbol = object.symbols[object.global_symbols[id]];
    if (symbol.linkage != Linkage::Internal) continue;
    std::string file = module.files[global.location.file];
    std::ranges::replace(file, '/', '.');
    symbol.name = fmt::format("__nx1.{}.{}", file, symbol.name.substr(0, symbol.name.find('.')));
    symbol.merging = Merging::SharedState;
  }
}

// A file's `main` may be only its self-test, so it gives way to the `main` of a C program.
void offer_start_as_main(Object& object, const Module& module) {
  const FuncId start = module.routine(Routine::Start);
  if (!start) return;
  Symbol& symbol = object.symbols[object.function_symbols[start]];
  symbol.name = "main";
  symbol.merging = Merging::Fallback;
}

std::optional<Object> build_object(Compilation& compilation, Roots roots, LaidOutBy layout) {
  const BackendFactory backend = require_backend(compilation);
  if (backend == nullptr) return std::nullopt;
  const Options& options = compilation.options;
  // C code may unwind through a library at any time.
  const bool has_unwind_tables = options.debug_info || roots == Roots::Library;
  const CompiledProgram program = generate_code(compilation, backend, {.roots = roots, .frames = has_unwind_tables});

  const PhaseTimer timer(compilation.times_if_wanted(), "link");
  Object object = make_object(compilation.module(), program, options.board);
  add_call_table(object, compilation.module(), program, layout);
  if (has_unwind_tables) elf::add_unwind_tables(object, program, layout);
  std::error_code unknown_folder;
  if (options.debug_info) {
    elf::add_debug_info(object, compilation.module(), program, std::filesystem::current_path(unknown_folder).native());
  }
  return object;
}

std::optional<std::string> link_object(Compilation& compilation, Linked kind) {
  const std::optional<std::string> object = build_relocatable(compilation);
  return object ? link_with_c_compiler(compilation, *object, kind) : std::nullopt;
}

}  // namespace

std::optional<std::string> build_executable(Compilation& compilation) {
  if (!check_whole_program(compilation)) return std::nullopt;
  if (compilation.options.uses_libc) return link_object(compilation, Linked::Executable);
  const std::optional<Object> object = build_program_object(compilation);
  if (!object) return std::nullopt;
  const PhaseTimer timer(compilation.times_if_wanted(), "link");
  if (!is_board(object->target)) return as_output(elf::write_executable(*object, link_errors_of(compilation)));
  const Board& board = compilation.options.board;
  if (!check_fits_board(*object, board, compilation.diagnostics)) return std::nullopt;
  return as_output(elf::write_executable(*object, link_errors_of(compilation), board.load_address));
}

std::optional<std::string> build_raw_image(Compilation& compilation) {
  const Target& target = compilation.module().target;
  if (!is_board(target)) {
    compilation.diagnostics.error({}, messages::kNoSuchOutput, "bin", target_name(target))
        .with_fix("add `--target riscv64-none`");
    return std::nullopt;
  }
  const std::optional<std::string> executable = build_executable(compilation);
  return executable ? std::optional(loaded_bytes(*executable)) : std::nullopt;
}

std::optional<std::string> build_relocatable(Compilation& compilation) {
  std::optional<Object> object = build_object(compilation, Roots::Library, LaidOutBy::Linker);
  if (!object) return std::nullopt;
  if (compilation.options.has_launcher && !add_kernels(compilation, *object)) return std::nullopt;
  share_runtime_state(*object, compilation.module());
  if (compilation.options.uses_libc) offer_start_as_main(*object, compilation.module());
  return as_output(elf::write_relocatable(*object));
}

std::optional<std::string> build_shared_library(Compilation& compilation) {
  if (!compilation.options.libraries.empty() || compilation.options.has_launcher)
    return link_object(compilation, Linked::SharedLibrary);
  const std::optional<Object> object = build_object(compilation, Roots::Library, LaidOutBy::Us);
  return object ? as_output(elf::write_shared_library(*object, link_errors_of(compilation))) : std::nullopt;
}

std::optional<Object> build_program_object(Compilation& compilation) {
  if (!check_whole_program(compilation)) return std::nullopt;
  return build_object(compilation, Roots::Program, LaidOutBy::Us);
}

bool names_externs(const Module& module) {
  const auto is_extern = [&](const auto& symbol) {
    return symbol.linkage == Linkage::Extern && module.names[symbol.name] != kCallTableName;
  };
  return std::any_of(module.functions.begin(), module.functions.end(), is_extern) ||
         std::any_of(module.globals.begin(), module.globals.end(), is_extern);
}

}  // namespace nx
