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
  // Gives its name.
  std::string use_label(Label label);
  std::string text() const;

 private:
  // Text, or else a label, which is printed if something names it.
  struct Line {
    std::string text;
    Label label;
  };

  std::string operand(const Arg& arg, bool with_size) const;
  std::string address(const Arg& arg) const;
  void add(std::string_view mnemonic, std::string_view operands);

  const Module& module_;
  FuncId function_;
  Location location_;
  std::vector<Line> lines_;
  std::vector<bool> is_used_;  // by label
};

}  // namespace nx::x86
