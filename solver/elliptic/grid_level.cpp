#include "solver/elliptic/grid_level.hpp"

namespace halocline::elliptic {
namespace {

/// Long rows start on a cache line, and shorter ones on a sector. The shortest are not padded.
Index row_alignment(Index width) {
  if (width < 32) return 1;
  return width < 256 ? 8 : 32;
}

/// Only the pairs of the restricted cells are valid.
std::vector<ChildPair> pairs_along(int axis, const LevelShape& finer, const LevelShape& coarse,
                                   std::span<const double> volumes) {
  std::vector<ChildPair> pairs(coarse.stored().extent(axis));
  for (Index cell = coarse.restricted().lower[axis]; cell < coarse.restricted().upper[axis]; ++cell) {
    const Index first = coarse.first_child(axis, cell);
    ChildPair& pair = pairs[cell - coarse.stored().lower[axis]];
    pair.first = static_cast<int>(first - finer.stored().lower[axis]);
    pair.count = static_cast<int>(coarse.first_child(axis, cell + 1) - first);
    if (volumes.empty()) continue;
    const double second = pair.count > 1 ? volumes[first + 1] : 0;
    pair.first_share = static_cast<float>(volumes[first] / (volumes[first] + second));
    pair.second_share = static_cast<float>(second / (volumes[first] + second));
  }
  return pairs;
}

}  // namespace

GridLevel::GridLevel(Workspace& workspace, LevelShape own_shape, Location own_location)
    : shape(std::move(own_shape)),
      location(own_location),
      layout(shape.layout(row_alignment(shape.stored().extent(0)))),
      load(workspace.zeros<float>(layout)),
      smoothed(workspace.zeros<float>(layout)),
      result(workspace.zeros<float>(layout)),
      load_exchange(workspace.exchanges.add(shape.routes_of_loads(), Precision::float32)) {}

GridLevel GridLevel::finest(Workspace& workspace, const Subdomain& subdomain,
                            const EllipticOperator& equations, const HaloOptions& halos) {
  return workspace.communicator.together([&] {
    return GridLevel(workspace,
                     {subdomain.grid(), equations.location, subdomain.layout(), workspace.communicator.rank(),
                      equations.widths, halos.limits.gathered_cells},
                     equations.location);
  });
}

CellFamilies::CellFamilies(Backend& backend, const GridLevel& finer, const LevelShape& coarse,
                           const CellLayout& coarse_layout, const Volumes& volumes)
    : children_{{}, finer.layout.stride(1), finer.layout.stride(2)} {
  for (int axis = 0; axis < axis_count; ++axis) {
    std::vector<Index> offsets;
    for (Index cell = finer.shape.stored().lower[axis]; cell < finer.shape.stored().upper[axis]; ++cell) {
      const Index parent = coarse.image(axis, coarse.parent_of(axis, cell));
      offsets.push_back((parent - coarse.stored().lower[axis]) * coarse_layout.stride(axis));
    }
    parents_[axis] = DeviceArray<Index>::copy_of(backend, offsets);
    pairs_[axis] =
        DeviceArray<ChildPair>::copy_of(backend, pairs_along(axis, finer.shape, coarse, volumes[axis]));
    children_.pairs[axis] = pairs_[axis].data();
  }
}

}  // namespace halocline::elliptic
