// runtime/host/loader.h: maps an object into this process, where `extern` reaches libc and other C libraries.
#pragma once

#include <optional>

#include "backends/common/image.h"
#include "backends/common/link_errors.h"
#include "runtime/host/mapping.h"

namespace nx {

struct Libraries {
  std::vector<std::string> names;    // -l
  std::vector<std::string> folders;  // -L
};

struct LoadedImage {
  Mapping mapping;
  ImageLayout layout;
};

// No page is ever both writable and executable. Libraries stay loaded. Nothing after an error.
std::optional<LoadedImage> load_image(const Object& object, const Libraries& libraries, const LinkErrors& errors);

}  // namespace nx
