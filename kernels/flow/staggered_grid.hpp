// A rank's part of the staggered grid, as the kernels of a flow see it. Positions count from the start of the
// stored box.
#pragma once

#include "core/flow_wall_kind.hpp"
#include "kernels/cells/cell_layout.hpp"
#include "kernels/flow/blockage.hpp"

namespace halocline::flow {

/// A row's own cells start on a whole 32-byte sector, and so does its interior. A GPU stores part of a sector
/// much more slowly than all of it.
inline constexpr Index sector_cells = 8;

/// What an operation is compiled for. Without `AtWalls`, it may take only cells that touch no wall.
template <class Value, int Dimensions, bool AtWalls>
struct Form {
  using Real = Value;
  static constexpr int dimensions = Dimensions;
  static constexpr bool at_walls = AtWalls;
};

/// Calls `work(std::integral_constant<int, axis>())` for each axis of a form.
template <class Form, class Work>
HALOCLINE_HOST_DEVICE void for_each_axis(const Work& work) {
  work(std::integral_constant<int, 0>());
  work(std::integral_constant<int, 1>());
  if constexpr (Form::dimensions == 3) work(std::integral_constant<int, 2>());
}

/// An array in the back end's memory, in the run's precision.
struct Values {
  void* data = nullptr;

  template <class Form>
  HALOCLINE_HOST_DEVICE typename Form::Real* in() const {
    return static_cast<typename Form::Real*>(data);
  }
};

/// The components of a vector, each on the faces normal to its axis.
using Components = std::array<Values, axis_count>;

/// What each position along an axis has. A face has the position of the cell above it. Along a periodic axis
/// of one cell nothing varies, so the inverses are zero there and the width is huge. Every table also has a
/// position before the first and one after the last.
struct AxisMetrics {
  Values width;
  Values inverse_width;
  Values inverse_distance;  ///< Between the centres beside a face, or from a centre to a wall.
  Values share_below;       ///< The share of that distance that lies in the cell below the face.
  /// The axis's factor in the volume of a cell, and of what a face stands for, over the mean.
  const double* cell_volume;
  const double* face_volume;
  const double* centre;
  const double* edge;
};

/// The data at the centre of one face of a wall.
template <class Real>
struct FlowFace {
  FlowWallKind kind = FlowWallKind::velocity;
  std::uint8_t part = 0;  ///< Its number within the wall.
  std::array<Real, axis_count> velocity{};
  Real pressure = 0;  ///< Over the density.
};

/// A wall's faces, for each stored cell beside it.
struct WallTable {
  const void* faces = nullptr;
  Coordinates strides{};  ///< Zero along an axis on which the faces are all the same.

  template <class Form>
  HALOCLINE_HOST_DEVICE const FlowFace<typename Form::Real>& at(const Coordinates& cell) const {
    return static_cast<const FlowFace<typename Form::Real>*>(
        faces)[Index{cell[0]} * strides[0] + Index{cell[1]} * strides[1] + Index{cell[2]} * strides[2]];
  }
};

/// By axis and side.
using WallTables = std::array<std::array<WallTable, side_count>, axis_count>;

struct StaggeredGrid {
  static constexpr int no_upper_wall = 1 << 30;

  std::array<AxisMetrics, axis_count> axes{};
  /// The cells from the first of these up to the second touch no wall of an axis.
  Coordinates first_clear{};
  Coordinates end_clear{no_upper_wall, no_upper_wall, no_upper_wall};
  Blockages blockages{};

  /// Of a cell's faces normal to an axis, over the mean.
  constexpr double relative_area(int axis, const Coordinates& cell) const {
    const int next = (axis + 1) % axis_count;
    const int last = (axis + 2) % axis_count;
    return axes[next].cell_volume[cell[next]] * axes[last].cell_volume[cell[last]];
  }

  constexpr bool touches_wall(int axis, int side, int position) const {
    return side == lower_side ? position < first_clear[axis] : position == end_clear[axis];
  }

  /// Such a position holds only the faces of the wall itself.
  constexpr bool is_beyond_wall(int axis, int position) const { return position > end_clear[axis]; }

  constexpr bool is_clear(int axis, int position) const {
    return position >= first_clear[axis] && position < end_clear[axis];
  }
  constexpr bool is_clear(const Coordinates& cell) const {
    return is_clear(0, cell[0]) && is_clear(1, cell[1]) && is_clear(2, cell[2]);
  }

  /// Whether all cells of a box are clear.
  constexpr bool is_clear(const Cells& cells) const {
    const auto last = [&](int axis) { return cells.first[axis] + cells.counts[axis] - 1; };
    return is_clear(cells.first) && is_clear(Coordinates{last(0), last(1), last(2)});
  }
};

/// The lower face of a cell along an axis, and its place among the walls.
template <class Form, int Axis>
struct FaceSite {
  using Real = typename Form::Real;

  const StaggeredGrid& grid;
  const Site& site;

  HALOCLINE_HOST_DEVICE int position() const { return site.cell[Axis]; }

  /// False beyond the upper wall of another axis.
  HALOCLINE_HOST_DEVICE bool exists() const {
    constexpr int next = (Axis + 1) % axis_count;
    constexpr int last = (Axis + 2) % axis_count;
    return !Form::at_walls ||
           !(grid.is_beyond_wall(next, site.cell[next]) || grid.is_beyond_wall(last, site.cell[last]));
  }

  HALOCLINE_HOST_DEVICE bool is_on_wall(int side) const {
    return Form::at_walls && (side == lower_side ? grid.touches_wall(Axis, side, position())
                                                 : grid.is_beyond_wall(Axis, position()));
  }

  /// Whether it touches a wall of another axis.
  HALOCLINE_HOST_DEVICE bool is_beside_wall(int across, int side) const {
    return Form::at_walls && grid.touches_wall(across, side, site.cell[across]);
  }

  /// The steps in memory to the two cells that share the face. On a wall, both lead to the cell inside.
  HALOCLINE_HOST_DEVICE Index to_cell_below() const { return site.down[Axis]; }
  HALOCLINE_HOST_DEVICE Index to_cell_above() const { return is_on_wall(upper_side) ? site.down[Axis] : 0; }

  /// The mean of two values of those cells, weighted by their widths.
  HALOCLINE_HOST_DEVICE Real mean(Real below, Real above) const {
    return std::fma(grid.axes[Axis].share_below.template in<Form>()[position()], below - above, above);
  }

  /// The same for `value(face of the wall, step in memory to its cell)`, along a wall that it is beside.
  template <class Value>
  HALOCLINE_HOST_DEVICE Real mean_along(const WallTable& wall, const CellLayout& layout,
                                        const Value& value) const {
    Coordinates below = site.cell;
    below[Axis] = layout.image(Axis, position() - 1);
    return mean(value(wall.at<Form>(below), to_cell_below()),
                value(wall.at<Form>(site.cell), to_cell_above()));
  }
};

}  // namespace halocline::flow
