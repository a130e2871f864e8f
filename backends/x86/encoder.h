// backends/x86/encoder.h: the bytes of single instructions. Only encoder.cpp sees xbyak, and it checks what xbyak would
// silently get wrong: immediates that do not fit, and operands of unequal sizes.
#pragma once

#include <memory>
#include <span>

#include "backends/x86/arg.h"
#include "backends/x86/opcodes.h"

namespace nx::x86 {

class Encoder {
 public:
  Encoder();
  ~Encoder();

  void clear();
  u32 size() const;
  std::span<const u8> bytes() const;

  // The operands are exactly those of the encoding. Returns where the displacement of an anchored operand stands, as
  // four zero bytes, or 0 if there is no such operand.
  u32 encode(Opcode opcode, std::span<const Arg> args, Condition condition, bool vex);
  // A call or jump whose last four bytes are the distance, still zero.
  void transfer(bool returns);

 private:
  struct Generator;

  std::unique_ptr<Generator> generator_;
};

}  // namespace nx::x86
