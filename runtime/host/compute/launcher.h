// runtime/host/compute/launcher.h: serves the launches of machine code in this process, from any of its threads.
#pragma once

#include <mutex>

#include "ir/device/launch_request.h"

namespace nx {

class Launcher {
 public:
  // `shows_times` prints the kernels' times at the exit.
  Launcher(Device& device, bool shows_times) : device_(device), shows_times_(shows_times) {}

  void serve(LaunchRequest& request);
  // Makes `exit` safe while other threads launch. The launcher must then last as long as the process.
  void watch_exit();

 private:
  void before_exit(int status);

  Device& device_;
  std::recursive_mutex lock_;  // the thread that exits keeps it, and may launch from an `atexit`
  bool shows_times_;
};

}  // namespace nx
