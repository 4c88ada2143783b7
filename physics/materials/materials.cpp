#include "physics/materials/materials.hpp"

#include <fmt/format.h>

#include "physics/materials/corner_joints.hpp"
#include "physics/pieces.hpp"

namespace halocline {
namespace {

using Census = std::vector<MaterialCells>;

/// Adds the runs of cells of one material along each row.
void count_rows(const Grid& grid, const MaterialMap& map, const Box& box, Census& census) {
  std::vector<double> along_x;
  for (Index x = box.lower[0]; x < box.upper[0]; ++x) along_x.push_back(grid.volume_factor(0, x));
  for (Index row = 0; row < box.rows(); ++row) {
    const Index3 start = box.row_start(row);
    const double across = grid.volume_factor(1, start[1]) * grid.volume_factor(2, start[2]);
    const std::span numbers(&map[start], along_x.size());
    for (auto first = numbers.begin(), end = first; first != numbers.end(); first = end) {
      end = std::find_if(first, numbers.end(), [&](MaterialNumber number) { return number != *first; });
      const Index3 cell = shifted(start, 0, first - numbers.begin());
      MaterialCells& own = census[*first];
      own.cells.merge({end - first, cell});
      own.hull = own.hull.hull(Box::of_cell(cell).with_range(0, cell[0], cell[0] + (end - first)));
      if (!grid.volumes_differ_along(0)) {
        own.relative_volume.add_copies(across, end - first);
        continue;
      }
      for (const double factor : std::span(along_x).subspan(first - numbers.begin(), end - first))
        own.relative_volume.add(factor * across, 0);
    }
  }
}

Census count_cells(const MaterialShapes& shapes, const Box& box) {
  const Case& setup = shapes.setup();
  const Census empty(setup.physics.materials.size() + 1,
                     {{}, {}, FixedPointSum(setup.grid.greatest_relative_volume())});
  Census total = empty;
  if (setup.physics.materials.empty()) return total;
  for (MaterialNumber number = 0; number < setup.physics.unclaimed(); ++number) shapes[number].prepare(box);
  for_each_piece(box, [&](const Box& piece) {
    Census of_piece = empty;
    const MaterialMap map = shapes.map(piece.grown(one_layer(setup.grid)));
    count_rows(setup.grid, map, piece, of_piece);
    visit_corner_joints(map, piece, setup.grid.dimensions, [&](MaterialNumber number, const Index3& cell) {
      of_piece[number].corner_joints.merge({1, cell});
    });
#pragma omp critical(material_census)
    for (std::size_t number = 0; number < total.size(); ++number) total[number].merge(of_piece[number]);
  });
  return total;
}

}  // namespace

Materials::Materials(MaterialShapes shapes)
    : shapes_(std::move(shapes)), census_(count_cells(shapes_, shapes_.setup().grid.box())) {
  require_a_medium();
}

Materials::Materials(MaterialShapes shapes, const Communicator& communicator, const Box& owned)
    : shapes_(std::move(shapes)),
      census_(communicator.together([&] { return count_cells(shapes_, owned); })) {
  for (MaterialCells& cells : census_) cells = communicator.merge(cells);
  communicator.together([&] { require_a_medium(); });
}

double Materials::volume_of(MaterialNumber number) const {
  return census_[number].relative_volume.total() * shapes_.setup().grid.mean_cell_volume();
}

double Materials::relative_volume() const {
  const Case& setup = shapes_.setup();
  if (!setup.physics.has_voids()) return static_cast<double>(setup.grid.cell_count());
  FixedPointSum volume = census_.back().relative_volume;
  for (MaterialNumber number = 0; number < setup.physics.unclaimed(); ++number) {
    if (!setup.physics.is_void(number)) volume.merge(census_[number].relative_volume);
  }
  return volume.total();
}

void Materials::require_a_medium() const {
  const Case& setup = shapes_.setup();
  const CellCount& unclaimed = census_.back().cells;
  if (setup.physics.needs_every_cell_claimed && unclaimed.count > 0) {
    throw setup.keys.error(
        "physics.conductivity",
        fmt::format(
            "this key is required, since no material claims {}; give it, or end the materials with one "
            "that has 'where: 1', which may be a void",
            describe(unclaimed, setup.grid)));
  }
  if (relative_volume() == 0)
    throw setup.keys.error("materials", "the voids claim every cell, so there is nothing to solve");
}

}  // namespace halocline
