// frontend/lower/kernels.cpp: both ends of `launch`, and the GPU intrinsics that are more than one instruction.
#include "frontend/lower/body_lowerer.h"
#include "frontend/lower/repack.h"
#include "ir/op_info.h"

namespace nx::front::lowering {
namespace {

constexpr u32 kWordBytes = 4;

constexpr std::array<Part, kMostParts> kWords = [] {
  std::array<Part, kMostParts> words;
  for (u32 i = 0; i < words.size(); ++i) words[i] = {kWordBytes * i, kI32};
  return words;
}();

}  // namespace

void BodyLowerer::receive_kernel_parameters() {
  const ArgumentBlock block = argument_block(types_, instance_->type);
  result_pointer_ = {};
  u32 position = 0;
  u32 next_slice = 1;
  for (const Field& field : block.fields)
    declare_local(LocalId(position++), receive_kernel_argument(field, next_slice));
}

Operand BodyLowerer::receive_kernel_argument(const Field& field, u32& next_slice) {
  const ValueId arguments = body().params(kEntryBlock)[0];
  if (types_.kind(field.type) != SourceTypeKind::Slice) return read({field.type, {}, {arguments, field.offset}});
  const ValueId elements = body().params(kEntryBlock)[next_slice++];
  body()[elements].space = AddressSpace::Global;
  return {elements, builder_->load(kI64, arguments, field.offset + kSliceLenOffset)};
}

void BodyLowerer::lower_launch(NodeId node) {
  const Instance& kernel = program_.instances[facts(node).instance()];
  const std::span<const NodeId> nodes = tree().arguments(node);
  const Operand blocks = block_counts(nodes[1]);
  const ArgumentBlock block = argument_block(types_, kernel.type);
  const Place arguments{{}, {}, {allocate_slot(block.size, block.alignment)}};
  fill_bytes(arguments.address, builder_->constant(kI8, 0), block.size);
  for (size_t i = 0; i < block.fields.size(); ++i) evaluate_into(field_of(arguments, block.fields[i]), nodes[2 + i]);

  locate(tree().called_name(node));
  const ValueId site = body().constant(kI64, trap_site(builder_->location(), TrapReason::Kernel));
  call_runtime(RuntimeFunction::LaunchKernel,
               {Operand(word(kernel.kernel_number)), Operand(blocks[0]), Operand(blocks[1]), Operand(blocks[2]),
                Operand(arguments.address.pointer), Operand(site)});
}

Operand BodyLowerer::block_counts(NodeId node) {
  Operand counts;
  if (types_.kind(type_of(node)) == SourceTypeKind::Array) {
    const Elements list = elements_of(node);
    for (u32 axis = 0; axis < types_[type_of(node)].count; ++axis) {
      counts.push(widen(read(element_at(list, word(axis)))[0], list.type));
    }
  } else {
    counts.push(index_value(node));
  }
  while (counts.count < 3) counts.push(word(1));
  return counts;
}

Operand BodyLowerer::lower_gpu_intrinsic(NodeId node) {
  const Op op = static_cast<Op>(facts(node).position());
  const OpInfo& info = op_info(op);
  std::span<const NodeId> nodes = tree().arguments(node);
  Operand operands;
  if (info.operands[0].is_written && types_.kind(type_of(nodes[0])) == SourceTypeKind::Slice) {
    const Operand slice = evaluate(nodes[0]);
    const ValueId index = index_value(nodes[1]);
    locate(tree().called_name(node));
    check_bounds(Op::LtU, index, slice[1], TrapReason::Index);
    operands.push(pointer_to(element_at({facts(node).type, {slice[0]}}, index).address));
    nodes = nodes.subspan(2);
  }

  const bool moves_words = has_effect(op, effects::kConvergent) && (info.types & types::kBool) != 0;
  Argument moved;
  u32 position = 0;
  for (const NodeId argument : nodes) {
    const Operand value = evaluate(argument);
    if (moves_words && info.operands[operands.count].pattern == Pattern::T) {
      moved = {type_of(argument), value};
      position = operands.count;
    }
    operands.push(value[0]);
  }
  locate(tree().called_name(node));
  if (moves_words) return by_word(op, operands, position, moved);
  const ValueId result = builder_->emit({op, shapes_.value_type(facts(node).type), operands.values()});
  if (op == Op::GpuExit) {
    builder_->insert({Op::Unreachable});
    is_reachable_ = false;
  }
  return result ? Operand(result) : Operand();
}

// Shuffles or matches each 32-bit word of a value, as the operand at `position`. Lanes match where all words do.
Operand BodyLowerer::by_word(Op op, Operand operands, u32 position, const Argument& moved) {
  const bool is_match = op_info(op).result != Pattern::T;
  const u32 word_count = (types_[moved.type].size + kWordBytes - 1) / kWordBytes;
  const auto apply = [&](ValueId bits) {
    operands.items[position] = bits;
    return builder_->emit({op, is_match ? kI64 : kI32, operands.values()});
  };
  if (!shapes_.is_split(moved.type) || word_count > kMostParts) {
    const Place copy{moved.type, {}, {allocate_slot(kWordBytes * word_count, kWordBytes)}};
    write(copy, moved.value);
    for (i64 offset = 0; offset < i64{kWordBytes} * word_count; offset += kWordBytes) {
      builder_->store(copy.address.pointer, apply(builder_->load(kI32, copy.address.pointer, offset)), offset);
    }
    return read(copy);
  }
  const std::span<const Part> parts = shapes_.parts(moved.type);
  const std::span<const Part> words(kWords.data(), word_count);
  Operand results = repack(*builder_, parts, moved.value, words);
  for (u32 i = 0; i < word_count; ++i) results.items[i] = apply(results[i]);
  if (!is_match) return repack(*builder_, words, results, parts);
  return Operand(word_count == 1 ? results[0] : builder_->binary(Op::And, results[0], results[1]));
}

}  // namespace nx::front::lowering
