// backends/x86/assembler.h: turns one function's instructions into bytes, relocations and, if asked, text.
//
// Jumps and padding are only noted as they come. `finish` gives each jump its shortest form, and then writes them.
#pragma once

#include <initializer_list>
#include <memory>

#include "backends/common/function_text.h"
#include "backends/x86/arg.h"
#include "backends/x86/opcodes.h"

namespace nx::x86 {

class Encoder;
class Listing;

// What a relative operand of the function `user` is anchored to.
SymbolRef anchor_symbol(const Arg& memory, FuncId user);

class Assembler {
 public:
  Assembler(const Module& module, bool with_text);
  ~Assembler();

  // Without a function, it is the entry point.
  void begin(FuncId function);
  bool has(Feature feature) const { return features_.has(feature); }

  // The operands stand in Intel's order, each with its size. An SSE instruction takes those of its VEX form; without
  // AVX its first input is copied to the result if need be, so the result must not be a later input.
  void emit(Opcode opcode, std::span<const Arg> args, Condition condition = Condition::Always);
  void emit(Opcode opcode, std::initializer_list<Arg> args = {}, Condition condition = Condition::Always) {
    emit(opcode, std::span(args.begin(), args.size()), condition);
  }
  // Between registers of one class, or a register and memory, at the size of `to`.
  void move(const Arg& to, const Arg& from);
  // Changes the flags if it is a general register.
  void zero(const Arg& reg);
  // Keeps the flags.
  void move_immediate(u8 reg, i64 value);
  void call(FuncId callee) { transfer(callee, true); }
  void tail_call(FuncId callee) { transfer(callee, false); }

  // The first labels, numbered from 0.
  void add_labels(u32 count) { labels_.resize(count); }
  Label new_label() { return labels_.add(); }
  void bind(Label label);
  void jump(Label target, Condition condition = Condition::Always);
  // Pads to a multiple of `alignment`, unless that takes more than `most` bytes.
  void align(u32 alignment, u32 most);
  void table_entry(const TableEntry& entry);

  void mark_line(Location location, InlineSiteId inline_site);
  void mark_frame(FrameStep::Kind kind, u8 dwarf_register = 0, i64 distance = 0);

  // `code` comes with its constants.
  void finish(FunctionCode& code);

 private:
  // A place in the code, before the sizes of the gaps are known.
  struct Place {
    u32 offset = 0;
    u32 gaps_before = 0;
  };

  // A jump, or else padding.
  struct Gap {
    u32 offset = 0;
    Label target;
    Condition condition = Condition::Always;
    u8 size = 0;
    u8 alignment = 0;
    u8 most_padding = 0;
  };

  template <typename Item>
  struct Placed {
    Place place;
    Item item;
  };

  Place here() const;
  u32 final_offset(Place place) const { return place.offset + growth_[place.gaps_before]; }
  template <typename Item>
  void copy_placed(const std::vector<Placed<Item>>& from, std::vector<Item>& to) const;
  void encode(Opcode opcode, std::span<const Arg> args, Condition condition, bool vex);
  void relocate(u32 offset, RelocationKind kind, SymbolRef symbol, i64 displacement);
  void transfer(FuncId callee, bool returns);
  void measure_gaps();
  i32 distance_of(size_t gap) const;
  bool lengthen_jumps(bool all);
  void write_bytes(std::vector<u8>& bytes) const;

  const Module& module_;
  std::unique_ptr<Encoder> encoder_;
  std::unique_ptr<Listing> listing_;
  FuncId function_;
  FeatureSet features_;
  Pool<Label, Place> labels_;
  std::vector<Gap> gaps_;
  std::vector<u32> growth_;  // the total size of the first so many gaps
  std::vector<Placed<Relocation>> relocations_;
  std::vector<Placed<LineRow>> lines_;
  std::vector<Placed<FrameStep>> frame_steps_;
  std::vector<TableEntry> table_entries_;
};

}  // namespace nx::x86
