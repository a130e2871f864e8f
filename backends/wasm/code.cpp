// backends/wasm/code.cpp: collects instructions, and merges those that one can replace.
#include "backends/wasm/code.h"

namespace nx::wasm {
namespace {

using enum Opcode;

struct OpcodePair {
  Opcode first;
  Opcode second;
};

// Floats have only one such pair, because of NaN.
constexpr OpcodePair kOpposites[] = {
    {I32Eq, I32Ne},   {I32LtS, I32GeS}, {I32LtU, I32GeU}, {I32GtS, I32LeS}, {I32GtU, I32LeU}, {I64Eq, I64Ne},
    {I64LtS, I64GeS}, {I64LtU, I64GeU}, {I64GtS, I64LeS}, {I64GtU, I64LeU}, {F32Eq, F32Ne},   {F64Eq, F64Ne},
};

struct Merger {
  Opcode first;
  Opcode second;
  Opcode both;
};

constexpr Merger kWideningLoads[] = {
    {I32Load8U, I32Extend8S, I32Load8S},     {I32Load16U, I32Extend16S, I32Load16S},
    {I32Load8U, I64ExtendI32U, I64Load8U},   {I32Load8S, I64ExtendI32S, I64Load8S},
    {I32Load16U, I64ExtendI32U, I64Load16U}, {I32Load16S, I64ExtendI32S, I64Load16S},
    {I32Load, I64ExtendI32U, I64Load32U},    {I32Load, I64ExtendI32S, I64Load32S},
    {I32Load8U, I8x16Splat, V128Load8Splat}, {I32Load16U, I16x8Splat, V128Load16Splat},
    {I32Load, I32x4Splat, V128Load32Splat},  {F32Load, F32x4Splat, V128Load32Splat},
    {I64Load, I64x2Splat, V128Load64Splat},  {F64Load, F64x2Splat, V128Load64Splat},
    {I64Load, I32WrapI64, I32Load},          {I64Load8U, I32WrapI64, I32Load8U},
    {I64Load16U, I32WrapI64, I32Load16U},    {I64Load32U, I32WrapI64, I32Load},
    {I64Load32S, I32WrapI64, I32Load},
};

}  // namespace

void Code::reset(std::span<const Param> params) {
  instructions_.clear();
  vectors_.clear();
  label_tables_.clear();
  relocations_.clear();
  locals_.clear();
  for (const Param& param : params) locals_.add(value_type(param.type));
  param_count_ = locals_.size();
  depth_ = 0;
}

void Code::add(Opcode opcode, u64 immediate) {
  if (instructions_.empty() || !merge(opcode, immediate)) instructions_.push_back({opcode, false, 0, immediate});
}

void Code::add(std::initializer_list<Opcode> opcodes) {
  for (const Opcode opcode : opcodes) add(opcode);
}

void Code::add_with_bytes(Opcode opcode, const VectorBytes& bytes) {
  add(opcode, vectors_.size());
  vectors_.push_back(bytes);
}

void Code::add_relocated(Opcode opcode, Relocation relocation) {
  instructions_.push_back({opcode, true, 0, relocations_.size()});
  relocations_.push_back(relocation);
}

void Code::add_address(SymbolRef symbol, i64 addend) {
  add_relocated(I32Const, {0, RelocationKind::WasmAddress, symbol, addend});
}

void Code::add_call(Opcode opcode, FuncId callee) {
  add_relocated(opcode, {0, RelocationKind::WasmFunction, {SymbolRef::Kind::Function, callee.index}});
}

void Code::add_indirect_call(Opcode opcode, SignatureId signature) {
  add_relocated(opcode, {0, RelocationKind::WasmType, {SymbolRef::Kind::Constants}, signature.index});
}

Label Code::open(Opcode opcode, ValueType result) {
  add(opcode, static_cast<u64>(result));
  return {depth_++};
}

void Code::close() {
  --depth_;
  if (ends_with(Else)) instructions_.pop_back();
  if (ends_with(Br) && ends_with(If, 2) && instructions_.back().immediate < depth_) {
    const u64 level = instructions_.back().immediate;
    instructions_.pop_back();
    instructions_.back() = {BrIf, false, 0, level};
  } else {
    add(End);
  }
}

bool Code::is_reachable() const {
  constexpr Opcode kLeaving[] = {Br, BrTable, Return, ReturnCall, ReturnCallIndirect, Unreachable};
  return instructions_.empty() ||
         std::count(std::begin(kLeaving), std::end(kLeaving), instructions_.back().opcode) == 0;
}

void Code::jump_by_table(std::span<const Label> labels) {
  instructions_.push_back({BrTable, false, static_cast<u32>(labels.size()), label_tables_.size()});
  label_tables_.insert(label_tables_.end(), labels.begin(), labels.end());
}

bool Code::ends_with(Opcode opcode, size_t distance) const {
  if (instructions_.size() < distance) return false;
  const Instruction& instruction = instructions_[instructions_.size() - distance];
  return instruction.opcode == opcode && !instruction.is_relocated;
}

bool Code::ends_with_mask(u64 mask) const {
  return ends_with(I32And) && ends_with(I32Const, 2) && instructions_[instructions_.size() - 2].immediate == mask;
}

// Whether the new instruction has become part of those before it.
bool Code::merge(Opcode opcode, u64 immediate) {
  Instruction& last = instructions_.back();
  switch (opcode) {
    case LocalGet:
      if (last.opcode != LocalSet || last.immediate != immediate) return false;
      last.opcode = LocalTee;
      return true;
    case Else:
      if (last.opcode != If) return false;
      instructions_.pop_back();
      add(I32Eqz);
      add(If, static_cast<u64>(ValueType::None));
      return true;
    case If:
    case BrIf:
      if (ends_with(I32Eqz) && ends_with(I32Eqz, 2)) instructions_.resize(instructions_.size() - 2);
      return false;
    case I32Eq:
    case I64Eq:
      if (!ends_with(opcode == I32Eq ? I32Const : I64Const) || last.immediate != 0) return false;
      last.opcode = opcode == I32Eq ? I32Eqz : I64Eqz;
      return true;
    case I64ExtendI32U:
      if (!ends_with(I32Const)) return merge_extension(opcode);
      last = {I64Const, false, 0, zero_extend(last.immediate, 32)};
      return true;
    case I32Eqz: return merge_negation();
    case I32Store:
    case I32Store8:
    case I32Store16: return merge_store(opcode, immediate);
    default: return merge_extension(opcode);
  }
}

bool Code::merge_negation() {
  Opcode& last = instructions_.back().opcode;
  for (const auto [first, second] : kOpposites) {
    if (last != first && last != second) continue;
    last = last == first ? second : first;
    return true;
  }
  return false;
}

bool Code::merge_extension(Opcode opcode) {
  if (opcode == I32WrapI64 && (ends_with(I64ExtendI32S) || ends_with(I64ExtendI32U))) {
    instructions_.pop_back();
    return true;
  }
  if (opcode == I32WrapI64 && ends_with(I64Const)) {
    instructions_.back() = {I32Const, false, 0, static_cast<u64>(sign_extend(instructions_.back().immediate, 32))};
    return true;
  }
  if ((opcode == I32Extend8S && ends_with_mask(0xFF)) || (opcode == I32Extend16S && ends_with_mask(0xFFFF))) {
    instructions_.resize(instructions_.size() - 2);
  }
  Opcode& last = instructions_.back().opcode;
  if (opcode_info(last).immediate != Immediate::Access) return false;
  for (const Merger& merger : kWideningLoads) {
    if (merger.first != last || merger.second != opcode) continue;
    last = merger.both;
    return true;
  }
  return false;
}

// A store drops the upper bits by itself.
bool Code::merge_store(Opcode opcode, u64 offset) {
  if (opcode != I32Store && ends_with_mask(opcode == I32Store8 ? 0xFF : 0xFFFF)) {
    instructions_.resize(instructions_.size() - 2);
  }
  if (!ends_with(I32WrapI64)) return false;
  instructions_.back() = {opcode == I32Store    ? I64Store32
                          : opcode == I32Store8 ? I64Store8
                                                : I64Store16,
                          false, 0, offset};
  return true;
}

}  // namespace nx::wasm
