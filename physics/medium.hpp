#pragma once

#include "core/case.hpp"
#include "io/input/field_sampler.hpp"
#include "kernels/transport/update_kind.hpp"

namespace halocline {

/// Evaluates a case's material properties, sources and flow on any box. A bad value is an InputError.
class Medium {
 public:
  using Coefficients = std::array<HostField, coefficient::count>;

  explicit Medium(const Case& setup);

  /// Cuts a box into pieces whose coefficients fit in cache. Threads may evaluate several pieces at once.
  static std::vector<Box> pieces_of(const Box& box);

  HostField conductivity(const Box& box) const;
  HostField heat_capacity(const Box& box) const;

  /// The velocity's component along an axis, on the cells' lower faces.
  HostField velocity(int axis, const Box& box) const;

  /// The coefficients that the kernels read. On a face, k and c are the harmonic means of its two cells. If
  /// the case has only a constant diffusivity, they are divided by c, so that the heat capacity is 1.
  Coefficients coefficients(const Box& box) const;

 private:
  const Case& setup_;
  bool varying_;
  FieldSampler conductivity_;
  FieldSampler heat_capacity_;
  FieldSampler source_;
  FieldSampler decay_;
  std::vector<FieldSampler> flow_;  ///< The velocity's components, or the stream function.
};

}  // namespace halocline
