// runtime/host/process.h: child processes, which never outlive the compiler.
#pragma once

#include <functional>
#include <string>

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

struct ChildResult {
  int status = 0;      // as a shell gives it: 128 plus the signal that killed the child
  std::string output;  // its stdout, if that was captured
};

enum class Capture : bool { Nothing, Stdout };

// Runs `work` in a copy of this process, which exits with its result. No other thread may be running.
ChildResult run_in_child(const std::function<int()>& work, Capture capture = Capture::Nothing);

}  // namespace nx
