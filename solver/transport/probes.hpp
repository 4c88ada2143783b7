#pragma once

#include "physics/wall_patch.hpp"
#include "solver/fields/subdomain.hpp"

namespace halocline {

/// Reads a field at any points, at one time.
class ProbeReader {
 public:
  ProbeReader(Subdomain& subdomain, const FieldView& u, const Medium& medium,
              const std::vector<WallPatch>& walls, double time);

  /// Collective. Interpolates between the cell centres around the probe. Beyond a wall those are its ghosts,
  /// so a probe on a wall reads the wall's own value.
  double read(const Probe& probe) const;

 private:
  double own_value(const Index3& corner) const;

  Subdomain& subdomain_;
  FieldView u_;
  const Medium& medium_;
  const std::vector<WallPatch>& walls_;
  std::vector<WallPatch::Closures> closures_;  ///< For each of the walls.
};

}  // namespace halocline
