// ir/text/messages.h: what can be wrong with text IR.
#pragma once

#include "support/diagnostics.h"

namespace nx::messages {

inline constexpr Message kIrNoHeader{"ir-no-header", "this is not text IR: {}"};
inline constexpr Message kIrNewerVersion{"ir-newer-version",
                                         "this is version {} of text IR, and this nxc reads up to version {}"};
inline constexpr Message kIrExpected{"ir-expected", "expected {}, found {}"};
inline constexpr Message kIrOutOfRange{"ir-out-of-range", "expected a number from {} to {}"};
inline constexpr Message kIrUnknown{"ir-unknown", "unknown {} `{}`"};
inline constexpr Message kIrDefinedTwice{"ir-defined-twice", "`{}` is defined twice"};
inline constexpr Message kIrInvalid{"ir-invalid", "{}"};

}  // namespace nx::messages
