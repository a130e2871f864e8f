// ir/rules/fold_address.cpp: moves constant offsets outward, out of indices and inner `gep`s and into the access.
// In the canonical form a `gep` has an index or an offset but not both, so neighbouring elements and fields share one
// indexed `gep` and differ only in the `imm` of their loads and stores.
#include <cstring>

#include "ir/rules/fold.h"

namespace nx {
namespace {

// Every back end can encode an offset of this many bits, with room to add a vector's width.
constexpr u32 kOffsetBits = 31;

bool add_to_offset(i64& offset, i64 count, u32 scale = 1) {
  const i128 sum = offset + i128{count} * scale;
  if (sum != static_cast<i64>(sum) || !fits_signed(static_cast<i64>(sum), kOffsetBits)) return false;
  offset = static_cast<i64>(sum);
  return true;
}

void absorb_constant_gep(const Body& body, Expression& expression) {
  const Instr* gep = body.definition(expression.operands[0]);
  if (gep == nullptr || gep->op != Op::Gep || gep->operand_count != 1) return;
  if (add_to_offset(expression.imm, gep->imm)) expression.operands[0] = body.resolve(gep->inline_operands[0]);
}

void absorb_constant_index(const Body& body, Expression& gep) {
  ValueId& index = gep.operands[1];
  if (const Instr* sum = body.definition(index); sum != nullptr && sum->op == Op::Add) {
    const std::optional<i64> addend = body.integer_constant(body.resolve(sum->inline_operands[1]));
    if (addend && fits_signed(*addend, 16) && add_to_offset(gep.imm, *addend, gep.aux)) {
      index = body.resolve(sum->inline_operands[0]);
    }
  }
  const std::optional<i64> count = gep.aux == 0 ? 0 : body.integer_constant(index);
  if (count && add_to_offset(gep.imm, *count, gep.aux)) gep = {Op::Gep, kPtr, 1, {gep.operands[0]}, gep.imm};
}

ValueId fold_gep(Builder& builder, Expression& gep) {
  absorb_constant_gep(builder.body(), gep);
  if (gep.operand_count == 2) absorb_constant_index(builder.body(), gep);
  if (gep.operand_count == 1) return gep.imm == 0 ? gep.operands[0] : ValueId{};
  if (gep.imm != 0) gep = {Op::Gep, kPtr, 1, {builder.element(gep.operands[0], gep.operands[1], gep.aux)}, gep.imm};
  return {};
}

// A function's address is not folded: it would name a callee that the call graph does not have.
ValueId read_constant_global(const Module& module, Body& body, GlobalId id, i64 offset, TypeId type) {
  const Global& global = module.globals[id];
  const i64 end = offset + size_of(type);
  if (!global.is_constant || global.linkage == Linkage::Extern || offset < 0 || end > global.size) return {};
  const std::span<const DataAddress> addresses = module.addresses_in(id);
  const auto address = std::partition_point(addresses.begin(), addresses.end(), [&](const DataAddress& candidate) {
    return candidate.offset + size_of(kPtr) <= offset;
  });
  if (address != addresses.end() && address->offset < end) {
    const bool is_plain = type == kPtr && address->offset == offset && address->global && address->addend == 0;
    return is_plain ? body.address_of(address->global) : ValueId{};
  }

  std::array<u8, kLargestVectorBytes> bytes{};
  const std::span<const u8> data = module.bytes_of(id);
  for (i64 i = offset; i < std::min(end, std::ssize(data)); ++i) bytes[i - offset] = data[i];
  if (is_vector(type)) return body.vector_constant(type, bytes);
  u64 bits = 0;
  std::memcpy(&bits, bytes.data(), sizeof bits);
  return body.constant(type, bits);
}

}  // namespace

ValueId fold_address(Builder& builder, Expression& expression) {
  if (expression.op == Op::Gep) return fold_gep(builder, expression);
  Body& body = builder.body();
  absorb_constant_gep(body, expression);
  const Value& pointer = body[expression.operands[0]];
  if (expression.op != Op::Load || pointer.kind != ValueKind::Global) return {};
  return read_constant_global(builder.module(), body, GlobalId(static_cast<u32>(pointer.bits)), expression.imm,
                              expression.type);
}

}  // namespace nx
