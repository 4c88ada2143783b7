#pragma once

#include <string>

namespace halocline::cuda {

/// Compiles a kernel's source for a card such as 90, by NVRTC, which the first call loads. It needs no GPU.
/// Throws Error.
std::string compile_kernel(const std::string& source, int architecture);

/// The source, the headers, the options and this build's CUDA version. It leaves out NVRTC's version, so that
/// a cached kernel needs no NVRTC.
std::string compilation_key(const std::string& source, int architecture);

}  // namespace halocline::cuda
