#pragma once

#include "physics/equations/enthalpy.hpp"
#include "physics/equations/face_terms.hpp"

namespace halocline {

/// The arrays in which the programs of a field's surfaces leave their sums for each cell.
struct SurfaceArrays {
  SurfaceArrays(EquationSet& equations, int field);

  Array inflow;
  Array conductance;  ///< As in WallArrays.
  Array slowing;      ///< As slowing_factor.
};

/// The formulas for the terms of one field's equation, in the cell that a program is run for. Amounts are
/// over the grid's mean cell volume. The programs of the walls and surfaces must have run before.
class CellBalance {
 public:
  /// Without `has_walls`, the cell must be further from the walls than the stencil reaches. Its bits are the
  /// same either way.
  CellBalance(EquationSet& equations, int field, bool has_walls = true, Checks checks = nullptr);

  const CellMedium& medium() const { return cell_; }
  const Enthalpy& enthalpy() const { return enthalpy_; }
  Value value() const { return load(equations_.value(field_)); }
  Value conserved() const { return load(equations_.conserved(field_)); }

  /// The amounts that a source and a decay add in a unit of time, and that all terms do.
  Value source() const;
  Value decay() const;
  Value gain() const;

  /// How quickly an amount that the cell gains changes its conserved quantity.
  Value rate_of(const Value& amount) const;

  /// The share of what it gains that the cell keeps.
  Value slowing() const;
  /// The same for measuring what enters through the surfaces. It follows pinning_ratio in an implicit scheme.
  Value measured_slowing() const;

  /// To the neighbour on one side, which is zero at a wall, and to all walls and surfaces.
  Value conductance(int axis, int side) const;
  Value wall_conductance(int axis, int side) const;
  Value surface_conductance() const;

  /// By how much the source and the decay fall for a unit of the field's value.
  Value fading() const;

  Value is_at_wall(int axis, int side) const { return has_walls_ ? touches_wall(equations_, axis, side) : 0; }

  /// The axes along which anything can pass.
  std::vector<int> axes() const;

 private:
  bool has_surfaces() const { return !equations_.physics(field_).open_surfaces().empty(); }
  bool has_plain_diffusion() const;
  Value with_plain_diffusion(Value gain) const;
  Value inflow_through(int axis, int side) const;
  Value inflow_from_wall(int axis, int side) const;

  EquationSet& equations_;
  int field_;
  bool has_walls_;
  Checks checks_;
  CellMedium cell_;
  Enthalpy enthalpy_;
};

}  // namespace halocline
