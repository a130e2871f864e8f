// backends/riscv/assembler.cpp: notes instructions, and spells out those whose operands may be out of reach.
#include "backends/riscv/assembler.h"

#include "backends/riscv/integer_sequence.h"

namespace nx::riscv {

void Assembler::begin(FuncId function, u32 label_count) {
  function_ = function;
  features_ = function ? module_.functions[function].features : module_.target.features;
  has_vectors_ = false;
  items_.clear();
  labels_.assign(label_count, {});
  symbols_.clear();
  lines_.clear();
  frame_steps_.clear();
  table_entries_.clear();
}

void Assembler::vector(Opcode opcode, VectorNeed need, Registers regs, i64 immediate, bool is_masked) {
  has_vectors_ = true;
  items_.push_back({.need = need, .inst = {opcode, regs, is_masked, static_cast<i32>(immediate)}});
}

void Assembler::load_integer(u8 to, i64 value) {
  const IntegerSequence sequence = integer_sequence(value, features_);
  for (u32 i = 0; i < sequence.size; ++i) {
    emit(sequence.steps[i].opcode, {to, i == 0 ? u8{kZero} : to}, sequence.steps[i].immediate);
  }
}

void Assembler::add_integer(u8 to, u8 from, i64 value) {
  if (fits_signed(value, 12)) {
    if (to != from || value != 0) emit(Opcode::Addi, {to, from}, value);
    return;
  }
  load_integer(kScratch, value);
  emit(Opcode::Add, {to, from, kScratch});
}

void Assembler::access(Opcode opcode, u8 value, u8 base, i64 offset) {
  const i64 low = sign_extend(static_cast<u64>(offset), 12);
  if (low != offset) add_integer(kScratch, base, offset - low);
  emit(opcode, {value, low != offset ? kScratch : base}, low);
}

void Assembler::access_vector(Opcode opcode, Shape shape, u8 value, u8 base, i64 offset) {
  if (offset != 0) {
    prepare_vector({Fit::Access, shape});
    add_integer(kScratch, base, offset);
  }
  vector(opcode, {Fit::Access, shape}, {value, offset != 0 ? kScratch : base});
}

void Assembler::add_pair(const Inst& inst, const Relocation& relocation) {
  add(Item::Kind::Pair, static_cast<u32>(symbols_.size()), inst);
  symbols_.push_back(relocation);
}

void Assembler::with_symbol(Opcode opcode, u8 value, SymbolRef symbol, i64 addend) {
  const u8 upper = info_of(opcode).registers[0] == 'd' ? value : kScratch;
  add_pair({opcode, {value, upper}}, {0, RelocationKind::RiscvAddress, symbol, addend});
}

void Assembler::load_address(u8 to, SymbolRef symbol, i64 addend) {
  if (!is_bound_at_load(module_, symbol)) return with_symbol(Opcode::Addi, to, symbol, addend);
  add_pair({Opcode::Ld, {to, to}}, {0, RelocationKind::RiscvSlot, symbol});
  add_integer(to, to, addend);
}

void Assembler::load_vector_constant(Shape shape, u8 to, u32 offset) {
  prepare_vector({Fit::Access, shape});
  load_address(kScratch, constants(), offset);
  access_vector(Opcode::Vle8, shape, to, kScratch, 0);
}

void Assembler::call(FuncId callee, u8 link) {
  const SymbolRef symbol{SymbolRef::Kind::Function, callee.index};
  if (is_bound_at_load(module_, symbol)) {
    load_address(kScratch, symbol);
    return emit(Opcode::Jalr, {link, kScratch});
  }
  // A named section may lie anywhere.
  if (module_.functions[callee].section || (function_ && module_.functions[function_].section)) {
    return add_pair({Opcode::Jalr, {link, kScratch}}, {0, RelocationKind::RiscvCall, symbol});
  }
  add(Item::Kind::Call, static_cast<u32>(symbols_.size()), {Opcode::Jal, {link}});
  symbols_.push_back({0, RelocationKind::RiscvJump, symbol});
}

void Assembler::mark_line(Location location, InlineSiteId inline_site) {
  add(Item::Kind::Line, static_cast<u32>(lines_.size()));
  lines_.push_back({0, location, inline_site});
}

void Assembler::mark_frame(FrameStep::Kind kind, u8 dwarf_register, i64 distance) {
  add(Item::Kind::Frame, static_cast<u32>(frame_steps_.size()));
  frame_steps_.push_back({0, kind, dwarf_register, distance});
}

}  // namespace nx::riscv
