// ir/verify_instruction.cpp: the rules of one instruction. Its row decides most; the rest is what the row's text says.
#include <fmt/core.h>

#include <bit>

#include "ir/op_info.h"
#include "ir/trap.h"
#include "ir/verify.h"

namespace nx {
namespace {

constexpr i64 kLargestStackSlot = 0x7FFF'FFFF;
constexpr u32 kMostSyscallOperands = 7;
constexpr i64 kCsrCount = 4096;

// Each check gives false once it has said what is wrong.
class InstructionVerifier {
 public:
  InstructionVerifier(const Module& module, const Body& body, InstrId id)
      : module_(module), body_(body), id_(id), instr_(body[id]), info_(op_info(instr_.op)) {}

  std::string run() && {
    const bool is_sound = check_target() && check_row() && check_opcode() && check_successors();
    return is_sound ? "" : fmt::format("`{}` {}", info_.mnemonic, flaw_);
  }

 private:
  template <typename... Arguments>
  bool require(bool holds, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    if (!holds) flaw_ = fmt::vformat(format, fmt::make_format_args(arguments...));
    return holds;
  }

  const Value& operand(u32 position) const { return body_[body_.resolve(body_.operand(id_, position))]; }
  bool is_call() const { return instr_.op == Op::Call || instr_.op == Op::CallIndirect; }
  const Signature& own_signature() const { return module_.signature_of(body_.function()); }

  bool expect_operand(u32 position, TypeId type) {
    const TypeId found = operand(position).type;
    return require(found == type, "needs {} as operand {}, not {}", type_name(type), position + 1, type_name(found));
  }

  bool expect_count(size_t least, size_t most) {
    const u32 count = instr_.operand_count;
    return require(count >= least && count <= most, "needs {} operands, not {}", count < least ? least : most, count);
  }

  // The operands from `first` on have the types of `items`, and no others follow unless `allows_more`.
  template <typename Items, typename TypeOf>
  bool expect_operands(u32 first, const Items& items, TypeOf type_of, bool allows_more = false) {
    if (!expect_count(first + items.size(), allows_more ? ~size_t{0} : first + items.size())) return false;
    return std::all_of(items.begin(), items.end(),
                       [&](const auto& item) { return expect_operand(first++, type_of(item)); });
  }

  bool check_target() {
    return require(is_available(instr_.op, module_.target_of(body_.function())),
                   "is not offered by {} with this function's features", target_name(module_.target));
  }

  // The row's type variable T, or void where the instruction does not show it.
  TypeId type_variable() const {
    for (u32 i = 0; i < std::min<size_t>(instr_.operand_count, info_.operands.size()); ++i) {
      if (info_.operands[i].pattern == Pattern::T) return operand(i).type;
    }
    return info_.result == Pattern::T ? instr_.type : kVoid;
  }

  bool check_row() {
    const auto is_operand = [](const OperandInfo& item) {
      return item.pattern != Pattern::None && item.pattern != Pattern::Immediate;
    };
    const size_t listed = std::count_if(info_.operands.begin(), info_.operands.end(), is_operand);
    if (!expect_count(listed, info_.is_variadic ? ~size_t{0} : listed)) return false;

    const TypeId t = type_variable();
    const TypeId r = instr_.type;
    const bool shows_t = info_.types != 0 && instr_.op != Op::VSetVl;
    if (!require(!shows_t || type_set_has(info_.types, t), "does not work on {}", type_name(t))) return false;
    const bool allows_r =
        info_.result_types == 0 || (type_set_has(info_.result_types, r) && relation_holds(info_.relation, t, r));
    if (!require(allows_r, "cannot make {} from {}", type_name(r), type_name(t))) return false;

    u32 position = 0;
    for (const OperandInfo& item : info_.operands) {
      if (is_operand(item) && !expect_operand(position++, pattern_type(item.pattern, t, r))) return false;
    }
    if (is_call()) return true;
    const TypeId result = pattern_type(info_.result, t, r);
    return require(r == result && instr_.result_count == (info_.result == Pattern::None ? 0 : 1),
                   "gives {}, and nothing else", type_name(result));
  }

  bool check_opcode() {
    switch (instr_.op) {
      case Op::Alloca: return check_stack_slot();
      case Op::Gep: return expect_count(1, 2) && (instr_.operand_count == 1 || expect_operand(1, kI64));
      case Op::Return: return expect_operands(0, own_signature().results, [](TypeId type) { return type; });
      case Op::Switch: return check_cases();
      case Op::Call:
        return require(instr_.aux < module_.functions.size(), "names no function") &&
               check_call(module_.signature_of(FuncId(instr_.aux)), 0);
      case Op::CallIndirect:
        return require(instr_.aux < module_.signatures.size(), "names no signature") &&
               check_call(module_.signatures[SignatureId(instr_.aux)], 1);
      case Op::TailCall: return check_arguments(own_signature(), 1);
      case Op::Check: return check_reason();
      case Op::Trap:
        return check_reason() && (instr_.operand_count == 0 ||
                                  (expect_count(2, 2) && expect_operand(0, kPtr) && expect_operand(1, kI64)));
      case Op::Syscall: return check_syscall();
      case Op::CsrRead:
      case Op::CsrWrite: return check_immediate(0, kCsrCount - 1);
      case Op::VExtract:
      case Op::VInsert: return check_immediate(0, lane_count(operand(0).type) - 1);
      case Op::VSetVl: return check_immediate(1, kLargestVectorBytes);
      case Op::VShuffle: return check_lane_numbers();
      default: return true;
    }
  }

  bool check_immediate(i64 low, i64 high) {
    return require(instr_.imm >= low && instr_.imm <= high, "takes a number from {} to {}, not {}", low, high,
                   instr_.imm);
  }

  bool check_reason() { return require(instr_.aux < std::size(kTrapReasonNames), "has no reason"); }

  bool check_stack_slot() {
    return require(instr_.block == kEntryBlock, "stands outside the entry block") &&
           require(std::has_single_bit(instr_.aux), "needs a power of two as its alignment") &&
           check_immediate(0, kLargestStackSlot);
  }

  bool check_syscall() {
    for (u32 i = 1; i < instr_.operand_count; ++i) {
      if (!expect_operand(i, kI64)) return false;
    }
    return expect_count(1, kMostSyscallOperands);
  }

  bool check_arguments(const Signature& signature, u32 first) {
    return expect_operands(
        first, signature.params, [](const Param& param) { return param.type; }, signature.is_variadic);
  }

  bool check_call(const Signature& signature, u32 first) {
    bool results_match = instr_.result_count == signature.results.size();
    for (u32 i = 0; results_match && i < instr_.result_count; ++i) {
      results_match = body_.type_of(body_.results(id_)[i]) == signature.results[i];
    }
    return check_arguments(signature, first) && require(results_match, "does not have its callee's results");
  }

  bool check_lane_numbers() {
    if (!require(operand(2).kind == ValueKind::ConstVector, "needs constant lane numbers")) return false;
    const std::span<const u8> numbers =
        body_.vector_bytes(body_.resolve(body_.operand(id_, 2))).first(lane_count(instr_.type));
    const u32 highest = *std::max_element(numbers.begin(), numbers.end());
    return require(highest < 2 * lane_count(operand(0).type), "picks lane {}, which its operands lack", highest);
  }

  bool check_cases() {
    const u32 width = bit_width(operand(0).type);
    const SwitchCase* previous = nullptr;
    for (const SwitchCase& item : body_.cases(instr_.block)) {
      const bool is_sound =
          require(fits_signed(item.low, width) && fits_signed(item.high, width),
                  "has a case outside its operand's type") &&
          require(item.low <= item.high && (previous == nullptr || previous->high < item.low),
                  "has cases that overlap or are out of order") &&
          require(item.successor < body_.successors(instr_.block).size(), "has a case without a successor");
      if (!is_sound) return false;
      previous = &item;
    }
    return true;
  }

  bool check_successors() {
    if (!is_terminator(instr_.op)) return true;
    const std::span<const BlockId> successors = body_.successors(instr_.block);
    const size_t count = instr_.op == Op::Switch   ? std::max<size_t>(successors.size(), 1)
                         : instr_.op == Op::BrCond ? 2
                         : instr_.op == Op::Br     ? 1
                                                   : 0;
    if (!require(successors.size() == count, "needs {} successors, not {}", count, successors.size())) return false;
    if (instr_.op == Op::Br) {
      return expect_operands(0, body_.params(successors[0]), [&](ValueId param) { return body_.type_of(param); });
    }
    const auto has_params = [&](BlockId block) { return !body_.params(block).empty(); };
    return require(std::none_of(successors.begin(), successors.end(), has_params),
                   "cannot enter a block that has parameters");
  }

  const Module& module_;
  const Body& body_;
  InstrId id_;
  const Instr& instr_;
  const OpInfo& info_;
  std::string flaw_;
};

}  // namespace

std::string instruction_flaw(const Module& module, const Body& body, InstrId id) {
  return InstructionVerifier(module, body, id).run();
}

}  // namespace nx
