// support/encoding.h: tells source text from what only pretends to be, for Nx and text IR alike.
#pragma once

#include "support/diagnostics.h"

namespace nx {

// Whether the file is UTF-8, so that it can be split into tokens. Reports why not, and any bidirectional control.
bool check_encoding(const SourceFile& file, Diagnostics& diagnostics);

// Word processors and web pages put these in place of quotes and spaces.
bool is_smart_quote(u32 character);
bool is_odd_space(u32 character);
// Reports the character that starts `span`, if it is one of those.
bool report_lookalike(const SourceFile& file, Span span, Diagnostics& diagnostics);

}  // namespace nx
