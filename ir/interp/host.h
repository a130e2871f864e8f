// ir/interp/host.h: the system that an interpreted program runs on.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ir/eval/eval.h"
#include "ir/module.h"
#include "ir/target/board.h"

namespace nx::interp {

class Machine;

struct HostOptions {
  std::vector<std::string> arguments;  // from the program's name on
  std::vector<std::string> environment;
  u64 board_memory = Board().memory_size;
  // If set, these collect what the program writes to stdout and stderr.
  std::string* output = nullptr;
  std::string* errors = nullptr;
};

// Each call is made by the machine's current thread, and may stop the machine or put that thread to sleep.
// One that gives nothing is not served, which is a located error.
class Host {
 public:
  virtual ~Host() = default;

  // The first argument of the runtime's `start`.
  virtual u64 initial_stack(Machine&) { return 0; }
  // An opcode of the System family.
  virtual std::optional<u64> perform(Machine&, const Instr&, std::span<const Datum>) { return std::nullopt; }
  virtual std::optional<u64> call_extern(Machine&, FuncId, std::span<const u64>) { return std::nullopt; }
  // A volatile access outside memory: a write if there is a value.
  virtual std::optional<u64> access_device(Machine&, u64 /*address*/, std::optional<u64>) { return std::nullopt; }
};

std::unique_ptr<Host> make_host(const Target& target, HostOptions options);

}  // namespace nx::interp
