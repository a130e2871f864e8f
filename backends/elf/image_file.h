// backends/elf/image_file.h: what executables and shared libraries have in common: one page of headers, the image as
// it stands in memory, and then symbols and debug information.
#pragma once

#include "backends/common/image.h"
#include "backends/common/link_errors.h"
#include "backends/elf/elf_file.h"

namespace nx::elf {

enum class Addresses : bool { Fixed, SetAtLoad };

struct ImageFile {
  ImageLayout layout;
  File file;
  PerSection<u16> numbers;
  CodePlaces code_places;
};

// With the image's bytes, sections and segments. Nothing after an error.
std::optional<ImageFile> begin_image_file(const Object& object, u64 base, Addresses addresses,
                                          const LinkErrors& errors);
std::vector<u8> finish_image_file(ImageFile image, const Object& object, u16 type);

}  // namespace nx::elf
