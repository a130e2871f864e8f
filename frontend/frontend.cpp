#include "frontend/frontend.h"

#include "frontend/check/checker.h"

namespace nx {

std::unique_ptr<front::Program> check_program(const FrontendOptions& options, SourceProvider& provider,
                                              SourceMap& sources, Diagnostics& diagnostics) {
  const u32 earlier_errors = diagnostics.error_count();
  auto program = std::make_unique<front::Program>();
  front::Checker(*program, options, provider, sources, diagnostics).run();
  if (diagnostics.error_count() == earlier_errors) return program;
  if (options.index != nullptr) options.index->failed_program = std::move(program);
  return nullptr;
}

}  // namespace nx
