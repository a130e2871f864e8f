// support/messages.h: what can be wrong with the characters of a file.
#pragma once

#include "support/diagnostics.h"

namespace nx::messages {

inline constexpr Message kWideEncoding{"wide-encoding", "the file is {}, but Nx source is UTF-8"};
inline constexpr Message kBinaryFile{"binary-file", "this is a binary file, not Nx source"};
inline constexpr Message kInvalidUtf8{"invalid-utf8", "invalid UTF-8: the byte 0x{:02X} starts no character"};
inline constexpr Message kBidirectionalControl{"bidirectional-control", "bidirectional control character U+{:04X}"};
inline constexpr Message kOddSpace{"odd-space", "{} U+{:04X} in code"};
inline constexpr Message kSmartQuote{"smart-quote", "smart quote `{}` (U+{:04X}) in code"};

}  // namespace nx::messages
