// backends/riscv/assembler_output.cpp: branch relaxation, and the bytes and text of a function.
// Branches start short and only grow, so the sizes settle. Cost: linear, as the number of rounds is limited.
#include <fmt/core.h>

#include "backends/common/put_bytes.h"
#include "backends/riscv/assembler.h"
#include "backends/riscv/veneers.h"
#include "support/check.h"

namespace nx::riscv {
namespace {

constexpr u32 kMostRelaxationRounds = 16;

// A conditional branch that is out of reach becomes its opposite, around a jump of one of these sizes.
constexpr u8 kJumpBytes = 4;
constexpr u8 kFarJumpBytes = 8;

// The low twelve bits of a distance are signed, so the high part is rounded.
i64 upper_part(i64 distance) { return static_cast<i64>(zero_extend(static_cast<u64>(distance + 0x800) >> 12, 20)); }
i64 lower_part(i64 distance) { return sign_extend(static_cast<u64>(distance), 12); }

Inst with_immediate(Inst inst, i64 immediate) {
  inst.immediate = static_cast<i32>(immediate);
  return inst;
}

Inst skip_over(const Inst& branch, u32 distance) {
  return with_immediate({opposite_branch(branch.opcode), branch.regs}, distance);
}

std::string line_of(const Inst& inst, std::string_view operand = {}) { return "    " + print(inst, operand) + "\n"; }

}  // namespace

u8 Assembler::size_of(const Inst& inst) const { return features_.has(Feature::RvC) && compress(inst) ? 2 : 4; }

u8 Assembler::branch_size(const Inst& inst, i64 distance) const {
  if (immediate_range(inst.opcode).holds(distance)) return size_of(with_immediate(inst, distance));
  if (inst.opcode == Opcode::Jal) return kFarJumpBytes;
  const u8 skip = size_of(skip_over(inst, kJumpBytes));
  return skip + (immediate_range(Opcode::Jal).holds(distance - skip) ? kJumpBytes : kFarJumpBytes);
}

Assembler::Expansion Assembler::expand_branch(const Item& item, u32 offset) const {
  i64 distance = i64{labels_[Label(item.index)].offset} - offset;
  if (item.size <= kJumpBytes) return {{with_immediate(item.inst, distance)}, 1};
  Expansion expansion;
  u8 link = item.inst.regs[0];
  u32 rest = item.size;
  if (item.inst.opcode != Opcode::Jal) {
    expansion.insts[expansion.count++] = skip_over(item.inst, item.size);
    distance -= size_of(expansion.insts[0]);
    rest -= size_of(expansion.insts[0]);
    link = kZero;
  }
  if (rest == kJumpBytes) {
    expansion.insts[expansion.count++] = with_immediate({Opcode::Jal, {link}}, distance);
  } else {
    expansion.insts[expansion.count++] = with_immediate({Opcode::Auipc, {kScratch}}, upper_part(distance));
    expansion.insts[expansion.count++] = with_immediate({Opcode::Jalr, {link, kScratch}}, lower_part(distance));
  }
  return expansion;
}

void Assembler::mark_labels() {
  for (const TableEntry& entry : table_entries_) labels_[entry.target] = {0, true, true};
  for (Item& item : items_) {
    if (item.kind == Item::Kind::Branch) labels_[Label(item.index)].is_used = true;
    if (item.kind == Item::Kind::Label && labels_[Label(item.index)].is_in_table) item.kind = Item::Kind::TableLabel;
  }
}

u32 Assembler::measure() {
  u32 offset = 0;
  for (const Item& item : items_) {
    if (item.kind == Item::Kind::Label || item.kind == Item::Kind::TableLabel)
      labels_[Label(item.index)].offset = offset;
    offset += item.size;
  }
  return offset;
}

bool Assembler::lengthen_branches() {
  measure();
  bool changed = false;
  i64 offset = 0;
  for (Item& item : items_) {
    const u8 old_size = item.size;
    if (item.kind == Item::Kind::Branch) {
      item.size = std::max(old_size, branch_size(item.inst, labels_[Label(item.index)].offset - offset));
      changed |= item.size != old_size;
    }
    offset += old_size;
  }
  return changed;
}

void Assembler::settle_sizes() {
  for (Item& item : items_) {
    if (item.kind == Item::Kind::Plain) NX_CHECK(is_offered(item.inst.opcode, features_));
    if (item.kind == Item::Kind::Plain || item.kind == Item::Kind::Branch) item.size = size_of(item.inst);
    if (item.kind == Item::Kind::Call) item.size = kJumpBytes;
    if (item.kind == Item::Kind::Pair) item.size = kFarJumpBytes;
  }
  if (measure() > kLargestWithNearCalls) {
    for (Item& item : items_) {
      if (item.kind != Item::Kind::Call) continue;
      symbols_[item.index].kind = RelocationKind::RiscvCall;
      item = {Item::Kind::Pair, kFarJumpBytes, {}, item.index, {Opcode::Jalr, {item.inst.regs[0], kScratch}}};
    }
  }
  for (u32 round = 0; round < kMostRelaxationRounds; ++round) {
    if (!lengthen_branches()) return;
  }
  size_branches_by_longest_code();
}

// With every branch at its longest, no distance can grow. A branch within a short sequence thus stays short, and so
// leaves the scratch register to that sequence.
void Assembler::size_branches_by_longest_code() {
  for (Item& item : items_) {
    if (item.kind == Item::Kind::Branch) item.size = branch_size(item.inst, INT32_MAX);
  }
  measure();
  i64 offset = 0;
  for (Item& item : items_) {
    const u8 longest = item.size;
    if (item.kind == Item::Kind::Branch) item.size = branch_size(item.inst, labels_[Label(item.index)].offset - offset);
    offset += longest;
  }
}

void Assembler::write(const Inst& inst, bool is_short, FunctionCode& code) const {
  const u32 word = is_short ? compress(inst).value_or(0) : encode(inst);
  put_little_endian(code.bytes, word, is_short ? 2 : 4);
}

void Assembler::write_item(const Item& item, FunctionCode& code) const {
  const auto offset = static_cast<u32>(code.bytes.size());
  const auto note = [&](auto& list, const auto& noted) { list.emplace_back(noted[item.index]).offset = offset; };
  switch (item.kind) {
    case Item::Kind::Plain: return write(item.inst, item.size == 2, code);
    case Item::Kind::Branch: {
      const Expansion expansion = expand_branch(item, offset);
      for (u32 i = 0; i < expansion.count; ++i) write(expansion.insts[i], i == 0 && item.size % 4 == 2, code);
      return;
    }
    case Item::Kind::Pair: write({Opcode::Auipc, {item.inst.regs[1]}}, false, code); [[fallthrough]];
    case Item::Kind::Call: note(code.relocations, symbols_); return write(item.inst, false, code);
    case Item::Kind::Line: return note(code.lines, lines_);
    case Item::Kind::Frame: return note(code.frame_steps, frame_steps_);
    case Item::Kind::Label:
    case Item::Kind::TableLabel:
    case Item::Kind::Need: break;
  }
}

std::string Assembler::branch_text(const Item& item, u32 offset) const {
  const std::string target = label_name(function_, Label(item.index));
  const Expansion expansion = expand_branch(item, offset);
  if (expansion.count == 1) return line_of(item.inst, target);
  const bool skips = item.inst.opcode != Opcode::Jal;
  const Inst& last = expansion.insts[expansion.count - 1];
  std::string text = skips ? line_of(expansion.insts[0], "2f") : "";
  if (last.opcode == Opcode::Jal) {
    text += line_of(last, target);
  } else {
    text += "1:\n" + line_of({Opcode::Auipc, {kScratch}}, "%pcrel_hi(" + target + ")") + line_of(last, "%pcrel_lo(1b)");
  }
  return skips ? text + "2:\n" : text;
}

std::string Assembler::symbol_text(const Item& item) const {
  const Relocation& relocation = symbols_[item.index];
  std::string name = assembly_name(module_, relocation.symbol);
  // These reach any distance, as ours do once they have their veneers.
  if (item.kind == Item::Kind::Call)
    return fmt::format("    {} {}\n", item.inst.regs[0] == kRa ? "call" : "tail", name);
  if (relocation.addend != 0) name += fmt::format("{:+}", relocation.addend);
  const std::string_view upper = relocation.kind == RelocationKind::RiscvSlot ? "got_pcrel_hi" : "pcrel_hi";
  return "1:\n" + line_of({Opcode::Auipc, {item.inst.regs[1]}}, fmt::format("%{}({})", upper, name)) +
         line_of(item.inst, "%pcrel_lo(1b)");
}

std::string Assembler::listing() const {
  std::string text;
  Location shown;
  u32 offset = 0;
  for (const Item& item : items_) {
    if (item.kind == Item::Kind::Plain) text += line_of(item.inst);
    if (item.kind == Item::Kind::Branch) text += branch_text(item, offset);
    if (item.kind == Item::Kind::Call || item.kind == Item::Kind::Pair) text += symbol_text(item);
    if ((item.kind == Item::Kind::Label || item.kind == Item::Kind::TableLabel) && labels_[Label(item.index)].is_used) {
      text += label_name(function_, Label(item.index)) + ":\n";
    }
    if (item.kind == Item::Kind::Line) {
      const Location location = lines_[item.index].location;
      if (location.file != shown.file || location.line != shown.line) text += source_comment(module_, location);
      shown = location;
    }
    offset += item.size;
  }
  return text;
}

void Assembler::finish(FunctionCode& code) {
  mark_labels();
  if (has_vectors_) place_vector_settings(items_, labels_.size(), spare_items_);
  settle_sizes();
  code.alignment = 4;  // which `mtvec` needs
  code.bytes.reserve(measure());
  for (const Item& item : items_) write_item(item, code);
  for (const TableEntry& entry : table_entries_) {
    code.constant_relocations.push_back(entry.relocation(function_, labels_[entry.target].offset));
  }
  if (with_text_) code.assembly = function_text(module_, function_, code, listing(), table_entries_);
}

}  // namespace nx::riscv
