// driver/outputs.h: writes files so that a failure or an interrupt loses nothing.
#pragma once

#include <span>

#include "support/diagnostics.h"

namespace nx {

enum class FileMode : u8 { Plain, Executable, AsBefore };

struct Output {
  std::string path;  // "-" is stdout
  std::string bytes;
  FileMode mode = FileMode::Plain;
};

// Replaces each file whole, and none until all are written. A link stays one, and a device or pipe is written to.
// Refuses to replace one of the `inputs`, under any name. False after an error.
bool write_outputs(std::span<const Output> outputs, std::span<const std::string> inputs, Diagnostics& diagnostics);

// The same for one file, whatever it was made from.
bool write_output(const std::string& path, std::string_view bytes, FileMode mode, Diagnostics& diagnostics);

}  // namespace nx
