// How fast a given velocity changes, from its values a short time before and after an instant.
#pragma once

#include <cmath>

#include "mpi/communicator.hpp"

namespace halocline {

/// Beside a jump, it is the rate on the smooth side.
inline double rate_of_change(std::optional<double> before, double now, std::optional<double> after,
                             double span) {
  const double backward = before ? (now - *before) / span : 0;
  const double forward = after ? (*after - now) / span : 0;
  if (!before || !after) return backward + forward;
  if (backward * forward <= 0) return 0;
  return std::abs(backward) < std::abs(forward) ? backward : forward;
}

/// What `evaluate` returns, unless it finds the data invalid. They need not be valid beyond the end of the
/// run.
template <class Evaluate>
std::optional<std::invoke_result_t<Evaluate>> if_data_are_valid(const Evaluate& evaluate) {
  try {
    return evaluate();
  } catch (const SharedError& error) {
    if (error.code() != ExitCode::bad_input) throw;
    return {};
  }
}

}  // namespace halocline
