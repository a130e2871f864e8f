// runtime/host/temporary.h: temporary files, which an interrupt does not leave behind.
#pragma once

#include <csignal>
#include <filesystem>

#include "runtime/host/process.h"

namespace nx {

// Holds back the signals that would end the process. They take their course when it goes.
class SignalsHeld {
 public:
  SignalsHeld();
  ~SignalsHeld();
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;

  const sigset_t& signals() const { return held_; }

 private:
  sigset_t held_{};
  sigset_t previous_{};
  int orphan_signal_ = 0;
};

// It holds signals for as long as it lives. If it cannot be made, writing into it fails.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  // An absolute path, so that no tool takes it for an option.
  std::string path_of(std::string_view name) const { return path_ + "/" + std::string(name); }

  // Runs a tool whose own temporary files go here too, and captures all that it prints. An interrupt kills it, and
  // whatever it has started.
  ChildResult run_tool(std::span<const std::string> command) const;

 private:
  SignalsHeld held_;
  std::string path_;
  bool exists_ = false;
};

}  // namespace nx
