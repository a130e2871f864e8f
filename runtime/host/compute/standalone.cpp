#include "runtime/host/compute/standalone.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "runtime/host/compute/compute.h"
#include "runtime/host/compute/launcher.h"
#include "runtime/host/vulkan/vulkan.h"

namespace nx {
namespace {

struct StandaloneHost {
  std::string_view device;
  OpenedDevice (*open)(Shader);
};

constexpr StandaloneHost kStandaloneHosts[] = {{"vulkan", open_vulkan}, {"cuda", open_cuda}, {"opencl", open_opencl}};

const StandaloneHost* find_standalone_host(std::string_view device) {
  return std::ranges::find(kStandaloneHosts, device, &StandaloneHost::device);
}

// Walks the fields in one order for both directions. `move_bytes` takes each run of plain bytes, or fills it.
// Each record's fields are bound by name, so that one more is an error here until it is packed too.
template <typename MoveBytes>
struct Packing {
  MoveBytes move_bytes;

  void all(auto&... fields) { (one(fields), ...); }

  template <typename Plain>
  requires std::has_unique_object_representations_v<Plain>
  void one(Plain& plain) { move_bytes(&plain, sizeof plain); }

  template <typename List>
  requires requires(List list) { list.resize(0); }
  void one(List& list) {
    u64 size = list.size();
    one(size);
    list.resize(size);
    for (auto& item : list) one(item);
  }

  void one(TrapSite& site) {
    auto& [location, reason, text] = site;
    all(location, reason, text);
  }
  void one(EntryPoint& entry) {
    auto& [kernel, name, sites, shared_bytes, private_bytes, uses_subgroups, uses_f64] = entry;
    all(kernel, name, sites, shared_bytes, private_bytes, uses_subgroups, uses_f64);
  }
  void one(SliceLayout& slice) {
    auto& [name, offset, element_size, is_written] = slice;
    all(name, offset, element_size, is_written);
  }
  void one(KernelLayout& layout) {
    auto& [name, threads, argument_bytes, slices] = layout;
    all(name, threads, argument_bytes, slices);
  }
  void one(Shader& shader) {
    auto& [code, entries, layouts] = shader;
    all(code, entries, layouts);
  }
};

OpenedDevice open_packed_kernels(const u8* packed) {
  const auto take = [&](void* to, size_t size) { std::memcpy(to, std::exchange(packed, packed + size), size); };
  std::string device;
  Shader shader;
  Packing<decltype(take)>{take}.all(device, shader);
  return find_standalone_host(device)->open(std::move(shader));
}

std::string text_and_fix(const Complaint& complaint) {
  return fmt::format("{}\nFix: {}", complaint.text, complaint.fix);
}

void print_complaint(std::string_view severity, const Complaint& complaint) {
  std::fputs(fmt::format("{}: {}: {}\n", program_invocation_short_name, severity, text_and_fix(complaint)).c_str(),
             stderr);
}

struct OwnDevice {
  explicit OwnDevice(const u8* packed) : opened(open_packed_kernels(packed)) {
    if (!opened.device) return;
    launcher.emplace(*opened.device, false);
    if (opened.complaint) print_complaint("warning", *opened.complaint);
  }

  OpenedDevice opened;
  std::optional<Launcher> launcher;
};

// It is never closed, since threads may launch until the process ends.
OwnDevice& own_device(const u8* packed) {
  static OwnDevice& device = *new OwnDevice(packed);
  return device;
}

}  // namespace

bool is_standalone_device(std::string_view device) {
  return find_standalone_host(device) != std::end(kStandaloneHosts);
}

std::vector<u8> pack_kernels(std::string device, Shader shader) {
  std::vector<u8> packed;
  const auto put = [&](const void* from, size_t size) {
    std::copy_n(static_cast<const u8*>(from), size, std::back_inserter(packed));
  };
  Packing<decltype(put)>{put}.all(device, shader);
  return packed;
}

// An executable calls this before its `main`, and so fails as `nxc run` does.
extern "C" void _nx_open_device(const u8* packed) {
  OwnDevice& device = own_device(packed);
  if (device.launcher) return device.launcher->watch_exit();
  print_complaint("error", *device.opened.complaint);
  std::exit(EXIT_FAILURE);
}

// In a library, the first request opens the device.
extern "C" void _nx_serve_launch(const u8* packed, LaunchRequest* request) {
  OwnDevice& device = own_device(packed);
  if (device.launcher) return device.launcher->serve(*request);
  fail_request(*request, {.text = text_and_fix(*device.opened.complaint)});
}

}  // namespace nx
