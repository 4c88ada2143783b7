// Separable equations in which some faces are closed, wholly or in part.
#pragma once

#include "kernels/elliptic/cycle_operations.hpp"

namespace halocline::elliptic {

/// The open shares of a cell's six faces, in sixteenths. All its bits are zero if all are fully open.
class Apertures {
 public:
  HALOCLINE_HOST_DEVICE float of(int axis, int side) const {
    const auto closed = static_cast<int>((bits_ >> shift_of(axis, side)) & ((1U << bits_per_face) - 1));
    return static_cast<float>(steps - closed) * (1.0F / steps);
  }

  /// For a face that has not been set yet. However little is open, it does not round to nothing.
  HALOCLINE_HOST_DEVICE void set(int axis, int side, float share) {
    const auto rounded = static_cast<int>(std::fma(share, float{steps}, 0.5F));
    const int open = rounded == 0 && share > 0 ? 1 : rounded;
    bits_ |= static_cast<std::uint32_t>(steps - open) << shift_of(axis, side);
  }

  constexpr bool are_full() const { return bits_ == 0; }
  friend constexpr bool operator==(Apertures first, Apertures second) { return first.bits_ == second.bits_; }

 private:
  static constexpr int steps = 16;
  static constexpr unsigned bits_per_face = 5;

  static constexpr unsigned shift_of(int axis, int side) {
    return (axis * side_count + side) * bits_per_face;
  }

  std::uint32_t bits_;
};

/// Each conductance of a SeparableForm, times its face's aperture. With full apertures, it gives the same
/// bits.
struct ApertureForm {
  using Value = float;
  static constexpr bool gives_residual = true;

  SeparableForm open;
  const Apertures* apertures;
  /// Along an axis with a single cell, the share of the sink that goes to the lower wall.
  std::array<float, axis_count> lower_wall_shares;

  struct Column {
    std::array<PlaneTerms<float>, 2> along;
  };
  using Key = Apertures;
  static constexpr bool key_decides = false;

  HALOCLINE_HOST_DEVICE Column column(int x, int y) const {
    return {{open.axes[0].at(x), open.axes[1].at(y)}};
  }

  HALOCLINE_HOST_DEVICE Key key(const Column& /*column*/, int /*z*/, Index offset) const {
    return apertures[offset];
  }

  HALOCLINE_HOST_DEVICE SmoothingStencil stencil(const Column& column, int z, Key key) const {
    const PlaneTerms<float> x = narrowed(column.along[0], 0, key);
    const PlaneTerms<float> y = narrowed(column.along[1], 1, key);
    const PlaneTerms<float> plane = narrowed(open.planes[z], 2, key);
    const SeparableForm::Column across = open.column_of(x, y);
    return SeparableForm::stencil_of(across, plane, SeparableForm::key_of(across, plane));
  }

  /// A cell's sink goes to the wall on the side on which it has no neighbour.
  HALOCLINE_HOST_DEVICE PlaneTerms<float> narrowed(const PlaneTerms<float>& terms, int axis, Key key) const {
    const float lower = key.of(axis, lower_side);
    const float upper = key.of(axis, upper_side);
    const float share = terms.lower > 0 ? 0 : terms.upper > 0 ? 1 : lower_wall_shares[axis];
    return {terms.lower * lower, terms.upper * upper, terms.sink * std::fma(share, lower - upper, upper), 0};
  }
};

/// Gives each face of a coarse cell the mean aperture of the finer faces in it, by area.
struct ApertureRestriction {
  Cells cells;
  CellChildren children;
  const Apertures* fine;
  Apertures* target;

  HALOCLINE_HOST_DEVICE void operator()(const Site& site) const {
    const std::array<ChildPair, axis_count> pairs{
        children.pairs[0][site.cell[0]], children.pairs[1][site.cell[1]], children.pairs[2][site.cell[2]]};
    const Apertures* const first = fine + children.first_offset(pairs[0], pairs[1], pairs[2]);
    const Index3 to_last{pairs[0].count - 1, (pairs[1].count - 1) * children.row_stride,
                         (pairs[2].count - 1) * children.plane_stride};
    Apertures coarse{};
    for (int axis = 0; axis < axis_count; ++axis) {
      const int inner = (axis + 1) % axis_count;
      const int outer = (axis + 2) % axis_count;
      for (int side = 0; side < side_count; ++side) {
        const auto of_line = [&](const Apertures* line) {
          return pairs[inner].mean(line[0].of(axis, side), line[to_last[inner]].of(axis, side));
        };
        const Apertures* const layer = first + side * to_last[axis];
        coarse.set(axis, side, pairs[outer].mean(of_line(layer), of_line(layer + to_last[outer])));
      }
    }
    target[site.offset] = coarse;
  }
};

/// A separable smoothing, but for some cells whose apertures are not all full.
struct ObstructedSmoothing {
  Smoothing<SeparableForm, CellParents> open;
  ApertureForm form;
  Cells obstructed;

  /// The same task with the apertures in all its cells.
  Smoothing<ApertureForm, CellParents> everywhere() const {
    return {open.cells,    open.way,    form,         open.weights, open.load,
            open.smoothed, open.result, open.parents, open.coarse};
  }
};

}  // namespace halocline::elliptic
