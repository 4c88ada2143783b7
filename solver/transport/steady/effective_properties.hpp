#pragma once

#include "solver/run/model.hpp"
#include "solver/transport/walls.hpp"

namespace halocline {

/// A sample between two opposite walls at fixed values, which nothing else heats or cools.
class Specimen {
 public:
  /// Empty if the case is no such sample.
  static std::optional<Specimen> of(const Case& setup);

  /// Collective. The conductivity of a uniform filling of the whole domain that passes as much as this steady
  /// state does. It is zero if that is too little to tell from round-off.
  double effective_conductivity(Subdomain& subdomain, Walls& walls, const FieldView& u) const;

  /// Collective. Adds the conductivity, and with voids the porosity and the tortuosity. Overwrites `scratch`,
  /// which is in double precision.
  void report(double conductivity, Subdomain& subdomain, const Medium& medium, const FieldView& scratch,
              Findings& findings) const;

 private:
  Specimen(const Wall& lower, const Wall& upper) : walls_{&lower, &upper}, axis_(lower.axis) {}

  double value_at(int side) const { return walls_[side]->parts.front().datum.constant().value(); }
  double mean_conductivity(Subdomain& subdomain, const Medium& medium, const FieldView& scratch) const;

  std::array<const Wall*, side_count> walls_;
  int axis_;
};

}  // namespace halocline
