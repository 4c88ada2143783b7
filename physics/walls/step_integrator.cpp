#include "physics/walls/step_integrator.hpp"

#include <algorithm>

#include "physics/walls/step_mean.hpp"

namespace halocline {
namespace {

constexpr Index most_pieces_in_a_step = Index{1} << 24;

/// The most that a transfer may change in a step, relative to its size, for its mean to stand for it.
constexpr double most_change_of_transfer = 0.05;

/// Whether the part's closure is linear in some tables of t, and changes through nothing else.
bool is_linear_in_tables(const WallPart* part) {
  return part != nullptr && !part->transfer.inputs().contains(Variable::t) &&
         LineEvaluator::can_evaluate(part->datum);
}

}  // namespace

template <class ClosureOf>
void StepIntegrator::store(Index step, std::span<const WallFace> faces, const ClosureOf& closure_of) const {
  with_real_type(table_.precision, [&]<class Real>(Real) {
    auto* const row =
        static_cast<WallClosure<Real>*>(table_.data) + (step - steps_.first) * table_.row_length;
    for (std::size_t i = 0; i < faces.size(); ++i) row[faces[i].slot] = closure_of(i).template in<Real>();
  });
}

void StepIntegrator::integrate(const FaceSet& set) {
  const Index end = steps_.first + steps_.count;
  for (Index from = steps_.first - steps_.first % steps_.window; from < end; from += steps_.window) {
    sampler_.survey().overlook_swings_below(negligible_swing(set, steps_.period(from, from + steps_.window)));
    integrate(set, from, from + steps_.window);
  }
}

/// The round-off of the greatest datum on the wall. The far tails of a moving spot are below it, and would
/// take most of the work.
double StepIntegrator::negligible_swing(const FaceSet& set, const Period& period) {
  const WallPart* part = set.only_part();
  if (part == nullptr || has_transfer(part->kind) || !part->datum.inputs().contains_position()) return 0;
  WallSurvey& survey = sampler_.survey();
  if (gauss_rule(survey.bounds_of(part->datum, set.box, period).roughness).size() <= 2) return 0;
  return std::numeric_limits<double>::epsilon() * survey.great_magnitude(part->datum, set.box, period);
}

void StepIntegrator::integrate(FaceSet set, Index from, Index to) {
  const Index first_wanted = std::max(from, steps_.first);
  const Index last_wanted = std::min(to, steps_.first + steps_.count);
  if (first_wanted >= last_wanted) return;

  const Period period = steps_.period(from, to);
  const ExpressionBounds judged = sampler_.survey().judge(set, period);
  if (judged.switches() && is_linear_in_tables(set.only_part()))
    return integrate_tables(set, first_wanted, last_wanted);
  if (sampler_.survey().divide(set, judged, period,
                               [&](FaceSet subset) { integrate(std::move(subset), from, to); }))
    return;
  if (is_smooth(set, judged, period)) {
    const GaussRule rule = gauss_rule(judged.roughness, steps_.with_slopes && judged.varies() ? 2 : 1);
    integrate_smooth(set, rule, first_wanted, last_wanted);
  } else if (to - from == 1) {
    integrate_rough(set, from);
  } else {
    const Index middle = from + (to - from) / 2;
    integrate(set, from, middle);
    integrate(set, middle, to);
  }
}

/// A closure is linear in its datum, so the datum's mean gives the mean closure. It is not linear in the
/// transfer.
bool StepIntegrator::is_smooth(const FaceSet& set, const ExpressionBounds& judged, const Period& period) {
  if (judged.roughness > most_roughness) return false;
  if (set.only_part() == nullptr || !has_transfer(set.only_part()->kind) || !judged.varies()) return true;
  const Bounds transfer = sampler_.survey().bounds_of(set.only_part()->transfer, set.box, period);
  if (!transfer.varies()) return true;
  const bool ambient_varies = set.only_part()->datum.inputs().contains(Variable::t);
  return transfer.rate <= most_change_of_transfer * transfer.range.magnitude() &&
         (!ambient_varies || judged.roughness <= most_change_of_transfer);
}

/// Sums are taken relative to the first Gauss point, so that constant data stay exact.
void StepIntegrator::integrate_smooth(const FaceSet& set, GaussRule rule, Index from, Index to) {
  times_.clear();
  for (Index step = from; step < to; ++step) {
    for (const GaussPoint& point : rule)
      times_.push_back(steps_.middle_of(step) + point.offset * steps_.length);
  }
  sampler_.prepare(set.only_part(), set.faces, times_);
  firsts_.resize(set.faces.size());
  means_.resize(set.faces.size());
  const WallKind kind = set.only_part()->kind;
  Index time_number = 0;
  for (Index step = from; step < to; ++step) {
    sampler_.data_at(time_number++, [&](Index i, const WallData& data) { means_[i] = firsts_[i] = data; });
    for (const GaussPoint& point : rule.subspan(1)) {
      sampler_.data_at(time_number++, [&](Index i, const WallData& data) {
        const double rise = data.datum - firsts_[i].datum;
        means_[i].datum += point.weight * rise;
        means_[i].slope += point.slope_weight * rise;
        means_[i].transfer += point.weight * (data.transfer - firsts_[i].transfer);
      });
    }
    store(step, set.faces, [&](std::size_t i) { return set.faces[i].closure(kind, means_[i]); });
  }
}

/// The sampler refuses invalid data, and gives all but the datum.
void StepIntegrator::integrate_tables(const FaceSet& set, Index from, Index to) {
  const WallPart& part = *set.only_part();
  times_.clear();
  for (Index step = from; step < to; ++step) times_.push_back(steps_.middle_of(step));
  sampler_.prepare(&part, set.faces, times_);
  lines_.prepare(part.datum, sampler_.survey().points_of(set.faces));
  means_.resize(set.faces.size());
  for (Index step = from; step < to; ++step) {
    const Period period = steps_.period(step, step + 1);
    lines_.evaluate(period.start, period.end);
    sampler_.data_at(step - from, [&](Index i, const WallData& data) {
      const auto [mean, rise] = lines_.line(i);
      means_[i] = data;
      means_[i].datum = mean;
      means_[i].slope = rise;
    });
    store(step, set.faces, [&](std::size_t i) { return set.faces[i].closure(part.kind, means_[i]); });
  }
}

void StepIntegrator::integrate_rough(const FaceSet& set, Index step) {
  // The search reorders its faces, so it gets copies whose slots are places in `means`.
  std::vector<WallFace> copies(set.faces.begin(), set.faces.end());
  for (Index i = 0; i < std::ssize(copies); ++i) copies[i].slot = i;
  std::vector<StepMean> means(copies.size());

  const Period period = steps_.period(step, step + 1);
  const auto add = [&](const WallFace& face, const WallClosure<double>& closure, double time,
                       double duration) {
    means[face.slot].add(face, closure, duration / period.stride, (time - period.middle()) / period.stride);
  };
  PieceFinder finder(sampler_.survey(), most_pieces_in_a_step, [&](const Piece& piece) {
    sampler_.closures_in(piece, gauss_rule(piece.varies ? most_roughness : 0), add);
    return true;
  });
  const PieceFinder::Outcome outcome = finder.find({copies, set.box, set.candidates}, period);
  if (outcome == PieceFinder::Outcome::too_many) {
    throw sampler_.error_at(set.faces.front(), period.start,
                            "the wall's data switch or swing millions of times within one step; check the "
                            "units of t, or take shorter steps");
  }
  notes_.merge({true, outcome == PieceFinder::Outcome::sampled ? std::optional(period.start) : std::nullopt});
  store(step, set.faces, [&](std::size_t i) { return means[i].closure(set.faces[i]); });
}

}  // namespace halocline
