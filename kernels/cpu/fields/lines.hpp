// Cuts a box into lines of cells for the host's inner loops. They run along x, unless the box is narrow.
#pragma once

#include "core/tiling.hpp"
#include "kernels/fields/field_view.hpp"

namespace halocline::cpu {

/// As `shifted`, for inner loops whose axis is known only at run time. It does not index by the axis, so the
/// cell can stay in registers.
constexpr Index3 moved(const Index3& cell, int axis, Index offset) {
  return {cell[0] + (axis == 0 ? offset : 0), cell[1] + (axis == 1 ? offset : 0),
          cell[2] + (axis == 2 ? offset : 0)};
}

/// Evenly spaced values. Compilers give a loop over them a vectorised version for a stride of 1.
template <class Real>
struct Strided {
  Real* first;
  Index stride;

  Real& operator[](Index i) const { return first[i * stride]; }
};

/// Consecutive cells along an axis.
struct Line {
  Index3 start;
  int axis;
  Index length;

  Index3 cell(Index i) const { return moved(start, axis, i); }

  template <class Real>
  Strided<Real> in(const FieldView& field) const {
    return {field.at<Real>(start), field.stride(axis)};
  }
};

/// Calls `loop(value_at)`, where `value_at(i)` is the value for a line's cell i, from a list of values along
/// `axis`. Compilers can vectorise such a loop, which they cannot with a stride that may be zero.
template <class Loop>
void with_axis_values(const Line& line, int axis, const double* at_start, const Loop& loop) {
  if (axis == line.axis) return loop([at_start](Index i) { return at_start[i]; });
  loop([value = *at_start](Index /*i*/) { return value; });
}

/// Lines that cover a box, numbered so that those which share cache lines follow each other.
class Lines {
 public:
  explicit Lines(const Box& box)
      : box_(box),
        axis_(loop_axis(box, least_length)),
        length_(axis_ == 0 ? longest_row : longest_strided_line),
        starts_(box.with_range(axis_, 0, divide_up(box.extent(axis_), length_))) {}

  Index count() const { return starts_.volume(); }

  Line operator[](Index number) const {
    Index3 start = shifted(starts_.row_start(number / starts_.extent(0)), 0, number % starts_.extent(0));
    start[axis_] = box_.lower[axis_] + start[axis_] * length_;
    return {start, axis_, std::min(length_, box_.upper[axis_] - start[axis_])};
  }

 private:
  static constexpr Index least_length = 12;
  static constexpr Index longest_row = 1 << 14;       ///< So that threads can share a grid of one row.
  static constexpr Index longest_strided_line = 256;  ///< So that the next line finds its values in cache.

  Box box_;
  int axis_;
  Index length_;
  Box starts_;  ///< A cell for each line. Along the lines' axis it counts lines, not cells.
};

}  // namespace halocline::cpu
