#pragma once

#include <span>

#include "kernels/fields/field_view.hpp"
#include "kernels/transport/diffusion.hpp"
#include "kernels/transport/wall_view.hpp"

namespace halocline {

/// The right-hand side of the equation, as the kernels take it.
struct RightHandSide {
  UpdateKind kind{};
  DiffusionRates conductance{};  ///< D / h^2, where the medium does not vary.
  /// Each has the box and the pitch of the pass's fields, but its stride along y or z may be zero.
  std::array<FieldView, coefficient::count> coefficients{};
  WallViews walls{};
  /// What TransportKernels::find_layers gave, if anything. Only a pass of several stages relies on it.
  const void* layers = nullptr;
  /// A flow carries the difference from this value. What is left of its divergence then acts on that
  /// difference, and not on an offset such as 300 K.
  double reference = 0;

  /// A flow does not count as part of the medium.
  bool medium_varies_along_z() const {
    for (int index = 0; index < coefficient::count; ++index) {
      if (kind.uses(index) && !coefficient::is_flow(index) && coefficients[index].varies[2]) return true;
    }
    return false;
  }
};

/// What a stage reads or writes. A view that does not exist reads as zero, and is not written.
struct StageFields {
  FieldView values{};
  FieldView increments{};
};

/// One pass over memory: each of `regions` in `target` becomes `source` advanced by `stages`.
///
/// All fields have the same box, and reads wrap around it. A periodic axis that the box spans completely
/// therefore needs no ghost cells. On any other axis, each side of a region needs a wall or enough ghost
/// cells. Stages that are Euler steps must all have the same dt.
struct Pass {
  const RightHandSide& terms;
  StageFields source;
  StageFields target;
  std::span<const Box> regions;
  std::span<const Stage> stages;

  const Box& stored() const { return source.values.box; }
  int depth() const { return static_cast<int>(stages.size()); }
  bool has_walls() const;

  /// The cells that must be valid now, for `region` to be valid after `stages_to_come` more stages. The box
  /// stops at walls, and does not grow along an axis on which `region` spans the stored box.
  Box reach(const Box& region, int stages_to_come) const;

  /// The part of `region` that is at least `margin` cells from every wall.
  Box away_from_walls(const Box& region, const Index3& margin) const;

  /// This pass over other regions.
  Pass over(std::span<const Box> other_regions) const {
    return {terms, source, target, other_regions, stages};
  }
};

}  // namespace halocline
