#include "frontend/syntax/names.h"

#include "frontend/syntax/token.h"

namespace nx::front {

Names::Names() : slots_(2048) {
  for (u32 keyword = 0; keyword < kKeywordCount; ++keyword) intern(spelling(static_cast<TokenKind>(keyword)));
  for (const std::string_view text : kKnownNames) intern(text);
}

u32 Names::hash_of(std::string_view text) {
  u64 hash = 0;
  for (const char letter : text) hash = hash * 33 + static_cast<u8>(letter);
  return static_cast<u32>(hash_combine(text.size(), hash) >> 32);
}

u32 Names::find_slot(std::string_view text, u32 hash) const {
  const u32 mask = static_cast<u32>(slots_.size()) - 1;
  u32 at = hash & mask;
  while (slots_[at].name && (slots_[at].hash != hash || texts_[slots_[at].name] != text)) at = (at + 1) & mask;
  return at;
}

[[gnu::flatten]] NameId Names::intern(std::string_view text) {
  const u32 hash = hash_of(text);
  Slot& slot = slots_[find_slot(text, hash)];
  if (slot.name) return slot.name;
  const NameId name = texts_.add(text);
  slot = {hash, name};
  if (2 * size_t{texts_.size()} > slots_.size()) grow();
  return name;
}

[[gnu::noinline]] void Names::grow() {
  const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(4 * slots_.size()));
  for (const Slot& slot : old) {
    if (slot.name) slots_[find_slot(texts_[slot.name], slot.hash)] = slot;
  }
}

}  // namespace nx::front
