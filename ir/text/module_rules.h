// ir/text/module_rules.h: what back ends take for granted about a module as a whole. The checker holds source to
// these rules, so only text IR can break them.
#pragma once

#include <string>

#include "ir/body.h"
#include "ir/module.h"

namespace nx::text {

// These two give none if there is none.
TypeId find_type_that_holds_itself(const Module& module);
FuncId find_recursive_function(const Module& module);

// These two give what is wrong, or an empty string.
std::string kernel_flaw(const Module& module, const Kernel& kernel);
// Of an instruction that the verifier has accepted, in a module for a GPU.
std::string gpu_instruction_flaw(const Module& module, const Body& body, InstrId id);

}  // namespace nx::text
