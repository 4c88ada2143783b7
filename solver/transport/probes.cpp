#include "solver/transport/probes.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>

namespace halocline {
namespace {

/// A probe's position along an axis, in cells from the centre of the first.
double position_in_cells(const Grid& grid, const Probe& probe, int axis) {
  return (probe.position[axis] - grid.origin[axis]) / grid.spacing(axis) - 0.5;
}

Box corners_of(const Grid& grid, const Probe& probe) {
  Box corners = Box::of_cell({});
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const auto below = static_cast<Index>(std::floor(position_in_cells(grid, probe, axis)));
    corners = corners.with_range(axis, below, below + 2);
  }
  return corners;
}

/// The interpolation weight for a point that lies a fraction `share` of the way between two cell centres with
/// these conductivities. It is the fraction of the thermal resistance between the centres that lies before
/// the point. For a constant flux the field is linear in that, even across a jump in the conductivity.
double share_of_resistance(double share, double first, double second) {
  if (first == second) return share;
  return 2 * (std::min(share, 0.5) * second + std::max(share - 0.5, 0.0) * first) / (first + second);
}

/// The corners of all probes form one list, with x fastest. Interpolating along x merges each two neighbours
/// in it, and so does interpolating along y and then z, which leaves one value for each probe. This gives the
/// weights of all those merges.
std::vector<double> interpolation_weights(const Grid& grid, const std::vector<Probe>& probes,
                                          const Medium& medium) {
  std::vector<double> conductivities;
  for (const Probe& probe : probes) {
    const HostField around = medium.conductivity(corners_of(grid, probe));
    around.box().for_each_cell([&](const Index3& corner) { conductivities.push_back(around[corner]); });
  }
  std::vector<double> weights;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const std::size_t pairs = conductivities.size() / 2;
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      const double position = position_in_cells(grid, probes[pair / (pairs / probes.size())], axis);
      const double share = position - std::floor(position);
      weights.push_back(share_of_resistance(share, conductivities[2 * pair], conductivities[2 * pair + 1]));
      conductivities[pair] = conductivities[2 * pair + (share > 0.5 ? 1 : 0)];
    }
    conductivities.resize(pairs);
  }
  return weights;
}

}  // namespace

ProbeReader::ProbeReader(const Subdomain& subdomain, const std::vector<Probe>& probes, const Medium& medium,
                         Walls& walls)
    : subdomain_(subdomain),
      walls_(walls),
      probe_count_(probes.size()),
      weights_(interpolation_weights(subdomain.grid(), probes, medium)),
      own_corners_(find_own_corners(probes)),
      cells_(make_cell_reader()) {
  std::ranges::copy_if(own_corners_, std::back_inserter(own_ghosts_), [&](const OwnCorner& corner) {
    for (int axis = 0; axis < axis_count; ++axis) {
      if (subdomain.grid().walled[axis] && corner.position[axis] != corner.cell[axis]) return true;
    }
    return false;
  });
}

std::vector<double> ProbeReader::read(const FieldView& u, double time) {
  if (probe_count_ == 0) return {};
  // One rank supplies each corner. The others add -0, which changes no number, not even the sign of a zero.
  std::vector<double> values(probe_count_ << subdomain_.grid().dimensions, -0.0);
  const std::span<const double> own = cells_.read(u);
  for (std::size_t i = 0; i < own.size(); ++i) values[own_corners_[i].slot] = own[i];
  cross_walls(values, time);
  subdomain_.communicator().sum_each(values);

  auto weight = weights_.begin();
  while (values.size() > probe_count_) {
    const std::size_t pairs = values.size() / 2;
    for (std::size_t pair = 0; pair < pairs; ++pair)
      values[pair] = std::lerp(values[2 * pair], values[2 * pair + 1], *weight++);
    values.resize(pairs);
  }
  return values;
}

std::vector<ProbeReader::OwnCorner> ProbeReader::find_own_corners(const std::vector<Probe>& probes) const {
  const Grid& grid = subdomain_.grid();
  const Box owned = subdomain_.owned();
  std::vector<OwnCorner> corners;
  std::size_t slot = 0;
  for (const Probe& probe : probes) {
    corners_of(grid, probe).for_each_cell([&](const Index3& corner) {
      const Index3 cell{grid.image(0, corner[0]), grid.image(1, corner[1]), grid.image(2, corner[2])};
      if (owned.contains(cell)) corners.push_back({slot, corner, cell});
      ++slot;
    });
  }
  return corners;
}

CellReader ProbeReader::make_cell_reader() const {
  std::vector<Index3> cells(own_corners_.size());
  std::ranges::transform(own_corners_, cells.begin(), &OwnCorner::cell);
  return {subdomain_.backend(), cells};
}

/// Takes each corner that lies beyond a wall from the value of the cell inside to that of its ghost.
void ProbeReader::cross_walls(std::vector<double>& corners, double time) const {
  const Grid& grid = subdomain_.grid();
  const std::vector<WallPatch::Closures>& closures = walls_.closures(time);
  for (const auto& [slot, position, cell] : own_ghosts_) {
    double& value = corners[slot];
    // A ghost beyond two walls has no closure of its own. The second wall's jump is extrapolated linearly to
    // it, from this cell and from `inner`, its neighbour further from the first wall. For the first wall
    // `inner` is this cell, so the extrapolation adds nothing.
    Index3 inner = cell;
    for (std::size_t number = 0; number < closures.size(); ++number) {
      const WallPatch& patch = walls_.patches()[number];
      const int axis = patch.wall().axis;
      const int side = patch.wall().side;
      if (position[axis] != grid.next_to_wall(axis, side) + outward(side)) continue;
      const auto jump_at = [&, inside = value](const Index3& at) {
        return patch.face(at).true_jump(closures[number][patch.index_of(at)], inside);
      };
      value += jump_at(cell) + (jump_at(cell) - jump_at(inner));
      inner[axis] = grid.image(axis, cell[axis] - outward(side));
    }
  }
}

}  // namespace halocline
