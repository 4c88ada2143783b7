#pragma once

#include <bitset>

#include "core/range.hpp"
#include "physics/medium.hpp"

namespace halocline {

/// How strongly a cell's rate of change depends on its own value, by cause. An Euler step of 1 / total() is
/// the longest that creates no new extrema there.
struct CellRates {
  double diffusion = 0;
  double advection = 0;
  double decay = 0;
  Index3 cell{};

  double total() const { return diffusion + advection + decay; }
};

/// Sampling on the grid gives even a divergence-free flow a little divergence. So a divergence is clear only
/// if it is a large part of the flow's deformation, and has an effect in the time that the flow takes to
/// cross the domain.
inline bool is_clear_divergence(double divergence, double deformation, double speed, const Grid& grid) {
  return divergence > 0.25 * deformation && divergence * grid.longest_side() > 0.01 * speed;
}

/// What the time step and the warnings need to know of a case's medium and walls. It does not
/// depend on the decomposition.
struct MediumStatistics {
  CellRates fastest;
  double spectral_radius = 0;  ///< Gershgorin's bound for diffusion and decay.
  double advection_rate = 0;   ///< The greatest CellRates::advection.
  double stability_rate = 0;   ///< The inverse of the longest stable step.

  Range conductivity;  ///< Over the cells in which it is not zero.
  Range heat_capacity;
  Range decay;
  Range wall_values;  ///< The walls' fixed and ambient values, at t = 0 and a few later times.
  Range speed;        ///< The largest component of the velocity, in each cell that is not at rest.

  /// The largest |du/dt| at those times due to a source, or to a wall's flux spread evenly over the domain.
  double forcing = 0;
  /// Roughly the rate at which the quickest of the walls brings the whole field to its fixed or ambient
  /// value.
  double wall_relaxation = 0;
  double divergence = 0;   ///< The largest |div(c v)| / c.
  double deformation = 0;  ///< As `divergence`, but summing the magnitudes of the axes' terms.

  CellCount heated_without_conduction;   ///< With k = 0 and a source.
  CellCount crossed_without_conduction;  ///< With k = 0 and a flow.
  CellCount heated_without_capacity;     ///< With c = 0 and a source, which is lost.

  std::bitset<max_contacts> contacts_met;  ///< Whether the two materials of each contact touch.

  bool diverges_clearly(const Grid& grid) const {
    return is_clear_divergence(divergence, deformation, speed.magnitude(), grid);
  }

  /// Whether sources or fluxes act, and no wall, decay or flow takes anything away.
  bool only_gains() const {
    return forcing > 0 && wall_relaxation == 0 && decay.highest <= 0 && speed.empty();
  }

  void note(const CellRates& rates);
  void merge(const MediumStatistics& other);
};

/// The length of the stability interval of Euler's scheme on the negative real axis.
inline constexpr double euler_stability_interval = 2;
/// The same for any Runge-Kutta scheme of three stages and third order, rounded down.
inline constexpr double rk3_stability_interval = 2.5;

/// Looks at the cells of a box, for a scheme that is stable along the negative real axis up to
/// `stability_interval`. Throws InputError for a fault in the medium or the walls.
MediumStatistics analyse_medium(const Medium& medium, const Box& box, double stability_interval);

/// For each physics input that comes from a file, the statistics of its values in `box`. The order is
/// that of Physics::inputs.
std::vector<FieldStatistics> analyse_input_files(const MaterialShapes& shapes, const Box& box);

}  // namespace halocline
