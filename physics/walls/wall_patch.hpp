#pragma once

#include <vector>

#include "physics/medium.hpp"
#include "physics/walls/boundary_patch.hpp"

namespace halocline {

/// The part of a side of the domain that one box touches.
class WallPatch : public BoundaryPatch {
 public:
  /// Throws InputError.
  WallPatch(const Medium& medium, const Wall& wall, const Box& box);

  /// The cells of a box that are just inside a wall. Empty if it does not reach the wall.
  static Box layer_of(const Grid& grid, const Wall& wall, const Box& box);

  /// An upper bound on `count()`, which evaluates nothing.
  static Index most_closures(const Case& setup, const Wall& wall, const Box& box);

  const Box& layer() const { return layer_; }

  /// Along an axis on which the closures cannot differ, only one is stored.
  const Index3& strides() const { return strides_; }
  Index index_of(const Index3& cell) const;

  /// The face of one of the layer's cells, or another that is treated alike. Its `inflow` may be a mere 1 or
  /// 0 for whether the flow enters, unless the wall has a total flux.
  const WallFace& face(const Index3& cell) const { return faces()[index_of(cell)]; }

  /// For a wall that follows a computed flow: WallFace::inflow of some of the layer's cells.
  void set_inflows(const HostField& inflows);

 private:
  std::vector<WallFace> list_faces(const Medium& medium);

  Box layer_;
  Index3 strides_{};
};

/// For each cell of a layer: 1 if it reaches the wall, and 0 if it is void or a void comes between.
HostField exposed_faces(const Medium& medium, const Wall& wall, const MaterialMap& layer);

/// c times the inward velocity at a wall, for each cell of a layer next to it. Of a computed flow, it knows
/// only what the inlets give at t = 0.
HostField wall_inflow(const Medium& medium, const Wall& wall, const Box& layer);

/// A patch for each wall that the box reaches.
std::vector<WallPatch> wall_patches(const Medium& medium, const Box& box);

}  // namespace halocline
