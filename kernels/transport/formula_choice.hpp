// Dispatches from a pass's UpdateKind, which is known only at run time, to the C++ type of its formula.
#pragma once

#include "kernels/transport/finite_volume.hpp"
#include "kernels/transport/pass.hpp"

namespace halocline {

/// Calls `function` with the stencil of a five-point pass.
template <class Real, class Function>
void with_five_point_stencil(const Pass& pass, Function&& function) {
  const double dt = pass.stages.front().gain;
  const double along_x = pass.terms.conductance[0] * dt;
  const double along_y = pass.terms.conductance[1] * dt;
  const double larger = std::max(along_x, along_y);
  const auto one_plus_ratio = static_cast<Real>(larger > 0 ? 1 + std::min(along_x, along_y) / larger : 1);
  const auto rate = static_cast<Real>(larger);
  if (along_x >= along_y) {
    function(DiffusionStencil<Real, 0>{rate, one_plus_ratio - 1, -2 * one_plus_ratio});
  } else {
    function(DiffusionStencil<Real, 1>{rate, one_plus_ratio - 1, -2 * one_plus_ratio});
  }
}

/// Calls `function` with the formula of any pass.
template <class Real, int Dimensions, class Function>
void with_update(const Pass& pass, Function&& function) {
  const UpdateKind kind = pass.terms.kind;
  const DiffusionRates& numbers = pass.terms.conductance;
  const std::array conductance{static_cast<Real>(numbers[0]), static_cast<Real>(numbers[1]),
                               static_cast<Real>(numbers[2])};
  if constexpr (Dimensions == 3) {
    if (kind.has_height_factors && kind.multistage)
      return function(FiniteVolume<Real, 3, true, false, true, true>{conductance});
    if (kind.has_height_factors)
      return function(FiniteVolume<Real, 3, true, false, false, true>{conductance});
  }
  const auto reference = static_cast<Real>(pass.terms.reference);
  if (kind.flows && kind.varying)
    return function(FiniteVolume<Real, Dimensions, true, true, true>{conductance, reference});
  if (kind.flows) return function(FiniteVolume<Real, Dimensions, false, true, true>{conductance, reference});
  if (kind.varying && kind.multistage)
    return function(FiniteVolume<Real, Dimensions, true, false, true>{conductance});
  if (kind.varying) return function(FiniteVolume<Real, Dimensions, true, false, false>{conductance});
  if (kind.multistage) return function(FiniteVolume<Real, Dimensions, false, false, true>{conductance});
  if constexpr (Dimensions == 2) {
    with_five_point_stencil<Real>(pass, function);
  } else {
    function(FiniteVolume<Real, Dimensions, false, false, false>{conductance});
  }
}

}  // namespace halocline
