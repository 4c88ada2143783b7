#include "solver/transport/surfaces.hpp"

#include "solver/transport/surface_shares.hpp"

namespace halocline {

Surfaces::Surfaces(const Subdomain& subdomain, const Walls& walls, const WallTables& tables,
                   const Coefficients& coefficients, bool is_explicit)
    : subdomain_(subdomain), walls_(walls), coefficients_(coefficients), is_explicit_(is_explicit) {
  if (walls.surfaces().empty()) return;
  subdomain.communicator().together([&] {
    list_cells();
    if (!cells_.empty()) upload(tables);
    switch_to(true);
  });
  may_slow_cells_ = is_explicit && subdomain.communicator().any(has_cell_that_may_be_slowed());
}

void Surfaces::apply(const Stage& stage) {
  if (!update_.has_surfaces || cells_.empty()) return;
  SurfaceUpdate update = update_;
  update.stage = stage;
  kernels_->update_surfaces(update);
}

SurfaceInflows Surfaces::inflows(const FieldView& u, const FieldView& rates,
                                 const std::vector<BoundaryPatch::Closures>& closures) {
  SurfaceInflows terms;
  for (const SurfacePatch& patch : walls_.surfaces()) terms.emplace_back(patch.count());
  if (reader_) {
    std::vector<double> own_rates(cells_.size());
    if (may_slow_cells_) std::ranges::copy(reader_->read(rates), own_rates.begin());
    const std::span<const double> values = reader_->read(u);
    const Box owned = subdomain_.owned();
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      if (owned.contains(cells_[i].cell))
        add_inflows(cells_[i], values[i], own_rates[i], std::span(closures).last(terms.size()), terms);
    }
  }
  return terms;
}

std::span<const Surfaces::Face> Surfaces::faces_of(const SurfaceCell& cell) const {
  return std::span(faces_).subspan(cell.first_line, cell.end_line - cell.first_line);
}

/// With height factors, the height of an upright face cancels. Leaving it out gives each plane the same bits,
/// so that the kernels see one layer.
double Surfaces::per_unit_volume(const SurfaceLink& link, double area) const {
  if (!coefficients_.relative_unit_volumes().exists() || link.axis == 2)
    return area / coefficients_.unit_volume(link.cell);
  const Grid& grid = subdomain_.grid();
  const int across = 1 - link.axis;
  return grid.volume_factor(across, link.cell[across]) / grid.spacing(link.axis);
}

/// A cell's faces are in the same order on any rank, so its sums have the same bits.
void Surfaces::list_cells() {
  for (std::size_t surface = 0; surface < walls_.surfaces().size(); ++surface) {
    for (Index slot = 0; slot < walls_.surfaces()[surface].count(); ++slot) faces_.push_back({surface, slot});
  }
  std::ranges::sort(faces_, {}, [&](const Face& face) { return link_of(face).place_in_order(); });
  for (Index line = 0; line < std::ssize(faces_); ++line) {
    const SurfaceLink& link = link_of(faces_[line]);
    if (cells_.empty() || cells_.back().cell != link.cell) cells_.push_back({link.cell, line});
    cells_.back().end_line = line + 1;
    cells_.back().most_conductance += link.half_cell_conductance * per_unit_volume(link, link.middle_area);
  }
}

void Surfaces::upload(const WallTables& tables) {
  Backend& backend = subdomain_.backend();
  std::vector<Index3> places(cells_.size());
  std::ranges::transform(cells_, places.begin(), &SurfaceCell::cell);
  CellReader& reader = reader_.emplace(backend, places);
  for (const auto& [index, member] :
       {std::pair{coefficient::inverse_capacity, &SurfaceCell::inverse_capacity},
        {coefficient::source, &SurfaceCell::source},
        {coefficient::decay, &SurfaceCell::decay}}) {
    const std::span<const double> values = reader.read(coefficients_[index]);
    for (std::size_t i = 0; i < cells_.size(); ++i) cells_[i].*member = values[i];
  }
  std::vector<SurfaceLine> lines;
  lines.reserve(faces_.size());
  for (const Face& face : faces_) {
    lines.push_back(tables.line_of_surface(face.surface, face.slot));
    lines.back().conductance = walls_.surfaces()[face.surface].faces()[face.slot].conductance *
                               per_unit_volume(link_of(face), link_of(face).area);
  }
  const auto uploaded = [&]<class Value>(const std::vector<Value>& values) {
    return reinterpret_cast<const Value*>(
        on_device_.emplace_back(copy_to_device(backend, std::span(values))).get());
  };
  kernels_ = make_kernels<TransportKernels>(backend);
  update_ = {.cells = uploaded(cells_),
             .count = std::ssize(cells_),
             .lines = uploaded(lines),
             .inverse_capacity = coefficients_[coefficient::inverse_capacity],
             .source = coefficients_[coefficient::source],
             .decay = coefficients_[coefficient::decay]};
}

bool Surfaces::has_cell_that_may_be_slowed() const {
  return std::ranges::any_of(faces_, [&](const Face& face) {
    return walls_.surfaces()[face.surface].wall().draws_towards_a_value() &&
           WallClosure<double>::value_weight * conductance_of(face) > link_of(face).conductance_of_wall();
  });
}

/// The first slot of the tables is always filled. A surface that changes gets its terms anew for each stage.
void Surfaces::switch_to(bool has_surfaces) {
  update_.has_surfaces = has_surfaces && is_explicit_;
  if (!cells_.empty()) kernels_->update_surfaces(update_);
}

void Surfaces::add_inflows(const SurfaceCell& cell, double u, double rate,
                           std::span<const BoundaryPatch::Closures> closures, SurfaceInflows& terms) const {
  const auto closure = [&](const Face& face) { return closures[face.surface][face.slot]; };
  const auto weighted = [&](const Face& face) { return conductance_of(face) * closure(face).weight; };
  const auto inflow = [&](const Face& face) -> double& { return terms[face.surface][face.slot]; };
  const double volume = coefficients_.unit_volume(cell.cell);
  double conductance = 0;
  double gain = cell.inverse_capacity > 0 ? rate * volume / cell.inverse_capacity : 0;
  for (const Face& face : faces_of(cell)) {
    inflow(face) = conductance_of(face) * closure(face).jump(u);
    conductance += weighted(face);
    gain += inflow(face);
  }
  const double kept = slowing_factor(conductance / volume, cell.most_conductance);
  take_back_through(faces_of(cell), (1 - kept) * gain, weighted, inflow);
}

}  // namespace halocline
