// ir/interp/linux_host.cpp: Linux, by the call numbers of x86-64 or RISC-V. These are the calls that concern the
// machine itself: its memory, its threads and its end.
#include <cpuid.h>
#include <elf.h>
#include <fmt/core.h>
#include <linux/futex.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "ir/interp/machine.h"
#include "ir/interp/systems.h"

namespace nx::interp {
namespace {

// One word of a RISC-V processor's answer about itself; see `FeatureInfo::probe`.
u64 riscv_feature_word(FeatureSet features, u32 word) {
  constexpr u64 kBaseLetters = 1 << ('i' - 'a') | 1 << ('m' - 'a') | 1 << 0 | 1 << ('f' - 'a') | 1 << ('d' - 'a');
  u64 bits = word == 0 ? kBaseLetters : 0;
  for (const FeatureInfo& info : all_features()) {
    if (info.arch == Arch::Riscv && features.has(info.feature) && info.probe / 64 == word)
      bits |= u64{1} << info.probe % 64;
  }
  return bits;
}

Access access_from(u64 protection) {
  return (protection & PROT_WRITE) != 0 ? Access::Write : (protection & PROT_READ) != 0 ? Access::Read : Access::None;
}

i64 result_or_errno(i64 result) { return result < 0 ? -errno : result; }

// One call, with its arguments in `a`.
struct LinuxCall {
  Machine& machine;
  const HostOptions& options;
  CallArguments a;
  Memory& memory = machine.memory();

  i64 exit_group() {
    machine.exit(static_cast<int>(a[0]));
    return 0;
  }
  i64 exit() {
    machine.end_thread(static_cast<int>(a[0]));
    return 0;
  }
  i64 thread_id() { return getpid() + machine.thread().id - 1; }
  i64 set_exit_address() {
    machine.thread().exit_address = a[0];
    return thread_id();
  }
  i64 yield() {
    machine.sleep(0, 0);
    return 0;
  }

  i64 write_bytes(u64 address, u64 size) {
    const u8* bytes = size == 0 ? nullptr : memory.place(address, size, Access::Read);
    if (size != 0 && bytes == nullptr) return -EFAULT;
    std::string* collector = collector_for(options, a[0]);
    if (collector == nullptr) return result_or_errno(::write(static_cast<int>(a[0]), bytes, size));
    collector->append(bytes, bytes + size);
    return static_cast<i64>(size);
  }
  i64 write() { return write_bytes(a[1], a[2]); }
  i64 write_pieces() {
    i64 total = 0;
    for (u64 i = 0; i < a[2]; ++i) {
      std::array<u64, 2> piece{};
      const i64 count =
          memory.read(a[1] + sizeof piece * i, &piece, sizeof piece) ? write_bytes(piece[0], piece[1]) : -EFAULT;
      if (count < 0) return total > 0 ? total : count;
      total += count;
      if (static_cast<u64>(count) < piece[1]) break;
    }
    return total;
  }

  i64 control() {
    constexpr u64 kTerminalSettingsSize = 36;
    if ((a[1] != TCGETS && a[1] != TIOCGWINSZ) || collector_for(options, a[0]) != nullptr) return -ENOTTY;
    u8* place = memory.place(a[2], a[1] == TCGETS ? kTerminalSettingsSize : sizeof(winsize), Access::Write);
    return result_or_errno(ioctl(static_cast<int>(a[0]), a[1], place));
  }

  // The interpreter chooses every address, and keeps the protections itself.
  i64 map() {
    const auto flags = static_cast<int>(a[3]);
    const u64 size = align_up(a[1], kPageSize);
    if ((flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) != 0) {
      machine.fail("the interpreter cannot map memory at a fixed address");
      return -EINVAL;
    }
    const bool is_read_only_file =
        (flags & (MAP_SHARED | MAP_ANONYMOUS)) == MAP_SHARED && access_from(a[2]) != Access::Write;
    const int host_flags = is_read_only_file ? (flags & ~MAP_SHARED) | MAP_PRIVATE : flags;
    void* pages =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, host_flags | ((flags & MAP_ANONYMOUS) != 0 ? 0 : MAP_NORESERVE),
             static_cast<int>(a[4]), static_cast<i64>(a[5]));
    if (pages == MAP_FAILED) return -errno;
    const u64 address = memory.add_mapping(static_cast<u8*>(pages), size, access_from(a[2]));
    return address == 0 ? -ENOMEM : static_cast<i64>(address);
  }
  i64 unmap() { return a[1] != 0 && memory.unmap(a[0], a[1]) ? 0 : -EINVAL; }
  i64 protect() { return memory.protect(a[0], a[1], access_from(a[2])) ? 0 : -EINVAL; }
  i64 advise() {
    u8* pages = a[2] == MADV_DONTNEED && a[1] != 0 ? memory.place(a[0], a[1], Access::Write) : nullptr;
    if (pages != nullptr) std::memset(pages, 0, a[1]);
    return 0;
  }

  // Sleeps for the `timespec` at `time`, or without end if that is null. The result stands unless it is woken.
  i64 sleep_on(u64 address, u64 time, i64 result) {
    std::array<i64, 2> parts{};
    if (time != 0 && !memory.read(time, &parts, sizeof parts)) return -EFAULT;
    if (parts[0] < 0 || parts[1] < 0 || parts[1] >= 1'000'000'000) return -EINVAL;
    const u64 nanoseconds = std::min<u64>(parts[0], u64{1} << 30) * 1'000'000'000 + parts[1];
    machine.sleep(address, time == 0 ? std::nullopt : std::optional(nanoseconds));
    return result;
  }
  i64 sleep() { return a[0] == 0 ? -EFAULT : sleep_on(0, a[0], 0); }
  i64 sleep_by_clock() { return a[1] != 0 ? -EINVAL : a[2] == 0 ? -EFAULT : sleep_on(0, a[2], 0); }
  i64 poll() {
    if (a[1] == 0) return sleep_on(0, a[2], 0);
    const auto count = static_cast<u32>(a[1]);
    u8* requests = memory.place(a[0], count * sizeof(pollfd), Access::Write);
    timespec time{};
    if (requests == nullptr || (a[2] != 0 && !memory.read(a[2], &time, sizeof time))) return -EFAULT;
    return result_or_errno(syscall(SYS_ppoll, requests, count, a[2] != 0 ? &time : nullptr, nullptr, 0));
  }

  i64 futex() {
    const u64 command = a[1] & ~u64{FUTEX_PRIVATE_FLAG};
    if (command == FUTEX_WAKE) return static_cast<i64>(machine.wake(a[0], static_cast<u32>(a[2])));
    if (command != FUTEX_WAIT) return -ENOSYS;
    u32 word = 0;
    if (!memory.read(a[0], &word, sizeof word)) return -EFAULT;
    return word == static_cast<u32>(a[2]) ? sleep_on(a[0], a[3], -ETIMEDOUT) : -EAGAIN;
  }

  i64 affinity() {
    u8* mask = a[1] == 0 ? nullptr : memory.place(a[2], a[1], Access::Write);
    return result_or_errno(syscall(SYS_sched_getaffinity, 0, a[1], mask));
  }

  i64 probe_hardware() {
    constexpr u64 kExtensionsKey = 4;
    for (u64 i = 0; i < a[1]; ++i) {
      std::array<u64, 2> pair{};
      if (!memory.read(a[0] + sizeof pair * i, &pair, sizeof pair)) return -EFAULT;
      pair = pair[0] == kExtensionsKey ? std::array{pair[0], riscv_feature_word(machine.module().target.features, 1)}
                                       : std::array{~u64{0}, u64{0}};
      if (!memory.write(a[0] + sizeof pair * i, &pair, sizeof pair)) return -EFAULT;
    }
    return 0;
  }
};

struct ServedCall {
  std::optional<u64> x86;
  u64 riscv;
  i64 (LinuxCall::*serve)();
};

constexpr ServedCall kServedCalls[] = {
    {SYS_write, 64, &LinuxCall::write},
    {SYS_writev, 66, &LinuxCall::write_pieces},
    {SYS_ioctl, 29, &LinuxCall::control},
    {SYS_mmap, 222, &LinuxCall::map},
    {SYS_munmap, 215, &LinuxCall::unmap},
    {SYS_mprotect, 226, &LinuxCall::protect},
    {SYS_madvise, 233, &LinuxCall::advise},
    {SYS_exit, 93, &LinuxCall::exit},
    {SYS_exit_group, 94, &LinuxCall::exit_group},
    {SYS_gettid, 178, &LinuxCall::thread_id},
    {SYS_set_tid_address, 96, &LinuxCall::set_exit_address},
    {SYS_futex, 98, &LinuxCall::futex},
    {SYS_sched_yield, 124, &LinuxCall::yield},
    {SYS_sched_getaffinity, 123, &LinuxCall::affinity},
    {SYS_nanosleep, 101, &LinuxCall::sleep},
    {SYS_clock_nanosleep, 115, &LinuxCall::sleep_by_clock},
    {SYS_ppoll, 73, &LinuxCall::poll},
    {std::nullopt, 258, &LinuxCall::probe_hardware},
};

// No system call has this number or a higher one.
constexpr u64 kFirstUnusedNumber = 1024;

class LinuxHost : public Host {
 public:
  explicit LinuxHost(HostOptions options) : options_(std::move(options)) {}

  // The count of the arguments, the arguments, the environment and the auxiliary vector.
  u64 initial_stack(Machine& machine) override {
    std::vector<u64> words{options_.arguments.size()};
    for (const std::vector<std::string>* strings : {&options_.arguments, &options_.environment}) {
      for (const std::string& text : *strings) words.push_back(add_block(machine, text.c_str(), text.size() + 1));
      words.push_back(0);
    }
    words.insert(words.end(),
                 {AT_PAGESZ, kPageSize, AT_HWCAP, riscv_feature_word(machine.module().target.features, 0), AT_NULL, 0});
    return add_block(machine, words.data(), words.size() * sizeof(u64));
  }

  std::optional<u64> perform(Machine& machine, const Instr& instr, std::span<const Datum> operands) override {
    switch (instr.op) {
      case Op::Syscall: return system_call(machine, operands);
      case Op::ThreadClone: return getpid() - 1 + machine.start_thread(operands[1].words[0], operands[2].words[0]);
      case Op::CpuidEbx: return processor_ids(operands)[1];
      case Op::Cpuid:
        if (u8* place = machine.place(operands[2].words[0], 16, Access::Write))
          std::memcpy(place, processor_ids(operands).data(), 16);
        return 0;
      case Op::Xgetbv: return saved_state();
      default: return std::nullopt;
    }
  }

 private:
  static u64 add_block(Machine& machine, const void* bytes, u64 size) {
    const u64 address = machine.memory().add_zeroed(RegionKind::Arguments, 0, size, Access::Write);
    machine.memory().write(address, bytes, size);
    return address;
  }

  // Those of the real processor, as compiled code would see them.
  static std::array<u32, 4> processor_ids(std::span<const Datum> operands) {
    std::array<u32, 4> ids{};
    __cpuid_count(static_cast<u32>(operands[0].words[0]), static_cast<u32>(operands[1].words[0]), ids[0], ids[1],
                  ids[2], ids[3]);
    return ids;
  }

  static u64 saved_state() {
    const FeatureSet features = host_features();
    return 0x03 | (features.has(Feature::Avx) ? 0x04 : 0) | (features.has(Feature::Avx512F) ? 0xE0 : 0);
  }

  u64 system_call(Machine& machine, std::span<const Datum> operands) const {
    const u64 number = operands[0].words[0];
    LinuxCall call{machine, options_, {}};
    for (size_t i = 1; i < operands.size(); ++i) call.a[i - 1] = operands[i].words[0];
    const bool is_x86 = machine.module().target.arch == Arch::X86;
    for (const ServedCall& served : kServedCalls) {
      if (is_x86 ? served.x86 == number : served.riscv == number) return (call.*served.serve)();
    }
    const std::optional<i64> result = forward_linux_call(machine, number, call.a);
    if (!result && number < kFirstUnusedNumber) {
      machine.fail(
          fmt::format("the interpreter does not serve system call {}\nFix: run the program without --interp", number));
    }
    return result.value_or(-ENOSYS);
  }

  HostOptions options_;
};

}  // namespace

std::unique_ptr<Host> make_linux_host(HostOptions options) { return std::make_unique<LinuxHost>(std::move(options)); }

}  // namespace nx::interp
