#include "runtime/host/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <sstream>
#include <system_error>
#include <vector>

namespace nx {
namespace {

[[noreturn]] void throw_cannot_start() {
  throw std::system_error(errno, std::generic_category(), "cannot start a process");
}

}  // namespace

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

int file_in_memory(std::string_view bytes) {
  const Descriptor file(memfd_create("nxc", MFD_CLOEXEC));
  const bool is_filled = file.is_open() && write_all(file.number(), bytes) && lseek(file.number(), 0, SEEK_SET) == 0;
  return is_filled ? dup(file.number()) : -1;
}

int start_child(const std::function<int()>& work) {
  std::fflush(nullptr);
  const pid_t parent = getpid();
  const pid_t child = fork();
  if (child < 0) throw_cannot_start();
  if (child > 0) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  const int status = work();
  std::fflush(nullptr);
  _exit(status);
}

int wait_for_child(int child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

ChildResult run_in_child(const std::function<int()>& work, Capture capture) {
  std::array<int, 2> ends{-1, -1};
  if (capture != Capture::Nothing && pipe2(ends.data(), O_CLOEXEC) != 0) throw_cannot_start();
  const Descriptor reading_end(ends[0]);
  const int child = start_child([&] {
    if (capture != Capture::Nothing) dup2(ends[1], STDOUT_FILENO);
    if (capture == Capture::Everything) dup2(ends[1], STDERR_FILENO);
    return work();
  });
  ChildResult result;
  if (capture != Capture::Nothing) {
    close(ends[1]);
    read_all(reading_end.number(), result.output);
  }
  result.status = wait_for_child(child);
  return result;
}

bool is_program_installed(const std::string& name) {
  if (name.find('/') != std::string::npos) return access(name.c_str(), X_OK) == 0;
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "/bin:/usr/bin");
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (access(((folder.empty() ? "." : folder) + "/" + name).c_str(), X_OK) == 0) return true;
  }
  return false;
}

int become_tool(std::span<const std::string> command) {
  std::vector<char*> words;
  for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
  words.push_back(nullptr);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  execvp(words[0], words.data());
  return 127;
}

ChildResult run_tool(std::span<const std::string> command, Capture capture) {
  return run_in_child([&] { return become_tool(command); }, capture);
}

}  // namespace nx
