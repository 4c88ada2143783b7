#include "solver/elliptic/direct_solve.hpp"

#include <numeric>

#include "solver/elliptic/eigenvectors.hpp"

namespace halocline::elliptic {
namespace {

/// An axis's equations, with each row and each column divided by the root of its cell's volume.
Matrix symmetric_matrix_of(const SeparableTerms::Axis& terms, bool is_walled, double unit) {
  const auto count = std::ssize(terms.volumes);
  Matrix matrix(count, std::vector<double>(count));
  for (Index cell = 0; cell < count; ++cell) {
    for (const int side : {lower_side, upper_side}) {
      const double conductance = terms.faces[cell + side] / unit;
      const Index neighbour = wrap(cell + outward(side), count);
      const bool is_wall = is_walled && neighbour != cell + outward(side);
      if (!is_wall && neighbour == cell) continue;
      matrix[cell][cell] += conductance / terms.volumes[cell];
      if (!is_wall)
        matrix[cell][neighbour] -= conductance / std::sqrt(terms.volumes[cell] * terms.volumes[neighbour]);
    }
  }
  return matrix;
}

/// The modes of an axis, which are orthonormal when weighted by the volumes. If nothing leaves through its
/// walls, one is made exactly constant, with the eigenvalue 0.
Eigenpairs modes_of(const SeparableTerms::Axis& terms, bool is_walled, double unit) {
  Eigenpairs modes = eigenpairs_of(symmetric_matrix_of(terms, is_walled, unit));
  for (std::vector<double>& mode : modes.vectors) {
    for (std::size_t cell = 0; cell < mode.size(); ++cell) mode[cell] /= std::sqrt(terms.volumes[cell]);
  }
  if (is_walled && terms.faces.front() + terms.faces.back() > 0) return modes;
  const auto least = std::ranges::min_element(modes.values) - modes.values.begin();
  modes.values[least] = 0;
  std::ranges::fill(modes.vectors[least],
                    1 / std::sqrt(std::accumulate(terms.volumes.begin(), terms.volumes.end(), 0.0)));
  return modes;
}

/// `entry(row, column)` gives its values.
template <class Entry>
DeviceArray<float> matrix_on_device(Backend& backend, Index count, const Entry& entry) {
  std::vector<float> columns;
  for (Index column = 0; column < count; ++column) {
    for (Index row = 0; row < count; ++row) columns.push_back(static_cast<float>(entry(row, column)));
  }
  return DeviceArray<float>::copy_of(backend, columns);
}

}  // namespace

bool DirectSolve::suits(const Index3& cells, Index finest_cells) {
  constexpr Index most_cells = Index{1} << 15;
  constexpr Index longest_axis = 128;
  constexpr Index terms_per_finest_cell = 32;
  const Index terms = 2 * product(cells) * (cells[0] + cells[1] + cells[2]);
  return product(cells) > 1 && product(cells) <= most_cells && std::ranges::max(cells) <= longest_axis &&
         terms <= terms_per_finest_cell * finest_cells;
}

DirectSolve::DirectSolve(Backend& backend, const GridLevel& level,
                         const std::array<SeparableTerms::Axis, axis_count>& axes, double unit)
    : level_(level) {
  const Grid& grid = level.shape.grid();
  std::array<std::vector<double>, axis_count> eigenvalues;
  for (int axis = 0; axis < axis_count; ++axis) {
    const Eigenpairs modes = modes_of(axes[axis], grid.walled[axis], unit);
    eigenvalues[axis] = modes.values;
    if (grid.cells[axis] == 1) continue;
    const auto to_modes = [&](Index mode, Index cell) {
      return modes.vectors[mode][cell] * axes[axis].volumes[cell];
    };
    const auto from_modes = [&](Index cell, Index mode) { return modes.vectors[mode][cell]; };
    matrices_.push_back({axis, matrix_on_device(backend, grid.cells[axis], to_modes),
                         matrix_on_device(backend, grid.cells[axis], from_modes)});
  }
  std::vector<float> inverses(level.layout.size());
  grid.box().for_each_cell([&](const Index3& mode) {
    const double eigenvalue = eigenvalues[0][mode[0]] + eigenvalues[1][mode[1]] + eigenvalues[2][mode[2]];
    inverses[level.layout.offset(level.shape.coordinates_of(mode))] =
        static_cast<float>(eigenvalue > 0 ? 1 / eigenvalue : 0);
  });
  inverse_eigenvalues_ = DeviceArray<float>::copy_of(backend, inverses);
}

/// There is an even number of transforms, so the last ends in the result.
void DirectSolve::add_to(Cycle& cycle) const {
  const float* values = level_.load.data();
  const auto add = [&](int axis, const DeviceArray<float>& matrix, const float* factors) {
    float* const target = values == level_.smoothed.data() ? level_.result.data() : level_.smoothed.data();
    cycle.add(
        AxisTransform{level_.cells_of(level_.shape.owned()), axis, matrix.data(), values, factors, target});
    values = target;
  };
  for (const AxisMatrices& one : matrices_)
    add(one.axis, one.to_modes, &one == &matrices_.back() ? inverse_eigenvalues_.data() : nullptr);
  for (const AxisMatrices& one : matrices_) add(one.axis, one.from_modes, nullptr);
}

}  // namespace halocline::elliptic
