// opt/legalize/expand_memory.cpp: copies and fills of small known size, and vector operations that go through memory.
#include "opt/legalize/expansions.h"

namespace nx::legal {
namespace {

constexpr u32 kMostCopyChunks = 8;  // all are in registers at once
constexpr u32 kMostFillChunks = 16;

struct Chunk {
  u32 offset = 0;
  TypeId type;
};

struct Chunks {
  std::array<Chunk, kMostFillChunks> items;
  u32 count = 0;
};

// Covers a constant size with at most `most` accesses, of which the last may overlap the one before.
std::optional<Chunks> chunks_for(const LegalBuilder& code, ValueId size_operand, u32 most) {
  const std::optional<i64> constant = code.body().integer_constant(size_operand);
  u32 widest = std::min(code.machine().legality.widest_unaligned_access, std::max(code.machine().vector_bytes, 8U));
  if (!constant || static_cast<u64>(*constant) > u64{most} * widest) return std::nullopt;
  const auto size = static_cast<u32>(*constant);
  // Wider registers have a cost of their own, which a small struct does not repay.
  if (size <= 64) widest = std::min(widest, 16U);
  widest = std::min(widest, std::bit_floor(size));

  Chunks chunks;
  for (u32 done = 0; done < size;) {
    const u32 bytes = std::min(widest, std::bit_ceil(size - done));
    const u32 offset = std::min(done, size - bytes);
    chunks.items[chunks.count++] = {offset, bytes > 8 ? vector_type(kI8, bytes) : integer_type(bytes)};
    done = offset + bytes;
  }
  return chunks;
}

ValueId repeated_byte(LegalBuilder& code, ValueId byte, TypeId type) {
  if (is_vector(type) || type == kI8) return code.splat(type, byte);
  return code.apply(Op::Mul, {code.resize(byte, type, false), ~u64{0} / 255});
}

struct PartialAccess {
  bool is_load;
  TypeId type;
  ValueId pointer;
  ValueId stored;
  ValueId count;
};

PartialAccess partial_access_of(const LegalBuilder& code, const Step& step) {
  const auto [pointer, second, third] = step.operands;
  if (step.op == Op::VLoadFirst) return {true, step.type, pointer, {}, second};
  return {false, code.type_of(second), pointer, second, third};
}

ValueId access_all_lanes(LegalBuilder& code, const PartialAccess& access, ValueId pointer) {
  if (access.is_load) return code.emit({Op::Load, access.type, {pointer}});
  return code.emit({Op::Store, kVoid, {pointer, access.stored}});
}

BlockId add_cold_block(Body& body) {
  const BlockId block = body.add_block();
  body[block].is_cold = true;
  return block;
}

// Leaves the builder in the block after the loop.
void copy_lanes_in_loop(LegalBuilder& code, TypeId lane, ValueId to, ValueId from, ValueId count) {
  Builder& plain = code.plain();
  const BlockId header = add_cold_block(code.body());
  const BlockId turn = add_cold_block(code.body());
  const BlockId after = add_cold_block(code.body());
  const ValueId index = code.body().add_param(header, kI64);
  plain.jump(header, std::array{code.constant(kI64, 0)});

  plain.move_to_end(header);
  plain.branch(code.apply(Op::LtS, {index, count}), turn, after);
  plain.move_to_end(turn);
  const ValueId value = code.emit({Op::Load, lane, {plain.element(from, index, size_of(lane))}});
  code.emit({Op::Store, kVoid, {plain.element(to, index, size_of(lane)), value}});
  plain.jump(header, std::array{code.apply(Op::Add, {index, 1})});
  plain.move_to_end(after);
}

ValueId access_through_slot(LegalBuilder& code, const PartialAccess& access) {
  const ValueId slot = code.spare_slot();
  code.emit({Op::Store, kVoid, {slot, access.is_load ? code.constant(access.type, 0) : access.stored}});
  copy_lanes_in_loop(code, bits_type(lane_type(access.type)), access.is_load ? slot : access.pointer,
                     access.is_load ? access.pointer : slot, access.count);
  return access.is_load ? access_all_lanes(code, access, slot) : ValueId();
}

}  // namespace

bool unroll_copy(LegalBuilder& code, const Step& step) {
  const auto [to, from, size] = step.operands;
  const std::optional<Chunks> chunks = chunks_for(code, size, kMostCopyChunks);
  if (!chunks) return false;
  std::array<ValueId, kMostCopyChunks> values;
  for (u32 i = 0; i < chunks->count; ++i) {
    values[i] = code.emit({Op::Load, chunks->items[i].type, {from}, chunks->items[i].offset});
  }
  for (u32 i = 0; i < chunks->count; ++i) code.emit({Op::Store, kVoid, {to, values[i]}, chunks->items[i].offset});
  return true;
}

bool unroll_fill(LegalBuilder& code, const Step& step) {
  const auto [to, byte, size] = step.operands;
  const std::optional<Chunks> chunks = chunks_for(code, size, kMostFillChunks);
  if (!chunks) return false;
  ValueId value;
  for (const Chunk& chunk : std::span(chunks->items).first(chunks->count)) {
    if (!value || code.type_of(value) != chunk.type) value = repeated_byte(code, byte, chunk.type);
    code.emit({Op::Store, kVoid, {to, value}, chunk.offset});
  }
  return true;
}

std::optional<ValueId> access_known_lanes(LegalBuilder& code, const Step& step) {
  const PartialAccess access = partial_access_of(code, step);
  const std::optional<i64> count = code.body().integer_constant(access.count);
  if (!count) return std::nullopt;
  if (*count >= lane_count(access.type)) return access_all_lanes(code, access, access.pointer);

  // Each piece is one lane of the vector seen as integers of that size.
  const u32 size = static_cast<u32>(std::max<i64>(*count, 0)) * size_of(lane_type(access.type));
  ValueId vector = access.is_load ? code.constant(access.type, 0) : access.stored;
  for (u32 done = 0; done < size;) {
    const u32 bytes = std::min(8U, std::bit_floor(size - done));
    const TypeId piece = integer_type(bytes);
    vector = code.bitcast(vector, vector_type(piece, size_of(access.type)));
    if (access.is_load) {
      vector = code.with_lane(vector, done / bytes, code.emit({Op::Load, piece, {access.pointer}, done}));
    } else {
      code.emit({Op::Store, kVoid, {access.pointer, code.lane(vector, done / bytes)}, done});
    }
    done += bytes;
  }
  return access.is_load ? code.bitcast(vector, access.type) : ValueId();
}

// All but the last turn of a strip-mined loop take every lane.
ValueId expand_partial_access(LegalBuilder& code, const Step& step) {
  const PartialAccess access = partial_access_of(code, step);
  Body& body = code.body();
  const ValueId is_full = code.apply(Op::GeS, {access.count, lane_count(access.type)});
  const BlockId rest = code.open_branches();
  const BlockId full = body.add_block();
  const BlockId partial = add_cold_block(body);
  body[full].is_cold = body[rest].is_cold;
  const ValueId result = access.is_load ? body.add_param(rest, access.type) : ValueId();
  code.plain().branch(is_full, full, partial);

  for (const BlockId block : {full, partial}) {
    code.plain().move_to_end(block);
    const ValueId value =
        block == full ? access_all_lanes(code, access, access.pointer) : access_through_slot(code, access);
    code.plain().jump(rest, {&value, access.is_load ? 1U : 0U});
  }
  code.close_branches();
  return result;
}

// The table is followed by a zero, which every larger index is clamped to.
ValueId expand_lookup(LegalBuilder& code, const Step& step) {
  constexpr u32 kEntries = 16;
  const ValueId slot = code.spare_slot();
  code.emit({Op::Store, kVoid, {slot, step.operands[0]}});
  code.emit({Op::Store, kVoid, {slot, code.constant(kI8, 0)}, kEntries});
  const ValueId indices = code.apply(Op::VMinU, {step.operands[1], kEntries});
  ValueId result = code.constant(step.type, 0);
  for (u32 number = 0; number < lane_count(step.type); ++number) {
    const ValueId index = code.resize(code.lane(indices, number), kI64, false);
    result = code.with_lane(result, number, code.emit({Op::Load, kI8, {code.plain().element(slot, index, 1)}}));
  }
  return result;
}

}  // namespace nx::legal
