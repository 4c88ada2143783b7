#pragma once

#include "core/expression/line_evaluator.hpp"
#include "core/precision.hpp"
#include "physics/walls/wall_sampler.hpp"

namespace halocline {

/// Consecutive time steps of one length. Step n runs from `anchor` + n `length`.
struct TimeSteps {
  double anchor = 0;
  double length = 0;
  Index first = 0;
  Index count = 1;
  /// The data are bounded for this many steps at once, from multiples of it. That saves work, and gives each
  /// step the same closures whatever `first` and `count` are.
  Index window = 1;
  bool with_slopes = false;  ///< Whether the closures need their slopes.

  static TimeSteps instant(double time) { return {.anchor = time}; }

  double time_at(double step) const { return anchor + step * length; }
  double middle_of(Index step) const { return time_at(static_cast<double>(step) + 0.5); }
  Period period(Index from, Index to) const {
    return {time_at(static_cast<double>(from)), time_at(static_cast<double>(to)), length};
  }
};

inline Index closure_bytes(Precision precision) {
  return with_real_type(precision, []<class Real>(Real) { return Index{sizeof(WallClosure<Real>)}; });
}

/// Closures in host memory: a row for each step, with one in it for each face.
struct ClosureTable {
  void* data = nullptr;
  Precision precision = Precision::float64;
  Index row_length = 0;
};

/// What an integration has met.
struct IntegrationNotes {
  bool has_rough_step = false;  ///< One that had to be cut into pieces.
  /// The start of the earliest step that had to be sampled, since its switches could not be located.
  std::optional<double> first_sampled_time{};

  void merge(const IntegrationNotes& other) {
    has_rough_step = has_rough_step || other.has_rough_step;
    if (!first_sampled_time || (other.first_sampled_time && other.first_sampled_time < first_sampled_time))
      first_sampled_time = other.first_sampled_time;
  }
};

/// Gives faces the closures that deliver the integral of a wall's data over each step.
///
/// Smooth data take a Gauss rule with as few points as their bounds allow, for many steps at once. A step
/// with a switch or a peak is cut into pieces, unless the data are linear in tables, which know their own
/// means.
class StepIntegrator {
 public:
  StepIntegrator(const RunSettings& setup, const Wall& wall, const TimeSteps& steps,
                 const ClosureTable& table)
      : sampler_(setup, wall), steps_(steps), table_(table) {}

  /// Writes the faces' closures into the table. Throws InputError.
  void integrate(const FaceSet& set);

  const IntegrationNotes& notes() const { return notes_; }

 private:
  double negligible_swing(const FaceSet& set, const Period& period);
  void integrate(FaceSet set, Index from, Index to);
  bool is_smooth(const FaceSet& set, const ExpressionBounds& judged, const Period& period);
  void integrate_smooth(const FaceSet& set, GaussRule rule, Index from, Index to);
  void integrate_tables(const FaceSet& set, Index from, Index to);
  void integrate_rough(const FaceSet& set, Index step);

  template <class ClosureOf>
  void store(Index step, std::span<const WallFace> faces, const ClosureOf& closure_of) const;

  WallSampler sampler_;
  LineEvaluator lines_;
  TimeSteps steps_;
  ClosureTable table_;
  std::vector<double> times_;
  std::vector<WallData> firsts_;  ///< For each face, the data at the first Gauss point.
  std::vector<WallData> means_;
  IntegrationNotes notes_;
};

}  // namespace halocline
