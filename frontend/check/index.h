// frontend/check/index.h: what each name in a program stands for, for editors.
#pragma once

#include <memory>
#include <vector>

#include "frontend/check/program.h"

namespace nx::front {

struct Reference {
  Span use;           // a name; where it is declared, the same as `declaration`
  Span declaration;   // its name there. Without a file if it is predeclared, or an intrinsic
  SourceTypeId type;  // of the value or function, or the type that it names. Absent if there is none, or after an error
};

// It is filled whether or not there are errors. A generic function that nothing uses is checked with stand-ins for its
// type parameters, so a program that has an index is not for lowering.
struct Index {
  // By file and place. A name in generic code is there once, as its first instance had it.
  std::vector<Reference> references;
  // Where `check_program` gives null because of errors, this holds what there is of the program.
  std::unique_ptr<Program> failed_program;
};

}  // namespace nx::front
