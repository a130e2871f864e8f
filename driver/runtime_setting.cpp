#include "driver/runtime_setting.h"

#include "support/check.h"

namespace nx {
namespace {

template <typename Value>
void set_constant(std::string& text, std::string_view name, const Value& value) {
  const size_t start = text.find(fmt::format("const {} = ", name));
  NX_CHECK(start != std::string::npos);
  text.replace(start, text.find('\n', start) - start, fmt::format("const {} = {}", name, value));
}

}  // namespace

FileContents SourcesWithSetting::read_std(const std::string& path) {
  FileContents contents = sources_.read_std(path);
  if (path != "std/runtime/setting.nx") return contents;
  set_constant(contents.bytes, "USES_LIBC", options_.uses_libc);
  set_constant(contents.bytes, "HAS_LAUNCHER", options_.has_launcher);
  set_constant(contents.bytes, "IS_INTERPRETED", options_.interprets);
  set_constant(contents.bytes, "USES_VECTORS", !options_.has_scalar_runtime);
  set_constant(contents.bytes, "TRACES_TRAPS", options_.traces_traps);
  set_constant(contents.bytes, "IS_VIRT_BOARD", options_.board.load_address == kVirtMemoryStart);
  return contents;
}

}  // namespace nx
