// runtime/embedded_std.h: the files of runtime/std, which the build puts inside the compiler.
#pragma once

#include <span>
#include <string_view>

namespace nx {

struct EmbeddedFile {
  std::string_view path;  // as it is imported: "std/mem.nx"
  std::string_view text;
};

std::span<const EmbeddedFile> embedded_std_files();

}  // namespace nx
