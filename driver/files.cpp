#include "driver/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstring>

#include "driver/messages.h"
#include "runtime/embedded_std.h"
#include "runtime/host/process.h"
#include "runtime/host/temporary.h"

namespace nx {
namespace {

constexpr size_t kLargestInputMiB = 256;

using FileStatus = struct stat;

std::string file_identity(const FileStatus& status) { return fmt::format("{}:{}", status.st_dev, status.st_ino); }

// As the end of a sentence.
std::string cause_of(int error) {
  if (error == ENOENT) return "no such file or folder";
  if (error == EISDIR) return "it is a folder";
  std::string text = std::strerror(error);
  text[0] = static_cast<char>(std::tolower(text[0]));
  return text;
}

std::string why_not_source(const FileStatus& status) {
  if (S_ISDIR(status.st_mode)) return cause_of(EISDIR);
  if (!S_ISREG(status.st_mode)) return "it is a device, pipe or socket, not a regular file";
  if (static_cast<size_t>(status.st_size) > kLargestInputMiB << 20) {
    return fmt::format("it is larger than {} MiB", kLargestInputMiB);
  }
  return "";
}

// These three give 0 or an `errno`.
int write_in_place(const std::string& path, std::string_view bytes) {
  const Descriptor file(open(path.c_str(), O_WRONLY | O_CLOEXEC));
  return file.is_open() && write_all(file.number(), bytes) ? 0 : errno;
}

int write_and_rename(const std::string& path, std::string_view bytes, FileMode mode) {
  const SignalsHeld held;
  const std::string temporary = fmt::format("{}.nxc-{}.tmp", path.substr(0, path.rfind('/') + 1), getpid());
  const int file =
      open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode == FileMode::Executable ? 0777 : 0666);
  if (file < 0) return errno;
  int error = write_all(file, bytes) ? 0 : errno;
  if (FileStatus before{}; error == 0 && mode == FileMode::AsBefore && stat(path.c_str(), &before) == 0) {
    // Only the superuser may give a file away, and for anyone else it is better replaced than not.
    [[maybe_unused]] const int kept_owner = fchown(file, before.st_uid, before.st_gid);
    if (fchmod(file, before.st_mode) != 0) error = errno;
  }
  if (close(file) != 0 && error == 0) error = errno;
  if (error == 0 && rename(temporary.c_str(), path.c_str()) != 0) error = errno;
  if (error != 0) unlink(temporary.c_str());
  return error;
}

int write_file(const std::string& path, std::string_view bytes, FileMode mode) {
  if (path == "-") return write_all(STDOUT_FILENO, bytes) ? 0 : errno;
  FileStatus status{};
  if (stat(path.c_str(), &status) != 0) return write_and_rename(path, bytes, mode);
  if (!S_ISREG(status.st_mode)) return write_in_place(path, bytes);
  if (access(path.c_str(), W_OK) != 0 && errno != ETXTBSY) return errno;
  // A symbolic link stays one.
  std::array<char, PATH_MAX> resolved{};
  return write_and_rename(realpath(path.c_str(), resolved.data()) != nullptr ? resolved.data() : path, bytes, mode);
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
  if (std::ranges::count(paths_, path) == 0) {
    identities_.push_back(contents.identity);
    paths_.push_back(path);
  }
  contents.status = Status::Read;
  return contents;
}

FileContents DiskSources::read_std(const std::string& path) {
  for (const EmbeddedFile& file : embedded_std_files()) {
    if (file.path == path) return {FileContents::Status::Read, std::string(file.text), path};
  }
  return {.status = FileContents::Status::Missing, .problem = "the standard library has no such module"};
}

bool DiskSources::check_not_input(const std::string& path, Diagnostics& diagnostics) const {
  FileStatus status{};
  if (stat(path.c_str(), &status) != 0 || std::ranges::count(identities_, file_identity(status)) == 0) return true;
  diagnostics.error({}, messages::kCannotWriteOutput, path, "it is one of the inputs");
  return false;
}

bool write_output(const std::string& path, std::string_view bytes, FileMode mode, Diagnostics& diagnostics) {
  const int error = write_file(path, bytes, mode);
  if (error != 0) diagnostics.error({}, messages::kCannotWriteOutput, path, cause_of(error));
  return error == 0;
}

}  // namespace nx
