#include "kernels/cpu/instruction_set.hpp"

#include <array>

namespace halocline::cpu {

std::vector<InstructionSet> available_instruction_sets() {
  std::vector sets{InstructionSet::baseline};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) sets.push_back(InstructionSet::avx2);
  if (__builtin_cpu_supports("avx512f")) sets.push_back(InstructionSet::avx512);
#endif
  return sets;
}

std::string_view name_of(InstructionSet instructions) {
  constexpr std::array names{"baseline instructions", "AVX2", "AVX-512"};
  return names.at(static_cast<std::size_t>(instructions));
}

}  // namespace halocline::cpu
