#include "physics/materials/crossing_locator.hpp"

#include <cmath>
#include <map>

namespace halocline {
namespace {

/// As a share of a cell's width. A surface that is closer than this to a face lies on it, and none comes
/// closer to a centre.
constexpr double least_clearance = 1e-9;

/// A round void may touch the edge of the grid just where a line meets it. It then shows this share of a cell
/// to both sides of the line.
constexpr double tangent_offset = 1.0 / 64;

MaterialNumber shape_between(const Crossing& crossing) { return std::min(crossing.own, crossing.beyond); }

std::map<MaterialNumber, std::vector<Crossing*>> group_by_shape(std::vector<Crossing>& crossings) {
  std::map<MaterialNumber, std::vector<Crossing*>> groups;
  for (Crossing& crossing : crossings) groups[shape_between(crossing)].push_back(&crossing);
  return groups;
}

}  // namespace

void CrossingLocator::locate_between_centres(std::vector<Crossing>& crossings) const {
  for (Crossing& crossing : crossings) put_at_face(crossing);
  for (const auto& [number, group] : group_by_shape(crossings)) {
    const Shape& shape = shapes_[number];
    if (!shape.is_located_between_centres()) continue;
    locate(brackets_of(group, number), shape);
    measure_cosines(group, shape);
  }
}

std::vector<Crossing> CrossingLocator::slivers_among(const std::vector<Crossing>& candidates) const {
  const Physics& physics = shapes_.setup().physics;
  const std::vector<MaterialNumber> on_line = materials_at_edge(candidates, 1, 0);
  std::vector<MaterialNumber> beyond = on_line;
  for (int turn = 1; turn < axis_count && !candidates.empty(); ++turn) {
    if (!grid_.varies_along((candidates.front().axis + turn) % axis_count)) continue;
    const std::vector<MaterialNumber> below = materials_at_edge(candidates, turn, -tangent_offset);
    const std::vector<MaterialNumber> above = materials_at_edge(candidates, turn, tangent_offset);
    for (std::size_t i = 0; i < beyond.size(); ++i) {
      if (!physics.is_void(beyond[i]) && below[i] == above[i]) beyond[i] = below[i];
    }
  }
  std::vector<Crossing> slivers;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    if (!physics.is_void(beyond[i])) continue;
    Crossing& sliver = slivers.emplace_back(candidates[i]);
    sliver.beyond = beyond[i];
    put_at_face(sliver);
  }
  for (const auto& [number, group] : group_by_shape(slivers)) locate_slivers(group, number);
  return slivers;
}

/// A sliver that only touches the line stays on the face.
void CrossingLocator::locate_slivers(std::span<Crossing* const> slivers, MaterialNumber shape) const {
  std::vector<Position> ends(slivers.size());
  std::ranges::transform(slivers, ends.begin(), [&](const Crossing* one) { return short_of_edge(*one); });
  const InsideFlags inside = shapes_[shape].contains(ends);
  std::vector<Bracket> brackets;
  for (std::size_t i = 0; i < slivers.size(); ++i) {
    const int axis = slivers[i]->axis;
    const Segment segment{grid_.centre(grid_.image(slivers[i]->cell)), axis, ends[i][axis],
                          slivers[i]->own == shape};
    if ((inside[i] != 0) != segment.starts_inside) brackets.push_back({slivers[i], segment, 0});
  }
  locate(brackets, shapes_[shape]);
  measure_cosines(slivers, shapes_[shape]);
}

/// Each half of the line is searched in its own cell, so a periodic edge needs no care. A surface that lies
/// in neither half is on the face, and gets no bracket.
std::vector<CrossingLocator::Bracket> CrossingLocator::brackets_of(std::span<Crossing* const> crossings,
                                                                   MaterialNumber shape) const {
  const auto neighbour = [&](const Crossing& one) { return shifted(one.cell, one.axis, outward(one.side)); };
  std::vector<Position> beside_faces;
  for (const Crossing* one : crossings) {
    beside_faces.push_back(short_of_face(one->cell, one->axis, one->side, 0));
    beside_faces.push_back(short_of_face(neighbour(*one), one->axis, opposite(one->side), 0));
  }
  const InsideFlags inside = shapes_[shape].contains(beside_faces);
  std::vector<Bracket> brackets;
  for (std::size_t i = 0; i < crossings.size(); ++i) {
    Crossing* const one = crossings[i];
    const int axis = one->axis;
    const bool starts_inside = one->own == shape;
    if ((inside[2 * i] != 0) != starts_inside) {
      brackets.push_back(
          {one, {grid_.centre(grid_.image(one->cell)), axis, beside_faces[2 * i][axis], starts_inside}, 0});
    } else if ((inside[2 * i + 1] != 0) == starts_inside) {
      const Index next = grid_.image(axis, neighbour(*one)[axis]);
      brackets.push_back({one,
                          {beside_faces[2 * i + 1], axis, grid_.centre(axis, next), starts_inside},
                          one->distance + least_clearance * grid_.width(axis, next)});
    }
  }
  return brackets;
}

void CrossingLocator::locate(std::span<const Bracket> brackets, const Shape& shape) const {
  std::vector<Segment> segments(brackets.size());
  std::ranges::transform(brackets, segments.begin(), &Bracket::segment);
  const std::vector<double> found = shape.locate(segments);
  for (std::size_t i = 0; i < brackets.size(); ++i) {
    Crossing& crossing = *brackets[i].crossing;
    const int axis = crossing.axis;
    const double span = grid_.distance_across(axis, crossing.face()[axis]);
    const double distance = brackets[i].start_distance + std::abs(found[i] - segments[i].start[axis]);
    crossing.distance = std::clamp(distance, least_clearance * span, (1 - least_clearance) * span);
    crossing.position = segments[i].start;
    crossing.position[axis] = found[i];
  }
}

/// On the edge of the grid, the surface is that edge and need not be the shape's own.
void CrossingLocator::measure_cosines(std::span<Crossing* const> crossings, const Shape& shape) const {
  std::vector<Crossing*> measured;
  std::vector<SurfacePoint> points;
  for (Crossing* one : crossings) {
    if (!needs_cosine(*one) || is_at_edge(*one)) continue;
    measured.push_back(one);
    points.push_back({one->position, one->axis});
  }
  const std::vector<double> cosines = shape.cosines(points);
  for (std::size_t i = 0; i < measured.size(); ++i) measured[i]->cosine = cosines[i];
}

/// The material just inside the grid's edge, `offset` cells from each line along the axis `turn` further on.
std::vector<MaterialNumber> CrossingLocator::materials_at_edge(const std::vector<Crossing>& candidates,
                                                               int turn, double offset) const {
  std::vector<Position> positions;
  for (const Crossing& one : candidates) {
    const int across = (one.axis + turn) % axis_count;
    positions.emplace_back(short_of_edge(one))[across] += offset * grid_.width(across, one.cell[across]);
  }
  return shapes_.at(positions);
}

void CrossingLocator::put_at_face(Crossing& crossing) const {
  const int axis = crossing.axis;
  const Index3 cell = grid_.image(crossing.cell);
  crossing.distance = grid_.width(axis, cell[axis]) / 2;
  crossing.position = grid_.centre(cell);
  crossing.position[axis] = grid_.edge(axis, face_of(cell, axis, crossing.side)[axis]);
}

/// The point on the line through a cell's centre that is `gap` short of a face, or a little more.
Position CrossingLocator::short_of_face(const Index3& cell, int axis, int side, double gap) const {
  const Index3 inside = grid_.image(cell);
  const double width = grid_.width(axis, inside[axis]);
  Position position = grid_.centre(inside);
  position[axis] = grid_.edge(axis, face_of(inside, axis, side)[axis]) -
                   outward(side) * std::clamp(gap, least_clearance * width, width / 8);
  return position;
}

/// A shape that is meant to end on the edge of the grid may fall short of it by its round-off.
Position CrossingLocator::short_of_edge(const Crossing& crossing) const {
  const double origin = grid_.origin[crossing.axis];
  const double magnitude = std::max(std::abs(origin), std::abs(origin + grid_.size[crossing.axis]));
  return short_of_face(crossing.cell, crossing.axis, crossing.side, shapes_.precision() * magnitude);
}

bool CrossingLocator::is_at_edge(const Crossing& crossing) const {
  const int axis = crossing.axis;
  const double position = crossing.position[axis];
  return position == grid_.edge(axis, 0) || position == grid_.edge(axis, grid_.cells[axis]);
}

bool CrossingLocator::needs_cosine(const Crossing& crossing) const {
  const Physics& physics = shapes_.setup().physics;
  if (!physics.is_void(crossing.beyond)) return physics.contact_resistance(crossing.own, crossing.beyond) > 0;
  const Wall& surface = physics.materials[crossing.beyond].surface.value();
  return !surface.is_insulated() && !surface.has_only(WallKind::value);
}

}  // namespace halocline
