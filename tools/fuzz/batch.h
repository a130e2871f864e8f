// tools/fuzz/batch.h: many generated programs in one source file, so that one process runs them all.
#pragma once

#include <span>

#include "driver/isolated_run.h"
#include "tools/fuzz/generator.h"

namespace nx::fuzz {

// It prints a line for each program: a checksum of what it showed, and where it trapped.
std::string batch_source(std::span<const Program> programs);
// An ordinary program, which prints each thing that it shows.
std::string standalone_source(const Program& program);

// A source file that has been checked for one target, to be run many times.
class CheckedSource {
 public:
  CheckedSource(Subject subject, const Options& options, std::string text);

  // Empty if it compiles.
  const std::string& errors() const { return errors_; }
  // The interpreter, with no optimizer.
  ChildResult reference(u64 most_branches);
  ChildResult compiled(u32 level);

 private:
  Subject subject_;
  Compilation compilation_;
  std::string errors_;
};

}  // namespace nx::fuzz
