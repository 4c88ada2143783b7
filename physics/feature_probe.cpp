#include "physics/feature_probe.hpp"

#include <algorithm>
#include <numeric>

namespace halocline {
namespace {

/// In cells. A feature of exactly one cell, as in an image, must count as thick.
constexpr double least_thickness = 0.8;
constexpr int steps_per_cell = 16;

/// In cells. Anything thinner is taken for the seam between two conditions, as in (x < 1) + (x > 1).
constexpr double thinnest_feature = 1e-7;

/// Where in an extent it is sampled. The middle would often fall exactly on such a seam.
constexpr double off_centre = 0.4142;

constexpr int tries_per_cell = 256;

Range range_of(const std::vector<double>& values) {
  Range range;
  for (const double value : values) {
    if (std::isfinite(value)) range.add(value);
  }
  return range;
}

}  // namespace

FeatureProbe::FeatureProbe(const Expression& expression, Quantity quantity, const Lattice& lattice,
                           double time)
    : expression_(expression), quantity_(quantity), lattice_(lattice), time_(time) {
  const Range range = survey_range();
  least_difference_ = quantity == Quantity::property
                          ? 1e-12 * range.magnitude()
                          : std::max(0.01 * range.width(), 1e-9 * range.magnitude());
}

ExpressionBounds FeatureProbe::bounds_over(const Lattice::Extent& extent) {
  work_ += static_cast<double>(expression_.nodes().size());
  return bounds_(expression_, lattice_.region(extent, {time_, time_}));
}

bool FeatureProbe::is_negligible(const Range& range) const {
  return range.width() <= least_difference_ ||
         (quantity_ == Quantity::property && range.highest < 1.1 * range.lowest);
}

std::optional<UnseenFeature> FeatureProbe::examine(const Index3& cell) {
  const Lattice::Extent extent = lattice_.extent(Box::of_cell(cell));
  may_jump_ = std::isinf(bounds_over(extent).rate);
  const Range samples = range_of(samples_in(lattice_.around(cell, 1)));
  if (samples.empty()) return {};
  int tries = tries_per_cell;
  const std::optional<Lattice::Position> outlier = find_outlier(extent, samples, tries);
  if (outlier && !is_singular_at_wall(*outlier) &&
      !has_thick_part(LevelSet::between(samples, value_at(*outlier)), cell))
    return UnseenFeature{UnseenFeature::Kind::missed, *outlier};
  return find_spike(cell);
}

double FeatureProbe::mean_magnitude(const Index3& cell) {
  constexpr Index count = 12;
  const Lattice::Extent extent = lattice_.extent(Box::of_cell(cell));
  Box parts = Box::of_cell({});
  for (int axis = 0; axis < axis_count; ++axis) parts.upper[axis] = lattice_.spans(axis) ? count : 1;
  std::vector<Point> points;
  parts.for_each_cell([&](const Index3& part) {
    Lattice::Position position{};
    for (int axis = 0; axis < axis_count; ++axis)
      position[axis] = std::lerp(extent[axis].lowest, extent[axis].highest,
                                 (static_cast<double>(part[axis]) + 0.5) / count);
    points.push_back(lattice_.point(position));
  });
  double sum = 0;
  for (const double value : values_at(points)) sum += std::abs(value);
  return sum / static_cast<double>(points.size());
}

FeatureProbe::LevelSet FeatureProbe::LevelSet::between(const Range& range, double value) {
  const bool above = value > range.highest;
  return {std::midpoint(value, above ? range.highest : range.lowest), above};
}

/// The range of some samples: a coarse spread of them, and those to which the bounds point as the extremes.
Range FeatureProbe::survey_range() {
  constexpr Index count = 8;
  const Box& all = lattice_.box();
  std::vector<Point> points;
  Box{{}, {count, count, count}}.for_each_cell([&](Index3 index) {
    for (int axis = 0; axis < axis_count; ++axis)
      index[axis] = all.lower[axis] + index[axis] * (all.extent(axis) - 1) / (count - 1);
    points.push_back(lattice_.point(lattice_.position(index)));
  });
  for (const bool upwards : {false, true}) {
    const auto promise = [&](const Box& half) {
      const Range range = bounds_over(lattice_.extent(half)).range;
      return upwards ? range.highest : -range.lowest;
    };
    Box box = all;
    while (const std::optional<int> axis = axis_to_halve(box, expression_.inputs()))
      box = std::ranges::max(box.halves(*axis), {}, promise);
    points.push_back(lattice_.point(lattice_.position(box.lower)));
  }
  return range_of(values_at(points));
}

/// Whether a value lies further outside the range of some others than they differ among themselves. Where a
/// property jumps, a factor of two is enough, so that a layer shows between two very different materials.
bool FeatureProbe::stands_out(double value, const Range& others) const {
  const double nearest = std::clamp(value, others.lowest, others.highest);
  const Range gap{std::min(value, nearest), std::max(value, nearest)};
  if (std::isnan(value) || is_negligible(gap)) return false;
  return gap.width() > 1.25 * others.width() ||
         (quantity_ == Quantity::property && may_jump_ && gap.highest > 2 * gap.lowest);
}

/// Looks at the cell's own sample, against its neighbours along each axis.
std::optional<UnseenFeature> FeatureProbe::find_spike(const Index3& cell) {
  const double own = sample(cell);
  const Box neighbours = lattice_.around(cell, 1);
  for (int axis = 0; axis < axis_count; ++axis) {
    Range beside;
    for (const Index3& other : {shifted(cell, axis, -1), shifted(cell, axis, 1)}) {
      if (neighbours.contains(other)) beside.add(sample(other));
    }
    if (beside.empty() || !std::isfinite(own) || !stands_out(own, beside) ||
        is_singular_at_wall(lattice_.position(cell)))
      continue;
    if (!has_thick_part(LevelSet::between(beside, own), cell))
      return UnseenFeature{UnseenFeature::Kind::magnified, lattice_.position(cell)};
  }
  return {};
}

/// A position whose value stands out from the samples, by branch and bound.
std::optional<Lattice::Position> FeatureProbe::find_outlier(const Lattice::Extent& extent,
                                                            const Range& samples, int& tries) {
  if (--tries < 0) return {};
  const ExpressionBounds bounds = bounds_over(extent);
  if (!stands_out(bounds.range.lowest, samples) && !stands_out(bounds.range.highest, samples)) return {};
  Lattice::Position position{};
  std::optional<int> widest;
  double greatest_width = thinnest_feature;
  for (int axis = 0; axis < axis_count; ++axis) {
    position[axis] = std::lerp(extent[axis].lowest, extent[axis].highest, off_centre);
    if (!lattice_.spans(axis) || !bounds.rough_in.differs_along(axis)) continue;
    if (const double width = extent[axis].width() / lattice_.spacing(axis); width > greatest_width) {
      greatest_width = width;
      widest = axis;
    }
  }
  if (const double value = value_at(position); std::isfinite(value) && stands_out(value, samples))
    return position;
  if (!widest) return {};
  std::array halves{extent, extent};
  halves[0][*widest].highest = halves[1][*widest].lowest =
      std::midpoint(extent[*widest].lowest, extent[*widest].highest);
  const std::optional<Lattice::Position> found = find_outlier(halves[0], samples, tries);
  return found ? found : find_outlier(halves[1], samples, tries);
}

/// Whether the position is within a cell of a wall on which the expression is singular, as log(y) and y^0.2
/// are. No grid resolves such a profile, and its samples still stand for it.
bool FeatureProbe::is_singular_at_wall(const Lattice::Position& position) {
  for (int axis = 0; axis < axis_count; ++axis) {
    for (const double wall : {lattice_.domain(axis).lowest, lattice_.domain(axis).highest}) {
      if (std::abs(position[axis] - wall) >= lattice_.spacing(axis)) continue;
      Lattice::Extent at_wall;
      for (int other = 0; other < axis_count; ++other)
        at_wall[other].add(other == axis ? wall : position[other]);
      at_wall[axis].add(std::lerp(wall, position[axis], thinnest_feature));
      const Bounds bounds = bounds_over(at_wall);
      if (bounds.switches() && std::isinf(bounds.rate)) return true;
    }
  }
  return false;
}

/// The tip of a shape is thin, as is the gap where two spheres touch. The reach lets the rest of either be
/// found.
bool FeatureProbe::has_thick_part(const LevelSet& set, const Index3& cell) {
  const Index furthest = std::clamp<Index>(std::ranges::max(lattice_.box().extents()) / 8, 4, 12);
  for (const Index reach : {Index{1}, Index{2}, furthest}) {
    const Box box = lattice_.around(cell, reach);
    const std::vector<double> samples = samples_in(box);
    bool found = false;
    auto sample = samples.begin();
    box.for_each_cell(
        [&](const Index3& other) { found = found || (set.contains(*sample++) && is_thick(set, other)); });
    if (found) return true;
  }
  return false;
}

/// Whether the set is about a cell wide along every axis through a sample.
bool FeatureProbe::is_thick(const LevelSet& set, const Index3& cell) {
  for (int axis = 0; axis < axis_count; ++axis) {
    if (!lattice_.spans(axis)) continue;
    int steps = 1;
    for (const int direction : {-1, 1}) {
      Lattice::Position position = lattice_.position(cell);
      for (; steps < steps_per_cell; ++steps) {
        position[axis] += direction * lattice_.spacing(axis) / steps_per_cell;
        const Range domain = lattice_.domain(axis);
        const bool is_beyond_wall = lattice_.grid().walled[axis] &&
                                    (position[axis] < domain.lowest || position[axis] > domain.highest);
        if (is_beyond_wall || !set.contains(value_at(position))) break;
      }
    }
    if (steps < least_thickness * steps_per_cell) return false;
  }
  return true;
}

double FeatureProbe::value_at(const Lattice::Position& position) {
  work_ += static_cast<double>(expression_.nodes().size());
  const Point point = lattice_.point(position);
  return values_(expression_, {&point, 1}, time_)[0];
}

std::vector<double> FeatureProbe::samples_in(const Box& box) {
  std::vector<Point> points;
  box.for_each_cell([&](const Index3& cell) { points.push_back(lattice_.point(lattice_.position(cell))); });
  return values_at(points);
}

std::vector<double> FeatureProbe::values_at(const std::vector<Point>& points) {
  work_ += static_cast<double>(points.size() * (1 + expression_.nodes().size() / 4));
  const Operand operand = values_(expression_, points, time_);
  std::vector<double> values(points.size());
  for (Index i = 0; i < std::ssize(values); ++i) values[i] = operand[i];
  return values;
}

}  // namespace halocline
