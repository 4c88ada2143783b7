// The force of a field on the fluid that carries it. The field needs one layer of ghost cells.
#pragma once

#include "kernels/flow/momentum.hpp"

namespace halocline::flow {

/// Adds slope (field - level) + offset to another force, on the faces normal to each axis. Its cells include
/// the positions of the upper walls' faces.
struct BuoyantForce {
  static constexpr OperationTraits traits{.knows_walls = true};

  Cells cells;
  StaggeredGrid grid;
  Values field;
  Values earlier;  ///< If it has data, the field gains `trend` times its change since then.
  double trend;
  double level;
  std::array<double, axis_count> slopes;
  std::array<double, axis_count> offsets;
  std::array<StridedValues, axis_count> others;
  Components targets;  ///< One without data is left out.

  template <class Form, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE void apply(const Site& site, Maxima& /*maxima*/) const {
    for_each_axis<Form>([&](auto axis) HALOCLINE_INLINE_LAMBDA {
      const FaceSite<Form, decltype(axis)::value> face{grid, site};
      if (targets[axis].data == nullptr || !face.exists()) return;
      targets[axis].template in<Form>()[site.offset] = static_cast<Real>(
          std::fma(slopes[axis], excess_on(face), offsets[axis]) + others[axis].template at<Form>(site.cell));
    });
  }

  /// Only the fluid's values count.
  template <class Form, int Axis, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE double excess_on(const FaceSite<Form, Axis>& face) const {
    const Index above = face.site.offset + face.to_cell_above();
    const Index below = face.site.offset + face.to_cell_below();
    const bool is_solid_above = grid.blockages[above].is_solid();
    const bool is_solid_below = grid.blockages[below].is_solid();
    if (is_solid_above && is_solid_below) return 0;
    const auto excess = [&](Index offset) HALOCLINE_INLINE_LAMBDA {
      const double value = field.in<Form>()[offset];
      const double change = earlier.data != nullptr ? value - earlier.in<Form>()[offset] : 0;
      return static_cast<Real>(std::fma(trend, change, value - level));
    };
    return face.mean(excess(is_solid_below ? above : below), excess(is_solid_above ? below : above));
  }
};

/// Gives a cell of the fluid its difference from a level, and the field's steepest slope across its open
/// lower faces. Only the greatest of each counts.
struct Contrasts {
  Cells cells;
  StaggeredGrid grid;
  Values field;
  double level;

  template <class Form>
  HALOCLINE_HOST_DEVICE Sample sample(const Site& site) const {
    const Blockage blockage = grid.blockages[site.offset];
    if (blockage.is_solid()) return {};
    const auto* const own = field.in<Form>() + site.offset;
    Sample sample{.first = own[0] - level};
    for_each_axis<Form>([&](auto axis) HALOCLINE_INLINE_LAMBDA {
      if (blockage.is_closed(axis)) return;
      const double slope = std::abs(own[0] - own[site.down[axis]]) *
                           grid.axes[axis].inverse_distance.template in<Form>()[site.cell[axis]];
      sample.second = slope > sample.second ? slope : sample.second;
    });
    return sample;
  }
};

}  // namespace halocline::flow
