#pragma once

#include "kernels/backend.hpp"

namespace halocline {

/// Computes on the host's threads. Its device memory is host memory, and its queue is always empty, but
/// halos take the same path as on a GPU.
std::unique_ptr<Backend> make_cpu_backend(
    cpu::InstructionSet instructions = cpu::available_instruction_sets().back());

}  // namespace halocline
