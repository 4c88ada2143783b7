// The lengths, areas and volumes that go into the coefficients. Areas and volumes are relative to the mean
// volume of a cell, so that a uniform grid keeps the plain k / h^2 and 1 / c.
#pragma once

#include "kernels/cpu/fields/host_field.hpp"

namespace halocline {

/// A value for each cell of a box that is a product of one factor for each axis.
class CellMeasure {
 public:
  /// The area of each cell's lower face, over the distance between the two centres beside it. Zero if nothing
  /// varies along the axis.
  static CellMeasure area_over_distance(const Grid& grid, const Box& box, int axis);

  /// The area of each cell's lower face, over the mean of such faces.
  static CellMeasure relative_area(const Grid& grid, const Box& box, int axis);

  static CellMeasure volume(const Grid& grid, const Box& box);
  static CellMeasure inverse_volume(const Grid& grid, const Box& box);

  /// Multiplies a field on the same box by the factors of x, y and z, in that order.
  void scale(HostField& field) const;

 private:
  template <class Factor>
  CellMeasure(const Box& box, const Factor& factor);

  Box box_;
  std::array<std::vector<double>, axis_count> factors_;
};

}  // namespace halocline
