// backends/riscv/assembler.h: turns one function's instructions into bytes, relocations and, if asked, text.
//
// Everything is only noted as it comes. `finish` sets the vector unit up where that is needed, gives each instruction
// its shortest form, and then writes them.
#pragma once

#include "backends/riscv/item.h"

namespace nx::riscv {

class Assembler {
 public:
  Assembler(const Module& module, bool with_text) : module_(module), with_text_(with_text) {}

  // Without a function, it is the entry point. The labels numbered below `label_count` exist from the start.
  void begin(FuncId function, u32 label_count);
  FeatureSet features() const { return features_; }

  // The registers stand in the order of the instruction's syntax.
  void emit(Opcode opcode, Registers regs = {}, i64 immediate = 0) {
    items_.push_back({.inst = {opcode, regs, false, static_cast<i32>(immediate)}});
  }
  // Meeting the need may change the scratch register.
  void vector(Opcode opcode, VectorNeed need, Registers regs, i64 immediate = 0, bool is_masked = false);
  void vector(Opcode opcode, Shape shape, Registers regs, i64 immediate = 0) {
    vector(opcode, {Fit::Exact, shape}, regs, immediate);
  }

  // Meets a need early, for an instruction that will read the scratch register.
  void prepare_vector(VectorNeed need) { items_.push_back({.kind = Item::Kind::Need, .need = need}); }

  // These four take any number, and use the scratch register for a large one.
  void load_integer(u8 to, i64 value);
  void add_integer(u8 to, u8 from, i64 value);
  void access(Opcode opcode, u8 value, u8 base, i64 offset);
  // `opcode` is Vle8 or Vse8. It stands for that of the right lane size.
  void access_vector(Opcode opcode, Shape shape, u8 value, u8 base, i64 offset);

  // An instruction like `addi`, `ld` or `sd` whose address is that of a symbol which needs no slot.
  void with_symbol(Opcode opcode, u8 value, SymbolRef symbol, i64 addend = 0);
  void load_address(u8 to, SymbolRef symbol, i64 addend = 0);
  void load_vector_constant(Shape shape, u8 to, u32 offset);
  SymbolRef constants() const { return {SymbolRef::Kind::Constants, function_.index}; }
  // With kZero for `link`, a tail call.
  void call(FuncId callee, u8 link = kRa);

  Label new_label() { return labels_.add(); }
  void bind(Label label) { items_.push_back({.kind = Item::Kind::Label, .index = label.index}); }
  void branch(Opcode opcode, u8 a, u8 b, Label target) { add(Item::Kind::Branch, target.index, {opcode, {a, b}}); }
  void jump(Label target, u8 link = kZero) { add(Item::Kind::Branch, target.index, {Opcode::Jal, {link}}); }
  void table_entry(const TableEntry& entry) { table_entries_.push_back(entry); }

  void mark_line(Location location, InlineSiteId inline_site);
  void mark_frame(FrameStep::Kind kind, u8 dwarf_register = 0, i64 distance = 0);

  // `code` comes with its constants.
  void finish(FunctionCode& code);

 private:
  // The machine instructions of one item.
  struct Expansion {
    std::array<Inst, 3> insts;
    u32 count = 0;
  };

  struct LabelInfo {
    u32 offset = 0;
    bool is_used = false;
    bool is_in_table = false;
  };

  void add(Item::Kind kind, u32 index, const Inst& inst = {}) {
    items_.push_back({.kind = kind, .index = index, .inst = inst});
  }
  void add_pair(const Inst& inst, const Relocation& relocation);
  u8 size_of(const Inst& inst) const;
  u8 branch_size(const Inst& inst, i64 distance) const;
  Expansion expand_branch(const Item& item, u32 offset) const;
  void mark_labels();
  u32 measure();
  bool lengthen_branches();
  void size_branches_by_longest_code();
  void settle_sizes();
  void write(const Inst& inst, bool is_short, FunctionCode& code) const;
  void write_item(const Item& item, FunctionCode& code) const;
  std::string branch_text(const Item& item, u32 offset) const;
  std::string symbol_text(const Item& item) const;
  std::string listing() const;

  const Module& module_;
  bool with_text_;
  bool has_vectors_ = false;
  FuncId function_;
  FeatureSet features_;
  std::vector<Item> items_;
  std::vector<Item> spare_items_;
  Pool<Label, LabelInfo> labels_;
  std::vector<Relocation> symbols_;
  std::vector<LineRow> lines_;
  std::vector<FrameStep> frame_steps_;
  std::vector<TableEntry> table_entries_;
};

}  // namespace nx::riscv
