// runtime/host/webgpu.cpp: the compiler's half of the device `webgpu`. webgpu_host.cjs describes the messages.
#include "runtime/host/webgpu.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "runtime/embedded_scripts.h"
#include "runtime/host/compute/driver.h"
#include "runtime/host/process.h"

namespace nx {
namespace {

using compute::Buffer;
using compute::Place;
using compute::Problem;

constexpr u32 kBindingAlignment = 256;
constexpr size_t kBatchBytes = size_t{32} << 20;

// Dawn and the drivers print warnings, which are not the program's output.
int become_dawn(int socket) {
  std::error_code ignored;
  const std::string compiler = std::filesystem::read_symlink("/proc/self/exe", ignored);
  const int nothing = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing, stream);
  const std::array<std::string, 5> command{"node", "--eval", kWebGpuHostScript, std::to_string(dup(socket)), compiler};
  return become_tool(command);
}

class DawnProcess {
 public:
  DawnProcess() = default;
  DawnProcess(const DawnProcess&) = delete;
  DawnProcess& operator=(const DawnProcess&) = delete;
  ~DawnProcess() {
    if (!socket_) return;
    shutdown(socket_->number(), SHUT_RDWR);
    wait_for_child(child_);
  }

  Problem start() {
    std::array<int, 2> sockets{};
    if (!is_program_installed("node")) return "`node` is not installed";
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) return std::strerror(errno);
    child_ = start_child([&] { return become_dawn(sockets[1]); });
    close(sockets[1]);
    socket_.emplace(sockets[0]);
    return std::nullopt;
  }

  Problem ask(std::string_view commands, std::string_view bytes, std::string& answer) const {
    const std::string text = fmt::format("[{}]", commands);
    std::array<u32, 2> head{static_cast<u32>(text.size()), static_cast<u32>(bytes.size())};
    const std::string request =
        fmt::format("{}{}{}", std::string_view(reinterpret_cast<const char*>(head.data()), sizeof head), text, bytes);
    const bool is_answered = send_all(request.data(), request.size()) && receive_all(head.data(), sizeof head);
    answer.resize(is_answered ? head[1] : 0);
    if (!is_answered || !receive_all(answer.data(), answer.size())) return "its Node.js process has ended";
    return head[0] != 0 ? Problem(answer) : std::nullopt;
  }

 private:
  // Without SIGPIPE.
  bool send_all(const void* bytes, size_t size) const {
    for (size_t done = 0; done < size;) {
      const ssize_t count = send(socket_->number(), static_cast<const char*>(bytes) + done, size - done, MSG_NOSIGNAL);
      if (count < 0 && errno != EINTR) return false;
      done += std::max<ssize_t>(count, 0);
    }
    return true;
  }
  bool receive_all(void* bytes, size_t size) const {
    for (size_t done = 0; done < size;) {
      const ssize_t count = recv(socket_->number(), static_cast<char*>(bytes) + done, size - done, 0);
      if (count == 0 || (count < 0 && errno != EINTR)) return false;
      done += std::max<ssize_t>(count, 0);
    }
    return true;
  }

  std::optional<Descriptor> socket_;
  int child_ = 0;
};

// Commands gather in a batch, so that a launch is one trip to the other process.
class WebGpuDriver final : public compute::Driver {
 public:
  Problem open() {
    if (Problem problem = dawn_.start()) return problem;
    if (Problem problem = dawn_.ask(R"({"op":"open"})", {}, answer_)) return problem;
    size_t digits = 0;
    largest_binding_ = std::stoull(answer_, &digits);
    name_ = answer_.substr(digits + 1);
    return std::nullopt;
  }

  const std::string& name() const { return name_; }

  Problem compile(const Shader& shader) {
    for (const EntryPoint& entry : shader.entries) entry_names_.push_back(entry.name);
    return dawn_.ask(R"({"op":"compile"})", shader.code, answer_);
  }

  compute::Limits limits() const override {
    return {{65535, 65535, 65535}, kBindingAlignment, largest_binding_, false};
  }
  Problem allocate(u64 size, Buffer& buffer) override {
    buffer = ++last_buffer_;
    return dawn_.ask(fmt::format(R"({{"op":"create","id":{},"size":{}}})", buffer, size), {}, answer_);
  }
  void release(Buffer buffer) override { dawn_.ask(fmt::format(R"({{"op":"destroy","id":{}}})", buffer), {}, answer_); }

  void clear(Buffer buffer, u64 size) override { add("clear", {buffer}, size); }
  void write(Buffer to, std::span<const u8> bytes) override { write_at({to}, bytes); }
  void read(Buffer from, std::span<u8> bytes) override { read_at({from}, bytes); }

  // WebGPU copies only whole words. Otherwise the words around both parts pass through the host.
  void copy(Place to, Place from, u64 size) override {
    if ((to.offset | from.offset | size) % 4 == 0)
      return add("copy", to, size, fmt::format(R"(,"from":{{"id":{},"offset":{}}})", from.buffer, from.offset));
    std::vector<u8> source(from.offset % 4 + size);
    std::vector<u8> target(align_up(to.offset % 4 + size, 4));
    read_at({from.buffer, from.offset / 4 * 4}, source);
    read_at({to.buffer, to.offset / 4 * 4}, target);
    wait();
    std::memcpy(&target[to.offset % 4], &source[from.offset % 4], size);
    write_at({to.buffer, to.offset / 4 * 4}, target);
  }

  void run(KernelId kernel, std::span<const compute::Binding> bindings,
           std::span<const compute::Dispatch> dispatches) override {
    std::vector<std::string> places;
    for (const auto& [place, size, is_written] : bindings) {
      places.push_back(fmt::format(R"({{"id":{},"offset":{},"size":{},"written":{}}})", place.buffer, place.offset,
                                   size, is_written));
    }
    const size_t start = sent_.size();
    std::vector<std::string> grids;
    for (const auto& [blocks, arguments] : dispatches) {
      attach(arguments, kBindingAlignment);
      grids.push_back(fmt::format("[{}]", fmt::join(blocks, ",")));
    }
    add("run", {}, sent_.size() - start,
        fmt::format(R"(,"at":{},"entry":"{}","argumentBytes":{},"bindings":[{}],"grids":[{}])", start,
                    entry_names_[kernel.index], dispatches[0].arguments.size(), fmt::join(places, ","),
                    fmt::join(grids, ",")));
  }

 private:
  struct Arrival {
    std::span<u8> bytes;
    u64 offset = 0;  // in the answer
  };

  void add(std::string_view op, Place place, u64 size, std::string_view more = "") {
    commands_ += fmt::format(R"({}{{"op":"{}","id":{},"offset":{},"size":{}{}}})", commands_.empty() ? "" : ",", op,
                             place.buffer, place.offset, size, more);
  }

  void attach(std::span<const u8> bytes, u64 padded_to) {
    sent_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    sent_.append(align_up(bytes.size(), padded_to) - bytes.size(), '\0');
  }

  // These two start at a whole word.
  void write_at(Place to, std::span<const u8> bytes) {
    for (size_t done = 0; done < bytes.size() && is_ok(); done += kBatchBytes) {
      const size_t size = std::min(kBatchBytes, bytes.size() - done);
      if (sent_.size() + size > kBatchBytes) wait();
      add("write", {to.buffer, to.offset + done}, align_up(size, 4), fmt::format(R"(,"at":{})", sent_.size()));
      attach(bytes.subspan(done, size), 4);
    }
  }
  void read_at(Place from, std::span<u8> bytes) {
    for (size_t done = 0; done < bytes.size() && is_ok(); done += kBatchBytes) {
      const size_t size = std::min(kBatchBytes, bytes.size() - done);
      if (awaited_bytes_ + size > kBatchBytes) wait();
      add("read", {from.buffer, from.offset + done}, align_up(size, 4), fmt::format(R"(,"at":{})", awaited_bytes_));
      arrivals_.push_back({bytes.subspan(done, size), awaited_bytes_});
      awaited_bytes_ += align_up(size, 4);
    }
  }

  void wait() override {
    if (is_ok() && !commands_.empty() && note(dawn_.ask(commands_, sent_, answer_))) {
      for (const auto& [bytes, offset] : arrivals_) std::memcpy(bytes.data(), &answer_[offset], bytes.size());
    }
    commands_.clear();
    sent_.clear();
    arrivals_.clear();
    awaited_bytes_ = 0;
  }

  DawnProcess dawn_;
  std::string name_;
  u64 largest_binding_ = 0;
  std::vector<std::string> entry_names_;
  Buffer last_buffer_ = 0;
  // The batch.
  std::string commands_;
  std::string sent_;
  std::vector<Arrival> arrivals_;
  u64 awaited_bytes_ = 0;
  std::string answer_;
};

}  // namespace

OpenedDevice open_webgpu(Shader shader) {
  auto driver = std::make_unique<WebGpuDriver>();
  if (const Problem problem = driver->open()) {
    return {Complaint(messages::kNoWebGpu, *problem)
                .with_fix("install Node.js 18 or later and a Vulkan driver, and run `npm install --global webgpu`; or "
                          "use another --device")};
  }
  if (const Problem problem = driver->compile(shader))
    return {Complaint(messages::kShaderRefused, driver->name(), *problem).with_fix("use another --device")};
  return {.device = compute::make_driven_device("WebGPU", std::move(shader), std::move(driver))};
}

DeviceList list_webgpu_devices() {
  WebGpuDriver driver;
  const Problem problem = driver.open();
  return problem ? DeviceList{.problem = *problem} : DeviceList{{driver.name()}};
}

}  // namespace nx
