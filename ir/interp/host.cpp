#include "ir/interp/host.h"

#include "ir/interp/systems.h"

namespace nx::interp {

std::unique_ptr<Host> make_host(const Target& target, HostOptions options) {
  if (target.system == System::Linux) return make_linux_host(std::move(options));
  if (target.arch == Arch::Wasm) return make_wasm_host(std::move(options));
  if (is_board(target)) return make_board_host(std::move(options));
  return std::make_unique<Host>();
}

std::string* collector_for(const HostOptions& options, u64 descriptor) {
  return descriptor == 1 ? options.output : descriptor == 2 ? options.errors : nullptr;
}

}  // namespace nx::interp
