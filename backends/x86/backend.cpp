// backends/x86/backend.cpp: the selector, the registers and the emitter that make up the x86-64 back end.
#include "backends/x86/backend.h"

#include "backends/x86/emitter.h"
#include "backends/x86/selector.h"

namespace nx::x86 {
namespace {

// The last can be left out for a frame pointer.
constexpr u8 kGprOrder[] = {Rax, Rcx, Rdx, Rsi, Rdi, R8, R9, R10, R11, Rbx, R12, R13, R14, R15, Rbp};
constexpr u8 kVectorOrder[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

class X86Backend final : public CpuBackend {
 public:
  X86Backend(const Module& module, const BackendOptions& options)
      : CpuBackend(module, options), selector_(module, machine_), assembler_(module, options.assembly) {}

  // Linux starts a process with an aligned stack. A frame pointer of zero ends a debugger's walk.
  FunctionCode entry_point() override {
    assembler_.begin({});
    assembler_.zero(Arg::gpr(Rbp));
    assembler_.move(Arg::gpr(Rdi), Arg::gpr(Rsp));
    assembler_.zero(Arg::gpr(Rsi));
    assembler_.call(module().routine(Routine::Start));
    assembler_.emit(Opcode::Ud2);
    FunctionCode code;
    assembler_.finish(code);
    return code;
  }

 private:
  const MachineFunction& select(Body& body, const BlockLayout& layout) override {
    selector_.run(body, layout);
    return machine_.function;
  }

  RegisterFile register_file() const override {
    const bool has_frame_pointer = machine_.stack_alignment != 0;
    const std::span<const u8> gprs(kGprOrder, std::size(kGprOrder) - (has_frame_pointer ? 1 : 0));
    return {{gprs, kVectorOrder, {}}, RegSet::of(kCalleeSavedGprs)};
  }

  FunctionCode emit(const EmitterInput& input) override { return emit_function(input, machine_, assembler_); }

  MachineCode machine_;
  Selector selector_;
  Assembler assembler_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Module& module, const BackendOptions& options) {
  return std::make_unique<X86Backend>(module, options);
}

}  // namespace nx::x86
