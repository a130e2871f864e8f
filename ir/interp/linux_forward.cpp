// ir/interp/linux_forward.cpp: the Linux calls that go to the real kernel as they are. A pointer that does not cover
// what the kernel would touch gives EFAULT, as it would there.
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>

#include "ir/interp/machine.h"
#include "ir/interp/systems.h"

namespace nx::interp {
namespace {

struct Argument {
  enum class Kind : u8 { Number, Path, Reads, Writes };
  Kind kind = Kind::Number;
  u16 size = 0;  // 0 if the next argument says
};

constexpr Argument kNumber{}, kPath{Argument::Kind::Path}, kIn{Argument::Kind::Reads}, kOut{Argument::Kind::Writes};
constexpr Argument out(u16 size) { return {Argument::Kind::Writes, size}; }

constexpr i32 kAbsent = -1;

// nxc runs on x86-64, so that number is also the host's.
struct ForwardedCall {
  i32 x86;
  i32 riscv;
  std::array<Argument, 5> arguments;
};

constexpr ForwardedCall kForwardedCalls[] = {
    {SYS_read, 63, {kNumber, kOut}},
    {SYS_pread64, 67, {kNumber, kOut}},
    {SYS_pwrite64, 68, {kNumber, kIn}},
    {SYS_open, kAbsent, {kPath}},
    {SYS_openat, 56, {kNumber, kPath}},
    {SYS_close, 57, {}},
    {SYS_lseek, 62, {}},
    {SYS_fsync, 82, {}},
    {SYS_ftruncate, 46, {}},
    {SYS_dup, 23, {}},
    {SYS_dup2, kAbsent, {}},
    {SYS_dup3, 24, {}},
    {SYS_pipe, kAbsent, {out(8)}},
    {SYS_pipe2, 59, {out(8)}},
    {SYS_stat, kAbsent, {kPath, out(144)}},
    {SYS_fstat, kAbsent, {kNumber, out(144)}},
    {SYS_newfstatat, kAbsent, {kNumber, kPath, out(144)}},
    {SYS_statx, 291, {kNumber, kPath, kNumber, kNumber, out(256)}},
    {SYS_access, kAbsent, {kPath}},
    {SYS_faccessat, 48, {kNumber, kPath}},
    {SYS_readlinkat, 78, {kNumber, kPath, kOut}},
    {SYS_unlink, kAbsent, {kPath}},
    {SYS_unlinkat, 35, {kNumber, kPath}},
    {SYS_mkdir, kAbsent, {kPath}},
    {SYS_mkdirat, 34, {kNumber, kPath}},
    {SYS_rmdir, kAbsent, {kPath}},
    {SYS_rename, kAbsent, {kPath, kPath}},
    {SYS_renameat2, 276, {kNumber, kPath, kNumber, kPath}},
    {SYS_getdents64, 61, {kNumber, kOut}},
    {SYS_getcwd, 17, {kOut}},
    {SYS_chdir, 49, {kPath}},
    {SYS_getpid, 172, {}},
    {SYS_getppid, 173, {}},
    {SYS_getuid, 174, {}},
    {SYS_geteuid, 175, {}},
    {SYS_getgid, 176, {}},
    {SYS_getegid, 177, {}},
    {SYS_uname, 160, {out(390)}},
    {SYS_clock_gettime, 113, {kNumber, out(16)}},
    {SYS_clock_getres, 114, {kNumber, out(16)}},
    {SYS_gettimeofday, 169, {out(16), out(8)}},
    {SYS_getrandom, 278, {kOut}},
};

// False if the program may not touch that memory.
bool translate(const Memory& memory, Argument shape, u64& value, u64 next) {
  if (shape.kind == Argument::Kind::Number || value == 0) return true;
  u64 size = shape.size != 0 ? shape.size : next;
  if (shape.kind == Argument::Kind::Path) {
    const std::optional<std::string> path = memory.read_string(value);
    if (!path) return false;
    size = path->size() + 1;
  }
  const u8* place =
      size == 0 ? nullptr
                : memory.place(value, size, shape.kind == Argument::Kind::Writes ? Access::Write : Access::Read);
  value = reinterpret_cast<u64>(place);
  return size == 0 || place != nullptr;
}

}  // namespace

std::optional<i64> forward_linux_call(Machine& machine, u64 number, CallArguments arguments) {
  const bool is_x86 = machine.module().target.arch == Arch::X86;
  for (const ForwardedCall& call : kForwardedCalls) {
    const i32 own_number = is_x86 ? call.x86 : call.riscv;
    if (own_number == kAbsent || static_cast<u64>(own_number) != number) continue;
    for (size_t i = 0; i < call.arguments.size(); ++i) {
      if (!translate(machine.memory(), call.arguments[i], arguments[i], arguments[i + 1])) return -EFAULT;
    }
    const i64 result =
        syscall(call.x86, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4], arguments[5]);
    return result < 0 ? -errno : result;
  }
  return std::nullopt;
}

}  // namespace nx::interp
