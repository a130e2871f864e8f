#include "frontend/lower/lower.h"

#include "frontend/lower/body_lowerer.h"

namespace nx {
namespace {

class SourceBodies final : public BodyProvider {
 public:
  SourceBodies(const front::Program& program, const SourceMap& sources, const Target& target, bool shows_variables)
      : lowered_(program, target) {
    lowered_.shows_variables = shows_variables;
    front::lowering::declare_program(lowered_, sources);
  }

  const Module& module() const override { return lowered_.module; }
  std::unique_ptr<BodyLoader> make_loader() const override {
    return std::make_unique<front::lowering::BodyLowerer>(lowered_);
  }

 private:
  front::lowering::LoweredProgram lowered_;
};

}  // namespace

std::unique_ptr<BodyProvider> lower_program(const front::Program& program, const SourceMap& sources,
                                            bool shows_variables) {
  return std::make_unique<SourceBodies>(program, sources, program.target, shows_variables);
}

std::unique_ptr<BodyProvider> lower_kernels(const front::Program& program, const SourceMap& sources) {
  return std::make_unique<SourceBodies>(program, sources,
                                        program.target.arch == Arch::Gpu ? program.target : kGpuTarget, false);
}

}  // namespace nx
