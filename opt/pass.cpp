#include "opt/pass.h"

#include <fmt/core.h>

#include "support/utf8.h"

namespace nx {

void PassContext::forget_analyses() {
  order_.reset();
  dominators_.reset();
  loops_.reset();
  analyses_.reset();
}

Builder PassContext::builder() const {
  Builder builder(module, body);
  builder.set_folding(true);
  return builder;
}

void PassContext::remark(Location location, std::string_view text) const {
  if (remarks_ == nullptr || !location.file) return;
  *remarks_ += fmt::format("{}:{}:{}: remark: {}\n", printable(module.files[location.file]), location.line,
                           location.column, text);
}

}  // namespace nx
