#include "solver/equations/ghost_cells.hpp"

namespace halocline {

GhostCells::GhostCells(const Subdomain& subdomain, const EquationPrograms& programs, int depth)
    : subdomain_(subdomain), programs_(programs) {
  if (subdomain.layout().margin(1) == Index3{}) return;
  exchange_.emplace(
      subdomain.backend(), subdomain.communicator(),
      subdomain.layout().links(subdomain.communicator().rank(), StencilReach{depth, programs.radius()}),
      subdomain.precision(), programs.equations().setup().compute.halo_options(),
      static_cast<int>(programs.parts().size()));
}

/// A part that only its own cell reads reaches one stage less far.
void GhostCells::begin(const State& state, int stages) {
  fields_.clear();
  for (const StatePart& part : programs_.parts()) {
    const int reached = programs_.spreads(part) ? stages : stages - 1;
    if (reached > 0)
      fields_.push_back(
          {state[&part - programs_.parts().data()].view(), StencilReach{reached, programs_.radius()}});
  }
  if (fields_.empty()) return;
  if (exchange_) exchange_->begin(fields_);
  wrap();
}

/// Only several stages read the corners, where ghost cells are images of others.
void GhostCells::finish() {
  if (fields_.empty() || !exchange_) return;
  exchange_->finish();
  const bool has_corners =
      std::ranges::any_of(fields_, [](const ExchangedField& field) { return field.reach->stages > 1; });
  if (has_corners) wrap();
}

Box GhostCells::interior(int stages) const {
  const bool overlaps = programs_.equations().setup().compute.overlap || !exchange_;
  const Box inside =
      subdomain_.owned().shrunk(subdomain_.layout().margin(Index{stages} * programs_.radius()));
  return overlaps && !inside.empty() ? inside : Box{};
}

/// An axis may be shorter than the ghost cells are deep, and then gives several images.
void GhostCells::wrap() const {
  const Grid& grid = subdomain_.grid();
  std::vector<BoxCopy> copies;
  for (const auto& [view, reach] : fields_) {
    const Box held = within_walls(
        grid, subdomain_.owned().grown(subdomain_.layout().margin(reach->stages > 1 ? reach->layers() : 0)));
    Index3 layers{};
    Index3 images{};
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      if (!grid.walled[axis] && grid.varies_along(axis) && subdomain_.layout().margin(1)[axis] == 0)
        layers[axis] = reach->layers();
      images[axis] = divide_up(layers[axis], grid.cells[axis]);
    }
    Box::of_cell({}).grown(images).for_each_cell(
        [&, &own = view, stages = reach->stages](const Index3& image) {
          const auto axes = axis_count - std::ranges::count(image, 0);
          if (axes == 0 || axes > stages) return;
          const Index3 shift{image[0] * grid.cells[0], image[1] * grid.cells[1], image[2] * grid.cells[2]};
          copies.push_back({own.moved(shift), own, held.moved(shift).intersection(held.grown(layers))});
        });
  }
  if (!copies.empty()) subdomain_.backend().fields().copy(copies);
}

}  // namespace halocline
