// opt/optimizer.cpp: the pass table, and the loop that runs, times, verifies and prints by it.
#include "opt/optimizer.h"

#include "ir/op_info.h"
#include "opt/legalize/legalize.h"
#include "opt/passes.h"
#include "support/check.h"

namespace nx {
namespace {

Changed run_legalize(PassContext& context) {
  return legalize(context.module, context.body, context.scratch) ? Changed::Blocks : Changed::Nothing;
}

// clang-format off
// What `optimize` runs. Callers inline what these leave.
constexpr Pass kEarlyPasses[] = {
    {"unreachable", erase_unreachable_blocks},
};

// What `legalize` runs, on the functions that get code of their own.
constexpr Pass kLatePasses[] = {
    {"legalize", run_legalize, 0},
};
// clang-format on

constexpr std::span<const Pass> kPassTables[] = {kEarlyPasses, kLatePasses};

const Pass* find_pass(std::string_view name) {
  for (const std::span<const Pass> table : kPassTables) {
    for (const Pass& pass : table) {
      if (pass.name == name) return &pass;
    }
  }
  return nullptr;
}

bool must_keep_structure(const Body& body) {
  for (const BlockId block : body.block_ids()) {
    if (body[block].merge) return true;
  }
  return false;
}

[[noreturn]] void rethrow_in(const InternalError& error, std::string_view step, const std::string& function) {
  internal_error("{} (pass `{}`, function `{}`)", error.message, step, function);
}

}  // namespace

std::vector<std::string_view> pass_names() {
  std::vector<std::string_view> names;
  for (const std::span<const Pass> table : kPassTables) {
    for (const Pass& pass : table) {
      if (find_pass(pass.name) == &pass) names.push_back(pass.name);
    }
  }
  return names;
}

bool is_required_pass(std::string_view name) {
  const Pass* pass = find_pass(name);
  return pass != nullptr && pass->level == 0;
}

Optimizer::Optimizer(const Module& module, OptimizerOptions options, Callees& callees)
    : module_(module), options_(std::move(options)), callees_(callees) {}

Optimizer::~Optimizer() = default;

void Optimizer::load(BodyLoader& loader, FuncId function, Body& body) {
  try {
    const PhaseTimer timer(options_.times, "load");
    Builder builder(module_, body);
    builder.set_folding(options_.level > 0);
    loader.load(function, builder);
    body.resolve_all();
    PassContext context(module_, body, callees_, scratch_, analyses_, nullptr);
    erase_unreachable_blocks(context);
    inspect("load", body);
  } catch (const InternalError& error) {
    rethrow_in(error, "load", module_.name_of(function));
  }
}

void Optimizer::optimize(Body& body) {
  if (options_.level > 0) run_all(kEarlyPasses, body);
}

void Optimizer::legalize(Body& body) { run_all(kLatePasses, body); }

bool Optimizer::run_pass(std::string_view name, Body& body) {
  const Pass* pass = find_pass(name);
  if (pass == nullptr) return false;
  PassContext context = context_for(body);
  run(*pass, context);
  return true;
}

PassContext Optimizer::context_for(Body& body) {
  PassContext context(module_, body, callees_, scratch_, analyses_, options_.remarks ? &remarks_ : nullptr);
  context.keeps_structure = must_keep_structure(body);
  return context;
}

void Optimizer::run_all(std::span<const Pass> passes, Body& body) {
  PassContext context = context_for(body);
  const std::vector<std::string>& disabled = options_.disabled_passes;
  Changed last = Changed::Nothing;
  for (const Pass& pass : passes) {
    const bool is_enabled =
        pass.level <= options_.level && std::find(disabled.begin(), disabled.end(), pass.name) == disabled.end();
    if (pass.when == When::AfterChange) {
      if (is_enabled && last != Changed::Nothing) run(pass, context);
      continue;
    }
    const bool is_due = is_enabled && (pass.when == When::Always || context.order().has_cycle());
    last = is_due ? run(pass, context) : Changed::Nothing;
  }
}

Changed Optimizer::run(const Pass& pass, PassContext& context) {
  try {
    const PhaseTimer timer(options_.times, pass.name);
    const Changed changed = pass.run(context);
    context.body.resolve_all();
    if (changed == Changed::Blocks) context.forget_analyses();
    scratch_.reset();
    inspect(pass.name, context.body);
    return changed;
  } catch (const InternalError& error) {
    rethrow_in(error, pass.name, module_.name_of(context.body.function()));
  }
}

void Optimizer::inspect(std::string_view /*step*/, const Body& /*body*/) {}

}  // namespace nx
