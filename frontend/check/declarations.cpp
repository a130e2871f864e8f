// frontend/check/declarations.cpp: signatures, attributes, and the constants, globals and aliases of a file.
#include <bit>

#include "frontend/check/body_checker.h"
#include "ir/target/board.h"

namespace nx::front {
namespace {

constexpr u32 kLargestAlignment = 4096;
constexpr std::string_view kFunctionAttributes[] = {"inline",    "noinline", "unchecked", "cpu",     "kernel",
                                                    "interrupt", "section",  "vertex",    "fragment"};
constexpr std::string_view kDataAttributes[] = {"align", "shared"};

Linkage linkage_of(const Node& node) {
  if ((node.flags & kIsExtern) != 0) return Linkage::Extern;
  return (node.flags & kIsExport) != 0 ? Linkage::Export : Linkage::Internal;
}

}  // namespace

SourceTypeId BodyChecker::check_signature(DeclarationId function, Instance& instance) {
  const FunctionParts parts = tree_.function_parts(instance.node);
  instance.block = parts.body;
  instance.linkage = instance.is_for_gpu && parts.body ? Linkage::Internal : linkage_of(tree_[instance.node]);
  if (instance.is_for_gpu) target_ = kGpuTarget;
  for (const NodeId attribute : parts.attributes) check_function_attribute(attribute, instance);
  target_.features = instance.features;

  const bool is_foreign = instance.linkage != Linkage::Internal;
  const DeclarationId owner = program_.declarations[function].owner;
  std::vector<SourceTypeId> parameters;
  parameters.reserve(parts.parameters.size());
  for (const NodeId parameter : parts.parameters) {
    const SourceTypeId type = resolve_type(tree_.child(parameter, 0));
    if (is_foreign) check_foreign_type(tree_.child(parameter, 0), type);
    if (owner && parameters.empty() && tree_.name(parameter) == known_name("self")) {
      check_receiver_type(parameter, type, owner);
    }
    parameters.push_back(type);
  }
  instance.never_returns = parts.result && is_never(parts.result);
  const SourceTypeId result = parts.result && !instance.never_returns ? resolve_result_type(parts.result) : kVoidType;
  if (is_foreign) check_foreign_type(parts.result, result);
  if (instance.is_kernel()) check_kernel_signature(instance, parameters);
  if (const Stage stage = checker_.stage_of(function); instance.is_for_gpu && stage != Stage::Compute)
    check_stage_signature(stage, instance, parameters, result);
  if (instance.is_interrupt) check_interrupt(instance.node, parameters, result);
  // A copy in a caller would lie outside the section.
  if (instance.linkage == Linkage::Extern) instance.section.clear();
  if (!instance.section.empty() && instance.inlining == Inlining::Default) instance.inlining = Inlining::Never;
  return type_table_.function(parameters, result, (tree_[instance.node].flags & kIsVariadic) != 0);
}

// A program may have a type of that name.
bool BodyChecker::is_never(NodeId result) {
  return tree_.kind(result) == NodeKind::Name && tree_.name(result) == known_name("never") &&
         find_binding(known_name("never")) == nullptr && !checker_.find_name(tree_, result);
}

void BodyChecker::check_interrupt(NodeId function, std::span<const SourceTypeId> parameters, SourceTypeId result) {
  const auto points_at_frame = [&](SourceTypeId type) {
    const DeclarationId frame =
        kind_of(type) == SourceTypeKind::Pointer ? types_[element_of(type)].declaration : DeclarationId();
    if (!frame || program_.declarations[frame].name != program_.names.find("TrapFrame")) return type == kErrorType;
    return checker_.tree_of(frame).file->path() == "std/riscv.nx";
  };
  if (!is_board(target_)) {
    error_at(function, kInterruptTarget).with_fix("use `--target riscv64-none`, or put it in `when target(...)`");
  } else if (result != kVoidType || parameters.size() > 1 || !std::ranges::all_of(parameters, points_at_frame)) {
    error_at(function, kBadInterrupt)
        .with_fix("write `func handler()`, or `func handler(frame: *TrapFrame)` with std/riscv.nx");
  }
}

std::string BodyChecker::check_section_name(NodeId argument) {
  const std::optional<std::string> name = check_text_constant(argument);
  if (!name || name == ".text") return "";
  if (is_code_section_name(*name)) return *name;
  error(argument, kBadSection).with_fix("use a name such as `.text.boot`");
  return "";
}

void BodyChecker::check_receiver_type(NodeId parameter, SourceTypeId type, DeclarationId owner) {
  if (types_[types_.pointee_or_itself(type)].declaration == owner) return;
  const NameId name = program_.declarations[owner].name;
  error(parameter, kBadSelf, {type}).with_fix(say("give it the type `{0}`, `*{0}` or `*const {0}`", {name}));
}

void BodyChecker::check_foreign_type(NodeId node, SourceTypeId type) {
  if (types_.is_scalar(type) || type == kVoidType) return;
  const SourceTypeId vector =
      checker_.find_part(type, site(node), [](SourceTypeKind kind) { return kind == SourceTypeKind::Vector; });
  if (vector) error(node, kVectorAcrossC, {vector}).with_fix("pass a pointer to it");
}

void BodyChecker::check_function_attribute(NodeId attribute, Instance& instance) {
  const std::string_view name = tree_.text(attribute);
  if (name == "inline" || name == "noinline") {
    const Inlining wanted = name == "inline" ? Inlining::Always : Inlining::Never;
    if (instance.inlining != Inlining::Default && instance.inlining != wanted) error_at(attribute, kInlineAndNoinline);
    if (has_arguments(attribute, 0)) instance.inlining = wanted;
  } else if (name == "unchecked") {
    instance.is_unchecked |= has_arguments(attribute, 0);
  } else if (name == "kernel") {
    check_kernel_attribute(attribute, instance);
  } else if (name == "vertex" || name == "fragment") {
    has_arguments(attribute, 0);
  } else if (name == "interrupt") {
    instance.is_interrupt |= has_arguments(attribute, 0);
  } else if (name == "section") {
    if (has_arguments(attribute, 1)) instance.section = check_section_name(tree_.child(attribute, 0));
  } else if (name != "cpu") {
    report_unknown_attribute(attribute, "a function", kFunctionAttributes);
  } else if (has_arguments(attribute, 1) && !instance.is_for_gpu) {
    const NodeId argument = tree_.child(attribute, 0);
    Target target{target_.arch, target_.system, instance.features};
    const std::string problem = apply_features(target, check_text_constant(argument).value_or(""));
    if (problem.empty()) instance.features = target.features;
    if (problem.empty()) return;
    error(argument, kBadFeatures, {problem})
        .with_fix("for another target's features, put the function in `when target(...)`");
  }
}

bool BodyChecker::has_arguments(NodeId attribute, size_t count) {
  const size_t given = tree_.children(attribute).size();
  if (given != count) error_at(attribute, kArgumentCount, {tree_.name(attribute), counted(count, "argument"), given});
  return given == count;
}

void BodyChecker::report_unknown_attribute(NodeId attribute, std::string_view of_what,
                                           std::span<const std::string_view> known) {
  NearestName nearest(tree_.text(attribute));
  for (const std::string_view name : known) nearest.consider(name);
  error_at(attribute, kUnknownAttribute, {tree_.name(attribute), of_what}).with_fix(did_you_mean(nearest));
}

u32 BodyChecker::check_alignment(NodeList attributes, std::string_view of_what) {
  u32 alignment = 1;
  for (const NodeId attribute : attributes) {
    if (tree_.text(attribute) != "align") {
      report_unknown_attribute(attribute, of_what, std::span(kDataAttributes).first(of_what == "a global" ? 2 : 1));
    } else if (has_arguments(attribute, 1)) {
      const i128 value = check_integer_constant(tree_.child(attribute, 0)).value_or(1);
      if (value >= 1 && value <= kLargestAlignment && std::has_single_bit(static_cast<u32>(value))) {
        alignment = std::max(alignment, static_cast<u32>(value));
      } else {
        error(tree_.child(attribute, 0), kBadAlignment, {kLargestAlignment, value});
      }
    }
  }
  return alignment;
}

Known BodyChecker::check_global(NodeId node) {
  if (tree_.kind(node) == NodeKind::Alias) return {resolve_type(tree_.child(node, 0))};
  const NodeId value = tree_.child(node, 1);
  const NodeList attributes = tree_.items(tree_.child(node, 2));
  SourceTypeId type = tree_.child(node, 0) ? resolve_type(tree_.child(node, 0)) : SourceTypeId();
  if (tree_.kind(node) == NodeKind::Const) {
    for (const NodeId attribute : attributes) report_unknown_attribute(attribute, "a constant", {});
    return check_constant(value, type);
  }

  Variable variable{.name = tree_.text(node), .span = site(node).span, .linkage = linkage_of(tree_[node])};
  if (value && variable.linkage == Linkage::Extern)
    error(value, kExternInitializer).with_fix("remove it, or write `export`");
  if (value) {
    const Known initial = check_constant(value, type, true);
    if (!type) type = initial.type;
    if (initial.type != kErrorType) variable.initializer = ConstantId(initial.reference);
  }
  if (!checker_.lay_out(type, site(node))) return {};
  variable.type = type;
  variable.alignment = types_[type].alignment;
  for (const NodeId attribute : attributes) {
    if (tree_.text(attribute) == "shared") {
      check_shared(attribute, node, variable);
    } else {
      variable.alignment = std::max(variable.alignment, check_alignment({&attribute, 1}, "a global"));
    }
  }
  return {type, program_.variables.add(variable).index};
}

}  // namespace nx::front
