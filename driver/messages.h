// driver/messages.h: problems with files and with what the options ask for.
#pragma once

#include "support/diagnostics.h"

namespace nx::messages {

inline constexpr Message kCannotReadInput{"cannot-read-input", "cannot read `{}`: {}"};
inline constexpr Message kCannotWriteOutput{"cannot-write-output", "cannot write `{}`: {}"};
inline constexpr Message kNoBackend{"no-backend", "there is no code generator for {}"};
inline constexpr Message kNoStartRoutine{"no-start-routine", "`{}` has no `start` routine, so it is no whole program"};
inline constexpr Message kHostLacksFeatures{"host-lacks-features", "this processor lacks {}, which --cpu asks for"};

}  // namespace nx::messages
