#include "runtime/host/loader.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "runtime/messages.h"

namespace nx {
namespace {

constexpr int kHighestLibraryVersion = 20;

void* open_library(const std::string& name, const Libraries& libraries, Diagnostics& diagnostics) {
  constexpr int kMode = RTLD_NOW | RTLD_GLOBAL;
  const std::string file = "lib" + name + ".so";
  const auto holds_file = [&](const std::string& folder) { return access((folder + "/" + file).c_str(), F_OK) == 0; };
  const auto folder = std::find_if(libraries.folders.begin(), libraries.folders.end(), holds_file);
  const std::string path = folder == libraries.folders.end() ? file : *folder + "/" + file;
  if (void* handle = dlopen(path.c_str(), kMode)) return handle;
  const std::string cause = dlerror();

  // The plain name comes with a development package only, and is sometimes a script for the linker, as libm's is.
  for (int version = kHighestLibraryVersion; version >= 0; --version) {
    if (void* handle = dlopen(fmt::format("{}.{}", path, version).c_str(), kMode)) return handle;
  }
  diagnostics.error({}, messages::kLibraryNotLoaded, name, cause)
      .with_fix(fmt::format("name the folder that holds {} with -L", file));
  return nullptr;
}

// The libraries that the user named come before those that the compiler happens to use itself.
Pool<SymbolId, u64> find_externs(const Object& object, const Libraries& libraries, const LinkErrors& errors) {
  std::vector<void*> handles;
  for (const std::string& name : libraries.names) handles.push_back(open_library(name, libraries, errors.diagnostics));
  if (errors.diagnostics.has_errors()) return {};

  Pool<SymbolId, u64> addresses;
  addresses.resize(object.symbols.size());
  for (const SymbolId id : object.symbols.ids()) {
    const Symbol& symbol = object.symbols[id];
    if (symbol.linkage != Linkage::Extern) continue;
    // A variable of libc may have been copied into this executable, and only the default search finds the live copy.
    void* address = symbol.is_function ? nullptr : dlsym(RTLD_DEFAULT, symbol.name.c_str());
    for (void* handle : handles) {
      if (address == nullptr) address = dlsym(handle, symbol.name.c_str());
    }
    if (address == nullptr) address = dlsym(RTLD_DEFAULT, symbol.name.c_str());
    if (address == nullptr) errors.report(symbol, messages::kExternNotFound).with_fix("name its library with -l");
    addresses[id] = reinterpret_cast<u64>(address);
  }
  return addresses;
}

bool protect_image(const ImageLayout& layout, u8* memory) {
  const u64 read_only = layout.addresses[SectionKind::ReadOnly] - layout.start();
  const u64 writable = layout.addresses[SectionKind::Data] - layout.start();
  return mprotect(memory, read_only, PROT_READ | PROT_EXEC) == 0 &&
         mprotect(memory + read_only, writable - read_only, PROT_READ) == 0;
}

}  // namespace

std::optional<LoadedImage> load_image(const Object& object, const Libraries& libraries, const LinkErrors& errors) {
  const Pool<SymbolId, u64> externs = find_externs(object, libraries, errors);
  if (errors.diagnostics.has_errors()) return std::nullopt;

  const u64 alignment = image_alignment(object);
  const u64 size = lay_out_image(object, 0).end + alignment;
  LoadedImage image{map_pages(size)};
  if (image.mapping) {
    const u64 mapped = reinterpret_cast<u64>(image.mapping.get());
    image.layout = lay_out_image(object, align_up(mapped, alignment));
    u8* const memory = image.mapping.get() + (image.layout.start() - mapped);
    if (const SymbolId distant = write_image(object, image.layout, externs, memory)) {
      errors.report_out_of_reach(object.symbols[distant]);
      return std::nullopt;
    }
    if (protect_image(image.layout, memory)) return image;
  }
  errors.diagnostics.error({}, messages::kNoMemoryForImage, size, std::strerror(errno));
  return std::nullopt;
}

}  // namespace nx
