// opt/memory/promote_slots.cpp: keeps the fields of stack slots in SSA values, where every access to the slot has a
// constant offset and its address goes nowhere. Dead-code removal then takes the slot.
// Needs: split edges. Keeps valid: the analyses. Cost: near linear.
#include <bit>

#include "opt/edit/ssa_builder.h"
#include "opt/memory/parts.h"
#include "opt/memory/slot_layout.h"
#include "opt/passes.h"

namespace nx {
namespace {

class SlotPromotion {
 public:
  SlotPromotion(PassContext& context, const SlotLayout& layout)
      : context_(context),
        body_(context.body),
        layout_(layout),
        builder_(context.builder()),
        ssa_(context),
        cells_(context.scratch, layout.cell_ids().size()),
        assigned_(context.scratch),
        incoming_(context.scratch),
        pieces_(context.scratch) {
    for (const CellId cell : layout.cell_ids()) cells_[cell].variable = ssa_.add_variable(layout[cell].type, false);
  }

  Changed run() {
    bool changed = false;
    for (const BlockId block : context_.order().blocks()) {
      for (const InstrId id : body_.instrs_in(block)) {
        if (!rewrite(id)) continue;
        body_.erase(id);
        changed = true;
      }
      while (!assigned_.empty()) {
        CellState& cell = cells_[assigned_.pop_back()];
        ssa_.assign_at_end(cell.variable, block, cell.value);
        cell.is_assigned = false;
      }
    }
    if (!changed) return Changed::Nothing;
    ssa_.build();
    for (const Incoming& incoming : incoming_) {
      body_.replace(body_[incoming.placeholder].result, ssa_[incoming.read]);
      body_.erase(incoming.placeholder);
    }
    return Changed::Instrs;
  }

 private:
  struct CellState {
    VariableId variable;
    BlockId block;  // in which it has `value`
    ValueId value;
    bool is_assigned = false;
  };
  // Stands for what a cell holds at the start of a block, until that is known.
  struct Incoming {
    InstrId placeholder;
    ReadId read;
  };
  struct Piece {
    u32 offset;
    ValueId value;
  };

  // Returns whether the instruction is now of no use.
  bool rewrite(InstrId id) {
    const Op op = body_[id].op;
    if (op != Op::Load && op != Op::Store && op != Op::MemoryCopy && op != Op::MemoryFill) return false;
    const SlotAddress address = layout_.address_of(body_.operand(id, 0), body_[id].imm);
    if (!address.slot && (op != Op::MemoryCopy || !layout_.address_of(body_.operand(id, 1)).slot)) return false;
    builder_.move_before(id);
    if (op == Op::Load) {
      const ValueId value = read(address, body_[id].type);
      body_.replace(body_[id].result, value);
    } else if (op == Op::Store) {
      write(address, body_.resolve(body_.operand(id, 1)));
    } else {
      rewrite_transfer(id);
    }
    return true;
  }

  // All is read before anything is written, since the two sides may overlap.
  void rewrite_transfer(InstrId id) {
    const ValueId to = body_.operand(id, 0);
    const ValueId from = body_.operand(id, 1);
    const u32 size = static_cast<u32>(body_[body_.operand(id, 2)].bits);
    const bool is_fill = body_[id].op == Op::MemoryFill;
    pieces_.clear();
    for (u32 offset = 0; offset < size;) {
      const SlotAddress source = layout_.address_of(from, offset);
      const TypeId type = piece_type({layout_.address_of(to, offset), source}, size - offset);
      const ValueId value = is_fill       ? filled_with(type, static_cast<u8>(body_[from].bits))
                            : source.slot ? read(source, type)
                                          : builder_.load(type, from, offset);
      pieces_.push_back({offset, value});
      offset += size_of(type);
    }
    for (const Piece& piece : pieces_) {
      const SlotAddress target = layout_.address_of(to, piece.offset);
      target.slot ? write(target, piece.value) : builder_.store(to, piece.value, piece.offset);
    }
  }

  ValueId filled_with(TypeId type, u8 byte) { return body_.repeated_constant(type, byte * 0x0101010101010101U); }

  // The most that can move at once, within one cell of each side that has cells.
  TypeId piece_type(std::array<SlotAddress, 2> sides, u32 size) const {
    TypeId whole;
    u32 word = std::min(std::bit_floor(size), 8U);
    for (const SlotAddress side : sides) {
      if (!side.slot) continue;
      const Cell& cell = layout_[layout_.cell_at(side)];
      const bool is_whole = cell.offset == side.offset && size_of(cell.type) <= size;
      whole = is_whole && (!whole || size_of(whole) == size_of(cell.type)) ? cell.type : kVoid;
      word = std::min(
          {word, std::bit_floor(cell.end() - side.offset), 1U << std::countr_zero((side.offset - cell.offset) | 8)});
    }
    return whole != kVoid ? whole : integer_type(word);
  }

  ValueId value_of(CellId id) {
    CellState& cell = cells_[id];
    if (cell.block != builder_.block()) {
      const InstrId placeholder = builder_.insert({Op::Opaque, layout_[id].type});
      incoming_.push_back({placeholder, ssa_.read_at_start(cell.variable, builder_.block())});
      cell.block = builder_.block();
      cell.value = body_[placeholder].result;
    }
    return cell.value;
  }

  ValueId read(SlotAddress address, TypeId type) {
    const CellId id = layout_.cell_at(address);
    return extract_part(builder_, value_of(id), address.offset - layout_[id].offset, type);
  }

  void write(SlotAddress address, ValueId value) {
    const CellId id = layout_.cell_at(address);
    const Cell& shape = layout_[id];
    CellState& cell = cells_[id];
    cell.value = size_of(body_.type_of(value)) == size_of(shape.type)
                     ? reinterpret(builder_, value, shape.type)
                     : insert_part(builder_, value_of(id), address.offset - shape.offset, value);
    cell.block = builder_.block();
    if (!std::exchange(cell.is_assigned, true)) assigned_.push_back(id);
  }

  PassContext& context_;
  Body& body_;
  const SlotLayout& layout_;
  Builder builder_;
  SsaBuilder ssa_;
  SideTable<CellId, CellState> cells_;
  ArenaVector<CellId> assigned_;  // in this block
  ArenaVector<Incoming> incoming_;
  ArenaVector<Piece> pieces_;
};

}  // namespace

Changed promote_slots(PassContext& context) {
  const SlotLayout layout(context.body, context.order().blocks(), context.module.target.arch, context.scratch);
  return layout.cell_ids().size() == 0 ? Changed::Nothing : SlotPromotion(context, layout).run();
}

}  // namespace nx
