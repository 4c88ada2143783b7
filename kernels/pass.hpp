#pragma once

#include <span>

#include "kernels/field_view.hpp"
#include "kernels/physics/diffusion.hpp"
#include "kernels/physics/finite_volume.hpp"
#include "kernels/wall_view.hpp"

namespace halocline {

/// The right-hand side of the equation, as the kernels take it.
struct RightHandSide {
  UpdateKind kind{};
  DiffusionNumbers conductance{};  ///< D / h^2, where the medium does not vary.
  /// Over the fields' own box. One that is the same everywhere has a pitch of zero.
  std::array<FieldView, coefficient::count> coefficients{};
  WallViews walls{};
};

/// The values of a field, and its increments. A view without data is not written, and reads as zero.
struct State {
  FieldView values{};
  FieldView increments{};
};

/// One pass over memory: each of `regions` in `target` becomes `source` advanced by `stages`.
///
/// The fields share one layout, and reads wrap around its box. So an axis is stored whole, which makes it
/// periodic at no cost, or else has a wall or enough ghost cells on each side of the regions. Stages that
/// are Euler steps all have one length.
struct Pass {
  const RightHandSide& terms;
  State source;
  State target;
  std::span<const Box> regions;
  std::span<const Stage> stages;

  const Box& stored() const { return source.values.box; }
  int depth() const { return static_cast<int>(stages.size()); }
  bool has_walls() const;

  /// The cells that so many more stages need in order to give `region`.
  Box reach(const Box& region, int stages_to_come) const;

  /// The part of `region` that is at least `margin` cells from every wall.
  Box away_from_walls(const Box& region, const Index3& margin) const;

  /// This pass over other regions.
  Pass over(std::span<const Box> other_regions) const {
    return {terms, source, target, other_regions, stages};
  }
};

/// Calls `function` with the five-point stencil of a pass that has that kind.
template <class Real, class Function>
void with_five_point_stencil(const Pass& pass, Function&& function) {
  const double dt = pass.stages.front().gain;
  with_diffusion_stencil<Real>({pass.terms.conductance[0] * dt, pass.terms.conductance[1] * dt, 0}, function);
}

/// Calls `function` with the formula of a pass.
template <class Real, int Dimensions, class Function>
void with_update(const Pass& pass, Function&& function) {
  const UpdateKind kind = pass.terms.kind;
  const DiffusionNumbers& numbers = pass.terms.conductance;
  const std::array conductance{static_cast<Real>(numbers[0]), static_cast<Real>(numbers[1]),
                               static_cast<Real>(numbers[2])};
  if (kind.flows && kind.varying)
    return function(FiniteVolume<Real, Dimensions, true, true, true>{conductance});
  if (kind.flows) return function(FiniteVolume<Real, Dimensions, false, true, true>{conductance});
  if (kind.varying && kind.staged)
    return function(FiniteVolume<Real, Dimensions, true, false, true>{conductance});
  if (kind.varying) return function(FiniteVolume<Real, Dimensions, true, false, false>{conductance});
  if (kind.staged) return function(FiniteVolume<Real, Dimensions, false, false, true>{conductance});
  if constexpr (Dimensions == 2) {
    with_five_point_stencil<Real>(pass, function);
  } else {
    function(FiniteVolume<Real, Dimensions, false, false, false>{conductance});
  }
}

}  // namespace halocline
