#pragma once

#include "kernels/memory.hpp"

namespace halocline::cpu {

/// As Backend::allocate. Both kinds of memory are the host's.
Memory allocate(std::size_t bytes, MemoryKind kind);

/// memcpy on all threads.
void copy_bytes(void* to, const void* from, std::size_t bytes);

}  // namespace halocline::cpu
