#include "io/input/axis_alignment.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace halocline {
namespace {

/// A dimension's coordinates in rising order, and the positions that they come from.
struct SortedCoordinates {
  SortedCoordinates(const std::vector<double>& coordinates, double sign) : positions(coordinates.size()) {
    std::iota(positions.begin(), positions.end(), 0);
    std::ranges::sort(positions, {}, [&](Index position) { return sign * coordinates[position]; });
    for (const Index position : positions) values.push_back(sign * coordinates[position]);
  }

  /// The greatest distance from the centre of the cell that each would stand for.
  double distance_from(const Grid& grid, int axis) const {
    double greatest = 0;
    for (Index cell = 0; cell < std::ssize(values); ++cell)
      greatest = std::max(greatest, std::abs(values[cell] - grid.centre(axis, cell)));
    return greatest;
  }

  /// A tenth of a cell allows for coordinates that were rounded, and is less than centres differ from edges.
  bool agrees_with(const Grid& grid, int axis, double epsilon) const {
    const double magnitude = std::max(std::abs(values.front()), std::abs(values.back()));
    for (Index cell = 0; cell < std::ssize(values); ++cell) {
      if (std::abs(values[cell] - grid.centre(axis, cell)) >
          grid.width(axis, cell) / 10 + epsilon * magnitude)
        return false;
    }
    return true;
  }

  std::vector<Index> positions;
  std::vector<double> values;
};

/// A grid may count a depth downwards, or as a negative height. The one that is nearer to the grid is meant.
SortedCoordinates sort_for(const Dimension& dimension, const Grid& grid, int axis) {
  SortedCoordinates as_stored(dimension.coordinates, 1);
  if (!dimension.points_down) return as_stored;
  SortedCoordinates negated(dimension.coordinates, -1);
  return negated.distance_from(grid, axis) < as_stored.distance_from(grid, axis) ? negated : as_stored;
}

std::vector<CellRun> runs_of(const std::vector<Index>& positions) {
  std::vector<CellRun> runs;
  for (Index cell = 0; cell < std::ssize(positions); ++cell) {
    const Index step = cell == 0 ? 0 : positions[cell] - positions[cell - 1];
    if (std::abs(step) == 1) {
      runs.back().step = step;
      ++runs.back().length;
    } else {
      runs.push_back({.first_cell = cell, .length = 1, .first_position = positions[cell]});
    }
  }
  return runs;
}

std::string describe_mismatch(const Dimension& dimension, const SortedCoordinates& sorted, const Grid& grid,
                              int axis) {
  const double first = sorted.values.front();
  const double last = sorted.values.back();
  const double spacing = (last - first) / static_cast<double>(dimension.length - 1);
  Grid fitted = grid;
  fitted.stretching[axis] = nullptr;
  fitted.origin[axis] = first - spacing / 2;
  fitted.size[axis] = last - first + spacing;
  const std::string remedy =
      sorted.agrees_with(fitted, axis, dimension.coordinate_epsilon)
          ? fmt::format("the file's cells span {:.9g} to {:.9g}", fitted.origin[axis], last + spacing / 2)
          : fmt::format("the file's are not {}",
                        grid.is_stretched(axis) ? "spaced as the grid's are" : "evenly spaced");
  const double at_first_cell = dimension.coordinates[sorted.positions.front()];
  const double at_last_cell = dimension.coordinates[sorted.positions.back()];
  return fmt::format(
      "its coordinate '{}' runs from {:.9g} to {:.9g}, but the grid's cell centres run from {} = {:.9g} to "
      "{:.9g}; {}, and values are taken cell for cell, without interpolation",
      dimension.name, at_first_cell, at_last_cell, axis_names[axis], grid.centre(axis, 0),
      grid.centre(axis, dimension.length - 1), remedy);
}

}  // namespace

std::vector<CellRun> AxisAlignment::runs_within(Index first, Index last) const {
  std::vector<CellRun> within;
  for (auto run = std::ranges::upper_bound(runs, first, {}, &CellRun::first_cell) - 1;
       run != runs.end() && run->first_cell < last; ++run) {
    const Index start = std::max(first, run->first_cell);
    const Index end = std::min(last, run->first_cell + run->length);
    within.push_back({start, end - start, run->position_of(start), run->step});
  }
  return within;
}

AxisAlignment align_axis(const Dimension& dimension, const Grid& grid, int axis) {
  const std::vector<CellRun> as_stored{{.length = dimension.length}};
  const std::vector<double>& coordinates = dimension.coordinates;
  if (coordinates.empty()) return {as_stored, {}};
  const auto unusable = [&](std::string_view fault) {
    return AxisAlignment{as_stored,
                         fmt::format("its coordinate '{}' {}, so the values are taken along {} in the order "
                                     "in which they are stored",
                                     dimension.name, fault, axis_names[axis])};
  };
  if (!std::ranges::all_of(coordinates, [](double value) { return std::isfinite(value); }))
    return unusable("has missing values");
  const SortedCoordinates sorted = sort_for(dimension, grid, axis);
  if (std::ranges::adjacent_find(sorted.values) != sorted.values.end()) return unusable("repeats a value");
  const std::vector<CellRun> runs = runs_of(sorted.positions);
  if (sorted.agrees_with(grid, axis, dimension.coordinate_epsilon)) return {runs, {}};
  // Sorting would tear apart a region whose longitudes cross the date line.
  if (runs.size() > 1) return unusable("neither rises nor falls, and does not match the grid when sorted");
  return {runs, describe_mismatch(dimension, sorted, grid, axis)};
}

}  // namespace halocline
