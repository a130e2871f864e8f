#include "driver/outputs.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <random>

#include "driver/files.h"
#include "driver/messages.h"
#include "runtime/host/temporary.h"

namespace nx {
namespace {

namespace fs = std::filesystem;

// Renaming a file onto the second would take it from under a shell that has redirected stdout there.
bool is_stdout(const std::string& path) { return path == "-" || path == "/dev/stdout"; }

bool is_stream(const std::string& path) {
  std::error_code missing;
  const fs::file_status status = fs::status(path, missing);
  return is_stdout(path) || (fs::exists(status) && !fs::is_regular_file(status));
}

// Where the links end, even if nothing is there yet.
fs::path link_target(fs::path path) {
  constexpr int kMostLinks = 40;  // as in Linux
  std::error_code unknown;
  for (int count = 0; count < kMostLinks && fs::is_symlink(path, unknown); ++count) {
    path = path.parent_path() / fs::read_symlink(path, unknown);
  }
  return path;
}

bool names_same_file(const std::string& a, const std::string& b) {
  std::error_code unknown;
  const auto resolved = [&](const std::string& path) {
    return fs::weakly_canonical(fs::absolute(link_target(path), unknown), unknown);
  };
  return !is_stream(a) && !is_stream(b) && resolved(a) == resolved(b) && !unknown;
}

// Empty if nothing is wrong.
std::string_view clash_of(const Output& output, std::span<const Output> earlier, std::span<const std::string> inputs) {
  std::error_code missing;
  const fs::path path = is_stdout(output.path) ? "/dev/stdout" : output.path;
  if (std::ranges::any_of(inputs, [&](const std::string& input) { return fs::equivalent(input, path, missing); })) {
    return "it is one of the inputs";
  }
  const auto is_same = [&](const Output& other) { return names_same_file(other.path, output.path); };
  return std::ranges::any_of(earlier, is_same) ? "two outputs have that name" : "";
}

// These give 0 or an `errno`.
int write_stream(const Output& output) {
  const Descriptor file(is_stdout(output.path) ? dup(STDOUT_FILENO) : open(output.path.c_str(), O_WRONLY | O_CLOEXEC));
  return file.is_open() && write_all(file.number(), output.bytes) ? 0 : errno;
}

// The file is someone's work, which nothing can make again, so it also reaches the disk before it takes their name.
int make_like(int file, const fs::path& original) {
  struct stat before {};
  if (stat(original.c_str(), &before) != 0) return errno;
  // Only the superuser may give a file away, and for anyone else it is better replaced than not.
  [[maybe_unused]] const int kept_owner = fchown(file, before.st_uid, before.st_gid);
  return fchmod(file, before.st_mode) == 0 && fsync(file) == 0 ? 0 : errno;
}

// The new contents of a file, under another name beside it until they replace it.
class Draft {
 public:
  explicit Draft(const Output& output) : output_(output), target_(link_target(output.path)) {}
  ~Draft() {
    if (!path_.empty()) unlink(path_.c_str());
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  const Output& output() const { return output_; }

  int write() {
    // A running program cannot be written, but it can be replaced.
    if (access(target_.c_str(), W_OK) != 0 && errno != ENOENT && errno != ETXTBSY) return errno;
    const fs::path path = target_.parent_path() / fmt::format(".nxc-{:08x}.tmp", std::random_device()());
    const mode_t mode = output_.mode == FileMode::Executable ? 0777 : output_.mode == FileMode::Plain ? 0666 : 0600;
    const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file < 0) return errno;
    path_ = path;
    int error = write_all(file, output_.bytes) ? 0 : errno;
    if (error == 0 && output_.mode == FileMode::AsBefore) error = make_like(file, target_);
    return close(file) != 0 && error == 0 ? errno : error;
  }

  int replace() {
    if (rename(path_.c_str(), target_.c_str()) != 0) return errno;
    path_.clear();
    return 0;
  }

 private:
  const Output& output_;
  fs::path target_;
  fs::path path_;
};

}  // namespace

bool write_outputs(std::span<const Output> outputs, std::span<const std::string> inputs, Diagnostics& diagnostics) {
  const auto passes = [&](const Output& output, std::string_view problem) {
    if (!problem.empty()) diagnostics.error({}, messages::kCannotWriteOutput, output.path, problem);
    return problem.empty();
  };
  const auto succeeds = [&](const Output& output, int error) { return error == 0 || passes(output, cause_of(error)); };
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!passes(outputs[i], clash_of(outputs[i], outputs.first(i), inputs))) return false;
  }
  // A reader may keep these waiting, so they come before any signal is held.
  for (const Output& output : outputs) {
    if (is_stream(output.path) && !succeeds(output, write_stream(output))) return false;
  }
  const SignalsHeld held;
  std::deque<Draft> drafts;
  for (const Output& output : outputs) {
    if (!is_stream(output.path) && !succeeds(output, drafts.emplace_back(output).write())) return false;
  }
  return std::ranges::all_of(drafts, [&](Draft& draft) { return succeeds(draft.output(), draft.replace()); });
}

bool write_output(const std::string& path, std::string_view bytes, FileMode mode, Diagnostics& diagnostics) {
  const Output output{path, std::string(bytes), mode};
  return write_outputs({&output, 1}, {}, diagnostics);
}

}  // namespace nx
