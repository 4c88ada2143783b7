#include "solver/transport/balance.hpp"

#include "mpi/exact_sum.hpp"

namespace halocline {
namespace {

bool has_source(const Case& setup) { return setup.physics.source.constant() != 0; }
bool has_decay(const Case& setup) { return setup.physics.decay.constant() != 0; }

}  // namespace

std::vector<std::string> balance_columns(const Case& setup) {
  std::vector<std::string> columns{"balance.stored"};
  if (has_source(setup)) columns.emplace_back("balance.source");
  if (has_decay(setup)) columns.emplace_back("balance.decay");
  for (const Wall& wall : setup.physics.walls) columns.push_back("balance." + wall.name());
  if (columns.size() == 1 && setup.physics.heat_capacity.constant() == 1) return {};
  return columns;
}

std::vector<double> Balance::measure(const FieldView& u, const FieldView& scratch, double time) const {
  if (balance_columns(setup_).empty()) return {};
  std::vector values{weighted_integral(u, scratch)};
  if (has_source(setup_)) values.push_back(weighted_integral(coefficients_[coefficient::source], scratch));
  if (has_decay(setup_)) {
    subdomain_.backend().fields().combine(scratch, {Combination::Kind::product}, u,
                                          coefficients_[coefficient::decay], subdomain_.owned());
    values.push_back(0 - weighted_integral(scratch, scratch));  // Unlike a negation, this gives no -0.
  }
  for (const Wall& wall : setup_.physics.walls) values.push_back(wall_flow(u, wall, time));
  return values;
}

/// The integral of c times `field`, which may be `scratch` itself.
double Balance::weighted_integral(const FieldView& field, const FieldView& scratch) const {
  const double volume = setup_.grid.cell_volume();
  if (setup_.physics.has_only_diffusivity())
    return setup_.physics.heat_capacity.constant().value() * volume * subdomain_.total(field);
  subdomain_.backend().fields().combine(scratch, {Combination::Kind::quotient}, field,
                                        coefficients_[coefficient::inverse_capacity], subdomain_.owned());
  return volume * subdomain_.total(scratch);
}

/// What passes into the domain through each of this rank's faces on a wall.
std::vector<double> Balance::face_flows(const FieldView& u, const WallPatch& patch,
                                        const WallPatch::Closures& closures) const {
  const Box layer = patch.layer().intersection(subdomain_.owned());
  const HostField values = subdomain_.download(u, layer);
  const HostField inflow = wall_inflow(medium_, patch.wall(), layer);
  const double area = setup_.grid.face_area(patch.wall().axis);
  std::vector<double> flows;
  layer.for_each_cell([&](const Index3& cell) {
    flows.push_back(area * closures[patch.index_of(cell)].inward_flux(
                               values[cell], patch.face(cell).conductance, inflow[cell]));
  });
  return flows;
}

double Balance::wall_flow(const FieldView& u, const Wall& wall, double time) const {
  std::vector<double> flows;
  const std::vector<WallPatch::Closures>& closures = walls_.closures(time);
  for (std::size_t number = 0; number < closures.size(); ++number) {
    const WallPatch& patch = walls_.patches()[number];
    if (&patch.wall() == &wall) flows = face_flows(u, patch, closures[number]);
  }
  return sum_over_ranks(subdomain_.communicator(), flows);
}

}  // namespace halocline
