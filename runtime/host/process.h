// runtime/host/process.h: child processes, which never outlive the compiler.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "support/integers.h"

namespace nx {

// An open file that is closed with its owner.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }

 private:
  int number_;
};

// These two go on after interruptions, and give false, with `errno` set, on failure.
bool write_all(int descriptor, std::string_view bytes);
bool read_all(int descriptor, std::string& bytes, size_t limit = std::string::npos);

// A file with these bytes that a new program inherits, so that nothing is left to delete. -1, with `errno`, on failure.
int file_in_memory(std::string_view bytes);

struct ChildResult {
  int status = 0;      // as a shell gives it: 128 plus the signal that killed the child
  std::string output;  // what was captured
};

enum class Capture : u8 { Nothing, Stdout, Everything };

// These throw std::system_error if the system has no room for a process.
// Runs `work` in a copy of this process, which exits with its result. No other thread may be running.
ChildResult run_in_child(const std::function<int()>& work, Capture capture = Capture::Nothing);

// The two halves of that. The first gives the child's id.
int start_child(const std::function<int()>& work);
int wait_for_child(int child);

// Whether `name` is a program's path, or that of one in $PATH.
bool is_program_installed(const std::string& name);
// Replaces this process by another program. Gives 127 if that cannot be started.
int become_tool(std::span<const std::string> command);
// Runs another program, with no shell between. Its status is 127 if it cannot be started.
ChildResult run_tool(std::span<const std::string> command, Capture capture = Capture::Nothing);

}  // namespace nx
