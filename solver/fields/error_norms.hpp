#pragma once

#include "solver/fields/subdomain.hpp"

namespace halocline {

struct ErrorNorms {
  double l2 = 0;  ///< The root mean square.
  double max = 0;
};

/// Collective. The errors of a finite field against an exact solution, or NaN if that is not finite.
ErrorNorms error_norms(Subdomain& subdomain, const FieldView& field, const Expression& exact, double time);

}  // namespace halocline
