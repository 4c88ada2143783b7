#pragma once

#include "kernels/fields/field_view.hpp"

namespace halocline::cpu {

/// A cell's index from the start of `box`, wrapped around it.
[[gnu::always_inline]] inline Index3 within(const Box& box, const Index3& cell) {
  const auto along = [&](int axis) {
    return wrap(cell[axis] - box.lower[axis], box.upper[axis] - box.lower[axis]);
  };
  return {along(0), along(1), along(2)};
}

/// The cells of a box in host memory. Unlike in a FieldView, any axis may be the one that varies fastest.
template <class Real>
struct StridedView {
  Real* data = nullptr;
  Box box;
  Index3 strides{};

  static StridedView of(const FieldView& field) {
    return {static_cast<Real*>(field.data), field.box, {field.stride(0), field.stride(1), field.stride(2)}};
  }

  /// A view without padding, in which neighbours along `fastest_axis` are adjacent.
  static StridedView packed(Real* data, const Box& box, int fastest_axis) {
    StridedView view{data, box, shifted({}, fastest_axis, 1)};
    Index stride = box.extent(fastest_axis);
    for (int axis = 0; axis < axis_count; ++axis) {
      if (axis == fastest_axis) continue;
      view.strides[axis] = stride;
      stride *= box.extent(axis);
    }
    return view;
  }

  bool exists() const { return data != nullptr; }

  /// The address of a cell, given by its index from the start of the box.
  Real* at_local(const Index3& local) const {
    return data + local[0] * strides[0] + local[1] * strides[1] + local[2] * strides[2];
  }

  /// The address of a cell, whose index wraps around the box.
  Real* at(const Index3& cell) const { return at_local(within(box, cell)); }
};

/// Copies the cells of `box`, which may wrap around `from` but lies inside `to`. In one of the two views x
/// varies fastest, and in the other `axis`, which is y or z.
template <class Real>
void copy_turning(const StridedView<Real>& from, const StridedView<Real>& to, const Box& box, int axis);

}  // namespace halocline::cpu
