#include "physics/walls/piece_finder.hpp"

#include <algorithm>

#include "core/gauss_rule.hpp"

namespace halocline {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// Where slivers follow each other, each is twice as long as the one before. Once this many have come, and
/// they exceed this share of the whole interval, the bounds have failed to locate the switch.
constexpr int most_slivers_in_a_row = 8;
constexpr double greatest_sliver_share = 1e-9;

/// The whole interval is then sampled in this many pieces.
constexpr double sampled_pieces = 16;

}  // namespace

PieceFinder::Outcome PieceFinder::find(const FaceSet& set, const Period& period) {
  whole_length_ = period.end - period.start;
  outcome_ = Outcome::complete;
  Progress progress;
  search(set, Period::whole(period.start, period.end), progress);
  return outcome_;
}

/// Goes through the period from switch to switch.
void PieceFinder::search(FaceSet set, Period period, Progress& progress) {
  for (int slivers_in_a_row = 0; period.start < period.end && !has_ended(); ++slivers_in_a_row) {
    const ExpressionBounds judged = survey_.judge(set, period);
    const auto search_subset = [&](FaceSet subset) {
      Progress own = progress;
      search(std::move(subset), period, own);
    };
    if (survey_.divide(set, judged, period, search_subset)) return;
    if (set.candidates.empty() || (set.only_part() != nullptr && is_resolved(judged, period, progress))) {
      if (std::isfinite(judged.range.magnitude()))
        progress.integral += judged.range.magnitude() * period.stride;
      return emit(set, {.period = period, .varies = judged.varies()}, progress);
    }
    if (!judged.switches() && period.stride > sliver_length(period.end))
      return search_halves(set, period, progress);

    const double before = last_time_before_switch(set, period);
    if (before > period.start) {
      search(set, Period::whole(period.start, before), progress);
      slivers_in_a_row = 0;
    }
    const double length = std::ldexp(sliver_length(before), slivers_in_a_row);
    const bool is_sliver =
        slivers_in_a_row < most_slivers_in_a_row || length < greatest_sliver_share * whole_length_;
    if (!is_sliver) outcome_ = std::max(outcome_, Outcome::sampled);
    const double after = std::min(
        before + (is_sliver ? length : std::max(whole_length_ / sampled_pieces, sliver_length(before))),
        period.end);
    emit(set, {.period = Period::whole(before, after), .varies = !is_sliver, .is_sliver = is_sliver},
         progress);
    period = Period::whole(after, period.end);
  }
}

/// The half with the larger data comes first, so that the tails of a peak are judged against the peak.
void PieceFinder::search_halves(const FaceSet& set, const Period& period, Progress& progress) {
  std::array halves{Period::whole(period.start, period.middle()), Period::whole(period.middle(), period.end)};
  const auto magnitude = [&](const Period& half) {
    FaceSet copy = set;
    return survey_.judge(copy, half).range.magnitude();
  };
  if (magnitude(halves[1]) > magnitude(halves[0])) std::swap(halves[0], halves[1]);
  for (const Period& half : halves) search(set, half, progress);
}

/// Rough data need not be resolved if all that they could add is below the round-off of the integral.
bool PieceFinder::is_resolved(const ExpressionBounds& judged, const Period& period,
                              const Progress& progress) const {
  const double swing = judged.range.width();
  return judged.roughness <= most_roughness || swing < limits_.negligible_swing ||
         swing * period.stride < epsilon * progress.integral;
}

/// Finds, by bisection, how far the period is free of switches that all faces share. One that differs from
/// face to face is left for a division of the set.
double PieceFinder::last_time_before_switch(const FaceSet& set, const Period& period) {
  FaceSet scratch;
  const auto switches_before = [&](double time) {
    scratch = set;
    const ExpressionBounds judged = survey_.judge(scratch, Period::whole(period.start, time));
    return judged.switches() && !axis_to_halve(set.box, judged.rough_in);
  };
  double free = period.start + sliver_length(period.start);
  if (free >= period.end || switches_before(free)) return period.start;
  for (double switched = period.end; switched - free > sliver_length(free);) {
    const double middle = Period::whole(free, switched).middle();
    (switches_before(middle) ? switched : free) = middle;
  }
  return free;
}

/// Where it is still open which part applies, the middle of the piece decides.
void PieceFinder::emit(const FaceSet& set, Piece piece, Progress& progress) {
  if (has_ended()) return;
  if (!set.candidates.empty() && set.only_part() == nullptr) {
    ++progress.pieces;
    return survey_.divide_by_first_candidate(set, piece.period.middle(), [&](const FaceSet& subset) {
      Progress own = progress;
      emit(subset, piece, own);
    });
  }
  piece.faces = set.faces;
  piece.part = set.only_part();
  if (!visit_(piece)) outcome_ = Outcome::stopped;
  if (++progress.pieces > limits_.most_pieces) outcome_ = Outcome::too_many;
}

/// The round-off of the time. Near t = 0 that would go on shrinking, so it has a floor.
double PieceFinder::sliver_length(double time) const {
  return 2 * epsilon *
         std::max({time, epsilon * whole_length_, std::numeric_limits<double>::min() / epsilon});
}

}  // namespace halocline
