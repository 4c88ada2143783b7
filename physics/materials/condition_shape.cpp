// The shape in which an expression is not zero.
#include <cmath>
#include <numeric>

#include "core/expression/bounds_evaluator.hpp"
#include "core/expression/point_evaluator.hpp"
#include "io/input/field_sampler.hpp"
#include "physics/materials/shape.hpp"

namespace halocline {
namespace {

constexpr int bisections = 32;

/// The surface's slope is measured between lines that lie this share of a cell to either side.
constexpr double side_step = 1e-3;

/// A line beside a point on the surface, and where it meets the surface.
struct SideLine {
  SurfacePoint point;
  double step = 0;             ///< Its distance from the point.
  std::optional<double> rise;  ///< From the point, along the line.
};

class ConditionShape final : public Shape {
 public:
  ConditionShape(const RunSettings& setup, const std::string& key, const Expression& condition)
      : grid_(setup.grid), input_{key, condition}, sampler_(setup, input_) {}

  /// The bounds are for the whole cells, so that their round-off cannot reach a centre.
  std::optional<bool> covers(const Box& box) const override {
    Region region;
    for (int axis = 0; axis < axis_count; ++axis)
      region[static_cast<Variable>(axis)] = {
          {grid_.edge(axis, box.lower[axis]), grid_.edge(axis, box.upper[axis])}};
    region[Variable::cell] = {{0, static_cast<double>(grid_.cell_count())}};
    const Bounds bounds = BoundsEvaluator()(*input_.expression(), region);
    return bounds.is_zero() || bounds.excludes_zero() ? std::optional(bounds.excludes_zero()) : std::nullopt;
  }

  InsideFlags contains(const Box& box) const override {
    const HostField values = sampler_.sample(box);
    InsideFlags inside(box.volume());
    std::ranges::transform(values.values(), inside.begin(), [](double value) { return value != 0; });
    return inside;
  }

  /// Where the condition is undefined, which can only be between the centres, it does not hold.
  InsideFlags contains(std::span<const Position> positions) const override {
    std::vector<Point> points(positions.size());
    std::ranges::transform(positions, points.begin(), [&](const Position& one) { return point_at(one); });
    PointEvaluator evaluate;
    const Operand values = evaluate(*input_.expression(), points, 0);
    InsideFlags inside(positions.size());
    for (Index i = 0; i < std::ssize(inside); ++i) inside[i] = std::abs(values[i]) > 0 ? 1 : 0;
    return inside;
  }

  std::vector<double> locate(std::span<const Segment> segments) const override {
    std::vector<Segment> brackets(segments.begin(), segments.end());
    std::vector<Position> middles(brackets.size());
    for (int count = 0; count < bisections; ++count) {
      std::ranges::transform(brackets, middles.begin(), middle_of);
      const InsideFlags inside = contains(middles);
      for (std::size_t i = 0; i < brackets.size(); ++i) {
        Segment& bracket = brackets[i];
        const bool is_like_start = (inside[i] != 0) == bracket.starts_inside;
        (is_like_start ? bracket.start[bracket.axis] : bracket.end) = middles[i][bracket.axis];
      }
    }
    std::vector<double> found(brackets.size());
    std::ranges::transform(brackets, found.begin(),
                           [](const Segment& one) { return middle_of(one)[one.axis]; });
    return found;
  }

  std::vector<double> cosines(std::span<const SurfacePoint> points) const override {
    std::vector<double> secants_squared(points.size(), 1);
    for (const int turn : {1, 2}) {
      std::vector<std::size_t> numbers;
      std::vector<SideLine> lines;
      for (std::size_t number = 0; number < points.size(); ++number) {
        const int across = (points[number].axis + turn) % axis_count;
        if (!grid_.varies_along(across) || !input_.differs_along(across)) continue;
        numbers.push_back(number);
        for (const int side : {lower_side, upper_side})
          lines.push_back(line_beside(points[number], across, side));
      }
      // The short reach cannot pass through a thin part of the shape, and the long one follows a steep slope.
      for (const double reach : {2.0, 1 / least_cosine}) find_rises(lines, reach);
      for (std::size_t i = 0; i < numbers.size(); ++i)
        secants_squared[numbers[i]] += std::pow(slope_between(lines[2 * i], lines[2 * i + 1]), 2);
    }
    for (double& value : secants_squared) value = std::max(1 / std::sqrt(value), least_cosine);
    return secants_squared;
  }

 private:
  static Position middle_of(const Segment& segment) {
    Position middle = segment.start;
    middle[segment.axis] = std::midpoint(segment.start[segment.axis], segment.end);
    return middle;
  }

  /// At an edge of the shape, only one of the two lines may meet the surface.
  static double slope_between(const SideLine& lower, const SideLine& upper) {
    if (lower.rise && upper.rise) return (*upper.rise - *lower.rise) / (2 * upper.step);
    return lower.rise.value_or(upper.rise.value_or(upper.step / least_cosine)) / upper.step;
  }

  Point point_at(const Position& position) const {
    if (!input_.expression()->inputs().contains(Variable::cell)) return {position};
    return {position, static_cast<double>(global_index(grid_.cell_at(position), grid_.cells))};
  }

  SideLine line_beside(SurfacePoint point, int across, int side) const {
    const Index3 cell = grid_.cell_at(point.position);
    const double step =
        side_step * std::min(grid_.width(across, cell[across]), grid_.width(point.axis, cell[point.axis]));
    point.position[across] += outward(side) * step;
    return {point, step, {}};
  }

  /// For each line that has no rise yet, looks for the surface within `reach` steps of its point.
  void find_rises(std::vector<SideLine>& lines, double reach) const {
    std::vector<SideLine*> searched;
    std::vector<Position> ends;
    for (SideLine& line : lines) {
      if (line.rise) continue;
      searched.push_back(&line);
      for (const int side : {lower_side, upper_side})
        ends.emplace_back(line.point.position)[line.point.axis] += outward(side) * reach * line.step;
    }
    const InsideFlags inside = contains(ends);
    std::vector<SideLine*> crossed;
    std::vector<Segment> segments;
    for (std::size_t i = 0; i < searched.size(); ++i) {
      if (inside[2 * i] == inside[2 * i + 1]) continue;
      const int axis = searched[i]->point.axis;
      crossed.push_back(searched[i]);
      segments.push_back({ends[2 * i], axis, ends[2 * i + 1][axis], inside[2 * i] != 0});
    }
    const std::vector<double> found = locate(segments);
    for (std::size_t i = 0; i < crossed.size(); ++i)
      crossed[i]->rise = found[i] - crossed[i]->point.position[crossed[i]->point.axis];
  }

  const Grid& grid_;
  FieldInput input_;
  FieldSampler sampler_;
};

}  // namespace

std::unique_ptr<Shape> Shape::of_condition(const RunSettings& setup, const std::string& key,
                                           const Expression& condition) {
  return std::make_unique<ConditionShape>(setup, key, condition);
}

}  // namespace halocline
