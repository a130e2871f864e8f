// selftest/backends/x86_agreement.h: runs a function of two words both as x86-64 code and in the interpreter.
#pragma once

#include <sys/mman.h>

#include "backends/common/image.h"
#include "backends/x86/backend.h"
#include "ir/builder.h"
#include "ir/interp/machine.h"
#include "ir/text/text.h"
#include "opt/legalize/legalize.h"
#include "selftest/selftest.h"

namespace nx {

inline constexpr size_t kImageBytes = 1 << 20;
inline constexpr u64 kInputs[][2] = {
    {0, 1}, {3, 2}, {~u64{0}, u64{1} << 63}, {0x80000000, ~u64{4}}, {0x9E3779B97F4A7C15, 0x7FF8FFFFFFC00000},
};

using Tested = u64 (*)(u64, u64);

inline CompiledProgram compile_all(const BodyProvider& bodies, bool optimize) {
  const Module& module = bodies.module();
  const std::unique_ptr<Backend> backend = x86::make_backend(module, {.optimize = optimize, .verify = true});
  CompiledProgram program;
  for (const FuncId id : module.functions.ids()) {
    Body body;
    Builder builder(module, body);
    Arena scratch;
    bodies.make_loader()->load(id, builder);
    legalize(module, body, scratch);
    program.functions.push_back(id);
    program.code.add(backend->compile(body));
  }
  return program;
}

inline Tested load_into(u8* memory, const Object& object, FuncId tested) {
  const ImageLayout layout = lay_out_image(object, reinterpret_cast<u64>(memory));
  NX_EXPECT(layout.end - layout.start() <= kImageBytes);
  NX_EXPECT(mprotect(memory, kImageBytes, PROT_READ | PROT_WRITE) == 0);
  NX_EXPECT(!write_image(object, layout, {}, memory));
  NX_EXPECT(mprotect(memory, kImageBytes, PROT_READ | PROT_EXEC) == 0);
  const u64 offset = symbol_address(object, layout, object.function_symbols[tested]) - layout.start();
  return reinterpret_cast<Tested>(memory + offset);
}

inline u8* reserve_image() {
  void* memory = mmap(nullptr, kImageBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  NX_EXPECT(memory != MAP_FAILED);
  return static_cast<u8*>(memory);
}

// The last function of the text is the one that runs.
inline bool agrees(const std::string& text, bool optimize, u8* memory) {
  SourceMap sources;
  Diagnostics diagnostics;
  const std::unique_ptr<BodyProvider> bodies = parse_ir(sources.add("random.nxir", text), diagnostics);
  if (!bodies) fmt::print(stderr, "{}", render_diagnostics(diagnostics, sources));
  NX_EXPECT(bodies);
  const FuncId tested(bodies->module().functions.ids().size() - 1);
  const Tested native = load_into(memory, make_object(bodies->module(), compile_all(*bodies, optimize)), tested);
  const std::unique_ptr<interp::Host> host = interp::make_host(bodies->module().target, {});
  interp::Machine machine(*bodies, *host);
  return std::all_of(std::begin(kInputs), std::end(kInputs), [&](const u64(&input)[2]) {
    const interp::Outcome outcome = machine.call(tested, std::array{Datum{kI64, {input[0]}}, Datum{kI64, {input[1]}}});
    return outcome.results.size() == 1 && outcome.results[0].words[0] == native(input[0], input[1]);
  });
}

}  // namespace nx
