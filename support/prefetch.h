// support/prefetch.h: brings memory into the cache ahead of its use.
#pragma once

#include <cstddef>
#include <span>

namespace nx {

// Asks for all of `items` at once, ahead of a walk whose order the processor cannot guess.
template <typename Item>
void prefetch(std::span<Item> items) {
  constexpr size_t kCacheLineBytes = 64;
  const std::span<const std::byte> bytes = std::as_bytes(items);
  for (size_t at = 0; at < bytes.size(); at += kCacheLineBytes) __builtin_prefetch(&bytes[at]);
}

}  // namespace nx
