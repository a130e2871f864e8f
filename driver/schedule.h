// driver/schedule.h: runs components on several threads, each once its callees are done.
#pragma once

#include <functional>

#include "driver/call_graph.h"

namespace nx {

// `work` gets the number of its thread, which is below `thread_count`; the caller's is 0. The components are in an
// order that one thread could follow. If `work` throws, the rest are dropped and the exception comes out here.
void run_components(std::span<const Component> components, u32 thread_count,
                    const std::function<void(u32 thread, const Component&)>& work);

}  // namespace nx
