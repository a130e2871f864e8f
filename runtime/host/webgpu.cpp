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
#include "runtime/host/process.h"
#include "runtime/messages.h"

namespace nx {
namespace {

constexpr u32 kMostBlocksPerAxis = 65535;
constexpr u64 kMostDispatches = 1 << 16;
constexpr u32 kBindingAlignment = 256;
constexpr size_t kTransferBytes = size_t{32} << 20;

// What went wrong, if anything.
using Problem = std::optional<std::string>;

class DawnProcess {
 public:
  DawnProcess(int socket, int child) : socket_(socket), child_(child) {}
  ~DawnProcess() {
    shutdown(socket_.number(), SHUT_RDWR);
    wait_for_child(child_);
  }

  Problem ask(std::string_view request, std::span<const u8> bytes, std::string& answer) const {
    std::array<u32, 2> head{static_cast<u32>(request.size()), static_cast<u32>(bytes.size())};
    std::string start(reinterpret_cast<const char*>(head.data()), sizeof head);
    start += request;
    const bool is_answered = send_all(start.data(), start.size()) && send_all(bytes.data(), bytes.size()) &&
                             receive_all(head.data(), sizeof head);
    answer.resize(is_answered ? head[1] : 0);
    if (!is_answered || !receive_all(answer.data(), answer.size())) return "its Node.js process has ended";
    return head[0] != 0 ? Problem(answer) : std::nullopt;
  }

  Problem tell(std::string_view op, u32 id, u64 offset, u64 size, std::span<const u8> bytes = {}) {
    return ask(fmt::format(R"({{"op":"{}","id":{},"offset":{},"size":{}}})", op, id, offset, size), bytes, answer_);
  }

  // These two take any part of a buffer that starts at a whole word, and ends at one or at the buffer's end.
  Problem write(u32 id, u64 offset, std::span<const u8> bytes) {
    Problem problem;
    for (size_t done = 0; done < bytes.size() && !problem; done += kTransferBytes)
      problem = tell("write", id, offset + done, 0, bytes.subspan(done, std::min(kTransferBytes, bytes.size() - done)));
    return problem;
  }
  Problem read(u32 id, u64 offset, std::span<u8> bytes) {
    for (size_t done = 0; done < bytes.size(); done += kTransferBytes) {
      if (Problem problem = tell("read", id, offset + done, std::min(kTransferBytes, bytes.size() - done)))
        return problem;
      std::memcpy(&bytes[done], answer_.data(), answer_.size());
    }
    return std::nullopt;
  }

 private:
  // Without SIGPIPE.
  bool send_all(const void* bytes, size_t size) const {
    for (size_t done = 0; done < size;) {
      const ssize_t count = send(socket_.number(), static_cast<const char*>(bytes) + done, size - done, MSG_NOSIGNAL);
      if (count < 0 && errno != EINTR) return false;
      done += std::max<ssize_t>(count, 0);
    }
    return true;
  }
  bool receive_all(void* bytes, size_t size) const {
    for (size_t done = 0; done < size;) {
      const ssize_t count = recv(socket_.number(), static_cast<char*>(bytes) + done, size - done, 0);
      if (count == 0 || (count < 0 && errno != EINTR)) return false;
      done += std::max<ssize_t>(count, 0);
    }
    return true;
  }

  Descriptor socket_;
  int child_;
  std::string answer_;
};

// A buffer of the device, and the host's memory that it stands for.
struct DawnBuffer {
  u32 id = 0;
  std::span<u8> bytes;

  bool holds(std::span<const u8> part) const {
    return !part.empty() && part.data() >= bytes.data() && part.data() + part.size() <= bytes.data() + bytes.size();
  }
};

class WebGpuDevice : public Device {
 public:
  WebGpuDevice(const Module& module, Shader shader, int socket, int child)
      : module_(module), shader_(std::move(shader)), dawn_(socket, child) {}

  const Module& module() const override { return module_; }

  bool start(Diagnostics& diagnostics) {
    std::string name;
    if (const Problem problem = dawn_.ask(R"({"op":"open"})", {}, name)) {
      diagnostics.error({}, messages::kNoWebGpu, *problem)
          .with_fix("install a Vulkan driver and run `npm install --global webgpu`, or use --device interp");
      return false;
    }
    const std::string& code = shader_.code;
    const Problem problem =
        dawn_.tell("compile", 0, 0, code.size(), {reinterpret_cast<const u8*>(code.data()), code.size()});
    if (problem) diagnostics.error({}, messages::kShaderRefused, name, *problem).with_fix("use another --device");
    return !problem;
  }

  std::optional<LaunchFault> launch(const Launch& launch) override {
    std::vector<Bound> slices;
    TrapRecord record;
    Problem problem = bind(launch, slices);
    if (!problem) problem = dispatch(launch, slices, record);
    for (const Bound& slice : slices) {
      if (!problem && record.count == 0 && slice.is_copy && slice.is_written) problem = copy_back(slice);
      if (slice.is_copy) dawn_.tell("destroy", slice.id, 0, 0);
    }
    return problem ? fault(*problem) : fault_of(shader_.entries[launch.kernel.index], launch, record);
  }

  std::optional<LaunchFault> transfer(Transfer kind, std::span<u8> bytes) override {
    Problem problem;
    if (kind == Transfer::Create) {
      residents_.push_back({next_id_++, bytes});
      problem = dawn_.tell("create", residents_.back().id, 0, bytes.size());
    } else if (const DawnBuffer* buffer = resident_at(bytes)) {
      const u32 id = buffer->id;
      if (kind == Transfer::Upload) problem = dawn_.write(id, 0, buffer->bytes);
      if (kind == Transfer::Download) problem = dawn_.read(id, 0, buffer->bytes);
      if (kind == Transfer::Destroy) {
        problem = dawn_.tell("destroy", id, 0, 0);
        std::erase_if(residents_, [&](const DawnBuffer& other) { return other.id == id; });
      }
    }
    return problem ? fault(*problem) : std::nullopt;
  }

 private:
  struct Bound {
    u32 id = 0;
    u64 offset = 0;
    std::span<u8> bytes;
    bool is_written = false;
    bool is_copy = false;  // in a buffer of its own, for this launch
  };

  static std::optional<LaunchFault> fault(const std::string& problem) {
    return LaunchFault{.text = "WebGPU: " + problem};
  }

  const DawnBuffer* resident_at(std::span<const u8> bytes) const {
    const auto found = std::ranges::find_if(residents_, [&](const DawnBuffer& buffer) { return buffer.holds(bytes); });
    return found == residents_.end() ? nullptr : &*found;
  }

  // WebGPU binds a buffer only at aligned offsets, and not for reading and writing at once. Otherwise it is copied.
  Problem bind(const Launch& launch, std::vector<Bound>& slices) {
    for (const KernelParam& param : module_.kernels[launch.kernel].params) {
      if (!param.is_slice) continue;
      const std::span<u8> bytes = launch.slices[slices.size()];
      const DawnBuffer* resident = resident_at(bytes);
      if (resident != nullptr) {
        const auto offset = static_cast<u64>(bytes.data() - resident->bytes.data());
        const auto clashes = [&](const Bound& other) {
          return other.id == resident->id && other.is_written != param.is_written;
        };
        if (offset % kBindingAlignment == 0 && std::ranges::none_of(slices, clashes)) {
          slices.push_back({resident->id, offset, bytes, param.is_written});
          continue;
        }
        if (Problem problem = dawn_.read(resident->id, 0, resident->bytes)) return problem;
      }
      const u32 id = next_id_++;
      if (Problem problem = dawn_.tell("create", id, 0, bytes.size()))
        return fmt::format("the slice for `{}`: {}", module_.names[param.name], *problem);
      slices.push_back({id, 0, bytes, param.is_written, true});
      if (Problem problem = dawn_.write(id, 0, bytes)) return problem;
    }
    return std::nullopt;
  }

  Problem copy_back(const Bound& slice) {
    const DawnBuffer* resident = resident_at(slice.bytes);
    Problem problem = resident != nullptr ? dawn_.read(resident->id, 0, resident->bytes) : std::nullopt;
    if (!problem) problem = dawn_.read(slice.id, 0, slice.bytes);
    return problem || resident == nullptr ? problem : dawn_.write(resident->id, 0, resident->bytes);
  }

  Problem dispatch(const Launch& launch, std::span<const Bound> slices, TrapRecord& record) {
    u64 dispatch_count = 1;
    for (const u32 count : launch.blocks) dispatch_count *= (count + kMostBlocksPerAxis - 1) / kMostBlocksPerAxis;
    if (dispatch_count > kMostDispatches) return "the grid is too large";
    const Kernel& kernel = module_.kernels[launch.kernel];
    std::vector<u8> uniforms;
    std::vector<std::string> dispatches;
    for (const GridRecord& grid : split_grid(launch.blocks, kMostBlocksPerAxis)) {
      const size_t start = uniforms.size();
      uniforms.resize(start + align_up(argument_buffer_bytes(kernel), kBindingAlignment));
      std::ranges::copy(launch.arguments, &uniforms[start]);
      std::memcpy(&uniforms[start + grid_offset(kernel)], &grid, sizeof grid);
      const auto count = [&](size_t axis) {
        return std::min(grid.blocks[axis] - grid.first[axis], kMostBlocksPerAxis);
      };
      dispatches.push_back(fmt::format("[{},{},{}]", count(0), count(1), count(2)));
    }
    std::vector<std::string> places;
    for (const Bound& slice : slices) {
      places.push_back(fmt::format(R"({{"id":{},"offset":{},"size":{},"written":{}}})", slice.id, slice.offset,
                                   slice.bytes.size(), slice.is_written));
    }
    const std::string request =
        fmt::format(R"({{"op":"launch","entry":"{}","argumentBytes":{},"slices":[{}],"dispatches":[{}]}})",
                    shader_.entries[launch.kernel.index].name, argument_buffer_bytes(kernel), fmt::join(places, ","),
                    fmt::join(dispatches, ","));
    std::string answer;
    Problem problem = dawn_.ask(request, uniforms, answer);
    if (!problem) answer.copy(reinterpret_cast<char*>(&record), sizeof record);
    return problem;
  }

  const Module& module_;
  Shader shader_;
  DawnProcess dawn_;
  std::vector<DawnBuffer> residents_;
  u32 next_id_ = 0;
};

// Dawn and the drivers print warnings, which are not the program's output.
int become_dawn(int socket) {
  std::error_code ignored;
  const std::string compiler = std::filesystem::read_symlink("/proc/self/exe", ignored);
  const int nothing = open("/dev/null", O_RDWR);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(nothing, stream);
  const std::array<std::string, 5> command{"node", "--eval", kWebGpuHostScript, std::to_string(dup(socket)), compiler};
  return become_tool(command);
}

}  // namespace

std::unique_ptr<Device> open_webgpu(const Module& module, Shader shader, Diagnostics& diagnostics) {
  std::array<int, 2> sockets{};
  const bool has_node = is_program_installed("node");
  if (!has_node || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets.data()) != 0) {
    diagnostics.error({}, messages::kNoWebGpu, has_node ? std::strerror(errno) : "`node` is not installed")
        .with_fix("install Node.js 18 or later (Debian's package is `nodejs`), or use --device interp");
    return nullptr;
  }
  const int child = start_child([&] { return become_dawn(sockets[1]); });
  close(sockets[1]);
  auto device = std::make_unique<WebGpuDevice>(module, std::move(shader), sockets[0], child);
  return device->start(diagnostics) ? std::move(device) : nullptr;
}

}  // namespace nx
