// driver/firmware.h: a bare-metal program's board: its options, whether the program fits it, and the raw image.
#pragma once

#include "backends/common/object.h"
#include "support/diagnostics.h"

namespace nx {

// As on the command line; empty for the default.
struct BoardSpellings {
  std::string load_address;
  std::string memory_size;
  std::vector<std::string> section_starts;
};

// Returns what is wrong, or an empty string.
[[nodiscard]] std::string apply_board(Board& board, const Target& target, const BoardSpellings& spellings);

bool check_fits_board(const Object& object, const Board& board, Diagnostics& diagnostics);

// The contents of the segments of one of our own executables, as they lie in memory.
std::string loaded_bytes(std::string_view executable);

}  // namespace nx
