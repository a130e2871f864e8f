// ir/interp/serial_link.h: the far end of the `virt` board's one UART, for the interpreter and the QEMU runner alike.
//
// A program that finds kRunnerMark in the last word of its memory sends commands among its text, each after the byte
// 0xFF. runtime/std/runtime/board.nx is the other end.
#pragma once

#include "ir/interp/host.h"

namespace nx::interp {

inline constexpr u64 kRunnerMark = 0x6E78'2072'756E'6E72;

class SerialLink {
 public:
  explicit SerialLink(HostOptions options);

  // Passes on what the program has sent, and gives what to send back.
  std::string receive(std::string_view bytes);

 private:
  void flush();
  std::string obey(u8 command);

  HostOptions options_;
  std::string arguments_;  // those not yet sent, each with a zero after it
  std::string text_;
  int descriptor_ = 1;
  bool expects_command_ = false;
};

}  // namespace nx::interp
