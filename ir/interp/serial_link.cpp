#include "ir/interp/serial_link.h"

#include <unistd.h>

#include <cerrno>

#include "ir/interp/systems.h"

namespace nx::interp {
namespace {

// The answer to each of the last two is a count, which is 0 at the end, and so many bytes.
enum SerialCommand : u8 { kToStdout = 1, kToStderr, kReadInput, kReadArguments, kEscape = 0xFF };
constexpr size_t kLongestAnswer = 255;

std::string read_some_input() {
  std::string bytes(kLongestAnswer, '\0');
  ssize_t count = 0;
  while ((count = read(STDIN_FILENO, bytes.data(), bytes.size())) < 0 && errno == EINTR) {
  }
  return bytes.substr(0, static_cast<size_t>(std::max<ssize_t>(count, 0)));
}

}  // namespace

SerialLink::SerialLink(HostOptions options) : options_(std::move(options)) {
  for (const std::string& argument : options_.arguments) arguments_ += argument + '\0';
}

void SerialLink::flush() {
  std::string* collector = collector_for(options_, static_cast<u64>(descriptor_));
  if (collector != nullptr) *collector += text_;
  for (std::string_view rest = text_; collector == nullptr && !rest.empty();) {
    const ssize_t count = write(descriptor_, rest.data(), rest.size());
    if (count < 0 && errno != EINTR) break;
    rest.remove_prefix(static_cast<size_t>(std::max<ssize_t>(count, 0)));
  }
  text_.clear();
}

std::string SerialLink::obey(u8 command) {
  flush();
  if (command == kToStdout || command == kToStderr) descriptor_ = command;
  if (command != kReadInput && command != kReadArguments) return "";
  const std::string answer = command == kReadInput ? read_some_input() : arguments_.substr(0, kLongestAnswer);
  if (command == kReadArguments) arguments_.erase(0, answer.size());
  return static_cast<char>(answer.size()) + answer;
}

std::string SerialLink::receive(std::string_view bytes) {
  std::string answers;
  for (const char byte : bytes) {
    const bool is_escape = static_cast<u8>(byte) == kEscape;
    if (expects_command_ == is_escape) text_ += byte;
    if (expects_command_ && !is_escape) answers += obey(static_cast<u8>(byte));
    expects_command_ = is_escape && !expects_command_;
  }
  flush();
  return answers;
}

}  // namespace nx::interp
