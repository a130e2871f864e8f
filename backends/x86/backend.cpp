// backends/x86/backend.cpp: the steps from a legal body to its code: select, allocate, emit.
#include "backends/x86/backend.h"

#include "backends/common/allocate.h"
#include "backends/x86/emitter.h"
#include "backends/x86/selector.h"

namespace nx::x86 {
namespace {

// The last can be left out for a frame pointer.
constexpr u8 kGprOrder[] = {Rax, Rcx, Rdx, Rsi, Rdi, R8, R9, R10, R11, Rbx, R12, R13, R14, R15, Rbp};
constexpr u8 kVectorOrder[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

RegisterFile register_file(bool has_frame_pointer) {
  const std::span<const u8> gprs(kGprOrder, std::size(kGprOrder) - (has_frame_pointer ? 1 : 0));
  return {{gprs, kVectorOrder, {}}, RegSet::of(kCalleeSavedGprs)};
}

class X86Backend final : public Backend {
 public:
  X86Backend(const Module& module, const BackendOptions& options)
      : module_(module), options_(options), selector_(module, machine_), assembler_(module, options.assembly) {}

  FunctionCode compile(Body& body) override {
    scratch_.reset();
    select(body);
    allocate_and_lay_out(module_.name_of(body.function()), machine_.function,
                         register_file(machine_.stack_alignment != 0), options_, scratch_, allocation_);
    const PhaseTimer timer(options_.times, "encode");
    return emit_function({module_, options_, body, machine_, allocation_}, assembler_, scratch_);
  }

  // Linux starts a process with an aligned stack. A frame pointer of zero ends a debugger's walk.
  FunctionCode entry_point() override {
    assembler_.begin({});
    assembler_.zero(Arg::gpr(Rbp));
    assembler_.move(Arg::gpr(Rdi), Arg::gpr(Rsp));
    assembler_.zero(Arg::gpr(Rsi));
    assembler_.call(module_.routine(Routine::Start));
    assembler_.emit(Opcode::Ud2);
    FunctionCode code;
    assembler_.finish(code);
    return code;
  }

 private:
  void select(Body& body) {
    const PhaseTimer timer(options_.times, "select");
    selector_.run(body, lay_out_blocks(body, scratch_));
  }

  const Module& module_;
  BackendOptions options_;
  Arena scratch_;
  MachineCode machine_;
  Allocation allocation_;
  Selector selector_;
  Assembler assembler_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Module& module, const BackendOptions& options) {
  return std::make_unique<X86Backend>(module, options);
}

}  // namespace nx::x86
