#include "backends/elf/executable.h"

#include "backends/elf/image_file.h"
#include "backends/messages.h"

namespace nx::elf {

std::vector<u8> write_executable(const Object& object, const LinkErrors& errors, u64 address) {
  for (const Symbol& symbol : object.symbols) {
    if (symbol.linkage != Linkage::Extern) continue;
    errors.report(symbol, messages::kExternInExecutable).with_fix("use `--emit obj`, and link it yourself");
  }
  if (errors.diagnostics.has_errors()) return {};

  std::optional<ImageFile> image = begin_image_file(object, address, Addresses::Fixed, errors);
  return image ? finish_image_file(std::move(*image), object, ET_EXEC) : std::vector<u8>();
}

}  // namespace nx::elf
