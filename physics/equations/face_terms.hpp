#pragma once

#include "physics/equations/cell_medium.hpp"

namespace halocline {

/// The formulas for what passes through one face of the cell that a program is run for. Like all amounts,
/// they are over the grid's mean cell volume. Both cells of a face get the same bits for it.
class FaceTerms {
 public:
  FaceTerms(EquationSet& equations, int field, int axis, int side);

  /// What is conducted for a unit of difference between the two cells.
  Value conductance(Checks checks = nullptr) const;

  /// The value below the face less that above it.
  Value difference() const { return value_at(-1) - value_at(0); }

  /// What the flow carries along the axis, for a unit of the conserved quantity.
  Value flow(Checks checks = nullptr) const;

  /// The conserved quantity on the face, less its reference. With `has_walls`, the cells may be next to a
  /// wall.
  Value carried(bool has_walls) const;

 private:
  /// Counted from the cell above the face.
  formula::Offset offset_of(int cells) const;
  Value value_at(int cells) const { return load(equations_.value(field_), offset_of(cells)); }
  Value on_face(const Array& array) const { return load(array, offset_of(0)); }

  Value carried_in(int cells) const;
  Value carried_behind(int upwind, int far_upwind) const;
  Value steady_conductance() const;
  Value area_over_distance() const;
  Value across_materials(const Value& below, const Value& above) const;
  Value steady_flow() const;
  Value changing_velocity(Checks checks) const;

  EquationSet& equations_;
  int field_;
  int axis_;
  int side_;
  const Grid& grid_ = equations_.grid();
  const Physics& physics_ = equations_.physics(field_);
};

/// The arrays in which the program of a side of the domain leaves its results for one field.
struct WallArrays {
  WallArrays(EquationSet& equations, int field, int axis, int side);

  Array inflow;
  Array conducted;    ///< The inflow without what a flow carries. It is filled only for the extra flux.
  Array conductance;  ///< By how much the inflow falls for a unit of the cell's value.
  Array rise;         ///< From the cell's value to that on the wall.
  Array share;        ///< The conductance, over that from the centre to the wall.
  Array mirror;       ///< From the cell's conserved quantity to that which the limiter sees beyond the wall.
};

/// Whether the cell at this distance along the axis is next to a wall.
Value touches_wall(EquationSet& equations, int axis, int side, int distance = 0);

}  // namespace halocline
