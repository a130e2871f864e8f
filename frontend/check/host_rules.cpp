// frontend/check/host_rules.cpp: what only code on a GPU may do, and so the code that the host reaches may not.
#include "frontend/check/body_checker.h"
#include "frontend/check/kernel_rules.h"
#include "frontend/check/reach.h"

namespace nx::front {
namespace {

// `is_kernel_code` says that a kernel has an instance of the same function.
void check_host_node(Checker& checker, const Reach& reach, InstanceId id, NodeId node, bool is_kernel_code) {
  Program& program = checker.program;
  Instance& instance = program.instances[id];
  const NodeFacts& facts = instance.body[node];
  const Target target{program.target.arch, program.target.system, instance.features};
  const Op op = facts.meaning == Meaning::Intrinsic ? static_cast<Op>(facts.position()) : Op::None;
  const bool is_shared = facts.meaning == Meaning::Global && program.variables[facts.variable()].is_shared;
  if (!is_shared && (op == Op::None || is_available(op, target))) return;
  instance.is_gpu_only = true;

  const bool is_reached = reach.links[id].is_reached;
  if (!is_shared && op_info(op).family != Family::Gpu) {
    if (is_reached || !is_kernel_code)
      BodyChecker(checker, *instance.tree).report_not_offered(node, op_info(op), target);
  } else if (is_reached) {
    const Span span = span_of(instance, node);
    Diagnostic& diagnostic =
        checker.error({span}, is_for_stages(op) ? kOnlyInStage : kOnlyInKernel, {instance.tree->text(span)});
    diagnostic.with_fix(is_for_stages(op) ? "guard it with `when target(\"gpu\")`"
                                          : "move it into a `@kernel`, or guard it with `when target(\"gpu\")`");
    add_chain(diagnostic, program, reach, id);
  }
}

// A function that calls one that the host cannot run is such a function too.
void mark_gpu_only(Program& program) {
  Pool<InstanceId, std::vector<InstanceId>> callers;
  callers.resize(program.instances.size());
  std::vector<InstanceId> pending;
  for (const InstanceId id : program.instances.ids()) {
    if (program.instances[id].is_gpu_only) pending.push_back(id);
    for_each_node(program.instances[id], [&](NodeId, const NodeFacts& facts) {
      if (is_call(facts)) callers[facts.instance()].push_back(id);
    });
  }
  while (!pending.empty()) {
    const InstanceId callee = pending.back();
    pending.pop_back();
    for (const InstanceId caller : callers[callee]) {
      if (!std::exchange(program.instances[caller].is_gpu_only, true)) pending.push_back(caller);
    }
  }
}

void find_first_launch(Program& program, std::span<const InstanceId> roots) {
  for (const InstanceId id : reach_from(program, roots).order) {
    for_each_node(program.instances[id], [&](NodeId node, const NodeFacts& facts) {
      if (facts.meaning != Meaning::Launch || program.first_launch.file) return;
      program.first_launch = span_of(program.instances[id], node);
    });
  }
}

}  // namespace

void check_host_rules(Checker& checker, std::span<const InstanceId> entries) {
  Program& program = checker.program;
  std::vector<InstanceId> roots;
  KeyMap<InstanceId> kernel_code;
  const auto key_of = [](const Instance& instance) {
    return u64{instance.tree->file->id().index} << 32 | instance.node.index;
  };
  for (const InstanceId id : program.instances.ids()) {
    const Instance& instance = program.instances[id];
    if (instance.is_for_gpu) kernel_code.add(key_of(instance), id);
    if (!instance.is_for_gpu && (instance.linkage == Linkage::Export || instance.is_address_taken)) roots.push_back(id);
  }
  if (program.main) roots.insert(roots.begin(), program.main);
  if (program.main) find_first_launch(program, roots);
  roots.insert(roots.begin(), entries.begin(), entries.end());
  if (!program.main) find_first_launch(program, roots);

  const Reach reach = reach_from(program, roots);
  for (const InstanceId id : program.instances.ids()) {
    const Instance& instance = program.instances[id];
    if (instance.is_for_gpu) continue;
    const bool is_kernel_code = static_cast<bool>(kernel_code.find(key_of(instance)));
    for_each_node(instance,
                  [&](NodeId node, const NodeFacts&) { check_host_node(checker, reach, id, node, is_kernel_code); });
  }
  mark_gpu_only(program);
}

}  // namespace nx::front
