#include "driver/failures.h"

#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

#include "runtime/host/process.h"
#include "support/activity.h"
#include "support/check.h"

namespace nx {
namespace {

int fail_with(int status, std::string_view kind, std::string_view text) {
  write_all(STDERR_FILENO, fmt::format("nxc: {}: {}\n", kind, text));
  return status;
}

void report_crash(int signal) {
  if (current_activity.pass.empty() && current_activity.function.empty()) {
    raise(signal);
    return;
  }
  const auto write = [](std::string_view text) { write_all(STDERR_FILENO, text); };
  write("nxc: internal error: SIG");
  write(sigabbrev_np(signal));
  describe_activity(write);
  write("\n");
  _exit(InternalError::kExitStatus);
}

}  // namespace

int catch_failures(const std::function<int()>& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    write_all(STDERR_FILENO, "nxc: error: out of memory\n");
    return kInputError;
  } catch (const std::system_error& error) {
    return fail_with(kInputError, "error", error.what());
  } catch (const InternalError& error) {
    return fail_with(InternalError::kExitStatus, "internal error", error.message);
  } catch (const std::exception& error) {
    return fail_with(InternalError::kExitStatus, "internal error", error.what());
  }
}

void report_crashes() {
  // The handler has to run when the stack has overflowed.
  static std::array<char, size_t{64} << 10> spare_stack;
  const stack_t stack{.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
    struct sigaction action {};
    // A sanitizer's own report says more.
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    if (signal == SIGSEGV) sigaltstack(&stack, nullptr);
    action.sa_handler = report_crash;
    action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND);
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace nx
