// frontend/syntax/names.h: the names of one compilation, each stored once, so that comparing two compares numbers.
#pragma once

#include <string_view>
#include <vector>

#include "support/id.h"

namespace nx::front {

using NameId = Id<struct SourceNameTag>;

// Names that are no keywords but mean something in some places. They follow the keywords in every table.
inline constexpr std::string_view kKnownNames[] = {
    "_",      "self", "step",    "type",    "test",  "tail",   "main",    "len",   "ptr",    "MIN",  "MAX",
    "unwrap", "or",   "is_some", "is_none", "is_ok", "is_err", "reverse", "never", "append", "items"};

inline constexpr u32 kKeywordCount = 0
#define NX_KEYWORD(name, spelling) +1
#define NX_TOKEN(name, spelling)
#include "frontend/syntax/tokens.def"
    ;

// Any other text fails to compile.
consteval NameId known_name(std::string_view text) {
  u32 position = 0;
  while (kKnownNames[position] != text) ++position;
  return NameId(kKeywordCount + position);
}

class Names {
 public:
  Names();

  // `text` must outlive the table.
  NameId intern(std::string_view text);
  // The default id when no file has used the name.
  NameId find(std::string_view text) const { return slots_[find_slot(text, hash_of(text))].name; }

  std::string_view operator[](NameId name) const { return texts_[name]; }
  u32 size() const { return texts_.size(); }

 private:
  struct Slot {
    u32 hash = 0;
    NameId name;
  };

  static u32 hash_of(std::string_view text);
  u32 find_slot(std::string_view text, u32 hash) const;
  void grow();

  Pool<NameId, std::string_view> texts_;
  std::vector<Slot> slots_;
};

}  // namespace nx::front
