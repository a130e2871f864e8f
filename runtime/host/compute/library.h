// runtime/host/compute/library.h: a driver's library, which stays loaded: its threads may outlive any use.
#pragma once

#include <dlfcn.h>

#include <optional>
#include <string>

namespace nx::compute {

class Library {
 public:
  explicit Library(const char* name) : handle_(dlopen(name, RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) problem_ = dlerror();
  }

  // Converts to a pointer to any function.
  struct Symbol {
    void* address;
    template <typename Function>
    operator Function*() const {  // NOLINT(google-explicit-constructor): the member that it initialises has the type
      return reinterpret_cast<Function*>(address);
    }
  };

  Symbol operator[](const char* name) {
    void* address = handle_ != nullptr ? dlsym(handle_, name) : nullptr;
    if (address == nullptr && !problem_) problem_ = std::string("the driver lacks ") + name;
    return {address};
  }

  // That it, or the first of its symbols that was not found, is missing.
  const std::optional<std::string>& problem() const { return problem_; }

 private:
  void* handle_;
  std::optional<std::string> problem_;
};

}  // namespace nx::compute
