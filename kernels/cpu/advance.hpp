#pragma once

#include <string_view>
#include <vector>

#include "kernels/pass.hpp"

namespace halocline::cpu {

enum class InstructionSet { baseline, avx2, avx512 };

/// Those that this processor has, the best last. All give the same bits.
std::vector<InstructionSet> available_instruction_sets();

std::string_view name_of(InstructionSet instructions);

/// Runs a pass on all threads.
void advance(const Pass& pass, InstructionSet instructions);

}  // namespace halocline::cpu
