// ir/rules/fold.cpp: constants first, then the laws of the opcode table, then the rules, until nothing applies.
// After LuaJIT's fold engine.
#include "ir/rules/fold.h"

#include <bit>
#include <cstring>

#include "ir/eval/eval.h"
#include "ir/op_info.h"
#include "ir/rules/match.h"

namespace nx {
namespace {

constexpr u32 kMostRewrites = 8;

bool is_function_of_operands(const OpInfo& info) { return (info.effects & ~effects::kPartial) == 0; }

Op shape_of(const Body& body, ValueId id) {
  const Value& value = body[id];
  if (value.kind == ValueKind::Instr) return body[value.instr].op;
  return value.kind == ValueKind::ConstInt || value.kind == ValueKind::ConstFloat ? kConstantShape : kOtherShape;
}

ValueId fold_vector_constants(Body& body, const Expression& expression) {
  std::array<Datum, Expression::kMostOperands> operands;
  for (u32 i = 0; i < expression.operand_count; ++i) {
    const Value& value = body[expression.operands[i]];
    operands[i] = {value.type, {value.bits}};
    if (value.kind != ValueKind::ConstVector) continue;
    std::memcpy(operands[i].words.data(), body.vector_bytes(expression.operands[i]).data(), size_of(value.type));
  }
  const Datum result =
      evaluate(expression.op, expression.type, {operands.data(), expression.operand_count}, expression.imm);
  if (!is_vector(expression.type)) return body.constant(expression.type, result.words[0]);
  return body.vector_constant(expression.type, std::bit_cast<std::array<u8, kLargestVectorBytes>>(result.words));
}

bool is_identity(const Body& body, ValueId id, Identity identity) {
  const Value& value = body[id];
  const u64 bits = identity == Identity::Zero ? 0 : identity == Identity::One ? 1 : ~u64{0};
  if (value.kind == ValueKind::ConstInt) return value.bits == canonical_bits(value.type, bits);
  if (value.kind != ValueKind::ConstVector) return false;
  const std::span<const u8> bytes = body.vector_bytes(id);
  const u32 lane_size = size_of(lane_type(value.type));
  for (u32 i = 0; i < bytes.size(); ++i) {
    if (bytes[i] != static_cast<u8>(bits >> (8 * (i % lane_size)))) return false;
  }
  return true;
}

ValueId apply_laws(const Body& body, const Laws& laws, Expression& expression) {
  auto& [first, second, third] = expression.operands;
  if (laws.commutative && body.is_constant(first) && !body.is_constant(second)) std::swap(first, second);
  if (laws.identity != Identity::None && is_identity(body, second, laws.identity)) return first;

  const Instr* inner = body.definition(first);
  if (inner == nullptr) return {};
  const Laws& inner_laws = op_info(inner->op).laws;
  if (inner_laws.inverse != expression.op && !(laws.involution && inner->op == expression.op)) return {};
  const ValueId a = body.resolve(inner->inline_operands[0]);
  if (expression.operand_count == 1) return a;
  const ValueId b = body.resolve(inner->inline_operands[1]);
  return b == second ? a : inner_laws.commutative && a == second ? b : ValueId{};
}

// What the rules cannot say, since it depends on a lane number, on a type's kind or on the target.
ValueId fold_reinterpretation(const Builder& builder, Expression& expression) {
  const Body& body = builder.body();
  const Instr* inner = body.definition(expression.operands[0]);
  if (inner == nullptr) return {};
  const auto inner_operand = [&](u32 position) { return body.resolve(inner->inline_operands[position]); };
  if (expression.op == Op::Bitcast && inner->op == Op::Bitcast) {
    expression.operands[0] = inner_operand(0);
    if (body.type_of(expression.operands[0]) == expression.type) return expression.operands[0];
  } else if (expression.op == Op::VExtract) {
    if (inner->op == Op::VSplat) return inner_operand(0);
    if (inner->op == Op::VInsert && inner->imm == expression.imm) return inner_operand(1);
  } else if (expression.op == Op::PtrToInt && inner->op == Op::IntToPtr) {
    if (builder.module().target.arch != Arch::Wasm) return inner_operand(0);
  }
  return {};
}

}  // namespace

ValueId fold_constants(Body& body, const Expression& expression) {
  std::array<u64, Expression::kMostOperands> bits{};
  bool has_vector = is_vector(expression.type);
  for (u32 i = 0; i < expression.operand_count; ++i) {
    const Value& value = body[expression.operands[i]];
    has_vector |= value.kind == ValueKind::ConstVector;
    if (value.kind != ValueKind::ConstInt && value.kind != ValueKind::ConstFloat &&
        value.kind != ValueKind::ConstVector)
      return {};
    bits[i] = value.bits;
  }
  const OpInfo& info = op_info(expression.op);
  if (!is_function_of_operands(info) || info.family == Family::Memory) return {};
  if (info.effects != 0 && (has_vector || bits[1] == 0)) return {};
  if (has_vector || info.family == Family::Vector) return fold_vector_constants(body, expression);
  const TypeId operand_type = body.type_of(expression.operands[expression.op == Op::Select ? 1 : 0]);
  return body.constant(expression.type,
                       evaluate_scalar(expression.op, expression.type, operand_type, bits[0], bits[1], bits[2]));
}

ValueId fold(Builder& builder, Expression& expression) {
  if (expression.op == Op::Gep || expression.op == Op::Load || expression.op == Op::Store) {
    return fold_address(builder, expression);
  }
  if (expression.operand_count == 0 || !is_function_of_operands(op_info(expression.op))) return {};

  Body& body = builder.body();
  const RuleTable& table = rule_table();
  for (u32 rewrites = 0; rewrites < kMostRewrites; ++rewrites) {
    if (body.is_constant(expression.operands[0])) {
      if (const ValueId value = fold_constants(body, expression)) return value;
    }
    if (const ValueId value = apply_laws(body, op_info(expression.op).laws, expression)) return value;
    const std::span<const Rule> rules = table.rules_for(expression.op);
    if (rules.empty()) {
      const ValueId value = fold_reinterpretation(builder, expression);
      return value ? value : fold_lanes(builder, expression);
    }

    const Op second = expression.operand_count > 1 ? shape_of(body, expression.operands[1]) : kOtherShape;
    u64 candidates = table.candidates(expression.op, shape_of(body, expression.operands[0]), second);
    RuleMatch match(table, body, expression.type);
    while (candidates != 0 && !match.fits(rules[std::countr_zero(candidates)], expression))
      candidates &= candidates - 1;
    if (candidates == 0) break;
    if (const ValueId value = match.rewrite(rules[std::countr_zero(candidates)], builder, expression)) return value;
  }
  return {};
}

}  // namespace nx
