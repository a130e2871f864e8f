#include "runtime/host/node.h"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "backends/wasm/conventions.h"
#include "runtime/embedded_scripts.h"
#include "runtime/host/process.h"
#include "runtime/host/wasi.h"
#include "runtime/messages.h"

namespace nx {
namespace {

// An engine's frames are larger than ours, so 8 MiB of Nx stack need more of Node's.
constexpr rlim_t kNodeStackBytes = 64 << 20;

template <typename Strings>
std::string each_with_zero(const Strings& strings) {
  std::string text;
  for (const std::string_view item : strings) text.append(item).push_back('\0');
  return text;
}

// Gives what V8 may use, in KiB. It does not notice the real end of its stack, so a quarter stays free.
u64 enlarge_stack() {
  rlimit limit{};
  getrlimit(RLIMIT_STACK, &limit);
  limit.rlim_cur = std::min(kNodeStackBytes, limit.rlim_max);
  setrlimit(RLIMIT_STACK, &limit);
  return limit.rlim_cur / 4 * 3 / 1024;
}

// V8 cannot swap the code of a running function, so a hot loop in `main` would stay in its baseline tier. But its
// optimizing tier can take minutes over a huge function.
const char* tier_flag(const wasm::LinkedModule& module) {
  constexpr size_t kHugeFunctionBytes = 128 << 10;
  const auto is_huge = [](const wasm::LinkedFunction& function) { return function.code.size() > kHugeFunctionBytes; };
  return std::ranges::any_of(module.functions, is_huge) ? "--liftoff" : "--no-liftoff";
}

}  // namespace

void run_under_node(const wasm::LinkedModule& module, std::span<const std::string> arguments,
                    Diagnostics& diagnostics) {
  size_t variable_count = 0;
  while (environ[variable_count] != nullptr) ++variable_count;
  const Bytes bytes = wasm::write_binary(module);
  const Descriptor code(file_in_memory(std::string(bytes.begin(), bytes.end())));
  // The command line would not do for these: Node reads it as UTF-8, and they are any bytes.
  const Descriptor words(file_in_memory(each_with_zero(arguments)));
  const Descriptor variables(file_in_memory(each_with_zero(std::span(environ, variable_count))));
  if (code.is_open() && words.is_open() && variables.is_open()) {
    const std::string stack = fmt::format("--stack-size={}", enlarge_stack());
    const std::string setting =
        fmt::format(R"({{"module":{},"arguments":{},"environment":{},"errnos":[{}],"stackLimit":{}}})", code.number(),
                    words.number(), variables.number(), fmt::join(kErrnosOfWasi, ","), wasm::kStackLimit);
    execlp("node", "node", tier_flag(module), stack.c_str(), "--eval", kWasiRunnerScript, setting.c_str(), nullptr);
  }
  diagnostics.error({}, messages::kCannotStartNode, std::strerror(errno))
      .with_fix("install Node.js 18 or later (Debian's package is `nodejs`), or add --interp");
}

}  // namespace nx
