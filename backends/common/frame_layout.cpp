// backends/common/frame_layout.cpp: one sweep over the objects for each class of sizes. Cost: linear.
#include "backends/common/frame_layout.h"

#include <algorithm>
#include <bit>

namespace nx {
namespace {

// Objects of like size have like alignments, so few bytes are lost between them.
u32 size_class(const FrameObject& object) { return static_cast<u32>(std::bit_width(object.size >> 4)); }

}  // namespace

u64 place_frame_objects(std::span<FrameObject> objects, u64 start) {
  u32 classes = 0;
  for (const FrameObject& object : objects) classes |= u32{1} << size_class(object);
  u64 end = start;
  for (; classes != 0; classes &= classes - 1) {
    for (FrameObject& object : objects) {
      if (size_class(object) != static_cast<u32>(std::countr_zero(classes))) continue;
      object.offset = align_up(end, std::max(object.alignment, 1U));
      end = object.offset + object.size;
    }
  }
  return end;
}

}  // namespace nx
