#include "solver/probes.hpp"

namespace halocline {
namespace {

struct Corner {
  Index3 cell;
  double weight = 1;
};

std::vector<Corner> corners_around(const Grid& grid, const Probe& probe) {
  std::vector<Corner> corners(1);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const double position = (probe.position[axis] - grid.origin[axis]) / grid.spacing(axis) - 0.5;
    const double below = std::floor(position);
    std::vector<Corner> doubled;
    for (const Corner& corner : corners) {
      doubled.push_back({shifted(corner.cell, axis, static_cast<Index>(below)), corner.weight * (1 - (position - below))});
      doubled.push_back({shifted(corner.cell, axis, static_cast<Index>(below) + 1), corner.weight * (position - below)});
    }
    corners = std::move(doubled);
  }
  return corners;
}

/// Zero unless this rank owns the cell that gives the value.
double own_value(Block& block, const std::vector<WallPatch::Closures>& closures, const Index3& corner) {
  const Grid& grid = block.setup.grid;
  const Index3 cell{grid.image(0, corner[0]), grid.image(1, corner[1]), grid.image(2, corner[2])};
  if (!block.stepper.owned().contains(cell)) return 0;
  const double inside = block.field.download(Box::of_cell(cell))[cell];
  double value = inside;
  for (std::size_t number = 0; number < closures.size(); ++number) {
    const WallPatch& patch = block.walls.patches()[number];
    const Wall& wall = patch.wall();
    if (corner[wall.axis] == (wall.side == 0 ? -1 : grid.cells[wall.axis])) value += closures[number][patch.index_of(cell)].excess(inside);
  }
  return value;
}

}  // namespace

std::vector<double> read_probes(Block& block, double time) {
  const std::vector<Probe>& probes = block.setup.output.probes;
  if (probes.empty()) return {};
  std::vector<WallPatch::Closures> closures;
  for (const WallPatch& patch : block.walls.patches()) closures.push_back(patch.closures(time));
  std::vector<double> readings;
  for (const Probe& probe : probes) {
    const std::vector<Corner> corners = corners_around(block.setup.grid, probe);
    std::vector<double> values(corners.size());
    std::ranges::transform(corners, values.begin(), [&](const Corner& corner) { return own_value(block, closures, corner.cell); });
    // Only one rank's term is not zero, so these sums are exact.
    block.communicator.sum_each(values);
    double change = 0;
    for (std::size_t i = 1; i < corners.size(); ++i) change += corners[i].weight * (values[i] - values[0]);
    readings.push_back(values[0] + change);
  }
  return readings;
}

}  // namespace halocline
