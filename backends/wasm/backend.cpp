#include "backends/wasm/backend.h"

#include "backends/wasm/selector.h"

namespace nx::wasm {
namespace {

class WasmBackend : public Backend {
 public:
  WasmBackend(const Module& module, const BackendOptions& options) : module_(module), times_(options.times) {}

  FunctionCode compile(Body& body) override {
    const PhaseTimer timer(times_, "select");
    const Signature& signature = module_.signature_of(body.function());
    arena_.reset();
    code_.reset(signature.params);
    Selector selector(module_, body, code_, arena_);
    selector.enter_frame();
    write_statements(selector);
    return code_.encode(!signature.results.empty());
  }

  // The host passes no initial stack.
  FunctionCode entry_point() override {
    code_.reset({});
    code_.add_i32(0);
    code_.add_i32(0);
    code_.add_call(Opcode::Call, module_.routine(Routine::Start));
    return code_.encode(false);
  }

 private:
  const Module& module_;
  PhaseTimes* times_;
  Arena arena_;
  Code code_;
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Module& module, const BackendOptions& options) {
  return std::make_unique<WasmBackend>(module, options);
}

}  // namespace nx::wasm
