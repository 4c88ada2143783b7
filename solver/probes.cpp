#include "solver/probes.hpp"

namespace halocline {
namespace {

using AllClosures = std::vector<WallPatch::Closures>;

/// The value at a cell centre or a ghost's. It is zero unless this rank owns the cell that gives it.
double own_value(Block& block, const AllClosures& closures, const Index3& corner) {
  const Grid& grid = block.setup.grid;
  const Index3 cell{grid.image(0, corner[0]), grid.image(1, corner[1]), grid.image(2, corner[2])};
  if (!block.stepper.owned().contains(cell)) return 0;
  double value = block.field.download(Box::of_cell(cell))[cell];
  // Beyond a second wall, its closure is extrapolated past the first, from this cell and the next one in.
  Index3 inner = cell;
  for (std::size_t number = 0; number < closures.size(); ++number) {
    const WallPatch& patch = block.walls.patches()[number];
    const int axis = patch.wall().axis;
    if (corner[axis] != (patch.wall().side == 0 ? -1 : grid.cells[axis])) continue;
    const auto excess_at = [&](const Index3& at) {
      return closures[number][patch.index_of(at)].excess(value);
    };
    value += excess_at(cell) + (excess_at(cell) - excess_at(inner));
    inner[axis] = grid.image(axis, 2 * cell[axis] - corner[axis]);
  }
  return value;
}

/// The share of the thermal resistance between two cell centres that lies before a point, which is `share` of
/// the way. The field is linear in that, even across a jump in the conductivity.
double share_of_resistance(double share, double first, double second) {
  if (first == second) return share;
  return 2 * (std::min(share, 0.5) * second + std::max(share - 0.5, 0.0) * first) / (first + second);
}

double read_probe(Block& block, const AllClosures& closures, const Probe& probe) {
  const Grid& grid = block.setup.grid;
  Box around = Box::of_cell({});
  std::array<double, axis_count> shares{};
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const double position = (probe.position[axis] - grid.origin[axis]) / grid.spacing(axis) - 0.5;
    const auto below = static_cast<Index>(std::floor(position));
    around = around.with_range(axis, below, below + 2);
    shares[axis] = position - static_cast<double>(below);
  }
  const HostField conductivity = block.medium.conductivity(around);
  std::vector<double> values;
  std::vector<double> conductivities;
  around.for_each_cell([&](const Index3& corner) {
    values.push_back(own_value(block, closures, corner));
    conductivities.push_back(conductivity[corner]);
  });
  // Only one rank's term is not zero, so these sums are exact.
  block.communicator.sum_each(values);
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    for (std::size_t pair = 0; pair < values.size() >> (axis + 1); ++pair) {
      const double share =
          share_of_resistance(shares[axis], conductivities[2 * pair], conductivities[2 * pair + 1]);
      values[pair] = std::lerp(values[2 * pair], values[2 * pair + 1], share);
      conductivities[pair] = conductivities[2 * pair + (shares[axis] > 0.5 ? 1 : 0)];
    }
  }
  return values.front();
}

}  // namespace

std::vector<double> read_probes(Block& block, double time) {
  const std::vector<Probe>& probes = block.setup.output.probes;
  if (probes.empty()) return {};
  AllClosures closures;
  for (const WallPatch& patch : block.walls.patches()) closures.push_back(patch.closures(time));
  std::vector<double> readings;
  readings.reserve(probes.size());
  for (const Probe& probe : probes) readings.push_back(read_probe(block, closures, probe));
  return readings;
}

}  // namespace halocline
