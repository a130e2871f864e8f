#include "runtime/host/qemu.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "ir/interp/serial_link.h"
#include "runtime/host/process.h"
#include "runtime/messages.h"

namespace nx {
namespace {

// QEMU puts its device tree near the end of memory, so the board gets this much more than the program may use.
constexpr u64 kDeviceTreeRoom = 8 << 20;

struct QemuProgram {
  std::string name;
  std::string_view package;
};

QemuProgram qemu_for(const Target& target) {
  if (is_board(target)) return {"qemu-system-riscv64", "qemu-system-misc"};
  return {"qemu-riscv64", "qemu-user"};
}

// Before 8.2 these have a capital letter, which later versions warn of.
std::string half_float_option(const std::string& qemu, std::string_view extension) {
  const std::string banner = run_tool(std::array<std::string, 2>{qemu, "--version"}, Capture::Everything).output;
  const size_t digits = banner.find("version ");
  const bool is_old = digits != std::string::npos && std::strtod(&banner[digits + 8], nullptr) < 8.15;
  return fmt::format(",{}{}=true", is_old ? 'Z' : 'z', extension.substr(1));
}

// Lanes that an instruction may leave unspecified are filled with ones, so that no program comes to rely on them.
std::string cpu_option(const QemuMachine& machine, const std::string& qemu) {
  const FeatureSet features = machine.target.features;
  std::string option = "rv64";
  for (const FeatureInfo& info : all_features()) {
    if (info.arch != Arch::Riscv) continue;
    if (!info.name.starts_with("zfh")) {
      option += fmt::format(",{}={}", info.name, features.has(info.feature));
    } else if (features.has(info.feature)) {
      option += half_float_option(qemu, info.name);
    }
  }
  if (!features.has(Feature::RvV)) return option;
  return option + fmt::format(",vext_spec=v1.0,vlen={},elen=64,rvv_ta_all_1s=true,rvv_ma_all_1s=true", machine.vlen);
}

void become_user_qemu(std::vector<std::string> command, const std::string& path,
                      std::span<const std::string> arguments) {
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  command.insert(command.end(), {"-0", arguments[0], path});
  command.insert(command.end(), arguments.begin() + 1, arguments.end());
  become_tool(command);
}

void serve_uart(int socket, std::span<const std::string> arguments) {
  interp::SerialLink link({.arguments = {arguments.begin(), arguments.end()}});
  std::array<char, 4096> chunk;
  for (ssize_t count = 0; (count = read(socket, chunk.data(), chunk.size())) != 0;) {
    if (count < 0 && errno != EINTR) return;
    if (count < 0) continue;
    const std::string answer = link.receive({chunk.data(), static_cast<size_t>(count)});
    if (!answer.empty()) send(socket, answer.data(), answer.size(), MSG_NOSIGNAL);
  }
}

std::optional<int> run_board(std::vector<std::string> command, const Board& board, const std::string& path,
                             std::span<const std::string> arguments) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) return std::nullopt;
  const Descriptor own_end(ends[0]);
  const u64 megabytes = (board.memory_end() - kVirtMemoryStart + kDeviceTreeRoom) >> 20;
  command.insert(command.end(),
                 {"-M", "virt", "-m", std::to_string(megabytes), "-bios", "none", "-nodefaults", "-display", "none",
                  "-serial", "stdio", "-device", fmt::format("loader,file={},cpu-num=0", path), "-device",
                  fmt::format("loader,addr={:#x},data={:#x},data-len=8", board.memory_end() - 8, interp::kRunnerMark)});
  const pid_t child = start_child([&] {
    dup2(ends[1], STDIN_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    return become_tool(command);
  });
  close(ends[1]);
  serve_uart(own_end.number(), arguments);
  return wait_for_child(child);
}

}  // namespace

std::optional<int> run_under_qemu(const QemuMachine& machine, std::string_view executable,
                                  std::span<const std::string> arguments, Diagnostics& diagnostics) {
  const QemuProgram qemu = qemu_for(machine.target);
  if (!is_program_installed(qemu.name)) {
    diagnostics.error({}, messages::kNoQemu, target_name(machine.target), qemu.name)
        .with_fix(fmt::format("install QEMU (Debian's package is `{}`), or add --interp", qemu.package));
    return std::nullopt;
  }
  if (is_board(machine.target) && machine.board.load_address < kVirtMemoryStart) {
    diagnostics.error({}, messages::kNoMemoryThere, machine.board.load_address, kVirtMemoryStart)
        .with_fix("leave --load-address out, or use `nxc build` for the other board");
    return std::nullopt;
  }
  const Descriptor file(file_in_memory(executable));
  std::optional<int> status;
  if (file.is_open()) {
    const std::vector<std::string> command{qemu.name, "-cpu", cpu_option(machine, qemu.name)};
    const std::string path = fmt::format("/proc/self/fd/{}", file.number());
    if (is_board(machine.target)) {
      status = run_board(command, machine.board, path, arguments);
    } else {
      become_user_qemu(command, path, arguments);
    }
  }
  if (!status) diagnostics.error({}, messages::kCannotStartQemu, qemu.name, std::strerror(errno));
  return status;
}

}  // namespace nx
