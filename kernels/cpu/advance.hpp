#pragma once

#include "kernels/cpu/instruction_set.hpp"
#include "kernels/pass.hpp"

namespace halocline::cpu {

/// Runs a pass on all threads.
void advance(const Pass& pass, InstructionSet instructions);

}  // namespace halocline::cpu
