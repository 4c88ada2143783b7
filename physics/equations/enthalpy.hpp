#pragma once

#include "physics/equations/cell_medium.hpp"

namespace halocline {

/// The formulas that join a field's value u in a cell to its conserved quantity w.
///
/// For a field with an enthalpy, w is the integral of the heat capacity over u, plus the latent heat of what
/// has melted. For any other, w is u.
class Enthalpy {
 public:
  Enthalpy(CellMedium cell, int field);

  /// The cell's amount for a unit of w, over the grid's mean cell volume.
  Value weight() const;

  /// Whether the cell can change at all.
  Value is_active() const;

  Value of_value(const Value& value) const;
  Value value_of(const Value& conserved, const Value& guess, Checks checks = nullptr) const;

  /// dw/du without the latent heat, and with it.
  Value sensible_slope(const Value& value, Checks checks = nullptr) const;
  Value slope(const Value& value, const Value& conserved) const;

  /// The part of w that a flow carries. It leaves out the heat capacity that a cut cell has of its neighbour.
  Value carried(const Value& conserved, const Value& value) const;
  Value carried_at(const Value& value) const { return carried(of_value(value), value); }
  /// Its slope, without the latent heat.
  Value carried_slope(const Value& value) const { return sensible_slope(value) - borrowed_capacity(); }

 private:
  Value borrowed_capacity() const;
  Value sensible(const Value& value) const;
  Value steady_capacity() const;
  Value of_latent_heat(double LatentHeat::*member) const;
  Value at_solidus() const { return sensible(of_latent_heat(&LatentHeat::solidus)); }
  Value at_liquidus() const {
    return sensible(of_latent_heat(&LatentHeat::liquidus)) + of_latent_heat(&LatentHeat::value);
  }
  Value melting_range() const {
    return of_latent_heat(&LatentHeat::liquidus) - of_latent_heat(&LatentHeat::solidus);
  }
  Value is_melting(const Value& conserved) const;

  CellMedium cell_;
  int field_;
  const Physics& physics_;
  bool exists_;
};

}  // namespace halocline
