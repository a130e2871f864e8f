#include "runtime/host/compute/launcher.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "support/check.h"

namespace nx {

// An exception must not pass through the program's frames.
void Launcher::serve(LaunchRequest& request) {
  constexpr int kInternalErrorStatus = 70;
  const std::scoped_lock held(lock_);
  try {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the program's memory is this process's
    serve_launch(device_, request, [](u64 address, u64, bool) { return reinterpret_cast<u8*>(address); });
  } catch (const InternalError& error) {
    fmt::print(stderr, "nxc: internal error: {}\n", error.message);
    std::exit(kInternalErrorStatus);
  }
}

void Launcher::watch_exit() {
  on_exit([](int status, void* launcher) { static_cast<Launcher*>(launcher)->before_exit(status); }, this);
}

// A driver's own clean-up comes next, and would pull its data from under a running launch, which may never end.
// It runs on the program's stack, of which ASan would warn.
[[gnu::no_sanitize_address]] void Launcher::before_exit(int status) {
  const bool is_idle = lock_.try_lock();
  if (shows_times_) std::fputs(device_.times().render().c_str(), stderr);
  if (is_idle) return;
  std::fflush(nullptr);
  _exit(status);
}

}  // namespace nx
