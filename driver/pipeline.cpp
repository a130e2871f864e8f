#include "driver/pipeline.h"

#include "backends/riscv/backend.h"
#include "backends/riscv/veneers.h"
#include "backends/x86/backend.h"
#include "driver/workers.h"
#include "support/check.h"

namespace nx {
namespace {

// Follows the relocations of finished code, since only they tell which functions survived inlining and which of the
// runtime's routines the back end called.
class CodeGeneration {
 public:
  CodeGeneration(Compilation& compilation, BackendFactory make_backend, const CodeRequest& request)
      : module_(compilation.module()), request_(request), workers_(compilation) {
    workers_.add_backends(make_backend, request);
    program_.code.resize(module_.functions.size());
    is_function_needed_.resize(module_.functions.size());
    is_global_needed_.resize(module_.globals.size());
  }

  CompiledProgram run() && {
    need_roots();
    while (!unvisited_.empty()) {
      const std::vector<FuncId> missing = follow_finished_code();
      compile(missing);
      for (const FuncId id : missing) unvisited_.push_back({SymbolRef::Kind::Function, id.index});
    }
    std::sort(program_.functions.begin(), program_.functions.end());
    std::sort(program_.globals.begin(), program_.globals.end());
    if (module_.target.arch == Arch::Riscv) riscv::add_veneers(module_, program_);
    return std::move(program_);
  }

 private:
  void need_roots() {
    const FuncId start = module_.routine(Routine::Start);
    if (start && request_.roots != Roots::Library) {
      program_.entry_point = workers_.first().backend->entry_point();
      for (const Relocation& relocation : program_.entry_point->relocations) need(relocation.symbol);
    }
    for (const FuncId id : module_.functions.ids()) {
      const Linkage linkage = module_.functions[id].linkage;
      const bool is_own = linkage == Linkage::Internal && !is_from_std(module_, module_.functions[id].location);
      const bool is_root = start ? id == start : is_own && request_.roots == Roots::Everything;
      if (is_root || linkage == Linkage::Export) need({SymbolRef::Kind::Function, id.index});
    }
    for (const GlobalId id : module_.globals.ids()) {
      if (module_.globals[id].linkage == Linkage::Export) need({SymbolRef::Kind::Global, id.index});
    }
  }

  void need(SymbolRef symbol) {
    if (symbol.kind != SymbolRef::Kind::Function && symbol.kind != SymbolRef::Kind::Global) return;
    const bool is_function = symbol.kind == SymbolRef::Kind::Function;
    std::vector<bool>& is_needed = is_function ? is_function_needed_ : is_global_needed_;
    if (is_needed[symbol.index]) return;
    is_needed[symbol.index] = true;
    unvisited_.push_back(symbol);
    if (is_function) {
      program_.functions.emplace_back(symbol.index);
    } else {
      program_.globals.emplace_back(symbol.index);
    }
  }

  // Gives the functions that are needed and have no code yet.
  std::vector<FuncId> follow_finished_code() {
    std::vector<FuncId> missing;
    while (!unvisited_.empty()) {
      const SymbolRef symbol = unvisited_.back();
      unvisited_.pop_back();
      if (symbol.kind == SymbolRef::Kind::Global) {
        for (const DataAddress& address : module_.addresses_in(GlobalId(symbol.index))) need(symbol_of(address));
        continue;
      }
      const FuncId id(symbol.index);
      if (module_.functions[id].linkage != Linkage::Extern && !has_code(id)) missing.push_back(id);
      for (const Relocation& relocation : program_.code[id].relocations) need(relocation.symbol);
    }
    return missing;
  }

  void compile(std::vector<FuncId> functions) {
    const Callees& callees = workers_.callees();
    workers_.optimize_from(functions, [&](Worker& worker, FuncId id) {
      if (callees.kept_body(id) == nullptr) emit(worker, id);
    });
    std::erase_if(functions, [&](FuncId id) { return has_code(id); });
    workers_.run_each(functions, [&](Worker& worker, FuncId id) {
      worker.body = *callees.kept_body(id);
      emit(worker, id);
    });
  }

  void emit(Worker& worker, FuncId id) {
    worker.optimizer->legalize(worker.body);
    program_.code[id] = worker.backend->compile(worker.body);
    NX_CHECK(has_code(id));
    if (!request_.frames) return;
    for (const InlineSiteId site : worker.body.inline_site_ids()) program_.code[id].inline_sites.add(worker.body[site]);
  }

  bool has_code(FuncId id) const { return !program_.code[id].bytes.empty(); }

  const Module& module_;
  CodeRequest request_;
  Workers workers_;
  CompiledProgram program_;
  std::vector<bool> is_function_needed_;
  std::vector<bool> is_global_needed_;
  std::vector<SymbolRef> unvisited_;
};

}  // namespace

BackendFactory backend_for(const Target& target) {
  if (target.arch == Arch::Riscv) return riscv::make_backend;
  return target.arch == Arch::X86 ? x86::make_backend : nullptr;
}

CompiledProgram generate_code(Compilation& compilation, BackendFactory make_backend, const CodeRequest& request) {
  return CodeGeneration(compilation, make_backend, request).run();
}

bool is_from_std(const Module& module, Location location) {
  return location.file && module.files[location.file].starts_with("std/");
}

}  // namespace nx
