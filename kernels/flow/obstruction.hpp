#pragma once

#include "kernels/flow/momentum.hpp"

namespace halocline::flow {

/// A cell at a body's surface has an entry in some tables. All others share the first, which holds zeros.
struct SurfaceTables {
  static constexpr std::uint32_t no_entry = 0;

  const std::uint32_t* entries = nullptr;  ///< Of each stored cell.
  const SurfaceBodies* cells = nullptr;

  // These two have a value for each entry and axis, which is for the cell's lower face.
  Values drags;  ///< The sum over the face's surface links.
  /// The sum of their pulls times the bodies' velocities. For a closed face, it is that velocity itself. It
  /// has no data if no body slides.
  Values pulls;

  template <class Form, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE Real drag(std::uint32_t entry, int axis) const {
    return drags.in<Form>()[Index{entry} * axis_count + axis];
  }

  template <class Form, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE Real pull(std::uint32_t entry, int axis) const {
    return pulls.data != nullptr ? pulls.in<Form>()[Index{entry} * axis_count + axis] : 0;
  }

  /// What the links take from a face's rate of change, for a unit of viscosity.
  template <class Form, class Real>
  HALOCLINE_HOST_DEVICE Real friction(std::uint32_t entry, int axis, Real velocity) const {
    return std::fma(drag<Form>(entry, axis), velocity, -pull<Form>(entry, axis));
  }

  /// The part of the drag that has no bound.
  template <class Form, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE Real stiffness(std::uint32_t entry, int axis) const {
    return drag<Form>(entry, axis) > 0 ? drag<Form>(entry, axis) : 0;
  }
};

/// Completes a stage of Momentum, which knows no bodies. Closed faces get the bodies' velocities, and the
/// faces beside them their surface links.
///
/// A link's drag has no bound, so an explicit stage takes it at the stage's end. That divides the face's
/// change by 1 + damping drag, and leaves a steady state as it is.
struct Obstruction {
  static constexpr OperationTraits traits{};

  Cells cells;
  StaggeredGrid grid;
  SurfaceTables surfaces;
  MomentumFactors factors;
  double damping;  ///< A time, times the viscosity.
  Components source;
  Components target;

  template <class Form, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE void apply(const Site& site, Maxima& /*maxima*/) const {
    const Blockage blockage = grid.blockages.cells[site.offset];
    const std::uint32_t entry = surfaces.entries[site.offset];
    if (entry == SurfaceTables::no_entry && blockage.is_free()) return;
    for_each_axis<Form>([&](auto axis) HALOCLINE_INLINE_LAMBDA {
      Real& value = target[axis].template in<Form>()[site.offset];
      if (blockage.is_closed(axis)) {
        value = surfaces.pull<Form>(entry, axis);
      } else if (surfaces.drag<Form>(entry, axis) != 0 || surfaces.pull<Form>(entry, axis) != 0) {
        value = with_links<Form>(entry, axis, source[axis].template in<Form>()[site.offset], value);
      }
    });
  }

  template <class Form, class Real>
  HALOCLINE_HOST_DEVICE Real with_links(std::uint32_t entry, int axis, Real own, Real without_links) const {
    const Real unchanged = static_cast<Real>(factors.kept) * own;
    const Real change = std::fma(-static_cast<Real>(factors.viscosity),
                                 surfaces.friction<Form>(entry, axis, own), without_links - unchanged);
    return unchanged +
           change / std::fma(static_cast<Real>(damping), surfaces.stiffness<Form>(entry, axis), Real{1});
  }
};

/// Makes a velocity from the mean of two others, in one way on open faces and in another on closed ones.
struct FaceBlend {
  static constexpr OperationTraits traits{};

  /// factor mean + offset.
  struct Rule {
    double factor = 1;
    std::array<double, axis_count> offsets{};
  };

  Cells cells;
  StaggeredGrid grid;
  std::array<Components, 2> sources;
  Components target;
  Rule open;
  Rule closed;

  template <class Form, class Real = typename Form::Real>
  HALOCLINE_HOST_DEVICE void apply(const Site& site, Maxima& /*maxima*/) const {
    const Blockage blockage = grid.blockages.cells[site.offset];
    for_each_axis<Form>([&](auto axis) HALOCLINE_INLINE_LAMBDA {
      const bool is_closed = blockage.is_closed(axis);
      const Real sum = sources[0][axis].template in<Form>()[site.offset] +
                       sources[1][axis].template in<Form>()[site.offset];
      target[axis].template in<Form>()[site.offset] =
          std::fma(static_cast<Real>(is_closed ? closed.factor : open.factor), sum / 2,
                   static_cast<Real>(is_closed ? closed.offsets[axis] : open.offsets[axis]));
    });
  }
};

}  // namespace halocline::flow
