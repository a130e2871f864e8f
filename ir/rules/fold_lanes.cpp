// ir/rules/fold_lanes.cpp: finds the shuffles among look-ups and among vectors that are put together lane by lane.
#include <algorithm>

#include "ir/rules/fold.h"

namespace nx {
namespace {

using ShuffleList = std::array<u8, kLargestVectorBytes>;

ValueId emit_shuffle(Builder& builder, TypeId type, ValueId a, ValueId b, const ShuffleList& numbers) {
  return builder.emit(Op::VShuffle, type,
                      {a, b, builder.body().vector_constant(vector_type(kI8, kLargestVectorBytes), numbers)});
}

// x86-64 looks up within each 16 bytes, so a wider register needs the table twice. As a value, that copy is shared.
ValueId fold_lookup(Builder& builder, const Expression& lookup) {
  Body& body = builder.body();
  const Target target = builder.module().target_of(body.function());
  if (target.arch != Arch::X86 || !body.is_constant(lookup.operands[1])) return {};
  const u32 width = std::min(size_of(lookup.type), vector_register_bytes(target));
  const TypeId type = vector_type(kI8, width);
  ShuffleList twice{};
  ShuffleList numbers{};
  for (u32 i = 0; i < size_of(lookup.type); ++i) {
    const u8 index = body.vector_bytes(lookup.operands[1])[i];
    twice[i] = i < width ? i % 16 : 0;
    numbers[i] = static_cast<u8>(index < 16 ? i % width / 16 * 16 + index : width);
  }
  const ValueId table =
      emit_shuffle(builder, type, lookup.operands[0], builder.constant(vector_type(kI8, 16), 0), twice);
  return emit_shuffle(builder, lookup.type, table, builder.constant(type, 0), numbers);
}

// The scalar in each lane, if a chain of insertions says so for all.
bool find_inserted(const Body& body, const Expression& insert, std::span<ValueId> lanes) {
  lanes[insert.imm] = insert.operands[1];
  const Instr* source = body.definition(insert.operands[0]);
  for (size_t length = 1; length < lanes.size() && source != nullptr && source->op == Op::VInsert; ++length) {
    if (!lanes[source->imm]) lanes[source->imm] = body.resolve(source->inline_operands[1]);
    source = body.definition(body.resolve(source->inline_operands[0]));
  }
  if (source != nullptr && source->op == Op::VSplat) {
    std::replace(lanes.begin(), lanes.end(), ValueId(), body.resolve(source->inline_operands[0]));
  }
  return std::find(lanes.begin(), lanes.end(), ValueId()) == lanes.end();
}

ValueId fold_insertions(Builder& builder, const Expression& insert) {
  const Body& body = builder.body();
  const u32 count = lane_count(insert.type);
  std::array<ValueId, kLargestVectorBytes> lanes;
  if (insert.imm != count - 1 || !find_inserted(body, insert, std::span(lanes).first(count))) return {};
  std::array<ValueId, 2> sources;
  ShuffleList numbers{};
  for (u32 i = 0; i < count; ++i) {
    const Instr* extract = body.definition(lanes[i]);
    if (extract == nullptr || extract->op != Op::VExtract) return {};
    const ValueId source = body.resolve(extract->inline_operands[0]);
    const u32 side = !sources[0] || sources[0] == source ? 0 : 1;
    if (!sources[side]) sources[side] = source;
    if (sources[side] != source || body.type_of(source) != body.type_of(sources[0])) return {};
    numbers[i] = static_cast<u8>(side * lane_count(body.type_of(source)) + extract->imm);
  }
  return emit_shuffle(builder, insert.type, sources[0], sources[sources[1] ? 1 : 0], numbers);
}

ValueId fold_shuffle(const Body& body, const Expression& shuffle) {
  const std::span<const u8> numbers = body.vector_bytes(shuffle.operands[2]);
  const u32 count = lane_count(shuffle.type);
  if (body.type_of(shuffle.operands[0]) != shuffle.type) return {};
  const u32 side = numbers[0] / count;
  for (u32 i = 0; i < count; ++i) {
    if (numbers[i] != side * count + i) return {};
  }
  return shuffle.operands[side];
}

}  // namespace

ValueId fold_lanes(Builder& builder, const Expression& expression) {
  switch (expression.op) {
    case Op::VLookup: return fold_lookup(builder, expression);
    case Op::VInsert: return fold_insertions(builder, expression);
    case Op::VShuffle: return fold_shuffle(builder.body(), expression);
    default: return {};
  }
}

}  // namespace nx
