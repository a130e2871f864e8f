#include "driver/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>

#include "runtime/embedded_std.h"
#include "runtime/host/process.h"

namespace nx {
namespace {

constexpr size_t kLargestInputMiB = 256;

using FileStatus = struct stat;

std::string file_identity(const FileStatus& status) { return fmt::format("{}:{}", status.st_dev, status.st_ino); }

std::string why_not_source(const FileStatus& status) {
  if (S_ISDIR(status.st_mode)) return cause_of(EISDIR);
  if (!S_ISREG(status.st_mode)) return "it is a device, pipe or socket, not a regular file";
  if (static_cast<size_t>(status.st_size) > kLargestInputMiB << 20) {
    return fmt::format("it is larger than {} MiB", kLargestInputMiB);
  }
  return "";
}

}  // namespace

FileContents DiskSources::read_file(const std::string& path) {
  using Status = FileContents::Status;
  if (path.find('\0') != std::string::npos) return {.status = Status::Missing, .problem = cause_of(ENOENT)};
  FileStatus status{};
  if (stat(path.c_str(), &status) != 0) {
    const bool is_missing = errno == ENOENT || errno == ENOTDIR;
    return {.status = is_missing ? Status::Missing : Status::Unreadable, .problem = cause_of(errno)};
  }
  FileContents contents{
      .status = Status::Unreadable, .identity = file_identity(status), .problem = why_not_source(status)};
  if (!contents.problem.empty()) return contents;

  contents.bytes.reserve(static_cast<size_t>(status.st_size));
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file.is_open() || !read_all(file.number(), contents.bytes, kLargestInputMiB << 20)) {
    contents.problem = cause_of(errno);
    return contents;
  }
  if (known_paths_.insert(path).second) paths_.push_back(path);
  contents.status = Status::Read;
  return contents;
}

FileContents DiskSources::read_std(const std::string& path) {
  for (const EmbeddedFile& file : embedded_std_files()) {
    if (file.path == path) return {FileContents::Status::Read, std::string(file.text), path};
  }
  return {.status = FileContents::Status::Missing, .problem = "the standard library has no such module"};
}

std::string cause_of(int error) {
  if (error == ENOENT) return "no such file or folder";
  if (error == EISDIR) return "it is a folder";
  std::string text = std::strerror(error);
  text[0] = static_cast<char>(std::tolower(text[0]));
  return text;
}

}  // namespace nx
