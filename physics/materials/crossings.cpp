#include "physics/materials/crossings.hpp"

#include <iterator>
#include <map>

#include "physics/materials/crossing_locator.hpp"

namespace halocline {
namespace {

/// Lists the cells of a box whose neighbour on one side is of another material, if `is_wanted(own, beyond)`.
template <class Filter>
void list_changes(const MaterialMap& map, const Box& box, int axis, int side, const Filter& is_wanted,
                  std::vector<Crossing>& changes) {
  const Index length = box.extent(0);
  for (Index row = 0; row < box.rows() && length > 0; ++row) {
    const Index3 start = box.row_start(row);
    const MaterialNumber* const own = &map[start];
    const MaterialNumber* const beyond = &map[shifted(start, axis, outward(side))];
    if (std::equal(own, own + length, beyond)) continue;
    for (Index i = 0; i < length; ++i) {
      if (own[i] != beyond[i] && is_wanted(own[i], beyond[i]))
        changes.push_back({shifted(start, 0, i), axis, side, own[i], beyond[i]});
    }
  }
}

/// The layers of a box whose cells, or their periodic images, are at one end of an axis.
std::vector<Box> layers_at_edge(const Grid& grid, const Box& box, int axis, int side) {
  std::vector<Box> layers;
  const Index first =
      box.lower[axis] + wrap(grid.next_to_wall(axis, side) - box.lower[axis], grid.cells[axis]);
  for (Index layer = first; layer < box.upper[axis]; layer += grid.cells[axis])
    layers.push_back(box.with_range(axis, layer, layer + 1));
  return layers;
}

bool may_touch_a_void(const MaterialShapes& shapes, const Box& layer) {
  const Case& setup = shapes.setup();
  const bool is_in_grid = layer.intersection(setup.grid.box()) == layer;
  return std::ranges::any_of(setup.physics.material_numbers(), [&](MaterialNumber number) {
    return setup.physics.is_void(number) && !(is_in_grid && shapes[number].covers(layer) == false);
  });
}

/// By cell, axis and side.
using Slivers = std::map<std::tuple<Index3, int, int>, Crossing>;

/// The slivers of a box's cells, and those that they see across a periodic edge.
Slivers slivers_facing(const MaterialShapes& shapes, const MaterialMap& map, const Box& box) {
  Slivers facing;
  for (const Crossing& sliver : find_slivers(shapes, map, map.box())) {
    if (box.contains(sliver.cell)) facing.insert_or_assign({sliver.cell, sliver.axis, sliver.side}, sliver);
    const Index3 next = shifted(sliver.cell, sliver.axis, outward(sliver.side));
    if (shapes.setup().grid.walled[sliver.axis] || !box.contains(next) ||
        shapes.setup().physics.is_void(map[next]))
      continue;
    Crossing from_next{next, sliver.axis, opposite(sliver.side), map[next], sliver.beyond};
    CrossingLocator(shapes).put_at_face(from_next);
    facing.try_emplace({next, from_next.axis, from_next.side}, from_next);
  }
  return facing;
}

bool has_open_surface(const Physics& physics, MaterialNumber number) {
  return physics.is_void(number) && !physics.materials[number].surface.value().is_insulated();
}

}  // namespace

std::vector<Crossing> find_interfaces(const MaterialShapes& shapes, const MaterialMap& map) {
  const Grid& grid = shapes.setup().grid;
  const Physics& physics = shapes.setup().physics;
  const auto is_here = [&](MaterialNumber number) {
    return map.present()[number] && !physics.is_void(number);
  };
  if (std::ranges::count_if(physics.material_numbers(), is_here) < 2) return {};
  const auto matters = [&](MaterialNumber own, MaterialNumber beyond) {
    return !physics.is_void(own) && !physics.is_void(beyond) &&
           (shapes[std::min(own, beyond)].is_located_between_centres() ||
            physics.contact_resistance(own, beyond) > 0);
  };
  std::vector<Crossing> crossings;
  const Box cells = within_walls(grid, map.box());
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    list_changes(map, cells.with_range(axis, cells.lower[axis], cells.upper[axis] - 1), axis, upper_side,
                 matters, crossings);
  }
  CrossingLocator(shapes).locate_between_centres(crossings);
  return crossings;
}

std::vector<Crossing> find_slivers(const MaterialShapes& shapes, const MaterialMap& map, const Box& box) {
  const Grid& grid = shapes.setup().grid;
  const Physics& physics = shapes.setup().physics;
  if (!physics.has_voids() || physics.has_only_labelled_materials()) return {};
  std::vector<Crossing> slivers;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    for (int side = 0; side < side_count && grid.varies_along(axis); ++side) {
      for (const Box& layer : layers_at_edge(grid, within_walls(grid, box), axis, side)) {
        if (layer.empty() || !may_touch_a_void(shapes, layer)) continue;
        std::vector<Crossing> candidates;
        layer.for_each_cell([&](const Index3& cell) {
          if (!physics.is_void(map[cell])) candidates.push_back({cell, axis, side, map[cell], map[cell]});
        });
        std::ranges::copy(CrossingLocator(shapes).slivers_among(candidates), std::back_inserter(slivers));
      }
    }
  }
  return slivers;
}

std::vector<Crossing> find_open_surfaces(const MaterialShapes& shapes, const MaterialMap& map,
                                         const Box& box) {
  const Grid& grid = shapes.setup().grid;
  const Physics& physics = shapes.setup().physics;
  MaterialSet open;
  for (const MaterialNumber number : physics.material_numbers())
    open[number] = has_open_surface(physics, number);
  const auto matters = [&](MaterialNumber own, MaterialNumber beyond) {
    return open[beyond] && !physics.is_void(own);
  };
  std::vector<Crossing> crossings;
  for (int axis = 0; axis < grid.dimensions && !map.is_uniform(); ++axis) {
    for (const int side : {lower_side, upper_side})
      list_changes(map, within_walls(grid, box), axis, side, matters, crossings);
  }
  CrossingLocator(shapes).locate_between_centres(crossings);

  // Across a periodic edge, a sliver comes before the neighbour.
  const Slivers slivers = slivers_facing(shapes, map, box);
  std::erase_if(crossings, [&](const Crossing& one) {
    return slivers.contains({one.cell, one.axis, one.side});
  });
  for (const auto& [place, sliver] : slivers) {
    if (open[sliver.beyond]) crossings.push_back(sliver);
  }
  return crossings;
}

}  // namespace halocline
