// ir/builder.h: writes instructions at one place in a body, each with the current source location.
#pragma once

#include <initializer_list>

#include "ir/body.h"
#include "ir/module.h"
#include "ir/trap.h"

namespace nx {

class Builder {
 public:
  Builder(const Module& module, Body& body) : module_(module), body_(body) {}

  const Module& module() const { return module_; }
  Body& body() const { return body_; }
  BlockId block() const { return block_; }
  Location location() const { return location_; }

  // Empties the body, gives its entry block the function's parameters, and writes there.
  void start_function(FuncId function);
  void move_to_end(BlockId block) {
    block_ = block;
    before_ = {};
  }
  // Also takes over the instruction's location.
  void move_before(InstrId id);
  void set_location(Location location, InlineSiteId site = {}) {
    location_ = location;
    inline_site_ = site;
  }

  // Whether `emit` simplifies by the rule table. It starts off.
  void set_folding(bool folds) { folds_left_ = folds ? kDeepestFold : 0; }

  // Exactly this instruction.
  InstrId insert(const InstrSpec& spec);
  // A value equal to this instruction's result, or none if it has no result.
  ValueId emit(const InstrSpec& spec);
  ValueId emit(Op op, TypeId type, std::initializer_list<ValueId> operands, i64 imm = 0, u32 aux = 0) {
    return emit({op, type, {operands.begin(), operands.size()}, imm, aux});
  }

  ValueId constant(TypeId type, i64 value) { return body_.repeated_constant(type, static_cast<u64>(value)); }
  // These two have the type of their first operand.
  ValueId unary(Op op, ValueId a) { return emit(op, body_.type_of(a), {a}); }
  ValueId binary(Op op, ValueId a, ValueId b) { return emit(op, body_.type_of(a), {a, b}); }
  ValueId compare(Op op, ValueId a, ValueId b) {
    const TypeId type = body_.type_of(a);
    return emit(op, is_vector(type) ? mask_type(type) : kBool, {a, b});
  }
  ValueId select(ValueId condition, ValueId a, ValueId b) {
    return emit(Op::Select, body_.type_of(a), {condition, a, b});
  }
  // Extends or truncates an integer or bool, if its type is another.
  ValueId resize(ValueId value, TypeId type, bool is_signed);
  ValueId bitcast(ValueId value, TypeId type) {
    return body_.type_of(value) == type ? value : emit(Op::Bitcast, type, {value});
  }

  // In the entry block, wherever the builder is.
  ValueId stack_slot(u32 size, u32 alignment);
  ValueId offset(ValueId pointer, i64 bytes) { return bytes == 0 ? pointer : emit(Op::Gep, kPtr, {pointer}, bytes); }
  ValueId element(ValueId pointer, ValueId index, u32 scale, i64 bytes = 0) {
    return emit(Op::Gep, kPtr, {pointer, index}, bytes, scale);
  }
  ValueId load(TypeId type, ValueId pointer, i64 bytes = 0) { return emit(Op::Load, type, {pointer}, bytes); }
  void store(ValueId pointer, ValueId value, i64 bytes = 0) { emit(Op::Store, kVoid, {pointer, value}, bytes); }

  void check(ValueId condition, TrapReason reason) { emit(Op::Check, kVoid, {condition}, 0, static_cast<u32>(reason)); }
  // These two give the results.
  IdRange<ValueId> call(FuncId callee, std::span<const ValueId> arguments);
  IdRange<ValueId> call_indirect(SignatureId signature, std::span<const ValueId> pointer_and_arguments);

  void jump(BlockId to, std::span<const ValueId> arguments = {});
  void branch(ValueId condition, BlockId if_true, BlockId if_false);
  // The first successor is the default.
  void switch_on(ValueId value, std::span<const BlockId> successors, std::span<const SwitchCase> cases);
  void return_values(std::span<const ValueId> results) { insert({Op::Return, kVoid, results}); }

 private:
  // A rewrite emits its operands, which are folded in turn, to this depth.
  static constexpr u32 kDeepestFold = 6;

  const Module& module_;
  Body& body_;
  BlockId block_;
  InstrId before_;
  Location location_;
  InlineSiteId inline_site_;
  u32 folds_left_ = 0;
};

}  // namespace nx
