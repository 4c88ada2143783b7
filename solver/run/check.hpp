#pragma once

#include "solver/run/problem.hpp"

namespace halocline {

/// All that `halocline check` does with a problem: validates it for a rank count, and prints its plan. It
/// needs neither MPI nor a device. Throws InputError.
void check_problem(const Problem& problem, int ranks);

}  // namespace halocline
