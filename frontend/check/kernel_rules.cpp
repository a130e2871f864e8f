// frontend/check/kernel_rules.cpp: what the code that a kernel or a stage reaches may not do.
#include "frontend/check/kernel_rules.h"

#include "frontend/check/reach.h"
#include "ir/op_info.h"

namespace nx::front {
namespace {

// A stage has no block, subgroup or memory to write, so of a kernel's intrinsics only the math is left.
bool is_allowed(Op op, Stage stage) {
  if (is_for_fragments(op)) return stage == Stage::Fragment;
  if (is_for_stages(op)) return stage != Stage::Compute;
  return stage == Stage::Compute || op_info(op).family != Family::Gpu || is_pure(op);
}

class KernelRules {
 public:
  explicit KernelRules(Checker& checker) : checker_(checker), program_(checker.program) {}

  void check_kernels();
  void check_stages(Stage stage);

 private:
  struct Offence {
    std::string what;
    std::string_view fix;
  };

  void check_gpu_code(std::span<const InstanceId> roots);
  std::optional<Offence> offence_against_stage(const NodeFacts& facts) const;
  std::optional<Offence> offence_in_kernel(const NodeFacts& facts);
  void check_recursion(const Reach& reach);
  void refuse_in_kernel(const Reach& reach, InstanceId id, NodeId node, const Offence& offence);

  Checker& checker_;
  Program& program_;
  Stage stage_ = Stage::Compute;  // of the roots that are being checked
  KeyMap<SourceTypeId> types_without_vectors_;
  KeyMap<InstanceId> refused_lines_;
};

void KernelRules::check_kernels() {
  std::vector<InstanceId> kernels;
  Pool<InstanceId, u8> is_launched;
  is_launched.resize(program_.instances.size());
  for (const Instance& instance : program_.instances) {
    for_each_node(instance, [&](NodeId, const NodeFacts& facts) {
      if (facts.meaning == Meaning::Launch) is_launched[facts.instance()] = 1;
    });
  }
  for (const InstanceId id : program_.instances.ids()) {
    Instance& instance = program_.instances[id];
    if (!instance.is_kernel()) continue;
    kernels.push_back(id);
    if (is_launched[id] == 0 && instance.tree->file->id() != program_.root_file) continue;
    instance.kernel_number = static_cast<u32>(program_.kernels.size());
    program_.kernels.push_back(id);
  }
  check_gpu_code(kernels);
}

void KernelRules::check_stages(Stage stage) {
  std::vector<InstanceId> roots;
  for (const InstanceId id : program_.instances.ids()) {
    const StageFunctionId function = program_.instances[id].stage;
    if (function && program_.stage_functions[function].interface.stage == stage) roots.push_back(id);
  }
  stage_ = stage;
  check_gpu_code(roots);
}

void KernelRules::check_gpu_code(std::span<const InstanceId> roots) {
  const Reach reach = reach_from(program_, roots);
  for (const InstanceId id : reach.order) {
    const Instance& instance = program_.instances[id];
    const auto check = [&](NodeId node, const NodeFacts& facts) {
      if (const std::optional<Offence> offence = offence_in_kernel(facts)) refuse_in_kernel(reach, id, node, *offence);
    };
    for (const Local& local : instance.body.locals) check(local.declaration, {.type = local.type});
    for_each_node(instance, check);
  }
  check_recursion(reach);
}

// What some code on a GPU may do, but not this kind.
std::optional<KernelRules::Offence> KernelRules::offence_against_stage(const NodeFacts& facts) const {
  if (stage_ != Stage::Compute && facts.meaning == Meaning::Global) {
    return Offence{fmt::format("use the global variable `{}`", program_.variables[facts.variable()].name),
                   "pass its value as an argument, or make it a `const`"};
  }
  if (stage_ != Stage::Compute && facts.meaning == Meaning::Print)
    return Offence{"print", "guard it with `when !target(\"gpu\")`"};
  if (facts.meaning != Meaning::Intrinsic) return std::nullopt;
  const Op op = static_cast<Op>(facts.position());
  if (is_allowed(op, stage_)) return std::nullopt;
  return Offence{fmt::format("use `{}`", op_info(op).builtin), is_for_fragments(op) ? "only a fragment stage can"
                                                               : is_for_stages(op)  ? "only a stage can"
                                                                                    : "only a kernel can"};
}

std::optional<KernelRules::Offence> KernelRules::offence_in_kernel(const NodeFacts& facts) {
  if (std::optional<Offence> offence = offence_against_stage(facts)) return offence;
  if (facts.meaning == Meaning::Print) return Offence{"print", "write to a slice, and print it on the host"};
  // Comparing text takes the runtime, which a GPU lacks.
  if (facts.meaning == Meaning::TextEquality || facts.meaning == Meaning::TextPattern)
    return Offence{"compare text", "compare its bytes in a loop"};
  if (facts.meaning == Meaning::Launch) return Offence{"launch a kernel", "launch both from the host"};
  if (facts.meaning == Meaning::Global && !program_.variables[facts.variable()].is_shared) {
    return Offence{fmt::format("use the global variable `{}`", program_.variables[facts.variable()].name),
                   "pass its value as an argument, or make it a `const` or a `@shared var`"};
  }
  if (is_call(facts) && !program_.instances[facts.instance()].block) {
    return Offence{fmt::format("call the `extern` function `{}`", program_.instances[facts.instance()].name)};
  }
  if (facts.meaning == Meaning::Intrinsic && !is_available(static_cast<Op>(facts.position()), kGpuTarget)) {
    return Offence{fmt::format("use `{}`", op_info(static_cast<Op>(facts.position())).builtin),
                   "guard it with `when has(...)`"};
  }
  if (!facts.type || types_without_vectors_.find(facts.type.index)) return std::nullopt;
  if (program_.types.kind(facts.type) == SourceTypeKind::Function) {
    return Offence{"use a function pointer", "call the function by its name, or make the caller generic"};
  }
  if (const SourceTypeId vector =
          checker_.find_part(facts.type, {}, [](SourceTypeKind kind) { return kind == SourceTypeKind::Vector; })) {
    return Offence{fmt::format("use the vector type `{}`", type_name(program_, vector)), "use a struct or an array"};
  }
  types_without_vectors_.add(facts.type.index, facts.type);
  return std::nullopt;
}

// A depth-first search, in which a call of a function that is still on the path closes a cycle.
void KernelRules::check_recursion(const Reach& reach) {
  struct Visit {
    InstanceId id;
    u32 next_node = 0;
  };
  Pool<InstanceId, Progress> progress;
  progress.resize(program_.instances.size());
  std::vector<Visit> path;
  for (const InstanceId root : reach.order) {
    if (progress[root] == Progress::Waiting) path.push_back({root});
    while (!path.empty()) {
      const auto [id, position] = path.back();
      const BodyFacts& body = program_.instances[id].body;
      progress[id] = position < body.nodes.size() ? Progress::Running : Progress::Done;
      ++path.back().next_node;
      if (progress[id] == Progress::Done) path.pop_back();
      if (progress[id] == Progress::Done || !is_call(body.nodes[position])) continue;
      const InstanceId callee = body.nodes[position].instance();
      if (progress[callee] == Progress::Waiting) path.push_back({callee});
      if (progress[callee] != Progress::Running) continue;
      refuse_in_kernel(reach, id, NodeId(body.first_node + position),
                       {fmt::format("call `{}` recursively", program_.instances[callee].name), "use a loop"});
    }
  }
}

// What the library does wrong is shown at the program's own call of it. A line gets one error.
void KernelRules::refuse_in_kernel(const Reach& reach, InstanceId id, NodeId node, const Offence& offence) {
  const Span cause = span_of(program_.instances[id], node);
  InstanceId callee;
  while (checker_.is_std(program_.instances[id].tree->file->id()) && reach.links[id].caller) {
    callee = id;
    node = reach.links[id].call;
    id = reach.links[id].caller;
  }
  const Span shown = span_of(program_.instances[id], node);
  const u64 line = u64{shown.file.index} << 32 | program_.instances[id].tree->file->locate(shown.begin).line;
  if (refused_lines_.find(line)) return;
  refused_lines_.add(line, id);

  const std::string what = callee ? fmt::format("call `{}`", program_.instances[callee].name) : offence.what;
  Diagnostic& diagnostic = stage_ == Stage::Compute
                               ? checker_.error({shown}, kNotInKernel, {what})
                               : checker_.error({shown}, kNotInStage, {kStageWords[static_cast<size_t>(stage_)], what});
  if (callee) diagnostic.with_note(cause, "it would " + offence.what);
  if (!callee) diagnostic.with_fix(std::string(offence.fix));
  add_chain(diagnostic, program_, reach, id);
}

}  // namespace

void check_kernel_rules(Checker& checker) {
  KernelRules rules(checker);
  rules.check_kernels();
  rules.check_stages(Stage::Vertex);
  rules.check_stages(Stage::Fragment);
}

}  // namespace nx::front
