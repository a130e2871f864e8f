// frontend/check/kernels.cpp: what only GPU code has: `@kernel`, `@shared`, `launch`, and atomics on a slice.
// What kernels may not do is in kernel_rules.cpp.
#include "frontend/check/body_checker.h"
#include "ir/module.h"

namespace nx::front {

void BodyChecker::check_kernel_attribute(NodeId attribute, Instance& instance) {
  const NodeList sizes = tree_.children(attribute);
  instance.threads = {1, 1, 1};
  if (sizes.empty() || sizes.size() > instance.threads.size()) {
    error_at(attribute, kArgumentCount, {"kernel", "1 to 3 arguments", sizes.size()})
        .with_fix("give the threads of a block, as in `@kernel(64)` or `@kernel(8, 8)`");
    return;
  }
  i128 total = 1;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const i128 count = check_integer_constant(sizes[axis]).value_or(1);
    const bool is_valid = count >= 1 && count <= kMostBlockThreads;
    total = is_valid ? total * count : count;
    if (total < 1 || total > kMostBlockThreads) return void(error(sizes[axis], kBlockSize, {kMostBlockThreads, total}));
    instance.threads[axis] = static_cast<u32>(count);
  }
}

void BodyChecker::check_kernel_signature(const Instance& instance, TypeList parameters) {
  const FunctionParts parts = tree_.function_parts(instance.node);
  if (parts.result) error(parts.result, kKernelResult).with_fix("write it to a slice parameter");
  if (!parts.body) error_at(instance.node, kKernelWithoutBody);
  u64 size = 0;
  for (size_t at = 0; at < parameters.size(); ++at) {
    const SourceTypeId type = parameters[at];
    const NodeId spelling = tree_.child(parts.parameters[at], 0);
    check_plain_data(spelling, kind_of(type) == SourceTypeKind::Slice ? element_of(type) : type, "a kernel's argument");
    size += types_[type].size;
  }
  if (size > kMostArgumentBytes) {
    error_at(instance.node, kKernelArgumentSize, {kMostArgumentBytes, size}).with_fix("pass large data in a slice");
  }
}

// Such data means the same to the host and to every thread.
bool BodyChecker::check_plain_data(NodeId node, SourceTypeId type, std::string_view role) {
  const SourceTypeId part = checker_.find_part(type, site(node), [](SourceTypeKind kind) {
    return kind == SourceTypeKind::Pointer || kind == SourceTypeKind::Function || kind == SourceTypeKind::Slice ||
           kind == SourceTypeKind::Vector;
  });
  if (!part) return true;
  error(node, kNotPlainData, {role, part})
      .with_fix(kind_of(part) == SourceTypeKind::Vector ? "use an array" : "use an index into a slice parameter");
  return false;
}

void BodyChecker::check_shared(NodeId attribute, NodeId declaration, Variable& variable) {
  variable.is_shared = has_arguments(attribute, 0);
  checker_.has_gpu_code = true;
  if (variable.linkage != Linkage::Internal) error_at(attribute, kSharedLinkage);
  if (const NodeId value = tree_.child(declaration, 1)) error(value, kSharedInitializer).with_fix("remove it");
  check_plain_data(attribute, variable.type, "shared memory");
}

SourceTypeId BodyChecker::check_launch(NodeId call) {
  const NodeList arguments = tree_.arguments(call);
  const Entity entity = resolve(arguments[0]);
  const bool is_kernel = entity.kind == Entity::Kind::Function && checker_.is_kernel(entity.declaration);
  if (!is_kernel && entity.kind != Entity::Kind::Error) {
    error(arguments[0], kNotAKernel).with_fix("name a function that is marked `@kernel(threads)`");
  }
  record(arguments[0], kVoidType);
  if (!is_kernel) return reject_call(call);
  check_block_counts(arguments[1]);

  const InstanceId kernel = instantiate_kernel(call, entity);
  if (!kernel) return reject_call(call);
  const SourceTypeId type = program_.instances[kernel].type;
  for (size_t at = 2; at < arguments.size(); ++at) {
    const SourceTypeId parameter = types_.parameters(type)[at - 2];
    if (!type_of(arguments[at])) check(arguments[at], parameter);
    coerce(arguments[at], parameter);
  }
  checker_.need_runtime(RuntimeFunction::LaunchKernel);
  checker_.need_runtime(RuntimeFunction::SendLaunch);
  return record(call, kVoidType, Meaning::Launch, kernel.index);
}

void BodyChecker::check_block_counts(NodeId node) {
  const SourceTypeId type = check_value(node);
  const bool is_list = kind_of(type) == SourceTypeKind::Array && types_[type].count >= 1 && types_[type].count <= 3;
  if (kind_of(is_list ? element_of(type) : type) != SourceTypeKind::Integer) error(node, kBlockCounts, {type});
}

InstanceId BodyChecker::instantiate_kernel(NodeId call, const Entity& kernel) {
  const NodeId name = tree_.arguments(call)[0];
  const NodeList arguments = tree_.arguments(call).subspan(2);
  const SyntaxTree& tree = checker_.tree_of(kernel.declaration);
  const NodeList parameters = tree.function_parts(program_.declarations[kernel.declaration].node).parameters;
  if (arguments.size() != parameters.size()) {
    error(name, kArgumentCount,
          {program_.declarations[kernel.declaration].name, counted(parameters.size(), "argument"), arguments.size()})
        .with_note(checker_.name_span(kernel.declaration), "it is declared here");
    return {};
  }
  const std::optional<std::vector<SourceTypeId>> types = infer_call(kernel, name, arguments, parameters, {});
  return types ? checker_.instantiate(kernel.declaration, *types, site(name)) : InstanceId();
}

// A kernel is only ever launched.
InstanceId BodyChecker::instantiate_callee(NodeId name, DeclarationId function, TypeList arguments) {
  if (target_.arch == Arch::Gpu && checker_.stage_of(function) != Stage::Compute) {
    error(name, kStageCalled, {program_.declarations[function].name})
        .with_fix("move what both need into a plain function");
    return {};
  }
  if (!checker_.is_kernel(function)) {
    return checker_.instantiate(function, arguments, site(name), target_.arch == Arch::Gpu);
  }
  const NameId kernel = program_.declarations[function].name;
  error(name, kKernelCalled, {kernel}).with_fix(say("write `launch({}, blocks, ...)` on the host", {kernel}));
  return {};
}

// The form `(slice, index, values...)` of an atomic.
SourceTypeId BodyChecker::check_indexed_atomic(NodeId call, const OpInfo& first) {
  const NodeList arguments = tree_.arguments(call);
  const SourceTypeId whole = check_value(arguments[0]);
  if (kind_of(whole) != SourceTypeKind::Slice && kind_of(whole) != SourceTypeKind::Array) {
    error(arguments[0], kIntrinsicOperand, {first.builtin, "a slice before an index", whole});
    return reject_call(call);
  }
  const SourceTypeId word = element_of(whole);
  const OpInfo* row = choose_row(call, first, word, kVoidType);
  if (row == nullptr || !coerce(arguments[0], type_table_.slice_of(word, false))) return reject_call(call);
  check_integer(arguments[1], "an index");
  for (const NodeId value : arguments.subspan(2)) check_as(value, word);
  check_offered(call, *row);
  return record(call, word, Meaning::Intrinsic, static_cast<u32>(row->op));
}

bool BodyChecker::check_shuffled_struct(NodeId call, SourceTypeId type) {
  constexpr u32 kMostShuffledBytes = 1024;
  const NodeId name = tree_.called_name(call);
  if (!check_plain_data(name, type, "a shuffled value")) return false;
  if (types_[type].size > kMostShuffledBytes) error(name, kShuffledSize, {kMostShuffledBytes, types_[type].size});
  return types_[type].size <= kMostShuffledBytes;
}

}  // namespace nx::front
