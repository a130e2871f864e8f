// frontend/check/instances.cpp: makes one instance of a function for each set of type arguments. Its signature is
// checked at once, and its body later, so that calls do not nest.
#include "frontend/check/body_checker.h"
#include "frontend/syntax/literals.h"

namespace nx::front {

InstanceId Checker::instantiate(DeclarationId function, TypeList arguments, Site use, bool is_for_gpu) {
  if (std::ranges::count(arguments, kErrorType) > 0 || has_given_up_) return {};
  is_for_gpu = is_for_gpu || is_kernel(function);
  has_gpu_code = has_gpu_code || is_for_gpu;
  const u64 hash = hash_types(hash_combine(0, function.index), arguments);
  InstanceId id = instances_.find(hash, [&](InstanceId other) {
    return instance_states_[other].declaration == function && program.instances[other].is_for_gpu == is_for_gpu &&
           std::ranges::equal(instance_states_[other].arguments, arguments);
  });
  if (id && !program.instances[id].type) error(use, kCycle, {program.declarations[function].name});
  if (!id) {
    const Declaration declared = program.declarations[function];
    Instance instance{.name = instance_name(function, arguments), .tree = &tree(declared.file), .node = declared.node};
    instance.is_for_gpu = is_for_gpu;
    id = program.instances.add(instance);
    const OriginId origin = arguments.empty() ? OriginId() : add_origin(function, {.site = use, .instance = id});
    instance_states_.add(InstanceState{function, program.arena.copy(arguments), origin, use, last_checked_instance()});
    instances_.add(hash, id);
    declarations_[function].is_instantiated = true;
    instance.features = is_for_gpu ? FeatureSet() : program.target.features;
    instance.is_unchecked = options_.unchecked;
    instance.type = BodyChecker(*this, *instance.tree, function, arguments, origin).check_signature(function, instance);
    program.instances[id] = std::move(instance);
  }
  const SourceTypeId type = program.instances[id].type;
  return type && type != kErrorType ? id : InstanceId();
}

bool Checker::is_kernel(DeclarationId function) const {
  const SyntaxTree& tree = tree_of(function);
  return std::ranges::any_of(tree.function_parts(program.declarations[function].node).attributes,
                             [&tree](NodeId attribute) { return tree.text(attribute) == "kernel"; });
}

std::string Checker::instance_name(DeclarationId function, TypeList arguments) const {
  const Declaration& declared = program.declarations[function];
  std::string name;
  for (const DeclarationId part : {declared.owner, function}) {
    if (!part) continue;
    if (!name.empty()) name += '.';
    name += program.names[program.declarations[part].name];
    const size_t count = type_parameters(part).size();
    for (size_t at = 0; at < count; ++at) name += (at == 0 ? "<" : ", ") + type_name(program, arguments[at]);
    if (count > 0) name += '>';
    arguments = arguments.subspan(count);
  }
  return name;
}

InstanceId Checker::add_test(const SyntaxTree& tree, NodeId node) {
  program.test_names.push_back(string_value(tree.text(tree.child(node, 0))));
  instance_states_.add();
  return program.instances.add(Instance{.name = fmt::format("test.{}", program.test_names.size()),
                                        .tree = &tree,
                                        .node = node,
                                        .block = tree.child(node, 1),
                                        .type = type_table.function({}, kVoidType, false),
                                        .features = program.target.features,
                                        .is_unchecked = options_.unchecked});
}

InstanceId Checker::need_runtime(RuntimeFunction function) {
  const size_t number = static_cast<size_t>(function);
  if (program.runtime_functions[number] || !runtime_) return program.runtime_functions[number];
  const NameId name = program.names.find(kRuntimeFunctionNames[number]);
  DeclarationId found = find_own(runtime_, name);
  for (const FileId imported : files_[runtime_].imports) found = found ? found : find_own(imported, name);
  if (!found) {
    if (!may_lack_names(runtime_)) error({{runtime_, 0, 0}}, kUnknownName, {kRuntimeFunctionNames[number]});
    return {};
  }
  return program.runtime_functions[number] = instantiate(found, {}, {name_span(found)});
}

}  // namespace nx::front
