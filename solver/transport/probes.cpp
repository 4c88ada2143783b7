#include "solver/transport/probes.hpp"

namespace halocline {
namespace {

/// The interpolation weight for a point that lies a fraction `share` of the way between two cell centres with
/// these conductivities. It is the fraction of the thermal resistance between the centres that lies before
/// the point. For a constant flux the field is linear in that, even across a jump in the conductivity.
double share_of_resistance(double share, double first, double second) {
  if (first == second) return share;
  return 2 * (std::min(share, 0.5) * second + std::max(share - 0.5, 0.0) * first) / (first + second);
}

}  // namespace

ProbeReader::ProbeReader(Subdomain& subdomain, const FieldView& u, const Medium& medium,
                         const std::vector<WallPatch>& walls, double time)
    : subdomain_(subdomain), u_(u), medium_(medium), walls_(walls) {
  for (const WallPatch& patch : walls) closures_.push_back(patch.closures(time));
}

double ProbeReader::read(const Probe& probe) const {
  const Grid& grid = subdomain_.grid();
  Box around = Box::of_cell({});
  std::array<double, axis_count> shares{};
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const double position = (probe.position[axis] - grid.origin[axis]) / grid.spacing(axis) - 0.5;
    const auto below = static_cast<Index>(std::floor(position));
    around = around.with_range(axis, below, below + 2);
    shares[axis] = position - static_cast<double>(below);
  }
  const HostField conductivity = medium_.conductivity(around);
  std::vector<double> values;
  std::vector<double> conductivities;
  around.for_each_cell([&](const Index3& corner) {
    values.push_back(own_value(corner));
    conductivities.push_back(conductivity[corner]);
  });
  // Only one rank's term is not zero, so these sums are exact.
  subdomain_.communicator().sum_each(values);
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

/// The value at the centre of a cell, or of a ghost cell beyond a wall. It is zero unless this rank owns the
/// cell inside the grid from which the value comes.
double ProbeReader::own_value(const Index3& corner) const {
  const Grid& grid = subdomain_.grid();
  const Index3 cell{grid.image(0, corner[0]), grid.image(1, corner[1]), grid.image(2, corner[2])};
  if (!subdomain_.owned().contains(cell)) return 0;
  double value = subdomain_.download(u_, Box::of_cell(cell))[cell];
  // A ghost in a corner, beyond two walls, has no closure of its own. The second wall's jump is extrapolated
  // linearly to it, from this cell and from `inner`, its neighbour further from the first wall. For the first
  // wall `inner` is this cell, so the extrapolation adds nothing.
  Index3 inner = cell;
  for (std::size_t number = 0; number < walls_.size(); ++number) {
    const WallPatch& patch = walls_[number];
    const int axis = patch.wall().axis;
    const int side = patch.wall().side;
    if (corner[axis] != grid.next_to_wall(axis, side) + outward(side)) continue;
    const auto jump_at = [&](const Index3& at) { return closures_[number][patch.index_of(at)].jump(value); };
    value += jump_at(cell) + (jump_at(cell) - jump_at(inner));
    inner[axis] = grid.image(axis, cell[axis] - outward(side));
  }
  return value;
}

}  // namespace halocline
