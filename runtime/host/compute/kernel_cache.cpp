// runtime/host/compute/kernel_cache.cpp: a key's hash chooses one of a fixed number of files, which bounds the cache
// without any tidying. A file holds a checksum of the result, the key's size, the whole key and the result. So neither
// a collision nor damage reaches a driver, which may not survive it.
#include "runtime/host/compute/kernel_cache.h"

#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace nx::compute {
namespace {

constexpr size_t kCacheFiles = 1024;

size_t hash_of(std::string_view bytes) { return std::hash<std::string_view>()(bytes); }

// Empty if there is none. The XDG specification has relative paths ignored.
std::string cache_home() {
  const char* chosen = secure_getenv("XDG_CACHE_HOME");
  if (chosen != nullptr && chosen[0] == '/') return chosen;
  const char* home = secure_getenv("HOME");
  return home != nullptr && home[0] == '/' ? std::string(home) + "/.cache" : "";
}

std::string cache_path(std::string_view home, std::string_view key) {
  return fmt::format("{}/nxc/kernels/{:03x}", home, hash_of(key) % kCacheFiles);
}

std::string cache_entry(std::string_view key, std::string_view compiled) {
  return fmt::format("{:016x} {:016x}\n{}{}", hash_of(compiled), key.size(), key, compiled);
}

}  // namespace

std::optional<std::string> load_compiled(std::string_view key) {
  const std::string home = cache_home();
  const std::string path = cache_path(home, key);
  struct stat about {};
  if (home.empty() || stat(path.c_str(), &about) != 0 || !S_ISREG(about.st_mode)) return std::nullopt;
  const std::string entry = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
  std::string compiled = entry.substr(std::min(cache_entry(key, "").size(), entry.size()));
  if (entry != cache_entry(key, compiled)) return std::nullopt;
  return compiled;
}

void store_compiled(std::string_view key, std::string_view compiled) {
  const std::string home = cache_home();
  if (home.empty()) return;
  // One at a time, so that a missing home stays missing.
  for (const char* folder : {"", "/nxc", "/nxc/kernels"}) mkdir((home + folder).c_str(), S_IRWXU);
  const std::string path = cache_path(home, key);
  std::string partial = path + ".XXXXXX";
  const int file = mkstemp(partial.data());
  if (file < 0) return;
  const std::string entry = cache_entry(key, compiled);
  const bool is_whole = write(file, entry.data(), entry.size()) == std::ssize(entry);
  if (close(file) != 0 || !is_whole || std::rename(partial.c_str(), path.c_str()) != 0) unlink(partial.c_str());
}

}  // namespace nx::compute
