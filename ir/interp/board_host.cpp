// ir/interp/board_host.cpp: QEMU's `virt` board: its memory, UART, clock and exit device. Control registers only hold
// what is written to them, as no interrupt is ever taken.
#include <array>

#include "ir/interp/machine.h"
#include "ir/interp/serial_link.h"
#include "ir/interp/systems.h"

namespace nx::interp {
namespace {

constexpr u64 kUartData = 0x1000'0000;
constexpr u64 kUartStatus = kUartData + 5;
constexpr u64 kUartIdle = 0x60;
constexpr u64 kExitDevice = 0x10'0000;
constexpr u64 kMachineTime = 0x200'BFF8;
constexpr u64 kNanosecondsPerTick = 100;

class BoardHost final : public Host {
 public:
  explicit BoardHost(HostOptions options) : memory_size_(options.board_memory), link_(std::move(options)) {}

  // The end of memory tells the runtime where its free part starts.
  u64 initial_stack(Machine& machine) override {
    const u64 start = machine.memory().add_zeroed(RegionKind::Heap, 0, memory_size_, Access::Write, 4096);
    const std::array<u64, 2> info{start, kRunnerMark};
    const u64 place = start + memory_size_ - sizeof info;
    return machine.memory().write(place, info.data(), sizeof info) ? place : 0;
  }

  std::optional<u64> perform(Machine& /*machine*/, const Instr& instr, std::span<const Datum> operands) override {
    if (instr.op != Op::CsrRead && instr.op != Op::CsrWrite) return std::nullopt;
    u64& value = control_registers_[static_cast<size_t>(instr.imm) % control_registers_.size()];
    if (instr.op == Op::CsrWrite) value = operands[0].words[0];
    return value;
  }

  std::optional<u64> access_device(Machine& machine, u64 address, std::optional<u64> written) override {
    if (address == kUartData && written) {
      send(static_cast<char>(*written));
      return 0;
    }
    if (address == kUartData) return answers_.empty() ? 0 : take_answer();
    if (address == kUartStatus && !written) return kUartIdle | (answers_.empty() ? 0 : 1);
    if (address == kMachineTime && !written) return real_time() / kNanosecondsPerTick;
    if (address != kExitDevice || !written) return std::nullopt;
    machine.exit(static_cast<int>(*written >> 16 & 0xFF));
    return 0;
  }

 private:
  void send(char byte) { answers_ += link_.receive({&byte, 1}); }

  u64 take_answer() {
    const auto byte = static_cast<u8>(answers_.front());
    answers_.erase(0, 1);
    return byte;
  }

  u64 memory_size_;
  SerialLink link_;
  std::string answers_;
  std::array<u64, 4096> control_registers_{};
};

}  // namespace

std::unique_ptr<Host> make_board_host(HostOptions options) { return std::make_unique<BoardHost>(std::move(options)); }

}  // namespace nx::interp
