// backends/messages.h: what can still go wrong once a program has been checked.
#pragma once

#include "support/diagnostics.h"

namespace nx::messages {

inline constexpr Message kDataOutOfReach{"data-out-of-reach",
                                         "`{}` lies more than 2 GiB from the code, behind other large globals"};
inline constexpr Message kExternInExecutable{"extern-in-executable",
                                             "`{}` is extern, and a static executable has nothing to define it"};

}  // namespace nx::messages
