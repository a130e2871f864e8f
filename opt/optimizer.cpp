// opt/optimizer.cpp: the pass table, and the loop that runs, times, verifies and prints by it.
#include "opt/optimizer.h"

#include "ir/op_info.h"
#include "ir/text/text.h"
#include "ir/verify.h"
#include "opt/edit/edges.h"
#include "opt/legalize/legalize.h"
#include "opt/passes.h"

namespace nx {
namespace {

Changed run_legalize(PassContext& context) {
  return legalize(context.module, context.body, context.scratch) ? Changed::Blocks : Changed::Nothing;
}

using enum When;
constexpr bool kRestructures = true;

// clang-format off
// What `optimize` runs. Callers inline what these leave, so they only make a body smaller and plainer.
constexpr Pass kEarlyPasses[] = {
    {"simd",        move_simd_to_registers, 1},
    {"inline",      inline_calls,           1},
    {"inline",      inline_calls,           2, AfterChange},
    {"clean",       clean_blocks,           1},
    {"promote",     promote_slots,          1, Slots},
    {"simplify",    simplify,               1},
    {"dead-code",   erase_dead_code,        1, Slots},
    {"promote",     promote_slots,          1, Slots},
    {"simplify",    simplify,               1, AfterChange},
    {"forward",     forward_loads,          1},
    {"simplify",    simplify,               1, AfterChange},
    {"propagate",   propagate_constants,    1, Loops},
    {"simplify",    simplify,               1, AfterChange},
    {"dead-code",   erase_dead_code,        1},
    {"clean",       clean_blocks,           1},
    {"thread",      thread_jumps,           2, Always, kRestructures},
    {"simplify",    simplify,               2, AfterChange},
    {"dead-code",   erase_dead_code,        2, AfterChange},
    {"clean",       clean_blocks,           2, AfterChange},
    {"thread",      thread_jumps,           2, Always, kRestructures},
    {"simplify",    simplify,               2, AfterChange},
    {"dead-code",   erase_dead_code,        2, AfterChange},
    {"clean",       clean_blocks,           2, AfterChange},
    {"recursion",   loop_tail_recursion,    2, Always, kRestructures},
    {"clean",       clean_blocks,           2, AfterChange},
    {"summarize",   summarize,              1},
};

// What `finish` runs, on the functions that get code of their own.
constexpr Pass kLatePasses[] = {
    // Shape the loops.
    {"self-inline", inline_recursion,       2, Always, kRestructures},
    {"clean",       clean_blocks,           2, AfterChange},
    {"simplify",    simplify,               2, AfterChange},
    {"nests",       unroll_nests,           2, Loops},
    {"simplify",    simplify,               2, AfterChange},
    {"forward",     forward_loads,          2, AfterChange},
    {"rotate",      rotate_loops,           1, Loops, kRestructures},
    {"simplify",    simplify,               1, AfterChange},
    {"clean",       clean_blocks,           1, AfterChange},
    {"widen",       widen_counters,         2, Loops},
    {"unroll",      unroll_loops,           2, Loops, kRestructures},
    {"simplify",    simplify,               2, AfterChange},
    {"dead-code",   erase_dead_code,        2, AfterChange},
    {"clean",       clean_blocks,           2, AfterChange},
    {"promote",     promote_slots,          2, AfterChange},
    {"simplify",    simplify,               2, AfterChange},
    // Remove checks, and whatever else need not be in a loop.
    {"ranges",      use_ranges,             1},
    {"simplify",    simplify,               1, AfterChange},
    {"clean",       clean_blocks,           1, AfterChange},
    {"combine",     combine_loads,          2},
    {"dead-code",   erase_dead_code,        2, AfterChange},
    {"saturate",    saturate,               2, Loops},
    {"dead-code",   erase_dead_code,        2, AfterChange},
    {"reassociate", reassociate,            2, Loops},
    {"hoist",       hoist_invariants,       1, Loops},
    {"forward",     forward_loads,          2, Loops},
    {"simplify",    simplify,               2, AfterChange},
    {"dead-code",   erase_dead_code,        1},
    {"thread",      thread_jumps,           2, Always, kRestructures},
    {"simplify",    simplify,               2, AfterChange},
    {"dead-code",   erase_dead_code,        2, AfterChange},
    {"clean",       clean_blocks,           2, AfterChange},
    {"if-convert",  convert_ifs,            2, Always, kRestructures},
    {"dead-code",   erase_dead_code,        2, AfterChange},
    {"clean",       clean_blocks,           2, AfterChange},
    // Transform the loops, which are now as plain as they will get.
    {"idioms",      replace_idioms,         2, Loops, kRestructures},
    {"clean",       clean_blocks,           2, AfterChange},
    {"vectorize",   vectorize_loops,        2, Loops, kRestructures},
    {"simplify",    simplify,               2, AfterChange},
    {"dead-code",   erase_dead_code,        2, AfterChange},
    {"clean",       clean_blocks,           2, AfterChange},
    {"version",     version_loops,          2, Loops, kRestructures},
    {"hoist",       hoist_invariants,       2, AfterChange},
    {"forward",     forward_loads,          2, AfterChange},
    {"simplify",    simplify,               2, AfterChange},
    {"carry",       carry_loads,            2, Loops},
    {"repeat",      repeat_loops,           2, Loops, kRestructures},
    {"clean",       clean_blocks,           2, AfterChange},
    {"simplify",    simplify,               2, AfterChange},
    // Suit the machine.
    {"divisions",   pair_divisions,         2},
    {"dead-stores", erase_dead_stores,      1},
    {"pack",        pack_scalars,           2},
    {"dead-code",   erase_dead_code,        1},
    {"clean",       clean_blocks,           1},
    {"strength",    reduce_strength,        2, Loops},
    {"dead-code",   erase_dead_code,        2, AfterChange},
    {"step",        step_counters,          2, Loops},
    {"dead-code",   erase_dead_code,        2, AfterChange},
    {"sink",        sink_instrs,            2},
    {"remarks",     remark_on_checks,       1},
    {"join-edges",  join_edges,             1, Always, kRestructures},
};

constexpr Pass kLastPasses[] = {
    {"legalize",    run_legalize,           0},
};
// clang-format on

constexpr std::span<const Pass> kPassTables[] = {kEarlyPasses, kLatePasses, kLastPasses};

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
    if (body[block].merge && !body[block].is_erased) return true;
  }
  return false;
}

// Builders put slots first.
bool has_slots(const Body& body) { return body[body[kEntryBlock].first].op == Op::Alloca; }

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
  const InFunction in_function(module_.name_of(function));
  const PhaseTimer timer(options_.times, "load");
  Builder builder(module_, body);
  builder.set_folding(options_.level > 0);
  loader.load(function, builder);
  body.resolve_all();
  PassContext context(module_, body, callees_, scratch_, analyses_, nullptr);
  erase_unreachable_blocks(context);
  inspect("load", body);
  scratch_.reset();
}

void Optimizer::optimize(Body& body) {
  if (options_.level == 0) return;
  split_critical_edges(body);
  run_all(kEarlyPasses, body);
}

void Optimizer::finish(Body& body) {
  if (options_.level > 0) run_all(kLatePasses, body);
}

void Optimizer::legalize(Body& body) {
  finish(body);
  run_all(kLastPasses, body);
}

bool Optimizer::run_pass(std::string_view name, Body& body) {
  const Pass* pass = find_pass(name);
  if (pass == nullptr) return false;
  if (pass->level > 0) split_critical_edges(body);
  PassContext context = context_for(body);
  if (!pass->restructures || !context.keeps_structure) run(*pass, context);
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
    const bool is_enabled = pass.level <= options_.level && !(pass.restructures && context.keeps_structure) &&
                            std::find(disabled.begin(), disabled.end(), pass.name) == disabled.end();
    if (pass.when == When::AfterChange) {
      if (is_enabled && last > Changed::Little) run(pass, context);
      continue;
    }
    const bool is_due = is_enabled && (pass.when == When::Loops ? context.order().has_cycle()
                                                                : pass.when == When::Always || has_slots(body));
    last = is_due ? run(pass, context) : Changed::Nothing;
  }
}

Changed Optimizer::run(const Pass& pass, PassContext& context) {
  const InFunction in_function(module_.name_of(context.body.function()));
  const PhaseTimer timer(options_.times, pass.name);
  const Changed changed = pass.run(context);
  context.body.resolve_all();
  if (changed == Changed::Blocks) context.forget_analyses();
  inspect(pass.name, context.body);
  scratch_.reset();
  return changed;
}

void Optimizer::inspect(std::string_view step, const Body& body) {
  if (options_.verify) verify_body(module_, body, scratch_);
  if (options_.observer) options_.observer(step, body);
  if (options_.dump_after == step || options_.dump_after == "all") {
    dumps_ += fmt::format("// after {}\n{}", step, print_body(module_, body));
  }
}

}  // namespace nx
