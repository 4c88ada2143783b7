#include "solver/transport/balance.hpp"

#include "mpi/exact_sum.hpp"
#include "physics/medium_piece.hpp"
#include "solver/transport/implicit_surface_inflows.hpp"

namespace halocline {
namespace {

/// The kernels treat the axis of an axisymmetric grid as a wall, but nothing passes it, so it has no column.
bool has_column(const Grid& grid, const Wall& wall) { return !grid.is_the_axis(wall.axis, wall.side); }

}  // namespace

double wall_inflow_total(Subdomain& subdomain, Walls& walls, const Wall& wall, const FieldView& u,
                         double time) {
  std::vector<double> flows;
  const std::vector<BoundaryPatch::Closures>& closures = walls.closures(time);
  for (std::size_t number = 0; number < walls.sides().size(); ++number) {
    const WallPatch& patch = walls.sides()[number];
    if (&patch.wall() != &wall) continue;
    const Box layer = patch.layer().intersection(subdomain.owned());
    const HostField values = subdomain.download(u, layer);
    const HostField inflow = walls.inflow(number);
    layer.for_each_cell([&](const Index3& cell) {
      flows.push_back(subdomain.grid().face_area(wall.axis, cell, wall.side) *
                      closures[number][patch.index_of(cell)].inward_flux(
                          values[cell], patch.face(cell).conductance, inflow[cell]));
    });
  }
  return sum_over_ranks(subdomain.communicator(), flows);
}

std::vector<double> boundary_columns(Subdomain& subdomain, const Medium& medium, Walls& walls,
                                     const FieldView& u, double time,
                                     const SurfaceInflows& through_surfaces) {
  const Physics& physics = medium.setup().physics;
  std::vector<double> values;
  for (const Wall& wall : physics.walls) {
    if (has_column(subdomain.grid(), wall))
      values.push_back(wall_inflow_total(subdomain, walls, wall, u, time));
  }
  const std::vector<double> totals = totals_of(through_surfaces, subdomain.communicator());
  for (auto next = totals.begin(); const Material& material : physics.materials) {
    if (material.surface) values.push_back(material.surface->is_insulated() ? 0 : *next++);
  }
  return values;
}

std::vector<std::string> balance_columns(const Case& setup) {
  const Physics& physics = setup.physics;
  std::vector<std::string> columns{"balance.stored"};
  if (!physics.lacks(Property::source)) columns.emplace_back("balance.source");
  if (!physics.lacks(Property::decay)) columns.emplace_back("balance.decay");
  for (const Wall& wall : physics.walls) {
    if (has_column(setup.grid, wall)) columns.push_back("balance." + wall.name());
  }
  for (const Material& material : physics.materials) {
    if (material.is_void()) columns.push_back("balance." + material.name);
  }
  if (columns.size() == 1 && physics.constant(Property::heat_capacity) == 1) return {};
  return columns;
}

std::vector<double> Balance::measure(const FieldView& u, const FieldView& scratch, double time) const {
  if (balance_columns(setup_).empty()) return {};
  const SurfaceInflows inflows = surface_inflows(u, scratch, time);
  std::vector<double> values = parts_.surfaces.set_aside([&] { return volume_terms(u, scratch); });
  std::ranges::copy(boundary_columns(parts_.subdomain, parts_.medium, parts_.walls, u, time, inflows),
                    std::back_inserter(values));
  return values;
}

SurfaceInflows Balance::surface_inflows(const FieldView& u, const FieldView& scratch, double time) const {
  const std::function find_rates = [&] {
    parts_.wall_tables.load(TimeSteps::instant(time));
    parts_.stepper.evaluate(u, {.gain = 1}, {.increments = scratch});
    return scratch;
  };
  if (parts_.implicit_conduction != nullptr)
    return implicit_surface_inflows(parts_.subdomain, parts_.walls, *parts_.implicit_conduction, u, time,
                                    setup_.physics.flows() ? find_rates : nullptr);
  if (parts_.surfaces.may_slow_cells()) parts_.surfaces.set_aside(find_rates);
  return parts_.surfaces.inflows(u, scratch, parts_.walls.closures(time));
}

std::vector<double> Balance::volume_terms(const FieldView& u, const FieldView& scratch) const {
  std::vector values{weighted_integral(u, scratch)};
  if (!setup_.physics.lacks(Property::source))
    values.push_back(weighted_integral(parts_.coefficients[coefficient::source], scratch));
  if (!setup_.physics.lacks(Property::decay)) {
    parts_.subdomain.backend().fields().combine(scratch, {Combination::Kind::product}, u,
                                                parts_.coefficients[coefficient::decay],
                                                parts_.subdomain.owned());
    values.push_back(0 - weighted_integral(scratch, scratch));  // Unlike a negation, this gives no -0.
  }
  return values;
}

/// The integral of c times `field`, which may be `scratch` itself.
double Balance::weighted_integral(const FieldView& field, const FieldView& scratch) const {
  const Subdomain& subdomain = parts_.subdomain;
  const double volume = setup_.grid.mean_cell_volume();
  if (!needs_coefficient_arrays(setup_))
    return setup_.physics.constant(Property::heat_capacity).value() * volume * subdomain.total(field);
  subdomain.backend().fields().combine(scratch, {Combination::Kind::quotient}, field,
                                       parts_.coefficients[coefficient::inverse_capacity], subdomain.owned());
  if (const FieldView units = parts_.coefficients.relative_unit_volumes(); units.exists())
    subdomain.backend().fields().combine(scratch, {Combination::Kind::product}, scratch, units,
                                         subdomain.owned());
  return volume * subdomain.total(scratch);
}

}  // namespace halocline
