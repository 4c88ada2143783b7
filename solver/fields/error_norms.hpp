#pragma once

#include "solver/fields/subdomain.hpp"

namespace halocline {

struct ErrorNorms {
  double l2 = 0;  ///< The root mean square, weighted by volume.
  double max = 0;
};

/// Collective. The errors of a finite field against an exact solution, or NaN if that is not finite.
/// A field with voids needs the volume of its other cells, in units of the grid's mean cell.
ErrorNorms error_norms(Subdomain& subdomain, const FieldView& field, const Expression& exact, double time,
                       std::optional<double> relative_volume = {});

}  // namespace halocline
