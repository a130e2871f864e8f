// backends/riscv/backend.cpp: the selector, the registers and the emitter that make up the RISC-V back end.
#include "backends/riscv/backend.h"

#include "backends/riscv/emitter.h"
#include "backends/riscv/entry_point.h"
#include "backends/riscv/selector.h"

namespace nx::riscv {
namespace {

// First those that compressed instructions reach, and of those the ones that arguments take last.
constexpr u8 kGprOrder[] = {kA5, kA4, kA3, kA2, kA1, kA0, kA6, kA7, kT0, kT1, kT2,  kT3,  kT4, kT5,
                            kS0, kS1, kS2, kS3, kS4, kS5, kS6, kS7, kS8, kS9, kS10, kS11, kRa};
constexpr u8 kFloatOrder[] = {15, 14, 13, 12, 11, 10, 16, 17, 0,  1,  2,  3,  4,  5,  6,  7,
                              28, 29, 30, 31, 8,  9,  18, 19, 20, 21, 22, 23, 24, 25, 26, 27};
// From the bottom up, so that small values leave the large groups whole.
constexpr u8 kVectorOrder[] = {1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
                               17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

class RiscvBackend final : public CpuBackend {
 public:
  RiscvBackend(const Module& module, const BackendOptions& options)
      : CpuBackend(module, options), selector_(module, machine_), assembler_(module, options.assembly) {}

  FunctionCode entry_point() override { return make_entry_point(module(), options().memory_end, assembler_); }

 private:
  const MachineFunction& select(Body& body, const BlockLayout& layout) override {
    selector_.run(body, layout);
    return machine_.function;
  }

  RegisterFile register_file() const override { return {{kGprOrder, kFloatOrder, kVectorOrder}, kCalleeSaved}; }

  FunctionCode emit(const EmitterInput& input) override { return emit_function(input, machine_, assembler_); }

  MachineCode machine_;
  Selector selector_;
  Assembler assembler_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Module& module, const BackendOptions& options) {
  return std::make_unique<RiscvBackend>(module, options);
}

}  // namespace nx::riscv
