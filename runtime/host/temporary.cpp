#include "runtime/host/temporary.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <system_error>

namespace nx {
namespace {

// Reads up to the end of the pipe, or until `interrupt` is ready. Gives false in that case.
bool read_until_interrupt(int pipe, int interrupt, std::string& bytes) {
  std::array<char, 4096> chunk;
  while (true) {
    std::array<pollfd, 2> waits{{{pipe, POLLIN}, {interrupt, POLLIN}}};
    if (poll(waits.data(), waits.size(), -1) < 0) continue;
    if (waits[1].revents != 0) return false;
    const ssize_t count = read(pipe, chunk.data(), chunk.size());
    if (count <= 0) return true;
    bytes.append(chunk.data(), static_cast<size_t>(count));
  }
}

}  // namespace

SignalsHeld::SignalsHeld() {
  sigemptyset(&held_);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGALRM, SIGXCPU, SIGXFSZ}) {
    // One that is ignored, as under `nohup`, would still be pending while it is blocked.
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&held_, signal);
  }
  pthread_sigmask(SIG_BLOCK, &held_, &previous_);
  // A child of ours is killed when its parent ends, and that has to wait as well.
  prctl(PR_GET_PDEATHSIG, &orphan_signal_);
  if (orphan_signal_ != 0) prctl(PR_SET_PDEATHSIG, SIGTERM);
}

SignalsHeld::~SignalsHeld() {
  if (orphan_signal_ != 0) prctl(PR_SET_PDEATHSIG, orphan_signal_);
  pthread_sigmask(SIG_SETMASK, &previous_, nullptr);
}

TemporaryFolder::TemporaryFolder() {
  const char* parent = std::getenv("TMPDIR");
  std::error_code unknown_folder;
  path_ =
      std::filesystem::absolute(parent != nullptr && *parent != '\0' ? parent : "/tmp", unknown_folder) / "nxc-XXXXXX";
  exists_ = mkdtemp(path_.data()) != nullptr;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (exists_) std::filesystem::remove_all(path_, ignored);
}

ChildResult TemporaryFolder::run_tool(std::span<const std::string> command) const {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  const Descriptor output(ends[0]);
  const int child = start_child([&] {
    setpgid(0, 0);
    setenv("TMPDIR", path_.c_str(), 1);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(ends[1], stream);
    return become_tool(command);
  });
  setpgid(child, child);  // whichever of the two runs first
  close(ends[1]);

  // Nothing reads the signal, so it stays pending.
  const Descriptor interrupt(signalfd(-1, &held_.signals(), SFD_CLOEXEC));
  ChildResult result;
  if (!read_until_interrupt(output.number(), interrupt.number(), result.output)) {
    kill(-child, SIGKILL);
    // The pipe ends when the last of them is gone, and none can add a file after that.
    read_all(output.number(), result.output);
  }
  result.status = wait_for_child(child);
  return result;
}

}  // namespace nx
