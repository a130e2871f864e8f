// backends/common/function_text.h: the parts of a function's assembly that are the same for every processor.
// Without a function, each is about the entry point.
#pragma once

#include "backends/common/labels.h"

namespace nx {

std::string label_name(FuncId function, Label label);
std::string source_comment(const Module& module, Location location);
// The function's name, then `instructions`, then its constants.
std::string function_text(const Module& module, FuncId function, const FunctionCode& code,
                          std::string_view instructions, std::vector<TableEntry> entries);

}  // namespace nx
