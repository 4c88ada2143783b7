#pragma once

#include <string>

namespace halocline::cuda {

/// Compiles a kernel's source for a card such as 90, by NVRTC, which the first call loads. It needs no GPU.
/// Throws Error.
std::string compile_kernel(const std::string& source, int architecture);

/// All that the result of that depends on, but for NVRTC's minor version.
std::string compilation_key(const std::string& source, int architecture);

}  // namespace halocline::cuda
