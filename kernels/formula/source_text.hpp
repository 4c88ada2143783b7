#pragma once

#include <string>

#include "kernels/formula/program.hpp"

namespace halocline::formula {

/// C++ for a `struct Formula` that evaluates the program in one cell, such as a MemoryCell. It needs
/// memory_cell.hpp and namespace halocline::formula. It holds nothing of a case but the formula's form: no
/// name, and no constant.
///
///     evaluate(cell, values)         sets a value and a place for each result
///     store(cell, values, maxima)    does with them what the results say
std::string source_text(const Program& program);

/// The bytes of Arguments for that formula. `addresses` has the program's arrays, and then its tables.
std::vector<std::uint64_t> pack_arguments(const Program& program, std::span<void* const> addresses,
                                          std::span<const std::vector<double>> stages);

}  // namespace halocline::formula
