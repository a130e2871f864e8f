// tests/unit/wrapped_backend.h: the target's own back end with a test's hands on what goes in and what comes out.
#pragma once

#include "driver/pipeline.h"

namespace nx {

// `Hooks` has `before(Body&)` and `after(const Module&, const Body&, FunctionCode&)`.
template <typename Hooks>
std::unique_ptr<Backend> make_wrapped_backend(const Module& module, const BackendOptions& options) {
  struct Wrapped : Backend {
    Wrapped(const Module& module, const BackendOptions& options)
        : module(module), real(backend_for(module.target)(module, options)) {}

    FunctionCode compile(Body& body) override {
      Hooks::before(body);
      FunctionCode code = real->compile(body);
      Hooks::after(module, body, code);
      return code;
    }
    FunctionCode entry_point() override { return real->entry_point(); }

    const Module& module;
    std::unique_ptr<Backend> real;
  };
  return std::make_unique<Wrapped>(module, options);
}

struct NoHooks {
  static void before(Body&) {}
  static void after(const Module&, const Body&, FunctionCode&) {}
};

}  // namespace nx
