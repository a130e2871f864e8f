// tools/nxc/main.cpp: the `nxc` program, and how every command ends.
#include <unistd.h>

#include "runtime/host/process.h"
#include "support/check.h"
#include "tools/nxc/command_line.h"

namespace nx {
namespace {

int catch_internal_errors(const std::function<int()>& work) {
  std::string message;
  try {
    return work();
  } catch (const std::bad_alloc&) {
    write_all(STDERR_FILENO, "nxc: error: out of memory\n");
    return kInputError;
  } catch (const InternalError& error) {
    message = error.message;
  } catch (const std::exception& error) {
    message = error.what();
  }
  write_all(STDERR_FILENO, fmt::format("nxc: internal error: {}\n", message));
  return kInternalError;
}

}  // namespace

int with_compilation(const Options& options, const std::function<std::optional<int>(Compilation&)>& work) {
  Compilation compilation{options};
  const int status = catch_internal_errors([&] {
    std::optional<int> result;
    catch_input_errors(compilation, [&] { result = work(compilation); });
    return result.value_or(kInputError);
  });
  write_all(STDERR_FILENO, take_report(compilation));
  return status;
}

int for_each_file(const CommandLine& line, const std::function<bool(Compilation&)>& work) {
  int worst = kSuccess;
  Options options = line.options;
  for (const std::string& file : line.files) {
    options.path = file;
    const int status =
        with_compilation(options, [&](Compilation& compilation) { return work(compilation) ? kSuccess : kInputError; });
    worst = std::max(worst, status);
  }
  return worst;
}

}  // namespace nx

int main(int count, char** words) {
  return nx::catch_internal_errors([&] {
    const auto parsed = nx::parse_command_line({words + 1, words + count});
    const auto* line = std::get_if<nx::CommandLine>(&parsed);
    return line != nullptr ? line->command(*line) : std::get<int>(parsed);
  });
}
