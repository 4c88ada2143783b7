#include "physics/feature_probe.hpp"

#include <algorithm>
#include <numeric>

namespace halocline {
namespace {

/// In cells. A feature of exactly one cell, as in an image, must count as thick.
constexpr double least_thickness = 0.8;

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
                           const Moment& moment)
    : expression_(expression), quantity_(quantity), lattice_(lattice), time_(moment.time) {
  const Range range = survey_range();
  least_difference_ = quantity == Quantity::property
                          ? 1e-12 * range.magnitude()
                          : std::max(0.01 * range.width(), 1e-9 * range.magnitude());
  if (!expression.inputs().contains(Variable::t)) return;
  // The steep tail of a spot that is still outside the domain is no feature.
  const Range ever =
      bounds_(expression, lattice.region(lattice.extent(lattice.box()), {0, moment.end})).range;
  if (std::isfinite(ever.width())) least_difference_ = std::max(least_difference_, 0.1 * ever.width());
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
  const std::optional<Position> outlier = find_outlier(extent, samples, tries);
  if (outlier && !is_singular_at_wall(*outlier) &&
      !is_tip(LevelSet::between(samples, value_at(*outlier)), cell, *outlier))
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
    Position position{};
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
    if (!is_tip(LevelSet::between(beside, own), cell, lattice_.position(cell)))
      return UnseenFeature{UnseenFeature::Kind::magnified, lattice_.position(cell)};
  }
  return {};
}

/// A position whose value stands out from the samples, by branch and bound.
std::optional<Position> FeatureProbe::find_outlier(const Lattice::Extent& extent, const Range& samples,
                                                   int& tries) {
  if (--tries < 0) return {};
  const ExpressionBounds bounds = bounds_over(extent);
  if (!stands_out(bounds.range.lowest, samples) && !stands_out(bounds.range.highest, samples)) return {};
  Position position{};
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
  const std::optional<Position> found = find_outlier(halves[0], samples, tries);
  return found ? found : find_outlier(halves[1], samples, tries);
}

/// Whether the position is within a cell of a wall on which the expression is singular, as log(y) and y^0.2
/// are. No grid resolves such a profile, and its samples still stand for it.
bool FeatureProbe::is_singular_at_wall(const Position& position) {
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

/// Whether a feature is thick here, or tapers from something that is: the tip of a shape, or the gap where
/// two touch. Such a gap is thinner than a cell for about the square root of the shapes' size in cells.
bool FeatureProbe::is_tip(const LevelSet& set, const Index3& cell, const Position& position) {
  // Noise has a value of its own in every cell, so a cell that an edge cuts would count as a layer or a spot.
  const bool is_noisy = expression_.inputs().contains(Variable::cell);
  if (!is_noisy && is_even_layer(set, position)) return false;
  if (has_thick_part(set, lattice_.around(cell, 1))) return true;
  if (!is_noisy && is_enclosed(set, cell)) return false;
  const auto cells = static_cast<double>(std::ranges::max(lattice_.box().extents()));
  const Index furthest = std::min<Index>(std::lround(1.5 * std::sqrt(cells)), lattice_.spans(2) ? 24 : 256);
  for (Index reach = 2; reach < 2 * furthest; reach *= 2) {
    if (has_thick_part(set, lattice_.around(cell, std::min(reach, furthest)))) return true;
  }
  return false;
}

/// Whether the set is certain not to reach the cells at a distance of two.
bool FeatureProbe::is_enclosed(const LevelSet& set, const Index3& cell) {
  const Box inner = lattice_.around(cell, 1);
  bool enclosed = true;
  lattice_.around(cell, 2).for_each_cell([&](const Index3& other) {
    if (!enclosed || inner.contains(other)) return;
    Index3 image = other;
    for (int axis = 0; axis < axis_count; ++axis) {
      if (!lattice_.grid().walled[axis]) image[axis] = lattice_.grid().image(axis, other[axis]);
    }
    const Range range = bounds_over(lattice_.extent(Box::of_cell(image))).range;
    enclosed = !set.contains(range.lowest) && !set.contains(range.highest);
  });
  return enclosed;
}

/// Whether the set is thin along some axes, and keeps that thickness for a cell along each of the others.
/// Such a layer, crack or rod is a feature even if it joins larger parts.
bool FeatureProbe::is_even_layer(const LevelSet& set, const Position& position) {
  std::array<double, axis_count> chords{};
  for (int axis = 0; axis < axis_count; ++axis)
    chords[axis] = lattice_.spans(axis) ? chord(set, position, axis) : 1;
  const auto across = static_cast<int>(std::ranges::min_element(chords) - chords.begin());
  if (chords[across] >= least_thickness || std::ranges::max(chords) < least_thickness) return false;
  const auto is_even_towards = [&](int axis, int direction) {
    return std::ranges::all_of(std::array{0.5, 1.0}, [&](double cells) {
      Position other = position;
      other[axis] += direction * cells * lattice_.spacing(axis);
      return lattice_.has(other) && set.contains(value_at(other)) &&
             std::abs(chord(set, other, across) / chords[across] - 1) < 0.01;
    });
  };
  bool runs_along_any = false;
  for (int axis = 0; axis < axis_count; ++axis) {
    if (!lattice_.spans(axis) || chords[axis] < least_thickness) continue;
    if (!is_even_towards(axis, -1) && !is_even_towards(axis, 1)) return false;
    runs_along_any = true;
  }
  return runs_along_any;
}

/// Whether the set is about a cell wide along every axis through one of a box's samples.
bool FeatureProbe::has_thick_part(const LevelSet& set, const Box& box) {
  const auto is_thick = [&](const Index3& cell) {
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
      return !lattice_.spans(axis) || chord(set, lattice_.position(cell), axis) >= least_thickness;
    });
  };
  const std::vector<double> samples = samples_in(box);
  auto sample = samples.begin();
  bool found = false;
  box.for_each_cell(
      [&](const Index3& cell) { found = found || (set.contains(*sample++) && is_thick(cell)); });
  return found;
}

/// The set's length through a position within it, in cells, but at most one cell to either side.
double FeatureProbe::chord(const LevelSet& set, const Position& position, int axis) {
  double length = 0;
  for (const int direction : {-1, 1}) {
    const auto reaches = [&](double cells) {
      Position other = position;
      other[axis] += direction * cells * lattice_.spacing(axis);
      return lattice_.has(other) && set.contains(value_at(other));
    };
    constexpr double step = 0.25;
    double inside = 0;
    while (inside < 1 && reaches(inside + step)) inside += step;
    for (double outside = inside + step;
         inside < 1 && outside - inside > 1e-3 * inside + thinnest_feature / 100;) {
      const double middle = std::midpoint(inside, outside);
      (reaches(middle) ? inside : outside) = middle;
    }
    length += inside;
  }
  return length;
}

double FeatureProbe::value_at(const Position& position) {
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
  work_ += static_cast<double>(points.size()) * (1 + static_cast<double>(expression_.nodes().size()) / 4);
  const Operand operand = values_(expression_, points, time_);
  std::vector<double> values(points.size());
  for (Index i = 0; i < std::ssize(values); ++i) values[i] = operand[i];
  return values;
}

}  // namespace halocline
