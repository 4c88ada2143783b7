#pragma once

#include "kernels/flow/blockage.hpp"
#include "physics/flow/surface_rays.hpp"

namespace halocline {

/// The faces of a small box that bodies close to a flow: those of a body's cells, and those beside them whose
/// own centres lie in a body. So nothing passes through a body that is one cell thick.
///
/// No answer depends on the box, which may reach beyond the grid.
class ClosedFaces {
 public:
  /// It knows the cells of the box, and their faces. The shapes must outlive it.
  ClosedFaces(const MaterialShapes& shapes, const Box& box);

  const MaterialShapes& shapes() const { return shapes_; }
  bool has_any() const { return has_any_; }

  bool is_solid(const Index3& cell) const { return map_[cell] != fluid_; }
  bool is_closed(int axis, const Index3& face) const { return has_any_ && body_on(axis, face) != fluid_; }

  /// For a face that is closed.
  MaterialNumber body_on(int axis, const Index3& face) const { return bodies_[axis][faces_.offset_of(face)]; }

  flow::Blockage blockage_of(const Index3& cell) const;

  /// Gives each closed face of some cells to the body that the fluid meets on its way there. That may be a
  /// skin which is thinner than a cell. This object must cover one more layer around those cells.
  void give_faces_to_outermost_bodies(const Box& cells);

 private:
  void close_faces_of_cells(int axis);
  void close_faces_within_bodies(int axis);
  bool may_lie_in_a_body(int axis, const Index3& face) const;
  std::optional<SurfaceRay> ray_from_fluid_to(int axis, const Index3& face) const;

  const MaterialShapes& shapes_;
  const Grid& grid_;
  MaterialNumber fluid_;
  Box faces_;
  MaterialMap map_;
  bool has_any_ = false;
  std::array<std::vector<MaterialNumber>, axis_count> bodies_;  ///< On each face. Empty far from all bodies.
};

/// Picks out none if `bodies` is null. The mask refers to them.
CellMask cells_of_bodies(const MaterialShapes* bodies);

/// The cell on one side of a face, or on a wall the cell inside, and the point in it just beside the face's
/// centre.
struct FaceNeighbour {
  Index3 cell;
  Position position;

  static FaceNeighbour of(const Grid& grid, int axis, const Index3& face, int side);
};

}  // namespace halocline
