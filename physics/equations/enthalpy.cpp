#include "physics/equations/enthalpy.hpp"

#include "physics/medium_piece.hpp"

namespace halocline {

Enthalpy::Enthalpy(CellMedium cell, int field)
    : cell_(std::move(cell)),
      field_(field),
      physics_(cell_.equations().physics(field)),
      exists_(cell_.equations().has_enthalpy(field)) {}

Value Enthalpy::weight() const { return exists_ ? cell_.volume() : cell_.linear_capacity(field_); }

Value Enthalpy::is_active() const {
  if (cell_.equations().stand_in(field_).physics.constant(Property::heat_capacity) > 0) return 1;
  const bool is_always = physics_.materials.empty() && physics_.may_change(Property::heat_capacity);
  return is_always ? 1 : less(0, cell_.linear_capacity(field_));
}

Value Enthalpy::of_value(const Value& value) const {
  if (!physics_.has_latent_heat()) return exists_ ? sensible(value) : value;
  const Value above_solidus = value - of_latent_heat(&LatentHeat::solidus);
  const Value melted = select(less(0, above_solidus), min(above_solidus / melting_range(), 1), 0);
  return fma(of_latent_heat(&LatentHeat::value), melted, sensible(value));
}

/// Which phase it is in follows from the enthalpy alone. Within a phase, the enthalpy has no kink that
/// Newton's method could circle around, unless the heat capacity has one.
Value Enthalpy::value_of(const Value& conserved, const Value& guess, Checks checks) const {
  if (!exists_) return conserved;
  const bool melts = physics_.has_latent_heat();
  const Value solidus = melts ? of_latent_heat(&LatentHeat::solidus) : 0;
  const Value melting = is_melting(conserved);
  const Value latent = melts ? of_latent_heat(&LatentHeat::value) : 0;
  const Value without_latent = conserved - select(melts ? at_most(at_liquidus(), conserved) : 0, latent, 0);
  if (!physics_.may_change(Property::heat_capacity)) {
    const Value in_melt =
        fma(conserved - at_solidus(), melting_range() / (at_liquidus() - at_solidus()), solidus);
    return select(melting, in_melt, without_latent * (1 / steady_capacity()));
  }
  const Value is_sharp = melts ? select(melting, equal(melting_range(), 0), 0) : 0;
  const Value melting_slope = melts ? select(melting, ratio_or_zero(latent, melting_range()), 0) : 0;
  const Value root = formula::root_of(
      [&](const Value& value) {
        return fma(melting_slope, value - solidus, sensible(value)) - without_latent;
      },
      guess);
  Value value = select(is_sharp, solidus, root);
  const Value result = cell_.by_material(
      field_, Property::heat_capacity,
      [&](const FieldInput& input, const Value& applies) {
        if (checks != nullptr) {
          checks->push_back({input.key,
                             "no value of the field has the cell's heat; the heat capacity must stay finite "
                             "and above zero, and be smooth where it mixes position with the field",
                             select(is_number(value), 0, select(is_finite(conserved), applies, 0))});
        }
        return value;
      },
      [&] { return value; });
  return select(is_number(sensible_slope(value, checks)), result, math::not_a_number());
}

Value Enthalpy::sensible_slope(const Value& value, Checks checks) const {
  if (!exists_) return 1;
  if (!physics_.may_change(Property::heat_capacity)) return steady_capacity();
  Value given =
      cell_.property(field_, Property::heat_capacity, FieldValues(cell_.equations().count(), value), checks);
  return steady_capacity() + cell_.by_material(
                                 field_, Property::heat_capacity,
                                 [&](const FieldInput&, const Value&) { return given; },
                                 [] { return Value(0); });
}

/// A sharp melting point has an infinite slope, for which a great one stands in.
Value Enthalpy::slope(const Value& value, const Value& conserved) const {
  if (!physics_.has_latent_heat()) return sensible_slope(value);
  constexpr double greatest_gain = 1e9;
  const Value of_melting =
      min(of_latent_heat(&LatentHeat::value) / melting_range(), greatest_gain * sensible_slope(value));
  return sensible_slope(value) + select(is_melting(conserved), of_melting, 0);
}

Value Enthalpy::carried(const Value& conserved, const Value& value) const {
  return fma(-borrowed_capacity(), value, conserved);
}

/// Only a flow needs it, so it is zero without one.
Value Enthalpy::borrowed_capacity() const {
  if (!exists_ || physics_.materials.empty() || !physics_.flows()) return 0;
  const auto fill = [](const Medium& medium, const Box& box) {
    const MediumPiece piece(medium, box);
    HostField borrowed(box);
    for (const MediumPiece::CutCell& cut : piece.cut_cells())
      borrowed[cut.cell] = std::max(borrowed[cut.cell], cut.heat_capacity - piece.heat_capacity()[cut.cell]);
    return borrowed;
  };
  using enum Property;
  return cell_.read(cell_.equations().of_medium(
      field_, "borrowed capacity", {heat_capacity, conductivity_x, conductivity_y, conductivity_z}, fill));
}

Value Enthalpy::sensible(const Value& value) const {
  const ExpressionSite site = cell_.site({});
  const auto integral = [&](const FieldInput& input, const Value& /*applies*/) {
    return cell_.equations().antiderivative(input, field_)(site, value);
  };
  return fma(steady_capacity(), value,
             cell_.by_material(field_, Property::heat_capacity, integral, [] { return Value(0); }));
}

/// The part of the heat capacity that does not depend on the field. It includes what a cut cell gains.
Value Enthalpy::steady_capacity() const {
  const bool changes = physics_.may_change(Property::heat_capacity);
  if (physics_.materials.empty()) return changes ? 0 : cell_.property(field_, Property::heat_capacity, {});
  const auto fill = [&physics = physics_](const Medium& medium, const Box& box) {
    const MediumPiece piece(medium, box);
    HostField capacity(box, [&](const Index3& cell) { return piece.heat_capacity()[cell]; });
    for (const MediumPiece::CutCell& cut : piece.cut_cells())
      capacity[cut.cell] = std::max(capacity[cut.cell], cut.heat_capacity);
    box.for_each_cell([&](const Index3& cell) {
      const FieldInput* input = physics.input_of(piece.materials()[cell], Property::heat_capacity);
      if (input != nullptr && input->may_change()) capacity[cell] -= piece.heat_capacity()[cell];
    });
    return capacity;
  };
  using enum Property;
  return cell_.read(cell_.equations().of_medium(
      field_, "steady capacity", {heat_capacity, conductivity_x, conductivity_y, conductivity_z}, fill));
}

Value Enthalpy::of_latent_heat(double LatentHeat::*member) const {
  return cell_.by_material(field_,
                           [&](MaterialNumber number) { return physics_.latent_heat_of(number).*member; });
}

Value Enthalpy::is_melting(const Value& conserved) const {
  if (!physics_.has_latent_heat()) return 0;
  return select(less(at_solidus(), conserved), less(conserved, at_liquidus()), 0);
}

}  // namespace halocline
