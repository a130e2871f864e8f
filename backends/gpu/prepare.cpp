// backends/gpu/prepare.cpp: the steps from a kernel's source to its prepared form. Cost: linear in the inlined code.
#include "backends/gpu/prepare.h"

#include "backends/gpu/lower/lowering.h"
#include "backends/gpu/stages.h"
#include "backends/messages.h"
#include "ir/op_info.h"

namespace nx::gpu {
namespace {

// Kernels do not recurse, so there is such an order.
std::vector<FuncId> callees_first(const Module& module) {
  std::vector<FuncId> order;
  std::vector<bool> is_seen(module.functions.size());
  std::vector<std::pair<FuncId, u32>> path;
  const auto visit = [&](FuncId id) {
    if (!is_seen[id.index]) path.emplace_back(id, 0);
    is_seen[id.index] = true;
  };
  for (const Kernel& kernel : module.kernels) {
    for (visit(kernel.function); !path.empty();) {
      const auto [id, next] = path.back();
      ++path.back().second;
      if (next < module.functions_named_by(id).size()) {
        visit(module.functions_named_by(id)[next]);
      } else {
        order.push_back(id);
        path.pop_back();
      }
    }
  }
  return order;
}

std::string trap_text(const Module& module, const Body& body, const Instr& trap) {
  if (trap.op != Op::Trap || trap.operand_count == 0) return "";
  const Value& start = body[body.operands(trap)[0]];
  const std::optional<i64> size = body.integer_constant(body.operands(trap)[1]);
  if (start.kind != ValueKind::Global || !size) return "";
  const std::span<const u8> bytes = module.bytes_of(GlobalId(static_cast<u32>(start.bits)));
  return {bytes.begin(), bytes.begin() + std::min(*size, std::ssize(bytes))};
}

void number_traps(const Module& module, Body& body, std::vector<TrapSite>& sites) {
  for (const InstrId id : body.instr_ids()) {
    if (!body[id].block || !has_effect(body[id].op, effects::kTraps)) continue;
    body[id].imm = std::ssize(sites);
    sites.push_back({body[id].location, static_cast<TrapReason>(body[id].aux), trap_text(module, body, body[id])});
    if (body[id].op == Op::Trap) body.set_operands(id, {});
  }
}

// Once all is inlined, a thread ends by returning.
void return_at_exits(Body& body) {
  for (const InstrId id : body.instr_ids()) {
    if (!body[id].block || body[id].op != Op::GpuExit) continue;
    body[body.terminator(body[id].block)].op = Op::Return;
    body.erase(id);
  }
}

bool has_f64(const Body& body, const Instr& instr) {
  const auto is_f64 = [&](ValueId operand) { return body.type_of(operand) == kF64; };
  return instr.type == kF64 || std::ranges::any_of(body.operands(instr), is_f64);
}

bool check_floats(const Language& language, const Body& body, const LinkErrors& errors) {
  if (language.has_f64) return true;
  for (const InstrId id : body.instr_ids()) {
    if (!body[id].block || !has_f64(body, body[id])) continue;
    errors.diagnostics.error(errors.span_of(body[id].location), messages::kNoF64InGpuLanguage, language.name)
        .with_fix("use f32; a float literal with no other type is an f64");
    return false;
  }
  return true;
}

// An exact `fma` that the language lacks becomes hundreds of instructions, too many to repeat in unrolled loops.
OptimizerOptions options_for_kernel(OptimizerOptions options, const Language& language, const Body& body) {
  for (const InstrId id : body.instr_ids()) {
    if (!body[id].block || body[id].op != Op::FFma || can_express(language, typed_op(body, body[id]))) continue;
    options.disabled_passes.emplace_back("nests");
    break;
  }
  return options;
}

void describe(PreparedKernel& kernel) {
  for (const InstrId id : kernel.body.instr_ids()) {
    const Instr& instr = kernel.body[id];
    if (!instr.block) continue;
    kernel.has_barrier |= is_barrier(instr.op);
    kernel.entry.uses_subgroups |= needs_subgroups(instr.op);
    kernel.entry.uses_f64 |= has_f64(kernel.body, instr);
  }
  for (const Region& region : kernel.regions) {
    if (region.space == AddressSpace::Shared) kernel.entry.shared_bytes += align_up(region.bytes, 16);
    if (region.space == AddressSpace::Private) kernel.entry.private_bytes += region.bytes;
  }
}

void lower(const Lowering& context, Callees& callees, PreparedKernel& kernel) {
  // It does not verify, since these forms are no longer the IR's own.
  Optimizer optimizer(context.module, {}, callees);
  return_at_exits(kernel.body);
  number_traps(context.module, kernel.body, kernel.entry.sites);
  kernel.watches_traps = watch_traps(context, kernel.body);
  if (kernel.watches_traps) optimizer.run_pass("promote", kernel.body);
  if (context.language.lanes_drift && track_lanes(context, kernel.body)) optimizer.run_pass("promote", kernel.body);
  kernel.body = expand(context, kernel.body);
  optimizer.run_pass("dead-code", kernel.body);
  kernel.regions = find_regions(context, kernel.body);
  if (context.language.form == Form::Words) {
    kernel.body = lower_addresses(context, kernel.body, kernel.regions);
    kernel.body = lower_to_words(context, kernel.body, kernel.regions);
    optimizer.run_pass("dead-code", kernel.body);
    std::erase_if(kernel.regions, [&](const Region& region) {
      return !region.binding && (!region.base || kernel.body[region.base].use_count == 0);
    });
  }
  describe(kernel);
}

}  // namespace

bool needs_subgroups(Op op) {
  return op == Op::GpuLaneId || op == Op::GpuNumLanes || (has_effect(op, effects::kConvergent) && !is_barrier(op));
}

const Region* PreparedKernel::region_at(ValueId base) const {
  const auto found = std::ranges::find(regions, base, &Region::base);
  return found == regions.end() ? nullptr : &*found;
}

std::optional<std::vector<PreparedKernel>> prepare_kernels(const BodyProvider& kernels, const Language& language,
                                                           OptimizerOptions options, const LinkErrors& errors) {
  const Module& module = kernels.module();
  options.level = std::max(options.level, 1U);
  // These make vectors, calls or pointer arithmetic, which help only a CPU.
  options.disabled_passes = {"vectorize", "pack", "idioms", "strength", "widen", "version"};
  Callees callees(module);
  Optimizer optimizer(module, options, callees);
  const std::unique_ptr<BodyLoader> loader = kernels.make_loader();
  Body body;
  for (const FuncId function : callees_first(module)) {
    optimizer.load(*loader, function, body);
    optimizer.optimize(body);
  }

  std::vector<PreparedKernel> prepared;
  for (const KernelId id : module.kernels.ids()) {
    const InFunction in_function(module.name_of(module.kernels[id].function));
    PreparedKernel kernel{*callees.kept_body(module.kernels[id].function), {id}};
    Optimizer(module, options_for_kernel(options, language, kernel.body), callees).finish(kernel.body);
    if (!check_stage(language, module.kernels[id], kernel.body, errors)) return std::nullopt;
    if (!check_floats(language, kernel.body, errors)) return std::nullopt;
    lower({module, module.kernels[id], language}, callees, kernel);
    prepared.push_back(std::move(kernel));
  }
  return prepared;
}

}  // namespace nx::gpu
