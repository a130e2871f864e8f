// backends/x86/listing.h: one function as text for the GNU assembler, in Intel's syntax.
#pragma once

#include "backends/x86/assembler.h"

namespace nx::x86 {

class Listing {
 public:
  explicit Listing(const Module& module) : module_(module) {}

  // Without a function, it is the entry point.
  void begin(FuncId function);
  void instruction(Opcode opcode, std::span<const Arg> args, Condition condition, bool vex);
  void transfer(FuncId callee, bool returns);
  void jump(Label target, Condition condition);
  void label(Label label) { lines_.push_back({.label = label}); }
  void align(u32 alignment, u32 most);
  void source_line(Location location);
  void table_entry(u32 table, u32 entry, Label target);
  std::string finish(const FunctionCode& code);

 private:
  // Text, or else a label, which is printed if something names it.
  struct Line {
    std::string text;
    Label label;
  };

  struct Entry {
    u32 offset;
    std::string text;
  };

  std::string use_label(Label label);
  std::string label_name(Label label) const;
  std::string operand(const Arg& arg, bool with_size) const;
  std::string address(const Arg& arg) const;
  std::string constants(const FunctionCode& code) const;
  void add(std::string_view mnemonic, std::string_view operands);

  const Module& module_;
  FuncId function_;
  Location location_;
  std::vector<Line> lines_;
  std::vector<bool> is_used_;   // by label
  std::vector<Entry> entries_;  // of jump tables
};

}  // namespace nx::x86
