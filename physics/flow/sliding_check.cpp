#include "physics/flow/sliding_check.hpp"

#include <fmt/format.h>

#include "core/expression/point_evaluator.hpp"
#include "physics/flow/surface_rays.hpp"
#include "physics/pieces.hpp"

namespace halocline {
namespace {

/// Points on one body's surface, each found along a grid line that is not far from the normal.
class SurfaceSample {
 public:
  SurfaceSample(const MaterialShapes& shapes, MaterialNumber body, std::span<const SurfaceRay> rays,
                std::span<const std::optional<SurfaceHit>> hits, std::span<const double> cosines)
      : setup_(shapes.setup()), body_(setup_.physics.materials[body]), shape_(shapes[body]) {
    constexpr double least_cosine = 0.55;
    for (std::size_t i = 0; i < rays.size(); ++i) {
      const std::optional<SurfaceHit>& hit = hits[i];
      if (!hit || hit->body != body || cosines[i] < least_cosine) continue;
      points_.push_back({hit->position});
      rays_.push_back(rays[i]);
    }
  }

  /// A velocity slides if short steps with it and against it both end in the fluid. The steps lean away from
  /// the body by the allowed slope. A point that lies deeper than half of that lean is not judged.
  void require_sliding_at(double time) const {
    const std::vector<Position> velocities = velocities_at(time);
    const InsideFlags too_deep = ends_inside(velocities, {.along = 0, .away = 0.5});
    const InsideFlags ahead = ends_inside(velocities, {.along = 1, .away = 1});
    const InsideFlags behind = ends_inside(velocities, {.along = -1, .away = 1});
    for (std::size_t i = 0; i < points_.size(); ++i) {
      if (too_deep[i] == 0 && (ahead[i] != 0 || behind[i] != 0))
        refuse(i, time,
               "it points through the surface; a body stays where it is, and can only slide along itself");
    }
  }

 private:
  struct Step {
    double along;  ///< The velocity, as a share of the full step.
    double away;   ///< From the body, as a share of the full lean.
  };

  std::vector<Position> velocities_at(double time) const {
    std::vector<Position> velocities(points_.size());
    PointEvaluator evaluate;
    for (int axis = 0; axis < setup_.grid.dimensions && !points_.empty(); ++axis) {
      const Operand values = evaluate(body_.velocity[axis], points_, time);
      for (std::size_t i = 0; i < points_.size(); ++i) {
        const double value = values[static_cast<Index>(i)];
        if (!std::isfinite(value)) refuse(i, time, "it is not finite");
        velocities[i][axis] = setup_.grid.varies_along(axis) ? value : 0;
      }
    }
    return velocities;
  }

  InsideFlags ends_inside(std::span<const Position> velocities, Step step) const {
    std::vector<Position> ends(points_.size());
    for (std::size_t i = 0; i < ends.size(); ++i) ends[i] = end_of(step, i, velocities[i]);
    return shape_.contains(ends);
  }

  Position end_of(Step step, std::size_t number, const Position& velocity) const {
    constexpr double share_of_cell = 0.01;
    const bool has_facets = std::holds_alternative<SurfaceFile>(body_.where);
    const double allowed_slope = has_facets ? 0.25 : 0.03;
    const SurfaceRay& ray = rays_[number];
    const double length = share_of_cell * setup_.grid.width(ray.axis, ray.cell[ray.axis]);
    const double speed = std::hypot(velocity[0], velocity[1], velocity[2]);
    Position end = points_[number].position;
    for (int axis = 0; axis < axis_count && speed > 0; ++axis)
      end[axis] += step.along * length * velocity[axis] / speed;
    end[ray.axis] -= outward(ray.side) * step.away * allowed_slope * length;
    return end;
  }

  [[noreturn]] void refuse(std::size_t number, double time, std::string_view problem) const {
    throw setup_.keys.error(
        body_.key() + ".velocity",
        fmt::format("at {}{}, {}", describe_position(setup_.grid, points_[number].position),
                    body_.velocity_depends_on(Variable::t) ? fmt::format(" and t = {:g}", time) : "",
                    problem));
  }

  const Case& setup_;
  const Material& body_;
  const Shape& shape_;
  std::vector<Point> points_;
  std::vector<SurfaceRay> rays_;
};

/// From the centres of the fluid to those of bodies, but not across a periodic edge.
std::vector<SurfaceRay> rays_into_bodies(const MaterialShapes& shapes, const Box& piece) {
  const Grid& grid = shapes.setup().grid;
  const MaterialNumber fluid = shapes.setup().physics.unclaimed();
  const MaterialMap map = shapes.map(piece.grown(one_layer(grid)));
  std::vector<SurfaceRay> rays;
  if (map.is_uniform()) return rays;
  piece.for_each_cell([&](const Index3& cell) {
    for (int axis = 0; axis < grid.dimensions && map[cell] == fluid; ++axis) {
      for (const int side : {lower_side, upper_side}) {
        const Index3 next = shifted(cell, axis, outward(side));
        if (map[next] != fluid && grid.box().contains(next))
          rays.push_back({cell, grid.centre(cell), axis, side});
      }
    }
  });
  return rays;
}

}  // namespace

void require_sliding_along_surfaces(const MaterialShapes& shapes, const Box& box,
                                    std::span<const double> times) {
  const Physics& physics = shapes.setup().physics;
  if (!physics.has_sliding_body()) return;
  for_each_piece(box, [&](const Box& piece) {
    const std::vector<SurfaceRay> rays = rays_into_bodies(shapes, piece);
    const std::vector<std::optional<SurfaceHit>> hits = first_hits(shapes, rays);
    const std::vector<double> cosines = cosines_at(shapes, rays, hits);
    for (MaterialNumber body = 0; body < physics.unclaimed() && !rays.empty(); ++body) {
      if (!physics.materials[body].slides()) continue;
      const SurfaceSample sample(shapes, body, rays, hits, cosines);
      for (const double time : times) sample.require_sliding_at(time);
    }
  });
}

}  // namespace halocline
