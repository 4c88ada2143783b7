#pragma once

#include "kernels/formula/program.hpp"
#include "physics/equations/equation_set.hpp"

namespace halocline {

/// What the choice of a step needs to know of a state. The reactions are the sources and the decay, and for
/// the step's accuracy also what a wall transfers or radiates. Each rate is the greatest over all cells and
/// fields, and is infinite if the state or the case's data are invalid somewhere.
struct Survey {
  struct OfField {
    Range range;
    double greatest_rate = 0;  ///< |du/dt|.
    /// The greatest |d^2 u / dt^2| that comes from the change of the reactions with the fields.
    double bend = 0;
  };

  /// The maxima that it is made from.
  static std::vector<formula::Output> outputs(EquationSet& equations);
  static Survey of(std::span<const double> maxima);

  bool is_valid() const;

  // As in MediumStatistics, with the reactions counted as a decay. A computed flow is left out.
  double euler_rate = 0;
  double spectral_radius = 0;
  double stability_rate = 0;
  double advection_rate = 0;
  double lone_stability_rate = 0;  ///< That of the transport alone, or of the reactions alone.
  double reaction_rate = 0;        ///< At which the reactions change the fields, whether those fade or grow.
  double growth_rate = 0;
  std::vector<OfField> fields{};
};

}  // namespace halocline
