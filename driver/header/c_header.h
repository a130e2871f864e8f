// driver/header/c_header.h: a header, for C and C++, that declares what a program exports.
#pragma once

#include "frontend/check/program.h"

namespace nx {

std::string write_c_header(const front::Program& program, std::string_view source_path);

}  // namespace nx
