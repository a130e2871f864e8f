// backends/common/link_errors.h: reports a problem with a symbol at its declaration.
#pragma once

#include "backends/common/object.h"
#include "support/diagnostics.h"

namespace nx {

// The character at a line and column, or the nearest one.
Span span_at(const SourceFile& file, Location location);

struct LinkErrors {
  Diagnostics& diagnostics;
  const SourceMap& sources;
  const Module& module;

  Span span_of(Location place) const;
  // The message's one argument is the symbol's name.
  Diagnostic& report(const Symbol& symbol, const Message& message) const;
  Diagnostic& report(FuncId id, const Message& message) const {
    return report({.name = module.name_of(id), .location = module.functions[id].location}, message);
  }
  Diagnostic& report(GlobalId id, const Message& message) const {
    return report({.name = module.name_of(id), .location = module.globals[id].location}, message);
  }
  void report_out_of_reach(const Symbol& symbol) const;
};

}  // namespace nx
