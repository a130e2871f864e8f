// backends/gpu/text/values.cpp: how each value is printed: inside its one user, as a constant, or as a variable if it
// is a block's parameter or is used outside the braces that it is made in. Cost: linear.
#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "backends/gpu/text/emitter.h"
#include "ir/op_info.h"

namespace nx::gpu {
namespace {

constexpr u32 kDeepestExpression = 3;

// Whether an operator stands outside all brackets.
bool is_compound(std::string_view text) {
  u32 depth = 0;
  for (const char c : text) {
    if (c == '(' || c == '[') ++depth;
    if (c == ')' || c == ']') --depth;
    if (depth == 0 && c == ' ') return true;
  }
  return text.find_first_of("-!~*&(") == 0;
}

template <typename Float>
std::optional<std::string> shortest_decimal(Float value) {
  if (!std::isnormal(value) && (value != 0 || std::signbit(value))) return std::nullopt;
  // The shortest form of the largest number lies beyond it.
  if (std::abs(value) == std::numeric_limits<Float>::max()) return std::nullopt;
  const std::string text = fmt::format("{}", value);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

}  // namespace

std::string word_literal(u32 word) { return fmt::format(fmt::runtime(word < 0x10000 ? "{}u" : "{:#x}u"), word); }

std::optional<std::string> decimal_float(TypeId type, u64 bits) {
  if (type == kF64) return shortest_decimal(std::bit_cast<double>(bits));
  return shortest_decimal(std::bit_cast<float>(static_cast<u32>(bits)));
}

void TextEmitter::plan_values() {
  const Body& body = kernel_->body;
  const Structure statements = outline_.statements;
  values_.assign(body.value_ids().size(), {});
  const std::vector<u32> scope_ends = find_scope_ends(statements);
  std::vector<u32> last_mention(body.block_ids().size());
  for (u32 position = 0; position < statements.size(); ++position) {
    const Statement& statement = statements[position];
    if (statement.block && statement.kind != StatementKind::Case) last_mention[statement.block.index] = position;
  }
  for (u32 position = 0; position < statements.size(); ++position) {
    const BlockId block = statements[position].block;
    if (block && statements[position].kind == StatementKind::Code)
      plan_block(block, position, scope_ends[position], last_mention[block.index]);
  }
  for (const ValueId id : body.value_ids()) {
    ValueText& value = values_[id.index];
    const Instr* definition = body.definition(id);
    if (definition != nullptr && definition->block && !value.is_inlined && body[id].use_count > 0)
      value.is_variable =
          definition->op != Op::Alloca && (value.last_use >= value.scope_end || is_guarded(*definition));
    if (value.is_variable) value.text = fmt::format("v{}", name_count_++);
  }
  for (const Region& region : kernel_->regions)
    values_[region.base.index].text = unique_name(
        region.space == AddressSpace::Global || region.binding ? kernel_->entry.name + "_" + region.name : region.name);
}

// Backwards, so that what is inlined has its user's position.
void TextEmitter::plan_block(BlockId block, u32 position, u32 scope_end, u32 terminator_position) {
  const Body& body = kernel_->body;
  for (const ValueId param : body.params(block)) values_[param.index].is_variable = block != kEntryBlock;
  for (InstrId id = body[block].last; id; id = body[id].previous) {
    const Instr& instr = body[id];
    ValueText unnamed;
    ValueText& own = instr.result_count > 0 ? values_[instr.result.index] : unnamed;
    own.scope_end = scope_end;
    const u32 printed_at = is_terminator(instr.op) ? terminator_position : own.is_inlined ? own.last_use : position;
    for (const ValueId used : body.operands(id)) {
      ValueText& value = values_[used.index];
      value.last_use = std::max(value.last_use, printed_at);
      const Instr* definition = body.definition(used);
      if (definition == nullptr || definition->block != block || body[used].use_count != 1) continue;
      const bool is_one_of_moves = instr.op == Op::Br && instr.operand_count > 1;
      const bool is_place = definition->op == Op::Gep && language_.form == Form::Words;
      value.depth = own.depth + (is_place ? 0 : 1);
      value.is_inlined = is_place || (is_pure(definition->op) && !is_one_of_moves && value.depth <= kDeepestExpression);
      if (!value.is_inlined) value.depth = 0;
    }
  }
}

bool TextEmitter::is_guarded(const Instr& instr) const {
  if (!outline_.carries_on || !op_info(instr.op).operands[0].is_written) return false;
  const Instr* address = kernel_->body.definition(kernel_->body.operands(instr)[0]);
  const Region* region = address != nullptr ? kernel_->region_at(address->inline_operands[0]) : nullptr;
  return region == nullptr || region->space == AddressSpace::Global;
}

std::string TextEmitter::text_of(ValueId id, bool is_delimited) const {
  const Value& value = kernel_->body[id];
  const bool is_literal = value.kind == ValueKind::ConstInt || value.kind == ValueKind::ConstFloat;
  const std::string text =
      is_literal && values_[id.index].text.empty() ? literal(value.type, value.bits) : values_[id.index].text;
  return !is_delimited && is_compound(text) ? "(" + text + ")" : text;
}

std::string TextEmitter::operand(const Instr& instr, u32 position) const {
  return text_of(kernel_->body.operands(instr)[position], false);
}

std::string TextEmitter::bind(TypeId type, const std::string& value) {
  std::string name = fmt::format("v{}", name_count_++);
  line(fmt::format(fmt::runtime(syntax_.constant), name, type_name(type), value));
  return name;
}

std::string TextEmitter::spell(const Spelling& spelling, const Instr& instr) {
  const std::string_view pattern = spelling.text;
  std::string text;
  for (size_t at = 0; at < pattern.size(); ++at) {
    if (pattern[at] != '$') {
      text += pattern[at];
      continue;
    }
    const char mark = pattern[++at];
    if (mark == 'i') {
      text += std::to_string(instr.imm);
    } else if (mark == 'R' || mark == 'T') {
      text += type_name(mark == 'R' ? instr.type : row_type(kernel_->body, instr));
    } else {
      const ValueId id = kernel_->body.operands(instr)[mark - '0'];
      const bool is_first = text.empty() || text.ends_with('(') || text.ends_with(", ") || text.ends_with(" = ");
      const bool is_last = at + 1 == pattern.size() || pattern[at + 1] == ')' || pattern[at + 1] == ',';
      // Before a comma, WGSL may take `a < b` for the start of a list of types.
      const bool is_risky = pattern.substr(at + 1).starts_with(',') && text_of(id).find(" < ") != std::string::npos;
      text += text_of(id, is_first && is_last && !is_risky);
    }
  }
  return text;
}

// Empty if the operand may stand as it is.
std::string TextEmitter::stand_in_for_last_operand(const Instr& instr) {
  const Body& body = kernel_->body;
  const std::span<const ValueId> operands = body.operands(instr);
  if (operands.empty() || instr.result_count == 0) return "";
  const ValueId last = operands.back();
  const std::optional<i64> known = body.integer_constant(last);
  const bool divides = has_effect(instr.op, effects::kPartial);
  if (divides && known.value_or(0) == 0 && outline_.carries_on && !syntax_.safe_divisor.empty())
    return fmt::format(fmt::runtime(syntax_.safe_divisor), text_of(last));
  // A compiler computes constant expressions itself, and refuses those that divide by zero or overflow.
  const bool are_constant = body.type_of(operands[0]) != kPtr &&
                            std::ranges::all_of(operands, [&](ValueId id) { return body.is_constant(id); });
  return are_constant || (divides && known == 0) ? bind(body.type_of(last), text_of(last)) : "";
}

void TextEmitter::emit_instr(const Instr& instr) {
  const Body& body = kernel_->body;
  const std::optional<const Spelling*> spelling = dispatch(language_, body, instr, errors_);
  has_failed_ |= !spelling;
  if (has_failed_) return;

  std::string stand_in = stand_in_for_last_operand(instr);
  std::string* last = stand_in.empty() ? nullptr : &values_[body.operands(instr).back().index].text;
  if (last != nullptr) last->swap(stand_in);
  const std::string text = *spelling != nullptr ? spell(**spelling, instr) : arm(instr);
  if (last != nullptr) last->swap(stand_in);

  ValueText* result = instr.result_count > 0 ? &values_[instr.result.index] : nullptr;
  if (result != nullptr && result->is_inlined) {
    result->text = text;
  } else if (result != nullptr && !result->is_variable && (body[instr.result].use_count > 0 || !is_guarded(instr))) {
    result->text = bind(instr.type, text);
  } else if (!text.empty()) {
    const std::string statement =
        result == nullptr     ? text + ";"
        : result->is_variable ? fmt::format("{} = {};", result->text, text)
                              : fmt::format(fmt::runtime(syntax_.constant), "nx_unused", type_name(instr.type), text);
    line(is_guarded(instr) ? fmt::format("if (!nx_failed) {{ {} }}", statement) : statement);
  }
}

// A parameter that another one takes is read before any is written.
void TextEmitter::emit_arguments(BlockId block) {
  const Body& body = kernel_->body;
  const BlockId successor = body.successors(block)[0];
  std::vector<std::string> moves;
  for (const ValueId param : body.params(successor)) {
    const ValueId argument = body.operand(body.terminator(block), body[param].position);
    if (argument == param) continue;
    const bool is_overwritten = body[argument].kind == ValueKind::Param && body[argument].block == successor;
    const std::string value = is_overwritten ? bind(body.type_of(param), text_of(argument)) : text_of(argument);
    moves.push_back(fmt::format("{} = {};", text_of(param), value));
  }
  for (const std::string& move : moves) line(move);
}

}  // namespace nx::gpu
