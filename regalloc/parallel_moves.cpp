// regalloc/parallel_moves.cpp: a move may go once nothing reads its destination. When none can, one source is parked in
// a spare register or a slot. Memory-to-memory moves pass through a spare register, or one borrowed for the moment.
// Cost: linear.
#include "regalloc/parallel_moves.h"

#include "support/check.h"

namespace nx {
namespace {

constexpr u32 kFirstSlotCell = kRegClassCount * kRegsPerClass;

}  // namespace

ParallelMoves::ParallelMoves(const RegisterFile& registers, std::array<u8, kRegClassCount> widest,
                             std::vector<RegKind>& slots, Arena& arena)
    : registers_(registers),
      widest_(widest),
      temporary_slots_(slots, arena),
      cells_(arena.array<Cell>(kFirstSlotCell + slots.size())),
      moves_(arena),
      ready_(arena) {}

void ParallelMoves::add_distinct(const ValueLoc& to, const ValueLoc& from) {
  Edit edit{to, from};
  edit.to.type.size = edit.from.type.size = std::min(to.type.size, from.type.size);
  moves_.push_back({edit});
}

void ParallelMoves::resolve(const SpareRegisters& source, std::vector<Edit>& edits) {
  source_ = &source;
  edits_ = &edits;
  if (moves_.size() == 1) {
    emit(moves_[0].edit.to, moves_[0].edit.from);
  } else {
    order_moves();
  }
  moves_.clear();
}

std::span<ParallelMoves::Cell> ParallelMoves::cells_of(const ValueLoc& location) {
  if (location.is_register()) return cells_.subspan(reg_index(location.reg), location.type.units());
  return location.is_slot() ? cells_.subspan(kFirstSlotCell + location.index, 1) : std::span<Cell>();
}

void ParallelMoves::order_moves() {
  for (u32 index = 0; index < moves_.size(); ++index) {
    for (Cell& cell : cells_of(moves_[index].edit.from)) ++cell.readers;
    for (Cell& cell : cells_of(moves_[index].edit.to)) cell.writer = index;
  }
  for (u32 index = moves_.size(); index-- > 0;) queue_if_ready(index);
  perform_ready();
  for (Move& move : moves_) {
    if (move.done || move.edit.from.is_constant()) continue;
    park(move);
    perform_ready();
  }
}

void ParallelMoves::queue_if_ready(u32 move) {
  const std::span<Cell> cells = cells_of(moves_[move].edit.to);
  if (std::any_of(cells.begin(), cells.end(), [](const Cell& cell) { return cell.readers != 0; })) return;
  for (Cell& cell : cells) cell.writer = kNoIndex;
  ready_.push_back(move);
}

void ParallelMoves::stop_reading(const ValueLoc& location) {
  for (Cell& cell : cells_of(location)) {
    if (--cell.readers == 0 && cell.writer != kNoIndex) queue_if_ready(cell.writer);
  }
}

void ParallelMoves::perform_ready() {
  while (!ready_.empty()) {
    Move& move = moves_[ready_.pop_back()];
    const ValueLoc& from = move.edit.from;
    emit(move.edit.to, from);
    move.done = true;
    if (!move.parked) {
      stop_reading(from);
    } else if (from.is_slot()) {
      temporary_slots_.release(from.index);
    } else {
      spare_.add(from.reg, from.type.units());
    }
  }
}

void ParallelMoves::park(Move& move) {
  const ValueLoc from = move.edit.from;
  const PhysReg spare = find_spare(from.type);
  if (spare != PhysReg::None) spare_.remove(spare, from.type.units());
  move.edit.from = spare != PhysReg::None ? ValueLoc::in_register(from.type, spare)
                                          : ValueLoc::in_slot(from.type, temporary_slots_.take(from.type));
  move.parked = true;
  emit(move.edit.from, from);
  stop_reading(from);
}

void ParallelMoves::emit(const ValueLoc& to, const ValueLoc& from) {
  if (to.is_register() || from.is_register()) return edits_->push_back({to, from});
  const auto pass_through = [&](PhysReg reg) {
    edits_->push_back({ValueLoc::in_register(to.type, reg), from});
    edits_->push_back({to, ValueLoc::in_register(to.type, reg)});
  };
  if (const PhysReg spare = find_spare(to.type); spare != PhysReg::None) return pass_through(spare);
  const RegClass reg_class = to.type.reg_class;
  const RegKind whole{reg_class, reg_class == RegClass::Group ? to.type.size : widest_[static_cast<u32>(reg_class)]};
  const ValueLoc borrowed = ValueLoc::in_register(whole, find_register(registers_.offered(), whole));
  const ValueLoc saved = ValueLoc::in_slot(whole, temporary_slots_.take(whole));
  NX_CHECK(borrowed.reg != PhysReg::None);
  edits_->push_back({saved, borrowed});
  pass_through(borrowed.reg);
  edits_->push_back({borrowed, saved});
  temporary_slots_.release(saved.index);
}

PhysReg ParallelMoves::find_register(const RegSet& set, RegKind kind) const {
  for (const u8 number : registers_.order[static_cast<u32>(kind.reg_class)]) {
    const PhysReg reg = phys_reg(kind.reg_class, number);
    if (set.has_group(reg, kind.units())) return reg;
  }
  return PhysReg::None;
}

PhysReg ParallelMoves::find_spare(RegKind kind) {
  if (source_ != nullptr) {
    spare_ = std::exchange(source_, nullptr)->spare_registers();
    for (const Move& move : moves_) {
      for (const ValueLoc& side : {move.edit.to, move.edit.from}) {
        if (side.is_register()) spare_.remove(side.reg, side.type.units());
      }
    }
  }
  return find_register(spare_, kind);
}

}  // namespace nx
