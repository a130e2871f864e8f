// runtime/host/qemu.h: runs RISC-V programs under QEMU, on a processor that has what `--cpu` names and no more.
#pragma once

#include <optional>
#include <span>

#include "ir/target/board.h"
#include "ir/target/target.h"
#include "support/diagnostics.h"

namespace nx {

struct QemuMachine {
  Target target;
  u32 vlen = 128;
  Board board;
};

// Gives the program's exit status, or nothing after an error. For Linux, this process becomes QEMU if all goes well.
std::optional<int> run_under_qemu(const QemuMachine& machine, std::string_view executable,
                                  std::span<const std::string> arguments, Diagnostics& diagnostics);

}  // namespace nx
