#include "physics/flow/closed_faces.hpp"

#include "physics/pieces.hpp"

namespace halocline {
namespace {

bool has_faces_on_a_wall(const Grid& grid, const Box& faces) {
  return std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
    return grid.is_on_wall(axis, faces.lower[axis]) || grid.is_on_wall(axis, faces.upper[axis] - 1);
  });
}

}  // namespace

CellMask cells_of_bodies(const MaterialShapes* bodies) {
  if (bodies == nullptr) return {};
  return [bodies](const Box& box) -> CellTest {
    return [fluid = bodies->setup().physics.unclaimed(), map = bodies->map(box)](const Index3& cell) {
      return map[cell] != fluid;
    };
  };
}

FaceNeighbour FaceNeighbour::of(const Grid& grid, int axis, const Index3& face, int side) {
  if (grid.is_on_wall(axis, face[axis])) side = face[axis] <= 0 ? upper_side : lower_side;
  const Index3 cell = shifted(face, axis, side - 1);
  const Index3 inside = grid.image(cell);
  Position position = grid.centre(inside);
  position[axis] = just_inside(grid, axis, inside[axis], opposite(side));
  return {cell, position};
}

ClosedFaces::ClosedFaces(const MaterialShapes& shapes, const Box& box)
    : shapes_(shapes),
      grid_(shapes.setup().grid),
      fluid_(shapes.setup().physics.unclaimed()),
      faces_(with_upper_faces(grid_, box)),
      map_(shapes.map(faces_.grown(one_layer(grid_)))) {
  const bool is_all_fluid = map_.is_uniform() && map_.present()[fluid_];
  if (is_all_fluid && (shapes.setup().physics.materials.empty() || !has_faces_on_a_wall(grid_, faces_)))
    return;
  has_any_ = !is_all_fluid;
  for (int axis = 0; axis < grid_.dimensions; ++axis) {
    close_faces_of_cells(axis);
    if (map_.present()[fluid_]) close_faces_within_bodies(axis);
  }
}

flow::Blockage ClosedFaces::blockage_of(const Index3& cell) const {
  flow::Blockage blockage;
  for (int axis = 0; axis < grid_.dimensions; ++axis) {
    for (const int side : {lower_side, upper_side}) {
      if (is_closed(axis, face_of(cell, axis, side))) blockage.close(axis, side);
    }
  }
  if (is_solid(cell)) blockage.fill(shapes_.setup().physics.is_void(map_[cell]));
  return blockage;
}

void ClosedFaces::give_faces_to_outermost_bodies(const Box& cells) {
  const Physics& physics = shapes_.setup().physics;
  if (physics.materials.size() < 2 || physics.has_only_labelled_materials()) return;
  std::vector<SurfaceRay> rays;
  std::vector<MaterialNumber*> bodies;
  for (int axis = 0; axis < grid_.dimensions; ++axis) {
    with_upper_faces(grid_, within_walls(grid_, cells)).for_each_cell([&](const Index3& face) {
      const std::optional<SurfaceRay> ray =
          is_closed(axis, face) ? ray_from_fluid_to(axis, face) : std::nullopt;
      if (!ray) return;
      rays.push_back(*ray);
      bodies.push_back(&bodies_[axis][faces_.offset_of(face)]);
    });
  }
  for (std::size_t i = 0; const std::optional<SurfaceHit>& hit : first_hits(shapes_, rays)) {
    if (hit) *bodies[i] = hit->body;
    ++i;
  }
}

/// From a cell on either side, or else from an open face beside it.
std::optional<SurfaceRay> ClosedFaces::ray_from_fluid_to(int axis, const Index3& face) const {
  const auto exists = [&](const Index3& cell) { return !within_walls(grid_, Box::of_cell(cell)).empty(); };
  if (!exists(face) && !exists(shifted(face, axis, -1))) return {};
  for (const int side : {lower_side, upper_side}) {
    const Index3 cell = shifted(face, axis, side - 1);
    if (exists(cell) && !is_solid(cell))
      return SurfaceRay{cell, grid_.centre(grid_.image(cell)), axis, opposite(side)};
  }
  for (int across = 0; across < grid_.dimensions; ++across) {
    for (int side = 0; side < side_count && across != axis; ++side) {
      const Index3 beside = shifted(face, across, outward(side));
      const auto [cell, start] = FaceNeighbour::of(grid_, axis, beside, upper_side);
      if (exists(cell) && !is_closed(axis, beside)) return SurfaceRay{cell, start, across, opposite(side)};
    }
  }
  return {};
}

void ClosedFaces::close_faces_of_cells(int axis) {
  bodies_[axis].resize(faces_.volume());
  for (Index row = 0; row < faces_.rows(); ++row) {
    const Index3 start = faces_.row_start(row);
    std::transform(&map_[start], &map_[start] + faces_.extent(0), &map_[shifted(start, axis, -1)],
                   &bodies_[axis][faces_.offset_of(start)],
                   [](MaterialNumber above, MaterialNumber below) { return std::min(above, below); });
  }
}

void ClosedFaces::close_faces_within_bodies(int axis) {
  if (shapes_.setup().physics.has_only_labelled_materials()) return;
  std::vector<Index> offsets;
  std::vector<Position> positions;
  faces_.for_each_cell([&](const Index3& face) {
    if (body_on(axis, face) != fluid_ || !may_lie_in_a_body(axis, face)) return;
    offsets.push_back(faces_.offset_of(face));
    for (const int side : {lower_side, upper_side})
      positions.push_back(FaceNeighbour::of(grid_, axis, face, side).position);
  });
  const std::vector<MaterialNumber> materials = shapes_.at(positions);
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    bodies_[axis][offsets[i]] = std::min(materials[2 * i], materials[2 * i + 1]);
    has_any_ = has_any_ || bodies_[axis][offsets[i]] != fluid_;
  }
}

/// A body may cover a wall without holding any centre.
bool ClosedFaces::may_lie_in_a_body(int axis, const Index3& face) const {
  if (grid_.is_on_wall(axis, face[axis])) return true;
  for (int across = 0; across < grid_.dimensions && !map_.is_uniform(); ++across) {
    for (const Index step : {-1, 1}) {
      const Index3 beside = shifted(face, across, step);
      if (across != axis && (is_solid(beside) || is_solid(shifted(beside, axis, -1)))) return true;
    }
  }
  return false;
}

}  // namespace halocline
