// runtime/host/compute/opened_device.h: what comes of opening a device, for nxc or a built program to report.
#pragma once

#include <memory>

#include "ir/device/shader.h"
#include "runtime/messages.h"

namespace nx {

struct Complaint {
  template <typename... Arguments>
  explicit Complaint(const Message& message, const Arguments&... arguments)
      : code(message.code), text(fmt::vformat(message.format, fmt::make_format_args(arguments...))) {}

  Complaint with_fix(std::string words) && {
    fix = std::move(words);
    return std::move(*this);
  }

  std::string_view code;
  std::string text;  // a driver's log makes it several lines
  std::string fix;
};

struct OpenedDevice {
  std::optional<Complaint> complaint;  // why there is no device, or else a warning
  std::unique_ptr<Device> device;
};

// For `nxc devices`.
struct DeviceList {
  std::vector<std::string> lines;  // one for each device, the best first
  std::string problem;             // why there is none
};

}  // namespace nx
