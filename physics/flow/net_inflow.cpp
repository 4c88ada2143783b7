#include "physics/flow/net_inflow.hpp"

#include "core/tiling.hpp"
#include "physics/flow/surface_rays.hpp"

namespace halocline {
namespace {

/// Cuts each face into tiles, and samples the middle and the corners of each. The middles give the integral.
/// A jump within a tile, or a curvature, shows in how far the mean of the corners is from the middle.
class TiledFaces {
 public:
  TiledFaces(const Grid& grid, const FlowWall& wall, const MaterialShapes* bodies)
      : grid_(grid), wall_(wall), bodies_(bodies) {
    constexpr Index tiles_per_side = 8;
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      if (axis == wall.axis || (!wall.inputs().contains(static_cast<Variable>(axis)) && bodies == nullptr))
        continue;
      tiles_.upper[axis] = tiles_per_side;
      corners_.upper[axis] = tiles_per_side + 1;
      corners_of_tile_.upper[axis] = 2;
    }
  }

  FineInflow over(const Box& cells, double time) const {
    std::vector<Point> points;
    cells.for_each_cell([&](const Index3& cell) {
      tiles_.for_each_cell([&](const Index3& tile) { points.push_back(point_in(cell, tile, 0.5)); });
      corners_.for_each_cell([&](const Index3& corner) { points.push_back(point_in(cell, corner, 0)); });
    });
    FlowPatch::Faces samples = sample_flow_wall(wall_, points, time);
    if (bodies_ != nullptr) clear_where_covered(points, samples);
    FineInflow total;
    const FlowPatch::Face* next = samples.data();
    cells.for_each_cell([&](const Index3& cell) {
      add_face(next, grid_.face_area(wall_.axis, cell, wall_.side), total);
      next += tiles_.volume() + corners_.volume();
    });
    return total;
  }

 private:
  void clear_where_covered(std::span<const Point> points, FlowPatch::Faces& samples) const {
    const double inside =
        just_inside(grid_, wall_.axis, grid_.next_to_wall(wall_.axis, wall_.side), wall_.side);
    std::vector<Position> positions;
    for (const Point& point : points) positions.emplace_back(point.position)[wall_.axis] = inside;
    const std::vector<MaterialNumber> materials = bodies_->at(positions);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      if (materials[i] != bodies_->setup().physics.unclaimed()) samples[i] = {};
    }
  }

  Point point_in(const Index3& cell, const Index3& tile, double offset) const {
    Point point = point_on_wall(grid_, wall_, cell);
    for (int axis = 0; axis < axis_count; ++axis) {
      if (tiles_.extent(axis) == 1) continue;
      const double share =
          (static_cast<double>(tile[axis]) + offset) / static_cast<double>(tiles_.extent(axis));
      point.position[axis] = std::lerp(grid_.edge(axis, cell[axis]), grid_.edge(axis, cell[axis] + 1), share);
    }
    return point;
  }

  /// Data that are not finite between the grid's own samples count as zero.
  void add_face(const FlowPatch::Face* samples, double area, FineInflow& total) const {
    const auto inflow = [&](Index number) {
      const double speed = -outward(wall_.side) * samples[number].velocity[wall_.axis];
      return std::isfinite(speed) ? speed * area / static_cast<double>(tiles_.volume()) : 0;
    };
    tiles_.for_each_cell([&](const Index3& tile) {
      double of_corners = 0;
      corners_of_tile_.for_each_cell([&](const Index3& step) {
        of_corners += inflow(tiles_.volume() +
                             corners_.offset_of({tile[0] + step[0], tile[1] + step[1], tile[2] + step[2]}));
      });
      const double of_middle = inflow(tiles_.offset_of(tile));
      total.net += of_middle;
      total.uncertainty += std::abs(of_corners / static_cast<double>(corners_of_tile_.volume()) - of_middle);
    });
  }

  const Grid& grid_;
  const FlowWall& wall_;
  const MaterialShapes* bodies_;
  Box tiles_ = Box::of_cell({});
  Box corners_ = Box::of_cell({});
  Box corners_of_tile_ = Box::of_cell({});
};

}  // namespace

FineInflow fine_inflow(const Grid& grid, const FlowWall& wall, const MaterialShapes* bodies, const Box& layer,
                       double time) {
  constexpr Index faces_at_once = 1024;
  const TiledFaces faces(grid, wall, bodies);
  FineInflow total;
  for (const Box& slab : cut_into_slabs(layer, faces_at_once)) {
    const FineInflow of_slab = faces.over(slab, time);
    total.net += of_slab.net;
    total.uncertainty += of_slab.uncertainty;
  }
  return total;
}

}  // namespace halocline
