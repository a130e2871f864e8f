// runtime/host/mapping.h: zeroed pages that go back to the system with their owner.
#pragma once

#include <sys/mman.h>

#include <memory>

#include "support/integers.h"

namespace nx {

struct Unmapper {
  size_t size = 0;
  void operator()(u8* start) const { munmap(start, size); }
};

using Mapping = std::unique_ptr<u8, Unmapper>;

// Readable and writable. Null, with `errno` set, if the system refuses.
inline Mapping map_pages(size_t size) {
  void* start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return {start == MAP_FAILED ? nullptr : static_cast<u8*>(start), Unmapper{size}};
}

}  // namespace nx
