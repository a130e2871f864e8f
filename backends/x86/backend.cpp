// backends/x86/backend.cpp: the steps from a legal body to its code: select, allocate, emit.
#include "backends/x86/backend.h"

#include "backends/common/refine_layout.h"
#include "backends/x86/emitter.h"
#include "backends/x86/selector.h"
#include "regalloc/allocator.h"
#include "regalloc/checker.h"
#include "support/check.h"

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
    allocate(body.function());
    const PhaseTimer timer(options_.times, "encode");
    if (options_.optimize) refine_layout(machine_.function, allocation_, scratch_);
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

  void allocate(FuncId function) {
    const PhaseTimer timer(options_.times, "allocate");
    const auto require_no = [&](const std::string& fault) {
      if (!fault.empty()) internal_error("in the machine code of `{}`: {}", module_.name_of(function), fault);
    };
    const RegisterFile registers = register_file(machine_.stack_alignment != 0);
    const AllocationEffort effort = options_.optimize ? AllocationEffort::Thorough : AllocationEffort::Quick;
    if (options_.verify) require_no(check_machine_function(machine_.function));
    allocate_registers(machine_.function, registers, effort, scratch_, allocation_);
    if (options_.verify) require_no(check_allocation(machine_.function, registers, allocation_));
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
