#pragma once

#include <string_view>
#include <vector>

namespace halocline::cpu {

enum class InstructionSet { baseline, avx2, avx512 };

/// The instruction sets that this processor supports, with the widest last. All give bit-identical results.
std::vector<InstructionSet> available_instruction_sets();

std::string_view name_of(InstructionSet instructions);

#ifdef __x86_64__
#define HALOCLINE_TARGET(features) [[gnu::target(features)]]
#else
#define HALOCLINE_TARGET(features)
#endif

template <class Kernel, class... Arguments>
HALOCLINE_TARGET("avx512f")
void run_with_avx512(Kernel& kernel, const Arguments&... arguments) {
  kernel.run(arguments...);
}

template <class Kernel, class... Arguments>
HALOCLINE_TARGET("avx2,fma")
void run_with_avx2(Kernel& kernel, const Arguments&... arguments) {
  kernel.run(arguments...);
}

/// Calls `kernel.run`, compiled for the given instruction set. For that, `run` must be always_inline.
template <class Kernel, class... Arguments>
void run_with(InstructionSet instructions, Kernel& kernel, const Arguments&... arguments) {
  if (instructions == InstructionSet::avx512) return run_with_avx512(kernel, arguments...);
  if (instructions == InstructionSet::avx2) return run_with_avx2(kernel, arguments...);
  kernel.run(arguments...);
}

/// The same for code that does not vectorise, and so gains only the fma from a wider set.
template <class Kernel, class... Arguments>
void run_with_fma(InstructionSet instructions, Kernel& kernel, const Arguments&... arguments) {
  if (instructions != InstructionSet::baseline) return run_with_avx2(kernel, arguments...);
  kernel.run(arguments...);
}

}  // namespace halocline::cpu
