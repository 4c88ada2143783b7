#include "solver/balance.hpp"

#include "mpi/exact_sum.hpp"

namespace halocline {
namespace {

bool has_source(const Case& setup) { return setup.physics.source.constant() != 0; }
bool has_decay(const Case& setup) { return setup.physics.decay.constant() != 0; }

/// Collective. The integral of c times `field`, which may be the spare one.
double weighted_integral(Block& block, const FieldView& field) {
  const Stepper& stepper = block.stepper;
  const double volume = block.setup.grid.cell_volume();
  if (!block.equation.kind.varying)
    return block.setup.physics.heat_capacity.constant().value() * volume * block.field.total(field);
  block.backend.combine(stepper.spare(), {Combination::Kind::quotient}, field,
                        stepper.terms().coefficients[coefficient::inverse_capacity], stepper.owned());
  return volume * block.field.total(stepper.spare());
}

/// What passes into the domain through each of this rank's faces on a wall.
std::vector<double> face_flows(Block& block, const WallPatch& patch, double time) {
  const int axis = patch.wall().axis;
  const int side = patch.wall().side;
  const Box layer = patch.layer().intersection(block.stepper.owned());
  const WallPatch::Closures closures = patch.closures(time);
  const HostField values = block.field.download(layer);
  const HostField capacity = block.medium.heat_capacity(layer);
  const HostField velocity =
      block.medium.velocity(axis, {shifted(layer.lower, axis, side), shifted(layer.upper, axis, side)});
  std::vector<double> flows;
  layer.for_each_cell([&](const Index3& cell) {
    const WallClosure<double>& closure = closures[patch.index_of(cell)];
    const double inward = (side == 0 ? 1 : -1) * capacity[cell] * velocity[shifted(cell, axis, side)];
    const double carried = inward > 0 ? closure.inflow(values[cell]) : values[cell];
    flows.push_back(block.setup.grid.face_area(axis) *
                    (patch.conductance(cell) * closure.excess(values[cell]) + inward * carried));
  });
  return flows;
}

double wall_flow(Block& block, const Wall& wall, double time) {
  std::vector<double> flows;
  for (const WallPatch& patch : block.walls.patches()) {
    if (&patch.wall() == &wall) flows = face_flows(block, patch, time);
  }
  return sum_over_ranks(block.communicator, flows);
}

}  // namespace

std::vector<std::string> balance_columns(const Case& setup) {
  std::vector<std::string> columns{"balance.stored"};
  if (has_source(setup)) columns.emplace_back("balance.source");
  if (has_decay(setup)) columns.emplace_back("balance.decay");
  for (const Wall& wall : setup.physics.walls) columns.push_back("balance." + wall.name());
  if (columns.size() == 1 && setup.physics.heat_capacity.constant() == 1) return {};
  return columns;
}

std::vector<double> measure_balance(Block& block, double time) {
  if (balance_columns(block.setup).empty()) return {};
  const Stepper& stepper = block.stepper;
  const auto& coefficients = stepper.terms().coefficients;
  std::vector values{weighted_integral(block, stepper.field())};
  if (has_source(block.setup)) values.push_back(weighted_integral(block, coefficients[coefficient::source]));
  if (has_decay(block.setup)) {
    block.backend.combine(stepper.spare(), {Combination::Kind::product}, stepper.field(),
                          coefficients[coefficient::decay], stepper.owned());
    values.push_back(0 - weighted_integral(block, stepper.spare()));
  }
  for (const Wall& wall : block.setup.physics.walls) values.push_back(wall_flow(block, wall, time));
  return values;
}

}  // namespace halocline
