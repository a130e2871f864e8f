// runtime/host/temporary.h: temporary files, which an interrupt does not leave behind.
#pragma once

#include <csignal>
#include <filesystem>

namespace nx {

// Holds back the signals that would end the process. They take their course when it goes.
class SignalsHeld {
 public:
  SignalsHeld();
  ~SignalsHeld();
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;

 private:
  sigset_t previous_{};
};

// For a short task only, since it holds signals. If it cannot be made, writing into it fails.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  std::string path_of(std::string_view name) const { return path_ + "/" + std::string(name); }

 private:
  SignalsHeld held_;
  std::string path_;
  bool exists_ = false;
};

}  // namespace nx
