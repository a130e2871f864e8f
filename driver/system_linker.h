// driver/system_linker.h: links an object with C libraries, through the C compiler that knows where they are.
#pragma once

#include "driver/compilation.h"

namespace nx {

enum class Linked : bool { Executable, SharedLibrary };

// The bytes of the result, or nothing after an error. $NXC_CC names another compiler.
std::optional<std::string> link_with_c_compiler(Compilation& compilation, std::string_view object, Linked kind);

}  // namespace nx
