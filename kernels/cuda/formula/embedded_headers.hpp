#pragma once

#include <span>

namespace halocline::cuda {

struct EmbeddedHeader {
  const char* name;
  const char* text;
};

/// The project's headers that generated kernels include. The build copies them into the program, which
/// therefore needs no source tree at run time.
std::span<const EmbeddedHeader> embedded_headers();

}  // namespace halocline::cuda
