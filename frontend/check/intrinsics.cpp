// frontend/check/intrinsics.cpp: the one place where calls of intrinsics are checked. All that it knows of them comes
// from the opcode table: arity, the patterns of operands and results, and what each target offers.
#include "frontend/check/body_checker.h"
#include "frontend/check/operations.h"

namespace nx::front {
namespace {

constexpr size_t kMostSystemCallArguments = 6;
constexpr i128 kLargestImmediate = 4095;

bool set_has(const SourceTypes& table, TypeSet set, SourceTypeId type) {
  if (table.kind(type) == SourceTypeKind::Enum) return (set & types::kBool) != 0;
  if (!type_set_has(set, value_type(table, type))) return false;
  const bool is_integer = table.kind(table.lane(type)) == SourceTypeKind::Integer;
  const auto other_sign = static_cast<TypeSet>(table[type].is_signed ? types::kUnsigned : types::kSigned);
  return !is_integer || type_set_has(static_cast<TypeSet>(set & ~other_sign), value_type(table, type));
}

// "`i64` or `u64`", "a vector of `u8`".
std::string describe_set(TypeSet set) {
  constexpr std::string_view kLanes[] = {"bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f32", "f64"};
  const bool is_vector = (set & types::kScalar) == 0;
  if ((set & types::kNumber) == types::kNumber) return is_vector ? "a vector" : "a scalar";
  if ((set & types::kNumber) == types::kInteger) return is_vector ? "a vector of integers" : "an integer";
  std::string words;
  for (u32 lanes = set & types::kNumber, bit = 0; lanes != 0; ++bit) {
    if ((lanes >> bit & 1) == 0) continue;
    lanes &= lanes - 1;
    words += fmt::format("{}`{}`", words.empty() ? "" : lanes == 0 ? " or " : ", ", kLanes[bit]);
  }
  return is_vector ? "a vector of " + words : words;
}

size_t operand_count(const OpInfo& row) {
  return static_cast<size_t>(
      std::ranges::count_if(row.operands, [](const OperandInfo& info) { return info.pattern != Pattern::None; }));
}

bool has_operand(const OpInfo& row, Pattern pattern) {
  return std::ranges::any_of(row.operands, [&](const OperandInfo& info) { return info.pattern == pattern; });
}

// Whether the call names a type: the result's, or else one that no operand has.
bool takes_type_argument(const OpInfo& row) {
  if (row.result == Pattern::R) return !has_operand(row, Pattern::LaneNumbers);
  return row.types != 0 && !has_operand(row, Pattern::T) && !has_operand(row, Pattern::PtrToT);
}

}  // namespace

Entity BodyChecker::resolve_intrinsic(NodeId name) {
  const std::string_view text = tree_.text(name);
  note_use(name, {});
  for (const Op op : all_ops()) {
    if (op_info(op).builtin == text) return {.kind = Entity::Kind::Intrinsic, .number = static_cast<u32>(op)};
  }
  if (checker_.is_runtime(file()) && (text == "__program_main" || text == "__source_files")) {
    const Builtin builtin = text == "__program_main" ? Builtin::ProgramMain : Builtin::SourceFiles;
    return {.kind = Entity::Kind::Builtin, .number = static_cast<u32>(builtin)};
  }
  NearestName nearest(text);
  for (const Op op : all_ops()) nearest.consider(op_info(op).builtin);
  error(name, kUnknownIntrinsic, {text})
      .with_fix(nearest.best().empty() ? "`nxc ops` lists them" : did_you_mean(nearest));
  return {};
}

SourceTypeId BodyChecker::check_has(NodeId call) {
  const NodeId argument = tree_.arguments(call)[0];
  if (tree_.kind(argument) != NodeKind::Name || !tree_.text(argument).starts_with("__")) {
    error(argument, kHasOperand).with_fix("write `has(__name)`; `cpu_has(\"feature\")` asks the processor");
    return fail(call);
  }
  const Entity entity = resolve_intrinsic(argument);
  if (entity.kind != Entity::Kind::Intrinsic) return fail(call);
  return record_bool(call, is_available(static_cast<Op>(entity.number), target_));
}

SourceTypeId BodyChecker::check_intrinsic(NodeId call, const Entity& intrinsic, SourceTypeId expected) {
  const OpInfo& first = op_info(static_cast<Op>(intrinsic.number));
  const NodeId name = tree_.called_name(call);
  const NodeList arguments = tree_.arguments(call);
  const size_t count = operand_count(first);
  const bool is_atomic = first.family == Family::Gpu && first.operands[0].is_written;
  if (is_atomic && arguments.size() == count + 1) return check_indexed_atomic(call, first);
  if (!check_arity(call, count, count + (first.is_variadic ? kMostSystemCallArguments : 0))) return reject_call(call);
  const size_t type_count = takes_type_argument(first) ? 1 : 0;
  const bool is_inferred =
      intrinsic.type_arguments.empty() && expected && (first.result == Pattern::T || first.result == Pattern::R);
  if (intrinsic.type_arguments.size() != type_count && !is_inferred) {
    error(name, kArgumentCount, {first.builtin, counted(type_count, "type argument"), intrinsic.type_arguments.size()});
    return reject_call(call);
  }
  const SourceTypeId named = intrinsic.type_arguments.empty() ? expected : resolve_type(intrinsic.type_arguments[0]);
  const SourceTypeId operand = first.types == 0 ? kVoidType
                               : type_count == 1 && first.result != Pattern::R
                                   ? named
                                   : find_operand_type(call, first, expected);
  const SourceTypeId result = first.result != Pattern::R ? kVoidType
                              : type_count == 1          ? named
                                                         : check_lane_numbers(arguments.back(), operand);
  const OpInfo* row =
      operand == kErrorType || result == kErrorType ? nullptr : choose_row(call, first, operand, result);
  if (row == nullptr) return reject_call(call);

  for (size_t at = 0; at < arguments.size(); ++at) {
    at < count ? pass_operand(call, arguments[at], row->operands[at], operand) : pass_to_system(arguments[at]);
  }
  check_offered(call, *row);
  record(call, row->result == Pattern::R ? result : pattern_type(row->result, operand), Meaning::Intrinsic,
         static_cast<u32>(row->op));
  facts(call).detail = static_cast<u16>(types_[operand].count);
  return type_of(call);
}

// The row's T. This checks the operands that tell.
SourceTypeId BodyChecker::find_operand_type(NodeId call, const OpInfo& row, SourceTypeId expected) {
  const NodeList arguments = tree_.arguments(call);
  SourceTypeId hint =
      row.result == Pattern::T && expected && set_has(types_, row.types, expected) ? expected : SourceTypeId();
  NodeId open;
  for (size_t at = 0; at < operand_count(row); ++at) {
    const Pattern pattern = row.operands[at].pattern;
    if (pattern != Pattern::T && pattern != Pattern::PtrToT) continue;
    const SourceTypeId type = check(arguments[at], pattern == Pattern::T ? hint : SourceTypeId());
    if (pattern == Pattern::PtrToT) {
      if (kind_of(type) == SourceTypeKind::Pointer) return element_of(type);
      error(arguments[at], kIntrinsicOperand, {row.builtin, "a pointer", type});
      return kErrorType;
    }
    if (!is_open(type)) return type;
    open = arguments[at];
    if (!hint && integer_at(open).value_or(0) > bounds_of(types_[kI64Type]).high) hint = kU64Type;
  }
  return close(open, type_of(open), hint);
}

// Rows that share a spelling differ in their types.
const OpInfo* BodyChecker::choose_row(NodeId call, const OpInfo& first, SourceTypeId operand, SourceTypeId result) {
  const bool is_shuffle =
      first.family == Family::Gpu && first.result == Pattern::T && (first.types & types::kBool) != 0;
  if (is_shuffle && kind_of(operand) == SourceTypeKind::Struct)
    return check_shuffled_struct(call, operand) ? &first : nullptr;
  TypeSet allowed = 0;
  bool fits_operand = false;
  if (types_.is_enum(operand) && !checker_.lay_out(operand, site(call))) return nullptr;
  for (const Op op : all_ops()) {
    const OpInfo& row = op_info(op);
    if (row.builtin != first.builtin) continue;
    allowed |= row.types;
    if (row.types != 0 && (!set_has(types_, row.types, operand) || !pattern_type(row.result, operand))) continue;
    fits_operand = true;
    if (row.result != Pattern::R) return &row;
    if (set_has(types_, row.result_types, result) &&
        relation_holds(row.relation, value_type(types_, operand), value_type(types_, result)))
      return &row;
  }
  const NodeId name = tree_.called_name(call);
  if (fits_operand) {
    error(name, kIntrinsicResult, {first.builtin, result, operand}).with_label(std::string(first.doc));
  } else {
    const bool casts = types_.is_number(operand) && (allowed & types::kScalar) != 0;
    error(name, kIntrinsicOperand, {first.builtin, describe_set(allowed), operand})
        .with_fix(casts ? "convert it with `as`" : "");
  }
  return nullptr;
}

// Absent where no such type exists. Void for the patterns that are not one type.
SourceTypeId BodyChecker::pattern_type(Pattern pattern, SourceTypeId operand) {
  const SourceTypeId bytes = type_table_.pointer_to(kU8Type, false);
  const SourceType vector = types_[operand];
  switch (pattern) {
    case Pattern::Bool: return kBoolType;
    case Pattern::U8: return kU8Type;
    case Pattern::U16: return kU16Type;
    case Pattern::U32: return kU32Type;
    case Pattern::U64: return kU64Type;
    case Pattern::I64: return kI64Type;
    case Pattern::F32: return kF32Type;
    case Pattern::F64: return kF64Type;
    case Pattern::U8x16: return type_table_.vector_of(kU8Type, 16);
    case Pattern::U32x4: return type_table_.vector_of(kU32Type, 4);
    case Pattern::BytePtr: return bytes;
    case Pattern::ThreadEntry: return type_table_.function({&bytes, 1}, kVoidType, false);
    case Pattern::T: return operand;
    case Pattern::LaneOfT: return vector.element;
    case Pattern::SignedT:
    case Pattern::MaskOfT: return type_table_.mask_of(operand);
    case Pattern::PairsOfT:
      return type_table_.vector_of(integer_source_type(2 * types_[vector.element].size, true), vector.count / 2);
    case Pattern::FloatsOfT: return type_table_.vector_of(kF32Type, vector.count);
    case Pattern::None:
    case Pattern::Ptr:
    case Pattern::PtrToT:
    case Pattern::AnyInteger:
    case Pattern::Immediate:
    case Pattern::LaneNumbers:
    case Pattern::R: break;
  }
  return kVoidType;
}

void BodyChecker::pass_operand(NodeId call, NodeId argument, const OperandInfo& info, SourceTypeId operand) {
  const NameId name = tree_.name(tree_.called_name(call));
  if (info.pattern == Pattern::LaneNumbers) return;
  if (info.pattern == Pattern::AnyInteger) return void(check_integer(argument, "this operand"));
  if (info.pattern == Pattern::Immediate) {
    const i128 value = check_integer_constant(argument).value_or(0);
    if (value < 0 || value > kLargestImmediate) error(argument, kImmediateRange, {value, kLargestImmediate});
    return void(close(argument, type_of(argument)));
  }
  const bool is_pointer = info.pattern == Pattern::Ptr || info.pattern == Pattern::PtrToT;
  const SourceTypeId wanted = is_pointer ? SourceTypeId() : pattern_type(info.pattern, operand);
  if (!type_of(argument)) check(argument, wanted);
  if (!is_pointer) return void(coerce(argument, wanted));

  const SourceTypeId bytes = type_table_.pointer_to(kU8Type, !info.is_written);
  if (converts(argument, bytes)) coerce(argument, bytes);
  const SourceTypeId type = type_of(argument);
  if (kind_of(type) != SourceTypeKind::Pointer) {
    error(argument, kIntrinsicOperand, {name, "a pointer", type})
        .with_fix(kind_of(type) == SourceTypeKind::Slice ? "pass its `.ptr`" : "take its address with `&`");
  } else if (info.is_written && types_[type].is_const) {
    report_mismatch(argument, type_table_.pointer_to(element_of(type), false))
        .with_label(say("`{}` writes through it", {name}));
  }
}

void BodyChecker::pass_to_system(NodeId argument) {
  pass_variadic(argument);
  const SourceTypeId type = type_of(argument);
  if (types_.is_scalar(type) && kind_of(type) != SourceTypeKind::Integer && !types_.is_address(type)) {
    error(argument, kIntrinsicOperand, {"__syscall", "an integer or a pointer", type});
  }
}

// Gives the type of the shuffle's result.
SourceTypeId BodyChecker::check_lane_numbers(NodeId argument, SourceTypeId operand) {
  const Known list = check_constant(argument);
  if (list.type == kErrorType || kind_of(operand) != SourceTypeKind::Vector)
    return list.type == kErrorType ? kErrorType : operand;
  const bool is_list =
      kind_of(list.type) == SourceTypeKind::Array && kind_of(element_of(list.type)) == SourceTypeKind::Integer;
  const SourceTypeId result =
      is_list ? type_table_.vector_of(element_of(operand), types_[list.type].count) : SourceTypeId();
  if (!result) {
    error(argument, kLaneList, {element_of(operand), list.type});
    return kErrorType;
  }
  for (u32 at = 0; at < types_[result].count; ++at) {
    const i128 lane = constant_table_.integer(constant_table_.part(ConstantId(list.reference), at));
    if (lane >= 0 && lane < 2 * types_[operand].count) continue;
    error(argument, kLaneNumber, {lane, 2 * types_[operand].count - 1});
    break;
  }
  return result;
}

// Where a GPU is concerned, the answer depends on who calls the function, and kernel_rules.cpp gives it.
void BodyChecker::check_offered(NodeId call, const OpInfo& row) {
  if (is_available(row.op, target_)) return;
  if (target_.arch == Arch::Gpu || is_available(row.op, kGpuTarget)) {
    checker_.has_gpu_code = true;
  } else {
    report_not_offered(call, row, target_);
  }
}

void BodyChecker::report_not_offered(NodeId call, const OpInfo& row, const Target& target) {
  const NodeId name = tree_.called_name(call);
  FeatureSet missing = offer_for(row.support, target.arch).needs;
  Target enabled = target;
  enabled.features.add(missing);
  missing.remove(target.features);
  const std::string portable =
      row.portable.empty() ? say("guard it with `when has({})`", {row.builtin}) : say("use {}", {row.portable});
  if (!is_available(row.op, enabled)) {
    error(name, kIntrinsicNotOffered, {row.builtin, target_name(target)}).with_fix(portable);
    return;
  }
  const std::string features = feature_list(missing);
  error(name, kIntrinsicNeedsFeature, {row.builtin, features})
      .with_fix(say("add `,{0}` to `--cpu`, mark the function `@cpu(\"{0}\")`, or {1}", {features, portable}));
}

}  // namespace nx::front
