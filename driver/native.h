// driver/native.h: executables, objects and libraries for the CPUs. Each gives the file's bytes, or nothing after an
// error. Only a program that needs C libraries goes through the system's C compiler.
#pragma once

#include "driver/pipeline.h"

namespace nx {

std::optional<std::string> build_executable(Compilation& compilation);
// What a bare-metal executable puts in memory, from its load address on.
std::optional<std::string> build_raw_image(Compilation& compilation);
std::optional<std::string> build_relocatable(Compilation& compilation);
std::optional<std::string> build_shared_library(Compilation& compilation);

// Whether code that may run names something that only a C library can define.
bool names_externs(const Module& module);

}  // namespace nx
