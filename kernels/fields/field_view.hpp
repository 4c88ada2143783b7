#pragma once

#include <cstddef>

#include "core/location.hpp"
#include "core/precision.hpp"

namespace halocline {

/// A copyable accessor for the cells of `box`, stored row by row in memory that it does not own.
struct FieldView {
  void* data = nullptr;
  Box box;
  Index pitch = 0;  ///< Values from the start of one row to the start of the next.
  Precision precision = Precision::float64;

  Location location = Location::centre;

  /// A view of rows with no padding between them.
  static constexpr FieldView packed(void* data, const Box& box, Precision precision) {
    return {data, box, box.extent(0), precision};
  }

  /// A field that is the same everywhere stores a single row, which stands for all rows.
  static constexpr FieldView uniform(void* row, const Box& box, Precision precision) {
    return {row, box, 0, precision};
  }

  constexpr bool exists() const { return data != nullptr; }
  constexpr bool is_uniform() const { return pitch == 0; }

  /// The cells that have memory of their own.
  constexpr Box distinct_cells() const { return is_uniform() ? box.first_row() : box; }

  constexpr Index offset(const Index3& cell) const {
    const Index row = (cell[2] - box.lower[2]) * box.extent(1) + (cell[1] - box.lower[1]);
    return row * pitch + (cell[0] - box.lower[0]);
  }

  /// The values from one cell to the next along an axis.
  constexpr Index stride(int axis) const { return axis == 0 ? 1 : axis == 1 ? pitch : pitch * box.extent(1); }

  /// The address of a cell, given by its global index.
  template <class Real>
  constexpr Real* at(const Index3& cell) const {
    return static_cast<Real*>(data) + offset(cell);
  }
};

}  // namespace halocline
