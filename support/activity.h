// support/activity.h: what each thread is working on, so that an internal error or a crash can name it.
#pragma once

#include <string_view>
#include <utility>

namespace nx {

// Either part is empty when there is none.
struct Activity {
  std::string_view pass;
  std::string_view function;
};

// The one mutable global, since a signal handler can reach nothing else. No result depends on it.
inline thread_local constinit Activity current_activity;

// Names one part of the activity for as long as it lives. So must the name.
template <std::string_view Activity::*part>
class ActivityScope {
 public:
  explicit ActivityScope(std::string_view name) : outer_(std::exchange(current_activity.*part, name)) {}
  ~ActivityScope() { current_activity.*part = outer_; }
  ActivityScope(const ActivityScope&) = delete;
  ActivityScope& operator=(const ActivityScope&) = delete;

 private:
  std::string_view outer_;
};

using InPass = ActivityScope<&Activity::pass>;
using InFunction = ActivityScope<&Activity::function>;

// Calls `write` with the pieces of " (pass `a`, function `b`)", as far as they are known. It allocates nothing.
template <typename Write>
void describe_activity(Write write) {
  const auto [pass, function] = current_activity;
  if (!pass.empty()) {
    write(" (pass `");
    write(pass);
  }
  if (!function.empty()) {
    write(pass.empty() ? " (function `" : "`, function `");
    write(function);
  }
  if (!pass.empty() || !function.empty()) write("`)");
}

}  // namespace nx
