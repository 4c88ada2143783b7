#include "physics/equations/cell_balance.hpp"

#include <fmt/format.h>

#include "kernels/transport/surface_terms.hpp"

namespace halocline {

SurfaceArrays::SurfaceArrays(EquationSet& equations, int field) {
  const auto kept = [&](std::string_view name, double start) {
    return equations.arrays().array(fmt::format("{} of {} at surfaces", name, field), all_axes,
                                    ArrayCatalogue::Kept{start});
  };
  inflow = kept("inflow", 0);
  conductance = kept("conductance", 0);
  slowing = kept("slowing", 1);
}

CellBalance::CellBalance(EquationSet& equations, int field, bool has_walls, Checks checks)
    : equations_(equations),
      field_(field),
      has_walls_(has_walls),
      checks_(checks),
      cell_(CellMedium::at(equations)),
      enthalpy_(cell_, field) {}

Value CellBalance::source() const {
  return select(enthalpy_.is_active(),
                cell_.property(field_, Property::source, cell_.values(), checks_) * cell_.volume(), 0);
}

/// What a cut cell has of its neighbour's heat capacity does not decay, unless it is part of an enthalpy.
Value CellBalance::decay() const {
  const Value rate = cell_.property(field_, Property::decay, cell_.values(), checks_);
  const Value capacity =
      equations_.has_enthalpy(field_) ? 1 : cell_.property(field_, Property::heat_capacity, {});
  return select(enthalpy_.is_active(), -(rate * capacity * cell_.volume()) * conserved(), 0);
}

Value CellBalance::gain() const {
  Value gain = accumulate(accumulate(0, source()), decay());
  if (has_surfaces()) gain = gain + load(SurfaceArrays(equations_, field_).inflow);
  if (has_plain_diffusion()) return with_plain_diffusion(gain);
  gain = gain * equations_.weight_of(&StageInputs::without_flow);
  for (const int axis : axes())
    gain = gain + (inflow_through(axis, lower_side) - inflow_through(axis, upper_side));
  return gain;
}

Value CellBalance::rate_of(const Value& amount) const {
  return select(enthalpy_.is_active(), amount * slowing() * (1 / enthalpy_.weight()), 0);
}

Value CellBalance::slowing() const {
  return has_surfaces() && equations_.slows_cells() ? load(SurfaceArrays(equations_, field_).slowing) : 1;
}

Value CellBalance::measured_slowing() const {
  if (!has_surfaces() || equations_.slows_cells()) return slowing();
  return min(pinning_ratio * load(SurfaceArrays(equations_, field_).slowing), 1);
}

Value CellBalance::conductance(int axis, int side) const {
  return select(is_at_wall(axis, side), 0, FaceTerms(equations_, field_, axis, side).conductance());
}

Value CellBalance::wall_conductance(int axis, int side) const {
  if (!equations_.grid().walled[axis] || equations_.wall(field_, axis, side).is_insulated()) return 0;
  return select(is_at_wall(axis, side), load(WallArrays(equations_, field_, axis, side).conductance), 0);
}

Value CellBalance::surface_conductance() const {
  return has_surfaces() ? load(SurfaceArrays(equations_, field_).conductance) : 0;
}

Value CellBalance::fading() const {
  const Value production = source() + decay();
  Value by_value = -derivative(production, value());
  if (conserved().is_same_as(value())) return by_value;
  return by_value - derivative(production, conserved()) * enthalpy_.slope(value(), conserved());
}

std::vector<int> CellBalance::axes() const {
  std::vector<int> varying;
  for (int axis = 0; axis < equations_.grid().dimensions; ++axis) {
    if (equations_.grid().varies_along(axis)) varying.push_back(axis);
  }
  return varying;
}

bool CellBalance::has_plain_diffusion() const {
  return !equations_.flows() && equations_.grid().has_equal_cells() &&
         std::ranges::all_of(axes(), [&](int axis) {
           return equations_.physics(field_).constant(conductivity_along(axis)).has_value();
         });
}

/// Adds uniform diffusion by the plain stencil, which takes far fewer operations than the fluxes would. Two
/// axes with the same conductance share one term. A third does not, since a constant field would then no
/// longer stay exactly constant.
Value CellBalance::with_plain_diffusion(Value gain) const {
  const std::vector<int> varying = axes();
  const auto conductance_along = [&](int axis) {
    return FaceTerms(equations_, field_, axis, lower_side).conductance();
  };
  const auto neighbours = [&](int axis) {
    std::array<Value, side_count> values;
    for (const int side : {lower_side, upper_side}) {
      formula::Offset offset{};
      offset[axis] = outward(side);
      values[side] = select(is_at_wall(axis, side), value(), load(equations_.value(field_), offset));
    }
    return values[lower_side] + values[upper_side];
  };
  for (std::size_t next = 0; next < varying.size(); ++next) {
    const int axis = varying[next];
    const bool is_pair =
        next + 1 < varying.size() && conductance_along(axis).is_same_as(conductance_along(varying[next + 1]));
    const Value sum = is_pair ? neighbours(axis) + neighbours(varying[++next]) : neighbours(axis);
    gain = fma(conductance_along(axis), fma(is_pair ? -4 : -2, value(), sum), gain);
  }
  for (const int axis : varying) {
    for (const int side : {lower_side, upper_side})
      gain = select(is_at_wall(axis, side), gain + inflow_from_wall(axis, side), gain);
  }
  return gain;
}

/// The flux through one of the cell's faces. It is positive along the axis, whichever side the face is on.
Value CellBalance::inflow_through(int axis, int side) const {
  const FaceTerms face(equations_, field_, axis, side);
  const std::size_t first_check = checks_ != nullptr ? checks_->size() : 0;
  Value flux =
      face.conductance(checks_) * face.difference() * equations_.weight_of(&StageInputs::without_flow);
  for (std::size_t check = first_check; checks_ != nullptr && check < checks_->size(); ++check)
    (*checks_)[check].fails = select(is_at_wall(axis, side), 0, (*checks_)[check].fails);
  if (equations_.flows())
    flux = fma(face.flow(checks_) * equations_.weight_of(&StageInputs::with_flow), face.carried(has_walls_),
               flux);
  return select(is_at_wall(axis, side),
                side == lower_side ? inflow_from_wall(axis, side) : -inflow_from_wall(axis, side), flux);
}

Value CellBalance::inflow_from_wall(int axis, int side) const {
  if (!has_walls_ || !equations_.grid().walled[axis]) return 0;
  if (!equations_.flows() && equations_.wall(field_, axis, side).is_insulated()) return 0;
  return load(WallArrays(equations_, field_, axis, side).inflow);
}

}  // namespace halocline
