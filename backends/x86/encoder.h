// backends/x86/encoder.h: the bytes of single instructions. Only encoder.cpp sees xbyak, and it checks what xbyak would
// silently get wrong: immediates that do not fit, and operands of unequal sizes. Most instructions come again and
// again, so xbyak's latest answers are kept.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "backends/x86/arg.h"
#include "backends/x86/opcodes.h"

namespace nx::x86 {

class Encoder {
 public:
  Encoder();
  ~Encoder();

  void clear() { size_ = 0; }
  u32 size() const { return size_; }
  std::span<const u8> bytes() const { return {bytes_.data(), size_}; }

  // The operands are exactly those of the encoding. Returns where the displacement of an anchored operand stands, as
  // four zero bytes, or 0 if there is no such operand.
  u32 encode(Opcode opcode, std::span<const Arg> args, Condition condition, bool vex);
  // A call or jump whose last four bytes are the distance, still zero.
  void transfer(bool returns);

 private:
  static constexpr u32 kInstrRoom = 16;
  static constexpr u32 kKnownBits = 11;

  struct Generator;

  struct Encoding {
    std::array<u8, kInstrRoom> bytes{};
    u8 size = 0;
    u8 displacement = 0;  // where it stands, if it is anchored
  };

  struct Key {
    u64 shape = 0;
    u64 values = 0;

    bool operator==(const Key&) const = default;
  };

  struct Known {
    Key key;
    Encoding encoding;
  };

  static Key key_of(Opcode opcode, std::span<const Arg> args, Condition condition, bool vex);
  Encoding ask_xbyak(Opcode opcode, std::span<const Arg> args, Condition condition, bool vex);
  u32 append(const Encoding& encoding);

  std::unique_ptr<Generator> generator_;
  std::vector<Known> known_;  // each key has one place
  std::vector<u8> bytes_;
  u32 size_ = 0;
};

}  // namespace nx::x86
