// frontend/lower/memory.cpp: temporaries, and reading, writing, copying and filling places.
#include "frontend/lower/body_lowerer.h"

namespace nx::front::lowering {
namespace {

// Blocks share slots of this size and above. Smaller ones stay apart, where the optimizer can keep them in registers.
constexpr u32 kSmallestSharedSlot = 256;
// Only the slots that were freed last are searched, so that the search is never long.
constexpr size_t kFreeSlotsSearched = 16;
constexpr u32 kMostUnrolledStores = 16;

}  // namespace

// A stack slot, until the end of the statement. `keep_slots` makes it last to the end of the innermost block.
Place BodyLowerer::temporary(SourceTypeId type) {
  return {type, {}, {allocate_slot(types_[type].size, types_[type].alignment)}, true};
}

// Somewhere to write a value to: variables if the type is split.
Place BodyLowerer::fresh(SourceTypeId type) {
  if (!shapes_.is_split(type)) return temporary(type);
  Operand unset;
  unset.count = static_cast<u32>(shapes_.parts(type).size());
  return hold(type, unset);
}

Place BodyLowerer::hold(SourceTypeId type, const Operand& value) {
  if (shapes_.is_split(type)) return {type, variables_.declare(value), {}, true};
  return {type, {}, {value[0]}, true};
}

// A copy, if the original is in variables.
Place BodyLowerer::in_memory(const Place& original) {
  if (original.is_in_memory()) return original;
  const Place copy = temporary(original.type);
  write(copy, read(original));
  return copy;
}

Place BodyLowerer::copy_of(const Place& original) {
  if (shapes_.is_split(original.type)) return hold(original.type, read(original));
  const Place copy = temporary(original.type);
  copy_bytes(copy.address, original.address, types_[original.type].size);
  return copy;
}

// A copy, if the original is not split and might change before it is used.
Place BodyLowerer::stable(const Place& original) {
  return original.is_stable || shapes_.is_split(original.type) ? original : copy_of(original);
}

ValueId BodyLowerer::allocate_slot(u32 size, u32 alignment) {
  if (size < kSmallestSharedSlot) return builder_->stack_slot(size, alignment);
  const size_t searched = std::min(free_slots_.size(), kFreeSlotsSearched);
  const auto free = std::find_if(free_slots_.end() - static_cast<std::ptrdiff_t>(searched), free_slots_.end(),
                                 [&](const Slot& slot) { return slot.size == size && slot.alignment >= alignment; });
  if (free == free_slots_.end()) {
    used_slots_.push_back({builder_->stack_slot(size, alignment), size, alignment});
  } else {
    used_slots_.push_back(*free);
    free_slots_.erase(free);
  }
  return used_slots_.back().address;
}

void BodyLowerer::release_slots(size_t down_to) {
  for (; used_slots_.size() > down_to; used_slots_.pop_back()) free_slots_.push_back(used_slots_.back());
}

Operand BodyLowerer::load_parts(std::span<const Part> parts, Address address) {
  Operand value;
  for (const Part part : parts) value.push(builder_->load(part.type, address.pointer, address.offset + part.offset));
  return value;
}

void BodyLowerer::store_parts(std::span<const Part> parts, Address address, const Operand& value) {
  for (u32 i = 0; i < parts.size(); ++i) builder_->store(address.pointer, value[i], address.offset + parts[i].offset);
}

// What is not split is not copied: the operand points at the place.
Operand BodyLowerer::read(const Place& from) {
  if (!shapes_.is_split(from.type)) return Operand(pointer_to(from.address));
  const std::span<const Part> parts = shapes_.parts(from.type);
  if (from.is_in_memory()) return load_parts(parts, from.address);
  Operand value;
  for (u32 i = 0; i < parts.size(); ++i) value.push(variables_[from.variable(i)]);
  return value;
}

void BodyLowerer::write(const Place& to, const Operand& value) {
  if (!shapes_.is_split(to.type)) return copy_bytes(to.address, {value[0]}, types_[to.type].size);
  if (to.is_in_memory()) return store_parts(shapes_.parts(to.type), to.address, value);
  for (u32 i = 0; i < value.count; ++i) variables_.assign(to.variable(i), value[i]);
}

void BodyLowerer::copy_bytes(Address to, Address from, u32 size) {
  if (size != 0) builder_->emit(Op::MemoryCopy, kVoid, {pointer_to(to), pointer_to(from), word(size)});
}

void BodyLowerer::fill_bytes(Address to, ValueId byte, u32 size) {
  if (size != 0) builder_->emit(Op::MemoryFill, kVoid, {pointer_to(to), byte, word(size)});
}

Operand BodyLowerer::zero_operand(SourceTypeId type) {
  Operand value;
  for (const Part part : shapes_.parts(type)) value.push(builder_->constant(part.type, 0));
  return value;
}

void BodyLowerer::write_zero(const Place& to) {
  u32 covered = 0;
  for (const Part part : shapes_.parts(to.type)) covered += size_of(part.type);
  const bool has_gaps = covered < types_[to.type].size;
  if (!shapes_.is_split(to.type) || (to.is_in_memory() && has_gaps)) {
    return fill_bytes(to.address, builder_->constant(kI8, 0), types_[to.type].size);
  }
  write(to, zero_operand(to.type));
}

void BodyLowerer::write_repeated(const Place& array, const Operand& element) {
  const SourceType& type = types_[array.type];
  const Elements elements{type.element, array.address};
  if (type.size == 0) return;
  if (shapes_.value_type(type.element) == kI8) return fill_bytes(array.address, element[0], type.size);
  if (type.count <= kMostUnrolledStores) {
    for (u32 i = 0; i < type.count; ++i) write(element_at(elements, word(i)), element);
    return;
  }
  const BlockId header = body().add_block();
  const BlockId store = body().add_block();
  const BlockId done = body().add_block();
  const ValueId zero = word(0);
  builder_->jump(header, {&zero, 1});
  const ValueId index = body().add_param(header, kI64);
  if (variables_.keeps_merges()) body()[header].merge = done;
  enter(header);
  builder_->branch(builder_->compare(Op::LtS, index, word(type.count)), store, done);
  enter(store);
  write(element_at(elements, index), element);
  const ValueId next = builder_->binary(Op::Add, index, word(1));
  builder_->jump(header, {&next, 1});
  enter(done);
}

}  // namespace nx::front::lowering
