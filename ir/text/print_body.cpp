// ir/text/print_body.cpp: prints one function. The verifier shows broken bodies with it, so it trusts little.
#include <algorithm>
#include <cmath>

#include "ir/analysis/block_order.h"
#include "ir/eval/eval.h"
#include "ir/eval/scalar.h"
#include "ir/op_info.h"
#include "ir/text/spelling.h"
#include "ir/text/text.h"
#include "ir/trap.h"

namespace nx::text {
namespace {

// A finite float has the fewest digits that read back to it; any other is written as its bits.
template <typename Float>
std::string float_text(u64 bits) {
  const auto value = eval::float_from<Float>(bits);
  return std::isfinite(value) ? fmt::format("{}", value) : fmt::format("{:#x}", bits);
}

std::string number_text(TypeId type, u64 bits) {
  if (is_float(type)) return type == kF32 ? float_text<float>(bits) : float_text<double>(bits);
  return std::to_string(static_cast<i64>(bits));
}

std::string scalar_text(TypeId type, u64 bits) {
  if (type == kBool) return bits != 0 ? "true" : "false";
  if (type == kPtr && bits == 0) return "null";
  return type == kI64 ? number_text(type, bits) : fmt::format("{} {}", type_name(type), number_text(type, bits));
}

// The last lane that is written stands for all that follow.
std::string vector_text(const Datum& vector) {
  u32 count = lane_count(vector.type);
  while (count > 1 && lane_of(vector, count - 1) == lane_of(vector, count - 2)) --count;
  std::string text = fmt::format("{} [", type_name(vector.type));
  for (u32 i = 0; i < count; ++i) text += (i > 0 ? ", " : "") + number_text(lane_type(vector.type), lane_of(vector, i));
  return text + ']';
}

class BodyPrinter {
 public:
  BodyPrinter(const Module& module, const Body& body, BlockId marked_block, InstrId marked_instr)
      : module_(module),
        body_(body),
        marked_block_(marked_instr ? BlockId{} : marked_block),
        marked_instr_(marked_instr),
        block_numbers_(arena_, body.block_ids().size(), kUnnumbered),
        value_numbers_(arena_, body.value_ids().size(), kUnnumbered) {}

  std::string run() && {
    const BlockOrder order(body_, arena_);
    for (const BlockId id : order.blocks()) number(id);
    for (const BlockId id : body_.block_ids()) {
      if (!order.is_reachable(id) && !body_[id].is_erased) number(id);
    }
    std::vector<std::string> names;
    for (const ValueId param : body_.params(kEntryBlock)) names.push_back(defined_name(param));
    out_ = '\n' + function_heading(module_, body_.function(), names) + " {\n";
    for (const InlineSiteId id : body_.inline_site_ids()) {
      const InlineSite& site = body_[id];
      out_ += fmt::format("  site {} {}{}\n", id.index, function_name(site.callee.index),
                          origin(site.location, site.parent));
    }
    for (const BlockId id : blocks_) print_block(id);
    return out_ + "}\n";
  }

 private:
  static constexpr u32 kUnnumbered = ~u32{0};

  void number(BlockId block) {
    block_numbers_[block] = static_cast<u32>(blocks_.size());
    blocks_.push_back(block);
    for (const ValueId param : body_.params(block)) value_numbers_[param] = value_count_++;
    for (const InstrId id : body_.instrs_in(block)) {
      for (const ValueId result : body_.results(id)) value_numbers_[result] = value_count_++;
    }
  }

  bool is_printed(BlockId id) const { return block_numbers_.covers(id) && block_numbers_[id] != kUnnumbered; }
  std::string label(BlockId id) const { return is_printed(id) ? fmt::format("b{}", block_numbers_[id]) : "?"; }

  std::string function_name(u64 index) const {
    return index < module_.functions.size() ? symbol('@', module_.name_of(FuncId(index))) : "@?";
  }

  std::string value_name(ValueId id) const {
    if (value_numbers_[id] == kUnnumbered) return "%?";
    const NameId name = body_[id].name;
    return symbol('%', (name ? module_.names[name] + '.' : "") + std::to_string(value_numbers_[id]));
  }

  std::string defined_name(ValueId id) const { return value_name(id) + optional_word(kSpaceWords, body_[id].space); }
  std::string definition(ValueId id) const {
    return fmt::format("{}: {}", defined_name(id), type_name(body_.type_of(id)));
  }

  std::string operand(ValueId id) const {
    if (!value_numbers_.covers(id)) return "%?";
    id = body_.resolve(id);
    const Value& value = body_[id];
    switch (value.kind) {
      case ValueKind::ConstInt:
      case ValueKind::ConstFloat: return scalar_text(value.type, value.bits);
      case ValueKind::ConstVector: return vector_text(load_datum(value.type, body_.vector_bytes(id).data()));
      case ValueKind::FuncAddr: return function_name(value.bits);
      case ValueKind::Global:
        return value.bits < module_.globals.size() ? symbol('$', module_.name_of(GlobalId(value.bits))) : "$?";
      case ValueKind::Param:
      case ValueKind::Instr: break;
    }
    return value_name(id);
  }

  template <typename Values>
  std::string joined(const Values& values, std::string (BodyPrinter::*text_of)(ValueId) const) const {
    std::string text;
    for (const ValueId id : values) text += (text.empty() ? "" : ", ") + (this->*text_of)(id);
    return text;
  }
  std::string operand_list(std::span<const ValueId> values) const { return joined(values, &BodyPrinter::operand); }

  static std::string origin(Location location, InlineSiteId site) {
    return location_suffix(location) + (site ? fmt::format(" in {}", site.index) : "");
  }

  void end_line(bool is_marked) { out_ += is_marked ? "  // <-- here\n" : "\n"; }

  void print_block(BlockId id) {
    out_ += label(id);
    if (id != kEntryBlock && !body_.params(id).empty())
      out_ += '(' + joined(body_.params(id), &BodyPrinter::definition) + ')';
    if (body_[id].is_cold) out_ += " cold";
    if (body_[id].is_remainder) out_ += " remainder";
    if (is_printed(body_[id].merge)) out_ += " merge=" + label(body_[id].merge);
    out_ += ':';
    end_line(id == marked_block_);
    for (const InstrId instr : body_.instrs_in(id)) print_instruction(instr);
  }

  void print_instruction(InstrId id) {
    const Instr& instr = body_[id];
    out_ += "  ";
    if (instr.result_count > 0) out_ += joined(body_.results(id), &BodyPrinter::definition) + " = ";
    out_ += op_info(instr.op).mnemonic;
    const std::string rest = arguments(instr);
    if (!rest.empty() && rest[0] != ' ') out_ += ' ';
    out_ += rest + origin(instr.location, instr.inline_site);
    end_line(id == marked_instr_);
  }

  std::string arguments(const Instr& instr) const {
    const std::span<const ValueId> operands = body_.operands(instr);
    const std::string list = operand_list(operands);
    switch (instr.op) {
      case Op::Call: return fmt::format("{}({})", function_name(instr.aux), list);
      case Op::CallIndirect:
      case Op::TailCall: return operands.empty() ? "" : indirect_call(instr);
      case Op::Br: return successor(instr.block, 0) + (list.empty() ? "" : '(' + list + ')');
      case Op::BrCond: return fmt::format("{}, {}, {}", list, successor(instr.block, 0), successor(instr.block, 1));
      case Op::Switch: return list + ", " + switch_targets(instr.block);
      default: return list + attributes(instr);
    }
  }

  std::string indirect_call(const Instr& instr) const {
    const std::span<const ValueId> operands = body_.operands(instr);
    std::string text = fmt::format("{}({})", operand(operands[0]), operand_list(operands.subspan(1)));
    if (instr.op == Op::TailCall || instr.aux >= module_.signatures.size()) return text;
    return text + " as " + signature_text(module_.signatures[SignatureId(instr.aux)]);
  }

  std::string successor(BlockId block, u32 position) const {
    const std::span<const BlockId> successors = body_.successors(block);
    return position < successors.size() ? label(successors[position]) : "?";
  }

  // Each successor, with the cases that lead to it.
  std::string switch_targets(BlockId block) const {
    std::vector<std::string> cases(body_.successors(block).size());
    for (const SwitchCase& item : body_.cases(block)) {
      if (item.successor >= cases.size()) continue;
      std::string& text = cases[item.successor];
      text += (text.empty() ? "" : ", ") + std::to_string(item.low);
      if (item.high != item.low) text += " to " + std::to_string(item.high);
    }
    std::string text;
    for (u32 i = 0; i < cases.size(); ++i) {
      text += (i > 0 ? ", " : "") + successor(block, i) + (cases[i].empty() ? "" : " [" + cases[i] + ']');
    }
    return text;
  }

  static std::string attributes(const Instr& instr) {
    const AttributeNames names = attribute_names(instr.op);
    const bool hides_zero = names.imm == "imm" || names.imm == "offset";
    const std::string imm = instr.imm == 0 && hides_zero ? "" : fmt::format(" {}={}", names.imm, instr.imm);
    if (has_effect(instr.op, effects::kTraps) && instr.aux < std::size(kTrapReasonNames)) {
      return fmt::format("{} {}={}", imm, names.aux, kTrapReasonNames[instr.aux]);
    }
    return instr.aux == 0 ? imm : fmt::format("{} {}={}", imm, names.aux, instr.aux);
  }

  const Module& module_;
  const Body& body_;
  BlockId marked_block_;
  InstrId marked_instr_;
  Arena arena_;
  SideTable<BlockId, u32> block_numbers_;
  SideTable<ValueId, u32> value_numbers_;
  u32 value_count_ = 0;
  std::vector<BlockId> blocks_;
  std::string out_;
};

}  // namespace
}  // namespace nx::text

namespace nx {

std::string print_body(const Module& module, const Body& body) { return print_marked_body(module, body, {}, {}); }

std::string print_marked_body(const Module& module, const Body& body, BlockId block, InstrId instr) {
  return text::BodyPrinter(module, body, block, instr).run();
}

}  // namespace nx
