// frontend/check/builtins.cpp: calls of the predeclared functions, but for those that print.
#include "frontend/check/body_checker.h"

namespace nx::front {
namespace {

struct Arity {
  size_t least = 1;
  size_t most = 1;
};

Arity arity_of(Builtin builtin) {
  using enum Builtin;
  switch (builtin) {
    case ProgramMain:
    case SourceFiles:
    case Sizeof:
    case Alignof: return {0, 0};
    case Min:
    case Max:
    case Rotl:
    case Rotr: return {2, 2};
    case Fma: return {3, 3};
    case Format:
    case Launch: return {2, SIZE_MAX};
    case Assert: return {1, 2};
    case Print:
    case Eprint: return {1, SIZE_MAX};
    case Println:
    case Eprintln: return {0, SIZE_MAX};
    default: return {};
  }
}

}  // namespace

SourceTypeId BodyChecker::check_builtin(NodeId call, const Entity& entity, SourceTypeId expected) {
  using enum Builtin;
  const auto builtin = static_cast<Builtin>(entity.number);
  const NodeList arguments = tree_.arguments(call);
  const size_t type_count = builtin == Sizeof || builtin == Alignof || builtin == Bitcast ? 1 : 0;
  const bool is_inferred = builtin == Bitcast && entity.type_arguments.empty() && expected;
  if (entity.type_arguments.size() != type_count && !is_inferred) {
    const NodeId name = tree_.called_name(call);
    error(name, kArgumentCount, {tree_.name(name), counted(type_count, "type argument"), entity.type_arguments.size()})
        .with_fix(type_count == 1 ? say("write `{}<T>(...)`", {tree_.name(name)}) : "");
    return reject_call(call);
  }
  if (!check_arity(call, arity_of(builtin).least, arity_of(builtin).most)) return reject_call(call);
  switch (builtin) {
    case Sizeof:
    case Alignof: return check_layout_query(call, entity);
    case Bitcast: return check_bitcast(call, entity, expected);
    case Launch: return check_launch(call);
    case Has: return check_has(call);
    case Target:
    case CpuHas:
    case Embed: return check_text_query(call, builtin);
    case Print:
    case Println:
    case Eprint:
    case Format:
    case Eprintln: return check_print(call, builtin);
    case Assert:
    case Panic:
      for (size_t at = 0; at < arguments.size(); ++at)
        check_as(arguments[at], builtin == Assert && at == 0 ? kBoolType : kStrType);
      return record(call, kVoidType, Meaning::Builtin, entity.number);
    case ProgramMain: return record(call, kI64Type, Meaning::Builtin, entity.number);
    case SourceFiles: return record(call, type_table_.slice_of(kStrType, true), Meaning::Builtin, entity.number);
    default: return check_arithmetic(call, builtin, expected);
  }
}

SourceTypeId BodyChecker::check_arithmetic(NodeId call, Builtin builtin, SourceTypeId expected) {
  using enum Builtin;
  const bool rotates = builtin == Rotl || builtin == Rotr;
  const bool needs_float = !rotates && builtin != Min && builtin != Max && builtin != Abs;
  const NodeList arguments = tree_.arguments(call);
  const NodeList operands = rotates ? arguments.first(1) : arguments;
  SourceTypeId type;
  bool has_float = needs_float;
  for (const NodeId operand : operands) {
    const SourceTypeId found = check(operand, type ? type : expected);
    if (found == kErrorType) return reject_call(call);
    has_float |= found == kUntypedFloat;
    if (!is_untyped_number(found) && (!type || types_.lane(found) == type)) type = found;
  }
  if (!type) {
    const SourceTypeId hint = expected ? types_.lane(expected) : kVoidType;
    const bool suits =
        kind_of(hint) == SourceTypeKind::Float ? !rotates : kind_of(hint) == SourceTypeKind::Integer && !has_float;
    type = suits ? hint : has_float ? kF64Type : kI64Type;
  }
  const SourceTypeKind lane = kind_of(types_.lane(type));
  if (lane == SourceTypeKind::Float ? rotates : lane != SourceTypeKind::Integer || needs_float) {
    const std::string_view wanted = rotates ? "integers" : needs_float ? "floats" : "numbers";
    error(operands[0], kBuiltinOperand, {tree_.name(tree_.called_name(call)), wanted, type})
        .with_fix(needs_float && lane == SourceTypeKind::Integer ? "convert it with `as`" : "");
    return reject_call(call);
  }
  for (const NodeId operand : operands) {
    const bool is_lane = type != types_.lane(type) && converts(operand, types_.lane(type));
    is_lane ? splat(operand, type) : void(coerce(operand, type));
  }
  if (rotates && check(arguments[1]) != kErrorType) check_count(arguments[1], type);
  return record(call, type, Meaning::Builtin, static_cast<u32>(builtin));
}

SourceTypeId BodyChecker::check_layout_query(NodeId call, const Entity& builtin) {
  const SourceTypeId type = resolve_type(builtin.type_arguments[0], true);
  if (!checker_.lay_out(type, site(builtin.type_arguments[0]))) return fail(call);
  return record_integer(
      call, static_cast<Builtin>(builtin.number) == Builtin::Sizeof ? types_[type].size : types_[type].alignment);
}

SourceTypeId BodyChecker::check_bitcast(NodeId call, const Entity& builtin, SourceTypeId expected) {
  const NodeId operand = tree_.arguments(call)[0];
  const SourceTypeId to = builtin.type_arguments.empty() ? expected : resolve_type(builtin.type_arguments[0]);
  SourceTypeId from = check(operand);
  if (!checker_.lay_out(to, site(call))) return fail(call);
  // An untyped constant becomes as large as the result.
  const u32 size = types_[to].size;
  SourceTypeId preferred = from == kUntypedFloat && size == 4 ? kF32Type : SourceTypeId();
  if (from == kUntypedInteger && (size == 1 || size == 2 || size == 4 || size == 8)) {
    preferred = integer_source_type(size, integer_at(operand).value_or(-1) < 0);
  }
  from = close(operand, from, preferred);
  if (!checker_.lay_out(from, site(call))) return fail(call);
  if (types_[from].size != size) error_at(tree_.called_name(call), kBitcastSize, {from, types_[from].size, to, size});
  return record(call, to, Meaning::Builtin, builtin.number);
}

// These take a constant string.
SourceTypeId BodyChecker::check_text_query(NodeId call, Builtin builtin) {
  const NodeId argument = tree_.arguments(call)[0];
  const std::optional<std::string> word = check_text_constant(argument);
  if (!word) return fail(call);
  if (builtin == Builtin::Embed) return check_embed(call, *word);
  if (builtin == Builtin::CpuHas) return check_cpu_has(call, *word);
  if (const std::optional<bool> matches = target_matches(target_, *word)) return record_bool(call, *matches);
  std::string words;
  for (const std::string_view known : target_words()) words += fmt::format(" {}", known);
  error(argument, kUnknownTargetWord, {*word}).with_fix("write one of:" + words);
  return fail(call);
}

SourceTypeId BodyChecker::check_cpu_has(NodeId call, const std::string& name) {
  NearestName nearest(name);
  bool is_known = false;
  for (const FeatureInfo& feature : all_features()) {
    nearest.consider(feature.name);
    is_known |= feature.name == name;
    if (feature.name != name || feature.arch != target_.arch) continue;
    checker_.need_runtime(RuntimeFunction::CpuProbe);
    record(call, kBoolType, Meaning::Builtin, static_cast<u32>(Builtin::CpuHas));
    facts(call).detail = static_cast<u16>(feature.feature);
    return kBoolType;
  }
  if (is_known) return needs_constant_ ? record(call, kBoolType) : record_bool(call, false);
  error(tree_.arguments(call)[0], kUnknownFeature, {name}).with_fix(did_you_mean(nearest));
  return fail(call);
}

SourceTypeId BodyChecker::check_embed(NodeId call, std::string path) {
  const ConstantId text = checker_.load_embedded(tree_.span(tree_.arguments(call)[0]), std::move(path));
  return text ? record_constant(call, text) : fail(call);
}

std::optional<Builtin> BodyChecker::outcome_method(SourceTypeId type, NameId name) const {
  const bool is_option = checker_.is_option(type);
  if (!is_option && !checker_.is_result(type)) return std::nullopt;
  if (name == known_name("unwrap")) return Builtin::Unwrap;
  if (name == known_name("or")) return Builtin::Or;
  if (name == (is_option ? known_name("is_some") : known_name("is_ok"))) return Builtin::Succeeded;
  if (name == (is_option ? known_name("is_none") : known_name("is_err"))) return Builtin::Failed;
  return std::nullopt;
}

SourceTypeId BodyChecker::check_outcome_method(NodeId call, SourceTypeId type, Builtin method) {
  const SourceTypeId payload = types_.arguments(type)[0];
  const size_t count = method == Builtin::Or && payload != kVoidType ? 1 : 0;
  if (!check_arity(call, count, count)) return reject_call(call);
  pass_receiver(call, type, {});
  if (count == 1) {
    check_as(tree_.arguments(call)[0], payload);
  } else if (method == Builtin::Or) {
    error_at(tree_.called_name(call), kNoValue).with_fix("to ignore the error, write `_ = ...`");
  }
  const bool is_test = method == Builtin::Succeeded || method == Builtin::Failed;
  return record(call, is_test ? kBoolType : payload, Meaning::Builtin, static_cast<u32>(method));
}

}  // namespace nx::front
