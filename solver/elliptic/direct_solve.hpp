#pragma once

#include "solver/elliptic/elliptic_operator.hpp"
#include "solver/elliptic/grid_level.hpp"

namespace halocline::elliptic {

/// Solves the separable equations of a small level exactly, in the eigenvectors of each axis (Lynch, Rice and
/// Thomas, 1964). Its few operations take the place of the many small ones that coarser levels would need.
class DirectSolve {
 public:
  /// Whether a level is small enough, and its solve would cost no more than the sweeps of the finest level.
  static bool suits(const Index3& cells, Index finest_cells);

  /// The rank must hold all of the level. The equations have no sink but their walls, and are divided by
  /// `unit`.
  DirectSolve(Backend& backend, const GridLevel& level,
              const std::array<SeparableTerms::Axis, axis_count>& axes, double unit);

  /// Turns the level's load into its result.
  void add_to(Cycle& cycle) const;

 private:
  struct AxisMatrices {
    int axis;
    DeviceArray<float> to_modes;
    DeviceArray<float> from_modes;
  };

  const GridLevel& level_;
  std::vector<AxisMatrices> matrices_;  ///< Of the axes with more than one cell.
  DeviceArray<float> inverse_eigenvalues_;
};

}  // namespace halocline::elliptic
