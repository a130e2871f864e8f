#include "backends/gpu/dispatch.h"

#include <fmt/core.h>

#include <cctype>

#include "backends/messages.h"
#include "ir/op_info.h"
#include "support/check.h"

namespace nx::gpu {
namespace {

u32 arity_of(const OpInfo& row) {
  return static_cast<u32>(std::ranges::count_if(row.operands, [](const OperandInfo& operand) {
    return operand.pattern != Pattern::None && operand.pattern != Pattern::Immediate;
  }));
}

// In Form::Words, a `bitcast` to f64 takes one operand more than its row: the upper word.
u32 arity_in(const Language& language, Op op, TypeId result) {
  return arity_of(op_info(op)) + (language.form == Form::Words && op == Op::Bitcast && result == kF64 ? 1 : 0);
}

const Spelling* find_spelling(const Language& language, TypedOp form) {
  for (const Spelling& spelling : language.spellings) {
    if (spelling.op != form.op) continue;
    if ((!spelling.type || spelling.type == form.type) && (!spelling.result || spelling.result == form.result))
      return &spelling;
  }
  return nullptr;
}

bool has_arm(const Language& language, Op op) { return std::ranges::count(language.arms, op) > 0; }

void check_against_row(const Language& language, const Body& body, const Instr& instr) {
  const OpInfo& row = op_info(instr.op);
  const u32 arity = arity_in(language, instr.op, instr.type);
  if (instr.operand_count < arity || (instr.operand_count > arity && !row.is_variadic))
    internal_error("`{}` has {} operands", row.mnemonic, instr.operand_count);
  const TypeId t = row_type(body, instr);
  const auto expect = [&](Pattern pattern, TypeId found) {
    TypeId wanted = pattern_type(pattern, t, instr.type);
    if (language.form == Form::Words && (is_integer(wanted) || pattern == Pattern::LaneOfT)) wanted = kI32;
    if (found != wanted)
      internal_error("`{}` has {} where its row has {}", row.mnemonic, type_name(found), type_name(wanted));
  };
  for (u32 i = 0; i < arity_of(row); ++i) expect(row.operands[i].pattern, body.type_of(body.operands(instr)[i]));
  if (instr.op != Op::Call) expect(row.result, instr.type);
}

void report_missing(const Language& language, const Body& body, const Instr& instr, const LinkErrors& errors) {
  const Span place = errors.span_of(instr.location);
  if (instr.op == Op::Call) {
    errors.diagnostics.error(place, messages::kKernelTooLarge).with_fix("turn repeated calls into a loop");
    return;
  }
  const OpInfo& row = op_info(instr.op);
  const TypeId type = row_type(body, instr);
  errors.diagnostics
      .error(place, messages::kNotInGpuLanguage, row.builtin.empty() ? row.mnemonic : row.builtin,
             type == kVoid ? "" : fmt::format(" on {}", type_name(type)), language.name)
      .with_fix("use another device or target, such as --device interp");
}

std::string placeholder_flaw(const Language& language, const Spelling& spelling) {
  const u32 arity = arity_in(language, spelling.op, spelling.result);
  u32 seen = 0;
  for (size_t at = spelling.text.find('$'); at != std::string_view::npos; at = spelling.text.find('$', at + 1)) {
    const char mark = at + 1 < spelling.text.size() ? spelling.text[at + 1] : ' ';
    if (mark == 'i' || mark == 'R' || mark == 'T') continue;
    const auto position = static_cast<u32>(mark - '0');
    if (position >= arity) return fmt::format("`${}` is no operand", mark);
    seen |= 1U << position;
  }
  // A language's barrier for lanes may take no mask.
  const bool needs_all = !spelling.text.empty() && spelling.op != Op::GpuSyncLane;
  return seen == (1U << arity) - 1 || !needs_all ? "" : "an operand is left out";
}

// A name from the source may end in a polyfill's, after an underscore or a letter.
bool names_function(std::string_view code, std::string_view name) {
  const std::string call = std::string(name) + '(';
  for (size_t at = code.find(call); at != std::string_view::npos; at = code.find(call, at + 1)) {
    if (at == 0 || (code[at - 1] != '_' && std::isalnum(static_cast<u8>(code[at - 1])) == 0)) return true;
  }
  return false;
}

}  // namespace

TypeId row_type(const Body& body, const Instr& instr) {
  const OpInfo& row = op_info(instr.op);
  if (row.result == Pattern::T) return instr.type;
  for (u32 i = 0; i < std::min<size_t>(instr.operand_count, row.operands.size()); ++i) {
    if (row.operands[i].pattern == Pattern::T) return body.type_of(body.operands(instr)[i]);
  }
  return kVoid;
}

TypedOp typed_op(const Body& body, const Instr& instr) { return {instr.op, row_type(body, instr), instr.type}; }

bool can_express(const Language& language, TypedOp form) {
  const auto is_word = [](TypeId type) { return !is_integer(type) || type == kI32; };
  if (language.form == Form::Words && !(is_word(form.type) && is_word(form.result))) return false;
  return find_spelling(language, form) != nullptr || has_arm(language, form.op);
}

std::optional<const Spelling*> dispatch(const Language& language, const Body& body, const Instr& instr,
                                        const LinkErrors& errors) {
  check_against_row(language, body, instr);
  const Spelling* spelling = find_spelling(language, typed_op(body, instr));
  if (spelling != nullptr || has_arm(language, instr.op)) return spelling;
  report_missing(language, body, instr, errors);
  return std::nullopt;
}

std::vector<std::string> find_table_flaws(const Language& language) {
  std::vector<std::string> flaws;
  for (const Spelling& spelling : language.spellings) {
    const std::string flaw = placeholder_flaw(language, spelling);
    if (!flaw.empty()) flaws.push_back(fmt::format("{}: {}", op_info(spelling.op).mnemonic, flaw));
  }
  for (const Op op : language.composed) {
    if (std::ranges::count(language.spellings, op, &Spelling::op) == 0 && !has_arm(language, op))
      flaws.push_back(fmt::format("{}: it is composed, but has no spelling or arm", op_info(op).mnemonic));
  }
  const std::span<const Polyfill> polyfills = language.polyfills;
  for (size_t i = 0; i < polyfills.size(); ++i) {
    if (!names_function(polyfills[i].text, polyfills[i].name))
      flaws.push_back(fmt::format("{}: its text does not define it", polyfills[i].name));
    for (const Polyfill& later : polyfills.subspan(i + 1)) {
      if (names_function(polyfills[i].text, later.name))
        flaws.push_back(fmt::format("{}: it comes before {}", polyfills[i].name, later.name));
    }
  }
  return flaws;
}

std::string polyfills_for(const Language& language, std::string_view code) {
  std::string text;
  for (size_t i = language.polyfills.size(); i-- > 0;) {
    const Polyfill& polyfill = language.polyfills[i];
    if (names_function(code, polyfill.name) || names_function(text, polyfill.name))
      text.insert(0, fmt::format("{}\n\n", polyfill.text));
  }
  return text;
}

}  // namespace nx::gpu
