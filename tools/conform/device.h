// tools/conform/device.h: proves a device against the interpreter, on each form of an opcode.
#pragma once

#include "tools/conform/conform.h"

namespace nx::conform {

struct DeviceReport {
  std::string text;
  bool has_passed = false;
};

// On the device that the request's options name. No other thread may be running.
DeviceReport check_device(const Request& request);

}  // namespace nx::conform
