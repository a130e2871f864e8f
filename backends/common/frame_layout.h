// backends/common/frame_layout.h: places stack objects and spill slots in a frame.
#pragma once

#include <span>

#include "support/integers.h"

namespace nx {

struct FrameObject {
  u32 size = 0;
  u32 alignment = 1;
  u64 offset = 0;  // from the stack pointer
};

// Sets the offsets, from `start` up, and gives the end. Small objects come first, where short displacements reach them.
u64 place_frame_objects(std::span<FrameObject> objects, u64 start);

}  // namespace nx
