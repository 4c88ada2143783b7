#pragma once

#include "core/case.hpp"
#include "core/range.hpp"

namespace halocline {

/// How fast one cell answers to its own value, by cause. An Euler step of 1 / total() is the longest that
/// creates no new extrema there.
struct CellRates {
  double diffusion = 0;
  double advection = 0;
  double decay = 0;
  Index3 cell{};

  double total() const { return diffusion + advection + decay; }
};

/// What the time step and the checks need to know of a case's medium and walls. It does not depend on how
/// the grid was divided to get it.
struct MediumSurvey {
  CellRates fastest;
  double spectral_radius = 0;  ///< Gershgorin's bound for diffusion and decay.
  double stability_rate = 0;   ///< The inverse of the longest stable step of Euler or SSP-RK3.

  Range conductivity;  ///< Where it is not zero.
  Range heat_capacity;
  Range decay;
  Range wall_values;  ///< At the start.
  Range speed;        ///< Of the cells that are not at rest, along the axis on which it is largest.
  double forcing =
      0;  ///< The fastest that a source, or a flux spread over the domain, changes u at the start.

  double divergence = 0;   ///< The largest |div(c v)| / c.
  double deformation = 0;  ///< The same with each axis's term taken as positive.

  /// Of the inputs that come from files, in the order of Physics::inputs.
  std::array<std::uint64_t, Physics::most_inputs> checksums{};

  void note(const CellRates& rates);
  void merge(const MediumSurvey& other);
};

/// Surveys the cells of a box. Throws InputError for a fault in the medium or the walls.
MediumSurvey survey_medium(const Case& setup, const Box& box);

}  // namespace halocline
