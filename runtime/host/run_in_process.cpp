#include "runtime/host/run_in_process.h"

#include <elf.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "runtime/host/mapping.h"
#include "runtime/messages.h"

namespace nx {
namespace {

constexpr size_t kStackSize = size_t{8} << 20;
constexpr size_t kGuardSize = size_t{64} << 10;
constexpr size_t kSignalStackSize = size_t{64} << 10;

using ThreadEntry = void (*)(void*);

// `Hooks` in std/runtime/platform.nx.
struct RuntimeHooks {
  void (*exit)(i64 status);
  i64 (*start_thread)(ThreadEntry entry, void* argument);
  void (*launch)(RuntimeHooks* hooks, LaunchRequest* request);
  // The program sees nothing from here on.
  Launcher* launcher = nullptr;
};

// Through libc, which flushes what `extern` calls have printed. ASan would warn of the program's stack.
[[gnu::no_sanitize_address]] void exit_through_libc(i64 status) { std::exit(static_cast<int>(status)); }

// A pthread, so that it may call into libc.
i64 start_libc_thread(ThreadEntry entry, void* argument) {
  using Start = std::pair<ThreadEntry, void*>;
  const auto run = [](void* pointer) -> void* {
    const std::unique_ptr<Start> start(static_cast<Start*>(pointer));
    start->first(start->second);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackSize + kGuardSize);  // libc keeps its own data there too
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  auto* start = new Start(entry, argument);
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, run, start);
  pthread_attr_destroy(&attributes);
  if (error != 0) delete start;
  return -error;
}

void launch_on_device(RuntimeHooks* hooks, LaunchRequest* request) {
  if (hooks->launcher != nullptr) hooks->launcher->serve(*request);
}

// As Linux lays it out for a new program.
std::vector<u64> initial_stack(std::span<const std::string> arguments) {
  std::vector<u64> words{arguments.size()};
  for (const std::string& argument : arguments) words.push_back(reinterpret_cast<u64>(argument.c_str()));
  words.push_back(0);
  for (char** variable = environ; *variable != nullptr; ++variable) words.push_back(reinterpret_cast<u64>(*variable));
  words.insert(words.end(), {0, AT_HWCAP, getauxval(AT_HWCAP), AT_NULL, 0});
  return words;
}

// Without this, a fault in the program would look like a crash of the compiler. The signal then takes its course.
void explain_fault(int /*signal*/, siginfo_t* info, void* context) {
  const u64 address = reinterpret_cast<u64>(info->si_addr);
  const u64 stack_pointer = static_cast<u64>(static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RSP]);
  const std::string_view text = address - (stack_pointer - kGuardSize) < 2 * kGuardSize
                                    ? "nxc: the program's stack overflowed\n"
                                    : "nxc: the program touched memory that it does not own; --interp shows where\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, text.data(), text.size());
  raise(SIGSEGV);
}

void explain_faults_on(u8* signal_stack) {
  const stack_t stack{.ss_sp = signal_stack, .ss_size = kSignalStackSize};
  sigaltstack(&stack, nullptr);
  struct sigaction action {};
  action.sa_sigaction = explain_fault;
  action.sa_flags = static_cast<int>(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND);
  sigaction(SIGSEGV, &action, nullptr);
}

}  // namespace

void run_in_process(u64 start, std::span<const std::string> arguments, Launcher* launcher, Diagnostics& diagnostics) {
  constexpr size_t kSize = kGuardSize + kStackSize + kSignalStackSize;
  const Mapping memory = map_pages(kSize);
  if (!memory || mprotect(memory.get(), kGuardSize, PROT_NONE) != 0) {
    diagnostics.error({}, messages::kNoMemoryForImage, kSize, std::strerror(errno));
    return;
  }
  explain_faults_on(memory.get() + kGuardSize + kStackSize);
  if (launcher != nullptr) launcher->watch_exit();

  const std::vector<u64> words = initial_stack(arguments);
  RuntimeHooks hooks{exit_through_libc, start_libc_thread, launch_on_device, launcher};
  ucontext_t context{};
  getcontext(&context);
  context.uc_stack = {.ss_sp = memory.get() + kGuardSize, .ss_size = kStackSize};
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is that of loaded code
  makecontext(&context, reinterpret_cast<void (*)()>(start), 2, words.data(), &hooks);
  setcontext(&context);
}

}  // namespace nx
