#pragma once

#include <span>

#include "core/expression/point_evaluator.hpp"
#include "core/flow.hpp"
#include "core/run_settings.hpp"
#include "kernels/flow/staggered_grid.hpp"
#include "physics/materials/material_shapes.hpp"

namespace halocline {

/// A wall's data at some points, as the case gives them. They are NaN where no part matches.
std::vector<flow::FlowFace<double>> sample_flow_wall(const FlowWall& wall, std::span<const Point> points,
                                                     double time);

/// The centre of the face of a wall that lies beside a cell, or beside that cell's image.
Point point_on_wall(const Grid& grid, const FlowWall& wall, const Index3& cell);

/// The faces of a flow's wall beside some cells. One that a body covers is a wall at rest, whatever its data
/// are.
class FlowPatch {
 public:
  using Face = flow::FlowFace<double>;
  using Faces = std::vector<Face>;

  /// The layer may reach beyond the grid along the wall. `bodies` is null if the case has none. The
  /// first two arguments must outlive the patch.
  FlowPatch(const RunSettings& setup, const FlowWall& wall, const MaterialShapes* bodies, const Box& layer);

  /// The cells of a box that are just inside a wall. Empty if it does not reach the wall.
  static Box layer_of(const Grid& grid, const FlowWall& wall, const Box& box);

  /// The cells of a layer whose data are distinct: one along each axis on which they cannot differ.
  static Box distinct_cells(const FlowWall& wall, const Box& layer);

  const FlowWall& wall() const { return wall_; }
  const Box& layer() const { return layer_; }
  Index count() const { return distinct_.volume(); }

  bool is_partly_covered() const { return !covered_.empty(); }
  bool is_covered(const Index3& cell) const { return is_partly_covered() && covered_[index_of(cell)]; }

  Index stride(int axis) const;
  Index index_of(const Index3& cell) const;

  /// The data at an instant. Throws InputError.
  Faces at(double time) const;

  double inward_speed(const Face& face) const { return -outward(wall_.side) * face.velocity[wall_.axis]; }

 private:
  const RunSettings& setup_;
  const FlowWall& wall_;
  Box layer_;
  std::vector<bool> covered_;  ///< For each cell of the layer. Empty if none is.
  Box distinct_;
  std::vector<Point> points_;
};

}  // namespace halocline
