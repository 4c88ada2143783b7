#pragma once

#include <span>

#include "kernels/field_view.hpp"
#include "kernels/physics/diffusion.hpp"

namespace halocline {

/// The most steps that either back end takes in one pass over memory.
inline constexpr int max_fused_steps = 16;

/// One pass over memory: each of `regions` in `target` becomes `source` advanced by `steps`.
///
/// The two fields share one layout, and reads wrap around its box. So an axis is either stored whole,
/// which makes it periodic at no cost, or has at least `steps` ghost cells around the regions.
struct Pass {
  FieldView source;
  FieldView target;
  std::span<const Box> regions;
  int steps = 1;
  DiffusionNumbers numbers{};
};

}  // namespace halocline
