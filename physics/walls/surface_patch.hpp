#pragma once

#include "physics/medium.hpp"
#include "physics/walls/boundary_patch.hpp"

namespace halocline {

/// Where a cell meets the surface of a void, along one grid line.
struct SurfaceLink {
  Index3 cell{};
  int axis = 0;
  int side = lower_side;
  double distance = 0;  ///< From the cell's centre to the surface.
  /// The length of a straight bar with the surface's area that resists as much as the way to the surface.
  double equivalent_distance = 0;
  double area = 0;  ///< Of the cell's section there.

  double middle_area = 0;            ///< Of its section through its centre.
  double half_cell_conductance = 0;  ///< k over half the cell's width.

  /// Of a wall at a fixed value on the cell's face.
  double conductance_of_wall() const { return half_cell_conductance * middle_area; }

  /// Sorting by this keeps a cell's links together.
  auto place_in_order() const { return std::tuple(cell[2], cell[1], cell[0], axis, side); }
};

/// The part of a void's surface that the cells of a box touch.
class SurfacePatch : public BoundaryPatch {
 public:
  SurfacePatch(const RunSettings& setup, const Wall& surface, std::vector<WallFace> faces,
               std::vector<SurfaceLink> links)
      : BoundaryPatch(setup, surface), links_(std::move(links)) {
    set_faces(std::move(faces));
  }

  /// One for each face.
  const std::vector<SurfaceLink>& links() const { return links_; }

  /// What passes through a face, for a unit of difference between its ghost and its cell.
  double conductance(Index slot) const { return faces()[slot].conductance * links_[slot].area; }

 private:
  std::vector<SurfaceLink> links_;
};

/// A patch for each of Physics::open_surfaces, which is empty if the box does not touch that. Throws
/// InputError.
std::vector<SurfacePatch> surface_patches(const Medium& medium, const Box& box);

}  // namespace halocline
