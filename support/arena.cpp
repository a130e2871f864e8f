#include "support/arena.h"

namespace nx {

void Arena::grow(size_t size) {
  constexpr size_t kFirstChunkSize = size_t{64} << 10;
  last_chunk_size_ = std::max({size, 2 * last_chunk_size_, kFirstChunkSize});
  chunks_.push_back(std::make_unique_for_overwrite<u8[]>(last_chunk_size_));
  next_ = chunks_.back().get();
  left_ = last_chunk_size_;
}

void Arena::reset() {
#ifdef NX_ADDRESS_SANITIZER
  chunks_.clear();
#endif
  if (chunks_.empty()) return;
  chunks_.erase(chunks_.begin(), chunks_.end() - 1);
  next_ = chunks_.back().get();
  left_ = last_chunk_size_;
}

}  // namespace nx
