#pragma once

#include <vector>

#include "physics/feature_search.hpp"

namespace halocline {

/// Looks inside single cells of a lattice, and compares an expression there with its samples nearby.
class FeatureProbe {
 public:
  FeatureProbe(const Expression& expression, Quantity quantity, const Lattice& lattice, const Moment& moment);

  /// The operations that have been bounded so far. One that is only evaluated counts for less.
  double work() const { return work_; }

  ExpressionBounds bounds_over(const Lattice::Extent& extent);

  /// Whether values within this range differ too little to be a feature.
  bool is_negligible(const Range& range) const;

  /// A feature in this cell that is thinner than a cell, and has no thicker part nearby.
  std::optional<UnseenFeature> examine(const Index3& cell);

  double sample(const Index3& cell) { return value_at(lattice_.position(cell)); }
  double mean_magnitude(const Index3& cell);

 private:
  /// The values beyond a level: above it, or else below it.
  struct LevelSet {
    double level = 0;
    bool above = true;

    /// Halfway from a range to a value outside it.
    static LevelSet between(const Range& range, double value);
    bool contains(double value) const { return above ? value > level : value < level; }
  };

  Range survey_range();
  bool stands_out(double value, const Range& others) const;
  std::optional<UnseenFeature> find_spike(const Index3& cell);
  std::optional<Position> find_outlier(const Lattice::Extent& extent, const Range& samples, int& tries);
  bool is_singular_at_wall(const Position& position);
  bool is_tip(const LevelSet& set, const Index3& cell, const Position& position);
  bool is_enclosed(const LevelSet& set, const Index3& cell);
  bool is_even_layer(const LevelSet& set, const Position& position);
  bool has_thick_part(const LevelSet& set, const Box& box);
  double chord(const LevelSet& set, const Position& position, int axis);

  double value_at(const Position& position);
  std::vector<double> samples_in(const Box& box);
  std::vector<double> values_at(const std::vector<Point>& points);

  const Expression& expression_;
  Quantity quantity_;
  const Lattice& lattice_;
  double time_;
  BoundsEvaluator bounds_;
  PointEvaluator values_;
  double work_ = 0;
  double least_difference_ = 0;  ///< That counts, anywhere.
  bool may_jump_ = false;        ///< In the cell under examination.
};

}  // namespace halocline
