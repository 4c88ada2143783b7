#include "core/grid.hpp"

namespace halocline {

void Grid::stretch(int axis, Stretching edges) {
  origin[axis] = edges.edges.front();
  size[axis] = edges.edges.back() - edges.edges.front();
  stretching[axis] = std::make_shared<const Stretching>(std::move(edges));
}

Index Grid::cell_at(int axis, double position) const {
  if (!is_stretched(axis)) {
    const double cell = std::floor((position - origin[axis]) / spacing(axis));
    return static_cast<Index>(std::clamp(cell, 0.0, static_cast<double>(cells[axis] - 1)));
  }
  const std::vector<double>& edges = stretching[axis]->edges;
  return std::upper_bound(edges.begin() + 1, edges.end() - 1, position) - edges.begin() - 1;
}

double Grid::least_width(int axis) const {
  double least = width(axis, 0);
  for (Index cell = 1; cell < cells[axis] && is_stretched(axis); ++cell)
    least = std::min(least, width(axis, cell));
  return least;
}

double Grid::greatest_relative_volume() const {
  double bound = 2;
  for (int axis = 0; axis < axis_count; ++axis) {
    double greatest = volume_factor(axis, cells[axis] - 1);
    for (Index index = 0; index < cells[axis] && is_stretched(axis); ++index)
      greatest = std::max(greatest, volume_factor(axis, index));
    bound *= greatest;
  }
  return bound;
}

double Grid::section_area(int axis, const Index3& cell, double position) const {
  const int second = (axis + 1) % axis_count;
  const int third = (axis + 2) % axis_count;
  return spacing(second) * spacing(third) * mean_circumference() * area_factor(axis, position) *
         volume_factor(second, cell[second]) * volume_factor(third, cell[third]);
}

/// Beyond the grid, each cell has the width of its image.
double Grid::stretched_edge(int axis, Index index) const {
  const std::vector<double>& edges = stretching[axis]->edges;
  if (index >= 0 && index <= cells[axis]) return edges[index];
  const Index inside = walled[axis] ? std::clamp<Index>(index, 0, cells[axis]) : wrap(index, cells[axis]);
  return edges[inside] +
         static_cast<double>(index - inside) * (walled[axis] ? width(axis, index) : spacing(axis));
}

}  // namespace halocline
