#include "physics/neighbourhoods.hpp"

#include "physics/pieces.hpp"

namespace halocline {
namespace {

constexpr unsigned bits_per_material = 2;
constexpr std::size_t neighbourhood_count = 1U << (bits_per_material * (1 + side_count * axis_count));

/// Cells with a source and no conduction are counted for a warning, so one cannot stand for the others.
bool is_even(const Physics& physics, MaterialNumber number) {
  if (physics.is_void(number)) return true;
  const auto is_constant = [&](Property property) {
    const FieldInput* input = physics.input_of(number, property);
    return input == nullptr || input->constant();
  };
  return std::ranges::all_of(all_properties, is_constant) &&
         (physics.lacks(Property::source) ||
          physics.input_of(number, Property::conductivity_x)->constant() > 0);
}

}  // namespace

/// Where an insulated void ends between two centres makes no difference. The outermost cells have walls and
/// slivers.
Box cells_decided_by_neighbourhood(const Case& setup) {
  const Physics& physics = setup.physics;
  const auto ends_at_faces = [](const Material& one) {
    return one.is_void() || one.labelled_cells() != nullptr;
  };
  const bool is_decided = !physics.materials.empty() && physics.unclaimed() < 1U << bits_per_material &&
                          setup.grid.has_equal_cells() && !physics.flows() &&
                          physics.open_surfaces().empty() &&
                          std::ranges::all_of(physics.materials, ends_at_faces) &&
                          std::ranges::all_of(physics.material_numbers(),
                                              [&](MaterialNumber one) { return is_even(physics, one); });
  return is_decided ? setup.grid.box().shrunk(one_layer(setup.grid)) : Box{};
}

std::vector<std::uint16_t> neighbourhoods_in(const MaterialShapes& shapes, const Box& box) {
  const Index3 layer = one_layer(shapes.setup().grid);
  const MaterialMap map = shapes.map(box.grown(layer));
  const Index width = box.extent(0);
  const Index row_stride = map.box().extent(0);
  const Index plane_stride = layer[2] * row_stride * map.box().extent(1);
  std::vector<std::uint16_t> neighbourhoods(box.volume());
  for (Index row = 0; row < box.rows(); ++row) {
    const MaterialNumber* const own = &map[box.row_start(row)];
    for (Index x = 0; x < width; ++x) {
      std::uint16_t number = own[x];
      for (const Index step : {Index{-1}, Index{1}, -row_stride, row_stride, -plane_stride, plane_stride})
        number = (number << bits_per_material) + own[x + step];
      neighbourhoods[row * width + x] = number;
    }
  }
  return neighbourhoods;
}

std::vector<Index3> one_cell_of_each_neighbourhood(const MaterialShapes& shapes, const Box& box) {
  // Cells are ranked as they compare, with x slowest.
  constexpr Index none = std::numeric_limits<Index>::max();
  const Index3 cells = shapes.setup().grid.cells;
  const Index layer_cells = cells[1] * cells[2];
  std::vector<Index> least(neighbourhood_count, none);
  for_each_in_parallel(cut_into_tiles(box, stretched_tile(box, {256, 64, 16})), [&](const Box& tile) {
    std::vector<Index> own(neighbourhood_count, none);
    for (const Box& piece : pieces_of(tile)) {
      const std::vector<std::uint16_t> neighbourhoods = neighbourhoods_in(shapes, piece);
      auto next = neighbourhoods.begin();
      piece.for_each_cell([&](const Index3& cell) {
        Index& so_far = own[*next++];
        const Index rank = cell[0] * layer_cells + cell[1] * cells[2] + cell[2];
        if (rank < so_far) so_far = rank;
      });
    }
#pragma omp critical(least_cells)
    std::ranges::transform(least, own, least.begin(), std::ranges::min);
  });
  std::vector<Index3> found;
  for (const Index rank : least) {
    if (rank != none) found.push_back({rank / layer_cells, rank / cells[2] % cells[1], rank % cells[2]});
  }
  return found;
}

}  // namespace halocline
