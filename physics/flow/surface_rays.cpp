#include "physics/flow/surface_rays.hpp"

#include <map>
#include <numeric>

namespace halocline {
namespace {

/// As a share of a cell's width.
constexpr double clearance = 1e-3;

/// Within each cell, a ray is tested at these places.
enum class Stop { entry, centre, exit };

class RayMarcher {
 public:
  RayMarcher(const MaterialShapes& shapes, std::span<const SurfaceRay> rays)
      : shapes_(shapes),
        grid_(shapes.setup().grid),
        rays_(rays),
        hits_(rays.size()),
        under_way_(rays.size()) {
    std::iota(under_way_.begin(), under_way_.end(), 0);
  }

  std::vector<std::optional<SurfaceHit>> march() && {
    for (; !under_way_.empty(); stop_at(Stop::centre)) {
      std::erase_if(under_way_, [&](std::size_t ray) { return steps_ == rays_[ray].reach; });
      stop_at(Stop::exit);
      ++steps_;
      std::erase_if(under_way_, [&](std::size_t ray) { return is_beyond_wall(rays_[ray]); });
      stop_at(Stop::entry);
    }
    return std::move(hits_);
  }

 private:
  static Index cell_of(const SurfaceRay& ray, Index steps) {
    return ray.cell[ray.axis] + outward(ray.side) * steps;
  }

  bool is_beyond_wall(const SurfaceRay& ray) const {
    return grid_.walled[ray.axis] && grid_.image(ray.axis, cell_of(ray, steps_)) != cell_of(ray, steps_);
  }

  Position place_of(const SurfaceRay& ray, Stop stop) const {
    const Index cell = grid_.image(ray.axis, cell_of(ray, steps_));
    Position place = ray.start;
    place[ray.axis] = stop == Stop::centre ? grid_.centre(ray.axis, cell)
                                           : just_inside(grid_, ray.axis, cell,
                                                         stop == Stop::exit ? ray.side : opposite(ray.side));
    return place;
  }

  /// For a coordinate within the ray's present cell.
  double distance_to(const SurfaceRay& ray, double coordinate) const {
    double distance = outward(ray.side) *
                      (coordinate - grid_.centre(ray.axis, grid_.image(ray.axis, cell_of(ray, steps_))));
    for (Index step = 0; step < steps_; ++step)
      distance += grid_.distance_across(ray.axis, cell_of(ray, step) + ray.side);
    return distance;
  }

  void stop_at(Stop stop) {
    std::vector<Position> places(under_way_.size());
    std::ranges::transform(under_way_, places.begin(),
                           [&](std::size_t ray) { return place_of(rays_[ray], stop); });
    const std::vector<MaterialNumber> materials = shapes_.at(places);
    std::vector<std::size_t> arrived;
    for (std::size_t i = 0; i < places.size(); ++i) {
      if (materials[i] == shapes_.setup().physics.unclaimed()) continue;
      hits_[under_way_[i]] = {.position = places[i], .body = materials[i]};
      arrived.push_back(under_way_[i]);
    }
    std::erase_if(under_way_, [&](std::size_t ray) { return hits_[ray].has_value(); });
    if (stop == Stop::entry) {
      put_on_faces(arrived);
    } else {
      locate(arrived, stop == Stop::exit ? Stop::centre : Stop::entry);
    }
    for (const std::size_t ray : arrived)
      hit_of(ray).distance = distance_to(rays_[ray], hit_of(ray).position[rays_[ray].axis]);
  }

  SurfaceHit& hit_of(std::size_t ray) { return hits_[ray].value(); }

  void put_on_faces(std::span<const std::size_t> arrived) {
    for (const std::size_t number : arrived) {
      const SurfaceRay& ray = rays_[number];
      hit_of(number).position[ray.axis] =
          grid_.edge(ray.axis, grid_.image(ray.axis, cell_of(ray, steps_)) + opposite(ray.side));
    }
  }

  /// Moves each hit back from within its body to that body's surface. Where bodies overlap, another may lie
  /// in front of that.
  void locate(std::vector<std::size_t> arrived, Stop last_in_fluid) {
    constexpr int most_overlaps = 4;
    for (int count = 1; !arrived.empty(); ++count) {
      std::map<MaterialNumber, std::vector<std::size_t>> by_body;
      for (const std::size_t ray : arrived) by_body[hit_of(ray).body].push_back(ray);
      for (const auto& [body, group] : by_body) locate_on(shapes_[body], group, last_in_fluid);
      if (count == most_overlaps || shapes_.setup().physics.materials.size() == 1) return;
      arrived = step_into_nearer_bodies(arrived);
    }
  }

  void locate_on(const Shape& shape, std::span<const std::size_t> group, Stop last_in_fluid) {
    if (!shape.is_located_between_centres()) return;
    std::vector<Segment> segments;
    for (const std::size_t number : group) {
      const SurfaceRay& ray = rays_[number];
      segments.push_back({place_of(ray, last_in_fluid), ray.axis, hit_of(number).position[ray.axis]});
    }
    const std::vector<double> found = shape.locate(segments);
    for (std::size_t i = 0; i < group.size(); ++i) hit_of(group[i]).position[segments[i].axis] = found[i];
  }

  /// Returns the rays that have such a body.
  std::vector<std::size_t> step_into_nearer_bodies(std::span<const std::size_t> arrived) {
    std::vector<Position> places;
    for (const std::size_t number : arrived) {
      const SurfaceRay& ray = rays_[number];
      places.emplace_back(hit_of(number).position)[ray.axis] -=
          outward(ray.side) * clearance / 2 * grid_.width(ray.axis, cell_of(ray, steps_));
    }
    const std::vector<MaterialNumber> materials = shapes_.at(places);
    std::vector<std::size_t> moved;
    for (std::size_t i = 0; i < arrived.size(); ++i) {
      if (materials[i] == shapes_.setup().physics.unclaimed() || materials[i] == hit_of(arrived[i]).body)
        continue;
      hit_of(arrived[i]) = {.position = places[i], .body = materials[i]};
      moved.push_back(arrived[i]);
    }
    return moved;
  }

  const MaterialShapes& shapes_;
  const Grid& grid_;
  std::span<const SurfaceRay> rays_;
  std::vector<std::optional<SurfaceHit>> hits_;
  std::vector<std::size_t> under_way_;
  Index steps_ = 0;  ///< The cells that they have left behind.
};

}  // namespace

std::vector<std::optional<SurfaceHit>> first_hits(const MaterialShapes& shapes,
                                                  std::span<const SurfaceRay> rays) {
  return RayMarcher(shapes, rays).march();
}

std::vector<double> cosines_at(const MaterialShapes& shapes, std::span<const SurfaceRay> rays,
                               std::span<const std::optional<SurfaceHit>> hits) {
  struct Group {
    std::vector<std::size_t> rays;
    std::vector<SurfacePoint> points;
  };
  std::map<MaterialNumber, Group> by_body;
  for (std::size_t ray = 0; ray < rays.size(); ++ray) {
    const std::optional<SurfaceHit>& hit = hits[ray];
    if (!hit) continue;
    by_body[hit->body].rays.push_back(ray);
    by_body[hit->body].points.push_back({hit->position, rays[ray].axis});
  }
  std::vector<double> cosines(rays.size());
  for (const auto& [body, group] : by_body) {
    for (std::size_t i = 0; const double cosine : shapes[body].cosines(group.points))
      cosines[group.rays[i++]] = cosine;
  }
  return cosines;
}

double just_inside(const Grid& grid, int axis, Index cell, int side) {
  if (!grid.varies_along(axis)) return grid.centre(axis, cell);
  return grid.edge(axis, cell + side) - outward(side) * clearance * grid.width(axis, cell);
}

}  // namespace halocline
