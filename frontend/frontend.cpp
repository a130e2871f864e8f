#include "frontend/frontend.h"

#include "frontend/check/checker.h"

namespace nx {

std::unique_ptr<front::Program> check_program(const FrontendOptions& options, SourceProvider& provider,
                                              SourceMap& sources, Diagnostics& diagnostics) {
  const u32 earlier_errors = diagnostics.error_count();
  auto program = std::make_unique<front::Program>();
  front::Checker(*program, options, provider, sources, diagnostics).run();
  return diagnostics.error_count() == earlier_errors ? std::move(program) : nullptr;
}

}  // namespace nx
