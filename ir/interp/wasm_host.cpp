// ir/interp/wasm_host.cpp: what the runtime imports on WebAssembly: more memory, and WASI preview 1 or the few
// functions of the ES module. The program finds the root and the current folder open, so a path means what it means
// natively.
#include <fcntl.h>
#include <sys/random.h>
#include <unistd.h>

#include <cerrno>
#include <ctime>

#include "ir/interp/machine.h"
#include "ir/interp/systems.h"

namespace nx::interp {
namespace {

constexpr u64 kWasmPageSize = 64 << 10;
constexpr u32 kFirstPreopen = 3;
constexpr std::string_view kPreopenNames[] = {"/", "."};

// WASI's errors, as far as files can cause them.
constexpr std::pair<int, u32> kWasiErrors[] = {
    {EACCES, 2},  {EAGAIN, 6},  {EBADF, 8},    {EBUSY, 10}, {EEXIST, 20},       {EFAULT, 21}, {EFBIG, 22},
    {EINTR, 27},  {EINVAL, 28}, {EISDIR, 31},  {ELOOP, 32}, {ENAMETOOLONG, 37}, {EMFILE, 33}, {ENOENT, 44},
    {ENOMEM, 48}, {ENOSPC, 51}, {ENOTDIR, 54}, {EPERM, 63}, {EPIPE, 64},        {EROFS, 69},  {ESPIPE, 70}};

u32 wasi_error(int error) {
  constexpr u32 kInputOutputError = 29;
  for (const auto& [native, wasi] : kWasiErrors) {
    if (native == error) return wasi;
  }
  return kInputOutputError;
}

u64 clock_nanoseconds(u32 clock) {
  timespec time{};
  clock_gettime(static_cast<clockid_t>(clock), &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

// One call of an import, with its arguments in `a`.
struct ImportCall {
  Machine& machine;
  const HostOptions& options;
  std::vector<int>& descriptors;
  std::span<const u64> a;
  Memory& memory = machine.memory();

  u32 word(size_t position) const { return static_cast<u32>(a[position]); }
  int descriptor() const { return word(0) < descriptors.size() ? descriptors[word(0)] : -1; }

  // Stores what a call of the system gave, or else gives its error.
  template <typename Item>
  u64 answer(u64 address, i64 result) {
    const auto item = static_cast<Item>(result);
    if (result < 0) return wasi_error(errno);
    return memory.write(address, &item, sizeof item) ? 0 : wasi_error(EFAULT);
  }

  u64 grow_memory() {
    const u64 address = memory.add_zeroed(RegionKind::Heap, 0, word(0) * kWasmPageSize, Access::Write, kWasmPageSize);
    return address == 0 ? ~u64{0} : address / kWasmPageSize;
  }
  u64 exit() {
    machine.exit(static_cast<int>(word(0)));
    return 0;
  }

  u64 measure_strings(const std::vector<std::string>& strings) {
    size_t size = 0;
    for (const std::string& text : strings) size += text.size() + 1;
    return answer<u32>(a[0], static_cast<i64>(strings.size())) | answer<u32>(a[1], static_cast<i64>(size));
  }
  u64 copy_strings(const std::vector<std::string>& strings) {
    u64 next = a[1];
    for (size_t i = 0; i < strings.size(); ++i) {
      if (answer<u32>(a[0] + 4 * i, static_cast<i64>(next)) != 0 ||
          !memory.write(next, strings[i].c_str(), strings[i].size() + 1))
        return wasi_error(EFAULT);
      next += strings[i].size() + 1;
    }
    return 0;
  }
  u64 measure_arguments() { return measure_strings(options.arguments); }
  u64 copy_arguments() { return copy_strings(options.arguments); }
  u64 measure_environment() { return measure_strings(options.environment); }
  u64 copy_environment() { return copy_strings(options.environment); }

  i64 move_bytes(Access access, u64 address, u32 size) {
    u8* bytes = size == 0 ? nullptr : machine.place(address, size, access);
    if (bytes == nullptr) return 0;
    if (access == Access::Write) return ::read(descriptor(), bytes, size);
    std::string* collector = collector_for(options, word(0));
    if (collector == nullptr) return ::write(descriptor(), bytes, size);
    collector->append(bytes, bytes + size);
    return size;
  }
  // A short transfer is allowed, so the first buffer will do.
  u64 transfer(Access access) {
    std::array<u32, 2> buffer{};
    if (word(2) > 0 && !memory.read(a[1], &buffer, sizeof buffer)) return wasi_error(EFAULT);
    return answer<u32>(a[3], move_bytes(access, buffer[0], buffer[1]));
  }
  u64 read() { return transfer(Access::Write); }
  u64 write() { return transfer(Access::Read); }
  u64 write_for_module() { return move_bytes(Access::Read, a[1], word(2)); }

  u64 seek() { return answer<i64>(a[3], lseek(descriptor(), static_cast<i64>(a[1]), static_cast<int>(word(2)))); }
  u64 close() {
    if (::close(descriptor()) != 0) return wasi_error(errno);
    descriptors[word(0)] = -1;
    return 0;
  }
  u64 describe_descriptor() {
    constexpr u64 kCharacterDevice = 2, kRegularFile = 4;
    const bool is_terminal = collector_for(options, word(0)) == nullptr && isatty(descriptor()) != 0;
    const std::array<u64, 3> status{is_terminal ? kCharacterDevice : kRegularFile};
    return memory.write(a[1], &status, sizeof status) ? 0 : wasi_error(EFAULT);
  }

  bool is_preopen() const { return word(0) - kFirstPreopen < std::size(kPreopenNames); }
  u64 describe_preopen() { return is_preopen() ? answer<u64>(a[1], i64{1} << 32) : wasi_error(EBADF); }
  u64 name_preopen() {
    return is_preopen() ? answer<char>(a[1], kPreopenNames[word(0) - kFirstPreopen][0]) : wasi_error(EBADF);
  }

  // Empty, and so the name of no file, if the call's folder or bytes are wrong.
  std::string path(size_t position) {
    const u8* bytes =
        is_preopen() && word(position + 1) > 0 ? machine.place(a[position], word(position + 1), Access::Read) : nullptr;
    if (bytes == nullptr) return "";
    return (word(0) == kFirstPreopen ? "/" : "") + std::string(bytes, bytes + word(position + 1));
  }
  u64 open() {
    const bool reads = (a[5] & 2) != 0;
    const bool writes = (a[5] & 64) != 0;
    const int flags = (writes ? (reads ? O_RDWR : O_WRONLY) : O_RDONLY) | ((a[4] & 1) != 0 ? O_CREAT : 0) |
                      ((a[4] & 4) != 0 ? O_EXCL : 0) | ((a[4] & 8) != 0 ? O_TRUNC : 0) |
                      ((a[7] & 1) != 0 ? O_APPEND : 0);
    const int opened = ::open(path(2).c_str(), flags | O_CLOEXEC, 0666);
    if (opened < 0) return wasi_error(errno);
    descriptors.push_back(opened);
    return answer<u32>(a[8], static_cast<i64>(descriptors.size()) - 1);
  }
  u64 remove() { return unlink(path(1).c_str()) == 0 ? 0 : wasi_error(errno); }

  u64 read_clock() { return answer<u64>(a[2], static_cast<i64>(clock_nanoseconds(word(0)))); }
  u64 clock_for_module() { return clock_nanoseconds(word(0)); }
  // The runtime subscribes to one relative time, and to nothing else.
  u64 sleep() {
    constexpr u64 kTimeoutOffset = 24;
    u64 nanoseconds = 0;
    if (!memory.read(a[0] + kTimeoutOffset, &nanoseconds, sizeof nanoseconds)) return wasi_error(EFAULT);
    machine.sleep(0, nanoseconds);
    return answer<u32>(a[3], 1);
  }
  u64 random_for_module() {
    u8* bytes = word(1) == 0 ? nullptr : machine.place(a[0], word(1), Access::Write);
    return bytes == nullptr ? 0 : getrandom(bytes, word(1), 0);
  }
  u64 random() { return random_for_module() == word(1) ? 0 : wasi_error(EIO); }
};

struct Import {
  std::string_view name;
  size_t argument_count;
  u64 (ImportCall::*serve)();
};

constexpr Import kImports[] = {
    {"_wasm_memory_grow", 1, &ImportCall::grow_memory},
    {"_wasi_args_sizes_get", 2, &ImportCall::measure_arguments},
    {"_wasi_args_get", 2, &ImportCall::copy_arguments},
    {"_wasi_environ_sizes_get", 2, &ImportCall::measure_environment},
    {"_wasi_environ_get", 2, &ImportCall::copy_environment},
    {"_wasi_clock_time_get", 3, &ImportCall::read_clock},
    {"_wasi_fd_close", 1, &ImportCall::close},
    {"_wasi_fd_fdstat_get", 2, &ImportCall::describe_descriptor},
    {"_wasi_fd_prestat_get", 2, &ImportCall::describe_preopen},
    {"_wasi_fd_prestat_dir_name", 3, &ImportCall::name_preopen},
    {"_wasi_fd_read", 4, &ImportCall::read},
    {"_wasi_fd_seek", 4, &ImportCall::seek},
    {"_wasi_fd_write", 4, &ImportCall::write},
    {"_wasi_path_open", 9, &ImportCall::open},
    {"_wasi_path_unlink_file", 3, &ImportCall::remove},
    {"_wasi_poll_oneoff", 4, &ImportCall::sleep},
    {"_wasi_proc_exit", 1, &ImportCall::exit},
    {"_wasi_random_get", 2, &ImportCall::random},
    {"_nx_write", 3, &ImportCall::write_for_module},
    {"_nx_exit", 1, &ImportCall::exit},
    {"_nx_clock", 1, &ImportCall::clock_for_module},
    {"_nx_random", 2, &ImportCall::random_for_module},
};

class WasmHost : public Host {
 public:
  explicit WasmHost(HostOptions options) : options_(std::move(options)) {}

  std::optional<u64> call_extern(Machine& machine, FuncId function, std::span<const u64> arguments) override {
    for (const Import& import : kImports) {
      if (import.name != machine.module().name_of(function) || import.argument_count != arguments.size()) continue;
      return (ImportCall{machine, options_, descriptors_, arguments}.*import.serve)();
    }
    return std::nullopt;
  }

 private:
  HostOptions options_;
  std::vector<int> descriptors_{STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO, -1, -1};  // the host's, by the program's
};

}  // namespace

std::unique_ptr<Host> make_wasm_host(HostOptions options) { return std::make_unique<WasmHost>(std::move(options)); }

}  // namespace nx::interp
