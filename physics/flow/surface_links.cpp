#include "physics/flow/surface_links.hpp"

namespace halocline {
namespace {

/// A surface is kept this share of a link away from an open face.
constexpr double least_share = 1e-3;

/// A closed face may lie in the fluid, so the surface is looked for beyond it too, up to this many cells.
constexpr int reach_across = 3;

class LinkFinder {
 public:
  LinkFinder(const ClosedFaces& closed, int axis)
      : closed_(closed), grid_(closed.shapes().setup().grid), axis_(axis) {}

  void add_links_of(const Index3& face) {
    for (int direction = 0; direction < grid_.dimensions; ++direction) {
      for (int side = 0; side < side_count && grid_.varies_along(direction); ++side)
        direction == axis_ ? add_along(face, side) : add_across(face, direction, side);
    }
  }

  std::vector<BodyLink> finish() && {
    const std::vector<std::optional<SurfaceHit>> hits = first_hits(closed_.shapes(), rays_);
    for (std::size_t i = 0; i < links_.size(); ++i) {
      links_[i].hit = hits[i];
      weigh(links_[i]);
    }
    return std::move(links_);
  }

 private:
  void add_along(const Index3& face, int side) {
    const Index3 cell = shifted(face, axis_, side - 1);
    const Index3 next = shifted(face, axis_, outward(side));
    if ((grid_.walled[axis_] && grid_.image(axis_, cell[axis_]) != cell[axis_]) ||
        !closed_.is_closed(axis_, next))
      return;
    links_.push_back({.face = face, .direction = axis_, .body = closed_.body_on(axis_, next), .side = side});
    rays_.push_back({cell, grid_.centre(grid_.image(cell)), axis_, side});
  }

  /// With a half on each side of the face, a corner that lies just on the face's line counts half.
  void add_across(const Index3& face, int direction, int side) {
    const bool is_to_wall = grid_.touches_wall(direction, side, face);
    const Index3 next = shifted(face, direction, outward(side));
    if (!is_to_wall && !closed_.is_closed(axis_, next)) return;
    for (const int half : {lower_side, upper_side}) {
      const auto [cell, start] = FaceNeighbour::of(grid_, axis_, face, half);
      const Index3 on_wall = face_of(cell, direction, side);
      if (is_to_wall && !closed_.is_closed(direction, on_wall)) continue;
      const MaterialNumber body =
          is_to_wall ? closed_.body_on(direction, on_wall) : closed_.body_on(axis_, next);
      links_.push_back({.face = face, .direction = direction, .body = body, .side = side});
      rays_.push_back({cell, start, direction, side, reach_across});
    }
  }

  /// Without the link, a closed face has the body's velocity, and a covered wall is at rest.
  void weigh(BodyLink& link) const {
    const int direction = link.direction;
    const Index position = link.face[direction];
    const bool is_along = direction == axis_;
    const double span = is_along ? grid_.width(direction, position + link.side - 1)
                                 : grid_.face_width(direction, position + link.side);
    const double width =
        is_along ? grid_.face_width(direction, position) : 2 * grid_.width(direction, position);
    if (link.hit && is_along) link.hit->distance += span / 2;  // Its ray starts from the cell's centre.
    const double distance = link.hit ? std::max(link.hit->distance, least_share * span) : span;
    link.drag = (1 / distance - 1 / span) / width;
    link.pull =
        !is_along && grid_.touches_wall(direction, link.side, link.face) ? 1 / distance / width : link.drag;
  }

  const ClosedFaces& closed_;
  const Grid& grid_;
  int axis_;
  std::vector<BodyLink> links_;
  std::vector<SurfaceRay> rays_;  ///< One for each link.
};

}  // namespace

std::vector<BodyLink> surface_links(const ClosedFaces& closed, const FaceKinds& kinds, int axis,
                                    const Box& faces) {
  if (!closed.has_any()) return {};
  LinkFinder finder(closed, axis);
  faces.for_each_cell([&](const Index3& face) {
    if (!closed.is_closed(axis, face) && !kinds.is_given(axis, face)) finder.add_links_of(face);
  });
  return std::move(finder).finish();
}

}  // namespace halocline
