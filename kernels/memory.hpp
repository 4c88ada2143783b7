#pragma once

#include <cstddef>
#include <memory>

namespace halocline {

enum class MemoryKind {
  device,   ///< Where the back end computes.
  staging,  ///< Host memory that the back end can also reach: pinned, for a GPU.
};

/// Owns memory from a back end, aligned to at least 128 bytes.
using Memory = std::unique_ptr<std::byte, void (*)(std::byte*)>;

}  // namespace halocline
