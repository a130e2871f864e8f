// tools/nxc/conform.cpp: `nxc conform`.
#include "tools/conform/conform.h"

#include "support/nearest_name.h"
#include "support/utf8.h"
#include "tools/conform/device.h"
#include "tools/nxc/command_line.h"

namespace nx {

int command_conform(const CommandLine& line) {
  conform::Request request{.options = line.options, .engine = line.engine, .seed = line.seed};
  // With no back end, there is only the optimizer to check.
  if (line.engine == Engine::Interpreter) request.levels = {2};
  for (const std::string& name : line.opcodes) {
    NearestName nearest(name);
    const size_t known = request.rows.size();
    for (const Op op : all_ops()) {
      if (op_info(op).mnemonic == name || op_info(op).builtin == name) request.rows.push_back(op_info(op));
      nearest.consider(op_info(op).mnemonic);
    }
    if (request.rows.size() > known) continue;
    fmt::print(stderr, "nxc: error: unknown opcode `{}`\nFix: {}\n", printable(name),
               nearest.best().empty() ? "see `nxc ops`" : fmt::format("write `{}`", nearest.best()));
    return kUsageError;
  }
  for (const Op op : line.opcodes.empty() ? all_ops() : std::span<const Op>{}) request.rows.push_back(op_info(op));

  if (line.names_device) {
    const conform::DeviceReport report = conform::check_device(request);
    fmt::print("{}", report.text);
    return report.has_passed ? kSuccess : kInputError;
  }
  if (line.options.target.arch == Arch::Gpu) {
    fmt::print(stderr,
               "nxc: error: a GPU target is checked through a device\nFix: use --device in place of --target\n");
    return kUsageError;
  }
  const conform::Report report = conform::check_conformance(request);
  fmt::print("{}", conform::report_text(request, report));
  return report.failures.empty() ? kSuccess : kInputError;
}

}  // namespace nx
