#include "physics/walls/piece_finder.hpp"

#include <algorithm>
#include <utility>

#include "core/gauss_rule.hpp"

namespace halocline {
namespace {

constexpr double epsilon = std::numeric_limits<double>::epsilon();

/// Slivers with fewer than this many of their lengths between them follow each other closely. Unless the gaps
/// are widening, each is then twice as long as the one before, so that a search cannot get stuck.
constexpr double close_spacing = 1e6;

/// Within this many slivers of a switch, round-off may hide it.
constexpr double slivers_of_round_off = 16;

/// A gap that is shorter than this share of a sliver is not worth finding.
constexpr double least_gap = 1e-3;

constexpr double growth_of_strides = 4;

/// Once slivers exceed this share of the time, the bounds have failed to locate the switch.
constexpr double greatest_sliver_share = 1e-7;

/// The whole interval is then sampled in at least this many pieces.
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
  double growth = 1;  // Of the slivers.
  double last_gap = period.stride;
  while (period.start < period.end && !has_ended()) {
    const ExpressionBounds judged = survey_.judge(set, period);
    const auto search_subset = [&](FaceSet subset) {
      Progress own = progress;
      search(std::move(subset), period, own);
    };
    if (survey_.divide(set, judged, period, search_subset)) return;
    if (set.candidates.empty() || (set.only_part() != nullptr && is_resolved(judged, period, progress))) {
      if (std::isfinite(judged.range.magnitude()))
        progress.integral += judged.range.magnitude() * period.stride;
      const bool is_sliver = period.stride < slivers_of_round_off * sliver_length(period.end);
      return emit(set, {.period = period, .varies = judged.varies(), .is_sliver = is_sliver}, progress);
    }
    if (!judged.switches() && period.stride > sliver_length(period.end))
      return search_halves(set, period, progress);

    const double before = last_time_before_switch(
        set, period, std::max(least_gap * growth, 1.0) * sliver_length(period.start), judged.likely_switch);
    search(set, Period::whole(period.start, before), progress);
    const double gap = before - period.start;
    if (gap <= 1.02 * std::exchange(last_gap, gap)) growth *= 2;
    if (gap > close_spacing * growth * sliver_length(before)) growth = 1;
    const double after =
        cross_switch(set, Period::whole(before, period.end), growth * sliver_length(before), progress);
    period = Period::whole(after, period.end);
  }
}

/// Visits the first `length` of a period, which may hold a switch, and returns where that ends.
double PieceFinder::cross_switch(const FaceSet& set, const Period& period, double length,
                                 Progress& progress) {
  const bool is_sliver = length < greatest_sliver_share * std::max(whole_length_, period.start);
  if (!is_sliver) outcome_ = std::max(outcome_, Outcome::sampled);
  const double longest = std::max(whole_length_ / sampled_pieces, sliver_length(period.start));
  const double end = std::min(period.start + std::min(length, longest), period.end);
  emit(set, {.period = Period::whole(period.start, end), .varies = !is_sliver, .is_sliver = is_sliver},
       progress);
  return end;
}

/// The half with the larger data comes first, so that the tails of a peak are judged against the peak.
void PieceFinder::search_halves(const FaceSet& set, const Period& period, Progress& progress) {
  std::array halves = period.halves();
  const auto magnitude = [&](const Period& half) {
    FaceSet copy = set;
    return survey_.judge(copy, half).range.magnitude();
  };
  if (magnitude(halves[1]) > magnitude(halves[0])) std::swap(halves[0], halves[1]);
  for (const Period& half : halves) search(set, half, progress);
}

/// Rough data need not be resolved if all that they could add is below the round-off of the integral.
bool PieceFinder::is_resolved(const ExpressionBounds& judged, const Period& period,
                              const Progress& progress) {
  return judged.roughness <= most_roughness ||
         judged.range.width() * period.stride < epsilon * progress.integral;
}

/// Finds, by bisection, how far the period is free of switches that all faces share. One that differs from
/// face to face is left for a division of the set. Returns the start unless at least `least_length` is free.
///
/// Once a table has said where the switch is likely, the search goes out from there in growing strides, until
/// it has passed the switch.
double PieceFinder::last_time_before_switch(const FaceSet& set, const Period& period, double least_length,
                                            std::optional<double> likely_share) {
  std::optional<double> guess;
  if (likely_share) guess = period.start + *likely_share * period.stride;
  FaceSet scratch;
  const auto switches_before = [&](double time) {
    scratch = set;
    const ExpressionBounds judged = survey_.judge(scratch, Period::whole(period.start, time));
    if (!guess && judged.likely_switch) guess = std::lerp(period.start, time, *judged.likely_switch);
    return judged.switches() && !axis_to_halve(set.box, judged.rough_in);
  };
  double free = period.start + least_length;
  if (free >= period.end || switches_before(free)) return period.start;
  double slivers = 0.5;  // In the next stride.
  for (double switched = period.end; switched - free > sliver_length(free);) {
    const bool follows_guess = guess && free < *guess && *guess < switched;
    const double time = follows_guess ? *guess : Period::whole(free, switched).middle();
    const bool switches = switches_before(time);
    (switches ? switched : free) = time;
    if (!follows_guess) continue;
    *guess += (switches ? -slivers : slivers) * sliver_length(time);
    slivers *= growth_of_strides;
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
  if (++progress.pieces > most_pieces_) outcome_ = Outcome::too_many;
}

/// The round-off of the time. Near t = 0 that would go on shrinking, so it has a floor.
double PieceFinder::sliver_length(double time) const {
  return 2 * epsilon *
         std::max({time, epsilon * whole_length_, std::numeric_limits<double>::min() / epsilon});
}

}  // namespace halocline
