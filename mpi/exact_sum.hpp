#pragma once

#include <vector>

#include "kernels/fields/reductions.hpp"
#include "mpi/communicator.hpp"

namespace halocline {

/// Collective. The sum of all ranks' terms, bit-identical however the terms are distributed over the ranks.
inline double sum_over_ranks(const Communicator& communicator, const std::vector<double>& terms) {
  FieldStatistics extremes;
  extremes.add(0.0, 0);  // Keeps the extremes finite if there are no terms.
  for (const double term : terms) extremes.add(term, 0);
  extremes = communicator.merge(extremes);
  if (!extremes.finite()) return std::nan("");
  FixedPointSum sum(extremes.magnitude());
  for (const double term : terms) sum.add(term, 0);
  return communicator.merge(sum).total();
}

}  // namespace halocline
