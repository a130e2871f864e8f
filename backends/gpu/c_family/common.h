// backends/gpu/c_family/common.h: what the three languages share. Each defines Nx's names of types, and all values are
// unsigned. Names from the source get a prefix, since each language predeclares thousands.
#pragma once

#include "backends/gpu/c_family/c_family.h"
#include "backends/gpu/spelling_table.h"
#include "backends/gpu/text/emitter.h"

namespace nx::gpu {

// The language's own rows come first, so they win.
SpellingTable c_spellings(std::span<const Spelling> own, std::span<const TypeId> integer_types);

constexpr Syntax c_syntax(std::string_view any_thread) {
  return {.constant = "const {1} {0} = {2};",
          .variable = "{1} {0} = 0;",
          .loop = "for (;;)",
          .case_separator = ": case ",
          .deepest_nesting = 240,
          .any_thread = any_thread,
          .safe_divisor = "max({}, 1u)",
          .name_prefix = "k_"};
}

// Several items to a line, with `ending` after each.
std::string c_braced(std::span<const std::string> items, std::string_view ending);

class CEmitter : public TextEmitter {
 public:
  using TextEmitter::TextEmitter;

 protected:
  std::string_view type_name(TypeId type) const override;
  std::string literal(TypeId type, u64 bits) const override;
  std::string report_trap(i64 site) override;

  const Kernel& source_kernel() const { return module().kernels[kernel().entry.kernel]; }
  // The declaration of `nx_index`, the thread's number in its block, from the pattern of its id along an axis.
  std::string thread_index(const std::array<std::string_view, 3>& ids) const;

  // For Form::Words.
  std::string place(const Instr& gep) const;
  std::string slice_ends() const;  // the declarations that `place` needs
  std::string constant_words(const Region& region) const;
};

}  // namespace nx::gpu
