// backends/gpu/lower/addresses.cpp: turns each pointer into a region's number and an offset, and each access into one
// of a word. The offset counts words if the pointer is known to be aligned, else bytes. Where the region depends on the
// path or comes from memory, the access tests for each region whose address got that far.
// Needs: expand.cpp's aligned accesses of at most a word. Cost: linear, times the number of such regions.
#include "backends/gpu/lower/expansions.h"
#include "backends/gpu/lower/rewriter.h"
#include "ir/analysis/pointer_origins.h"
#include "ir/op_info.h"

namespace nx::gpu {
namespace {

bool is_access(Op op) { return op_info(op).operands[0].is_read || op_info(op).operands[0].is_written; }

class AddressLowerer : public Rewriter {
 public:
  AddressLowerer(const Lowering& context, const Body& old, std::vector<Region>& regions)
      : Rewriter(context, old),
        regions_(regions),
        alignments_(find_alignments(context.module, old, order_, arena_)),
        origins_(find_pointer_origins(context.module, old, order_, arena_)),
        numbers_(arena_, old.value_ids().size()),
        is_loose_(regions.size()) {
    for (u32 i = 0; i < regions.size(); ++i) numbers_[regions[i].base] = i + 1;
    find_loose_regions();
    find_atomic_regions();
  }

 private:
  void find_loose_regions() {
    const auto loosen = [&](ValueId pointer) {
      const ValueId base = origins_[pointer].base;
      if (old_.type_of(pointer) == kPtr && base && numbers_[base] != 0) is_loose_[numbers_[base] - 1] = true;
    };
    for (const BlockId block : order_.blocks()) {
      for (const InstrId id : old_.instrs_in(block)) {
        const Op op = old_[id].op;
        if (op != Op::Br && op != Op::Select && op != Op::PtrToInt) continue;
        for (u32 i = 0; i < old_[id].operand_count; ++i) {
          const ValueId target = op == Op::Br ? old_.params(old_.successors(block)[0])[i] : old_[id].result;
          if (!origins_[target].base) loosen(old_.operand(id, i));
        }
      }
    }
    const auto holds_addresses = [](const Global& global) { return global.addresses.size > 0; };
    if (std::ranges::none_of(context_.module.globals, holds_addresses)) return;
    for (u32 i = 0; i < regions_.size(); ++i) is_loose_[i] = is_loose_[i] || !regions_[i].words.empty();
  }

  // Threads may write neighbouring bytes, so a store of less than a word is atomic too.
  void find_atomic_regions() {
    for (const InstrId id : old_.instr_ids()) {
      const Instr& instr = old_[id];
      if (!instr.block || !op_info(instr.op).operands[0].is_written) continue;
      if (instr.op == Op::Store && old_.type_of(old_.operand(id, 1)) == kI32) continue;
      for (const u32 index : candidates(instr))
        regions_[index].is_atomic |= regions_[index].space != AddressSpace::Private;
    }
  }

  std::vector<u32> candidates(const Instr& access) const {
    const PointerOrigin origin = origins_[old_.operands(access)[0]];
    const bool writes = op_info(access.op).operands[0].is_written;
    std::vector<u32> found;
    for (u32 i = 0; i < regions_.size(); ++i) {
      const bool is_in_space = origin.space == AddressSpace::Generic || origin.space == regions_[i].space;
      const bool is_possible = origin.base ? numbers_[origin.base] == i + 1 : is_loose_[i] && is_in_space;
      if (is_possible && (regions_[i].is_writable || !writes)) found.push_back(i);
    }
    return found;
  }

  void start() override {
    for (u32 i = 0; i < regions_.size(); ++i) {
      const ValueId base = regions_[i].base;
      const Instr* slot = old_.definition(base);
      regions_[i].base = (slot != nullptr ? copy(*slot) : parts(base))[0].value();
      parts_[base.index] = {word(i + 1), word(0)};
    }
  }

  std::vector<TypeId> types_for(TypeId type) const override {
    return type == kPtr ? std::vector{kI32, kI32} : std::vector{type};
  }

  Numbers rewrite_constant(ValueId id) override {
    if (old_.type_of(id) != kPtr || old_[id].kind != ValueKind::ConstInt) return Rewriter::rewrite_constant(id);
    const i64 bits = *old_.integer_constant(id);
    return {word(bits >> 32), word(counts_words(id) ? static_cast<u32>(bits) / 4 : bits)};
  }

  bool counts_words(ValueId pointer) const { return alignments_[pointer] >= 4; }
  Number byte_offset(ValueId pointer) { return parts(pointer)[1] << (counts_words(pointer) ? 2 : 0); }
  Number offset_like(ValueId pointer, ValueId like) {
    return counts_words(like) ? parts(pointer)[1] : byte_offset(pointer);
  }
  Numbers pointer_at(ValueId like, const Number& region, const Number& bytes) const {
    return {region, bytes >> (counts_words(like) ? 2 : 0)};
  }
  Number as_number(ValueId pointer) {
    return (resize(parts(pointer)[0], kI64) << 32) | resize(byte_offset(pointer), kI64);
  }

  Numbers rewrite_argument(ValueId argument, ValueId param) override {
    if (old_.type_of(param) != kPtr) return parts(argument);
    return {parts(argument)[0], offset_like(argument, param)};
  }

  Numbers rewrite(const Instr& instr) override {
    const std::span<const ValueId> operands = old_.operands(instr);
    if (is_access(instr.op)) return access(instr);
    switch (instr.op) {
      case Op::Alloca: return parts(instr.result);
      case Op::Gep: return step(instr);
      case Op::PtrToInt: return {as_number(operands[0])};
      case Op::IntToPtr:
        return pointer_at(instr.result, resize(operand(instr, 0) >> 32, kI32), resize(operand(instr, 0), kI32));
      case Op::GpuIsShared: return {is_in_space(operand(instr, 0), AddressSpace::Shared)};
      case Op::GpuIsPrivate: return {is_in_space(operand(instr, 0), AddressSpace::Private)};
      default: break;
    }
    if (instr.op == Op::Select && instr.type == kPtr) {
      const Number condition = operand(instr, 0);
      return {choose(condition, operand(instr, 1), operand(instr, 2)),
              choose(condition, offset_like(operands[1], instr.result), offset_like(operands[2], instr.result))};
    }
    if (op_info(instr.op).family == Family::Compare && old_.type_of(operands[0]) == kPtr)
      return {apply(instr.op, as_number(operands[0]), as_number(operands[1]))};
    return copy(instr);
  }

  Number is_in_space(const Number& region, AddressSpace space) {
    Number found = region.constant(kBool, 0);
    for (u32 i = 0; i < regions_.size(); ++i) {
      if (regions_[i].space == space) found = (found | equal(region, i + 1)).now();
    }
    return found;
  }

  Numbers step(const Instr& gep) {
    const ValueId from = old_.operands(gep)[0];
    const Number index = gep.operand_count > 1 ? resize(operand(gep, 1), kI32) : word(0);
    if (counts_words(gep.result) && gep.aux % 4 == 0)
      return {parts(from)[0], parts(from)[1] + index * (gep.aux / 4) + gep.imm / 4};
    return pointer_at(gep.result, parts(from)[0], byte_offset(from) + index * gep.aux + gep.imm);
  }

  struct Place {
    Number index;  // of the word
    Number shift;  // in bits
  };

  Numbers access(const Instr& instr) {
    const ValueId pointer = old_.operands(instr)[0];
    const Number offset = parts(pointer)[1];
    const Number bytes = offset + instr.imm;
    const Place place = counts_words(pointer) ? Place{(offset + (instr.imm >> 2)).now(), word(8 * (instr.imm & 3))}
                                              : Place{(bytes >> 2).now(), ((bytes & 3) << 3).now()};
    const std::vector<u32> found = candidates(instr);
    Numbers result;
    if (instr.result) result = {offset.constant(instr.type, 0)};
    if (found.size() == 1) return access_region(instr, regions_[found[0]], place);
    for (const u32 index : found) {
      const auto in_region = [&] { return access_region(instr, regions_[index], place); };
      result = branch(equal(parts(pointer)[0], index + 1), in_region, [&] { return result; });
    }
    return result;
  }

  // A constant index beyond an array is an error in WGSL, even where a check keeps it from running.
  Number word_at(const Region& region, const Number& index) {
    const u32 last = region.bytes == 0 ? INT32_MAX / 4 : region.bytes / 4 - 1;
    const ValueId kept = (index.known() ? apply(Op::MinU, index, last) : index).value();
    return number(body_[builder_.insert({Op::Gep, kPtr, std::array{region.base, kept}, 0, 4})].result);
  }
  Number read(const Region& region, const Number& index) {
    return convert(region.is_atomic ? Op::VolatileLoad : Op::Load, kI32, word_at(region, index)).now();
  }
  Number update(Op op, TypeId type, const Region& region, const Number& index, const Number& value) {
    value.value();
    return Number(op, type, {word_at(region, index), value}).now();
  }

  // No slice has 4 GiB.
  bool is_top_of_length(const Region& region, const Number& index) const {
    return region.binding == kArgumentsBinding &&
           std::ranges::any_of(context_.kernel.params, [&](const KernelParam& p) {
             return p.is_slice && index.known() == (p.offset + kSliceLenOffset) / 4 + 1;
           });
  }

  Numbers access_region(const Instr& instr, const Region& region, const Place& place) {
    if (instr.op == Op::Load) {
      const Number whole = is_top_of_length(region, place.index) ? word(0) : read(region, place.index);
      return {instr.type == kI32 ? whole : resize(whole >> place.shift, instr.type)};
    }
    const Number value = operand(instr, 1);
    if (instr.op == Op::Store) {
      write(region, place, value);
      return {};
    }
    if (!region.is_atomic) return {update_private(instr, region, place.index)};
    if (instr.op != Op::GpuAtomicCas) return {update(instr.op, kI32, region, place.index, value)};
    return {Number(instr.op, kI32, {word_at(region, place.index), value, operand(instr, 2)})};
  }

  void write(const Region& region, const Place& place, const Number& value) {
    if (value.type() == kI32) {
      update(region.is_atomic ? Op::VolatileStore : Op::Store, kVoid, region, place.index, value);
      return;
    }
    const Number others = ~(word(static_cast<i64>(low_mask(bit_width(value.type())))) << place.shift);
    const Number bits = resize(value, kI32) << place.shift;
    if (region.is_atomic) {
      update(Op::GpuAtomicAnd, kI32, region, place.index, others);
      update(Op::GpuAtomicOr, kI32, region, place.index, bits);
    } else {
      update(Op::Store, kVoid, region, place.index, (read(region, place.index) & others) | bits);
    }
  }

  Number update_private(const Instr& atomic, const Region& region, const Number& index) {
    Number before = read(region, index);
    const Numbers operands{operand(atomic, 1), operand(atomic, atomic.operand_count - 1)};
    update(Op::Store, kVoid, region, index, after_atomic(atomic.op, before, operands));
    return before;
  }

  std::vector<Region>& regions_;
  SideTable<ValueId, u32> alignments_;
  SideTable<ValueId, PointerOrigin> origins_;
  SideTable<ValueId, u32> numbers_;  // of the region whose base it is, from 1
  std::vector<bool> is_loose_;       // a pointer of unknown origin may be into it
};

}  // namespace

Body lower_addresses(const Lowering& context, const Body& body, std::vector<Region>& regions) {
  return AddressLowerer(context, body, regions).run();
}

}  // namespace nx::gpu
