#include "runtime/host/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "support/check.h"

namespace nx {

Descriptor::~Descriptor() {
  if (is_open()) close(number_);
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(static_cast<size_t>(written));
  }
  return true;
}

bool read_all(int descriptor, std::string& bytes, size_t limit) {
  std::array<char, 65536> chunk;
  while (bytes.size() <= limit) {
    const ssize_t count = read(descriptor, chunk.data(), chunk.size());
    if (count == 0) return true;
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) bytes.append(chunk.data(), static_cast<size_t>(count));
  }
  errno = EFBIG;
  return false;
}

ChildResult run_in_child(const std::function<int()>& work, Capture capture) {
  std::array<int, 2> ends{-1, -1};
  const bool has_pipe = capture == Capture::Nothing || pipe2(ends.data(), O_CLOEXEC) == 0;
  const Descriptor reading_end(ends[0]);
  std::fflush(nullptr);
  const pid_t parent = getpid();
  const pid_t child = has_pipe ? fork() : -1;
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent) _exit(1);
    if (capture == Capture::Stdout) dup2(ends[1], STDOUT_FILENO);
    const int status = work();
    std::fflush(nullptr);
    _exit(status);
  }
  if (child < 0) internal_error("cannot start a process: {}", std::strerror(errno));

  ChildResult result;
  if (capture == Capture::Stdout) {
    close(ends[1]);
    read_all(reading_end.number(), result.output);
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  result.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  return result;
}

}  // namespace nx
