// The shape that a closed STL surface bounds. A 2D grid is its section at z = 0.
#include <cmath>
#include <numeric>

#include "physics/materials/shape.hpp"
#include "shapes/stl.hpp"

namespace halocline {
namespace {

using LineCrossings = std::vector<SurfaceCrossing>;

bool is_inside(const LineCrossings& crossings, double position) {
  return (std::ranges::upper_bound(crossings, position, {}, &SurfaceCrossing::position) - crossings.begin()) %
             2 ==
         1;
}

/// Null if there are no crossings. A line that grazes the surface may miss it by round-off.
const SurfaceCrossing* nearest_crossing(const LineCrossings& crossings, double position) {
  const auto distance = [&](const SurfaceCrossing& crossing) {
    return std::abs(crossing.position - position);
  };
  return crossings.empty() ? nullptr : &*std::ranges::min_element(crossings, {}, distance);
}

class SurfaceShape final : public Shape {
 public:
  SurfaceShape(const Grid& grid, ClosedSurface surface) : grid_(grid), surface_(std::move(surface)) {}

  std::optional<bool> covers(const Box& box) const override {
    const Extent extent = surface_.extent();
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      if (grid_.edge(axis, box.upper[axis]) < extent.lower[axis] ||
          grid_.edge(axis, box.lower[axis]) > extent.upper[axis])
        return false;
    }
    return {};
  }

  InsideFlags contains(const Box& box) const override {
    InsideFlags inside;
    inside.reserve(box.volume());
    LineCrossings crossings;
    for (Index row = 0; row < box.rows(); ++row) {
      find_crossings(0, grid_.centre(box.row_start(row)), crossings);
      for (Index x = box.lower[0]; x < box.upper[0]; ++x)
        inside.push_back(is_inside(crossings, grid_.centre(0, x)) ? 1 : 0);
    }
    return inside;
  }

  InsideFlags contains(std::span<const Position> positions) const override {
    InsideFlags inside;
    LineCrossings crossings;
    for (const Position& position : positions) {
      find_crossings(0, position, crossings);
      inside.push_back(is_inside(crossings, position[0]) ? 1 : 0);
    }
    return inside;
  }

  std::vector<double> locate(std::span<const Segment> segments) const override {
    std::vector<double> found;
    LineCrossings crossings;
    for (const Segment& segment : segments) {
      find_crossings(segment.axis, segment.start, crossings);
      const auto [lowest, highest] = std::minmax(segment.start[segment.axis], segment.end);
      const double middle = std::midpoint(lowest, highest);
      const SurfaceCrossing* nearest = nearest_crossing(crossings, middle);
      found.push_back(nearest != nullptr ? std::clamp(nearest->position, lowest, highest) : middle);
    }
    return found;
  }

  std::vector<double> cosines(std::span<const SurfacePoint> points) const override {
    std::vector<double> found;
    LineCrossings crossings;
    for (const auto& [position, axis] : points) {
      find_crossings(axis, position, crossings);
      const SurfaceCrossing* nearest = nearest_crossing(crossings, position[axis]);
      found.push_back(nearest != nullptr ? std::max(least_cosine, cosine_of(nearest->normal, axis))
                                         : least_cosine);
    }
    return found;
  }

  /// A text file may have as few as six digits.
  double precision() const override { return 1e-5; }

  std::optional<std::uint64_t> checksum() const override { return surface_.checksum(); }

 private:
  void find_crossings(int axis, Position position, LineCrossings& crossings) const {
    if (grid_.dimensions == 2) position[2] = 0;
    surface_.crossings(axis, position, crossings);
  }

  /// The grid takes a section for the whole of an axis along which nothing varies.
  double cosine_of(const Vector3& normal, int axis) const {
    double squares = 0;
    for (int any = 0; any < axis_count; ++any)
      squares += grid_.varies_along(any) ? normal[any] * normal[any] : 0;
    return std::abs(normal[axis]) / std::sqrt(squares);
  }

  const Grid& grid_;
  ClosedSurface surface_;
};

}  // namespace

std::unique_ptr<Shape> Shape::of_surface(const RunSettings& setup, const std::string& key,
                                         const SurfaceFile& source) {
  const auto read = [&] { return read_stl(source.file, source.scale, source.offset); };
  return std::make_unique<SurfaceShape>(setup.grid, setup.keys.blaming(key, read));
}

}  // namespace halocline
