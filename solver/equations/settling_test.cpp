#include "solver/equations/settling_test.hpp"

namespace halocline {

SettlingTest::SettlingTest(EquationSystem& system, LinearisedEquations* shared, bool may_solve)
    : system_(system), linearised_(shared) {
  if (shared == nullptr && may_solve) linearised_ = &own_.emplace(system);
  if (linearised_ == nullptr) return;
  algebra_.emplace(system);
  rates_ = keep_field_arrays(system, "settling rate");
}

void SettlingTest::reset() {
  last_ = before_last_ = {};
  was_steady_ = false;
}

/// A resume repeats a test that stopped the run, since the tolerance or the end may have changed.
void SettlingTest::save(Attributes& saved) const {
  const Reading& reading = was_steady_ ? before_last_ : last_;
  saved.add({{"settling_rate", reading.rate}, {"settling_time", reading.time}});
}

/// An earlier run need not have had this test, and may have had another tolerance.
void SettlingTest::restore(const Attributes& saved) {
  reset();
  if (!saved.has("settling_rate")) return;
  last_.rate = saved.get<double>("settling_rate");
  last_.time = saved.get<double>("settling_time");
}

bool SettlingTest::is_steady(double time, double latest_time) {
  constexpr double frozen_share = 1e-9;
  if (time == last_.time) return was_steady_;
  const double tolerance = system_.setup().until_steady.value();
  const Survey survey = system_.survey(system_.state(), time);
  system_.note(survey);
  std::vector<double> rates(survey.fields.size());
  std::ranges::transform(survey.fields, rates.begin(), &Survey::OfField::greatest_rate);
  const double rate = relative(rates);
  const bool is_frozen = is_round_off(survey);
  double to_come = is_frozen ? 0 : math::infinity();
  if (!is_frozen && rate < last_.rate)
    to_come = rate * (time - last_.time) * last_.rate / (last_.rate - rate);
  before_last_ = std::exchange(last_, {rate, time});
  if (to_come <= tolerance &&
      system_.changing_terms().may_change(Period::whole(time, latest_time), tolerance))
    to_come = math::infinity();
  const double allowed = std::max(tolerance, is_frozen ? frozen_share : 0);
  if (to_come <= tolerance && rate > 0 && linearised_ != nullptr) {
    // A test that stops the run leaves no trace, so a resume with a lower tolerance goes on as one run would.
    const LinearisedEquations::Bookmark before = linearised_->bookmark();
    to_come = response(time, latest_time);
    if (to_come <= allowed) linearised_->return_to(before);
  }
  distance_ =
      std::isfinite(to_come) && to_come > tolerance ? std::optional(to_come / tolerance) : std::nullopt;
  return was_steady_ = to_come <= allowed;
}

double SettlingTest::relative(const std::vector<double>& sizes) const {
  double greatest = 0;
  for (std::size_t field = 0; field < sizes.size(); ++field) {
    if (sizes[field] > 0) greatest = std::max(greatest, sizes[field] / system_.ranges()[field].scale());
  }
  return greatest;
}

bool SettlingTest::is_round_off(const Survey& survey) {
  const double share =
      16 * epsilon_of(Precision::float64) * std::max(survey.euler_rate, survey.reaction_rate);
  return std::ranges::all_of(survey.fields, [&](const Survey::OfField& own) {
    return own.greatest_rate <= share * own.range.magnitude();
  });
}

/// The change up to `latest_time` by the linearised equations. It looks at most a million times as far ahead
/// as the run has come, since a closed region would otherwise add up round-off without limit.
double SettlingTest::response(double time, double latest_time) {
  constexpr double longest_look = 1e6;
  const double shift = 1 / std::clamp(latest_time - time, time, longest_look * time);
  const StageInputs inputs = system_.inputs_for(Period::whole(time, time));
  if (own_) own_->reset();
  linearised_->follow(system_.state(), inputs, shift);
  algebra_->find_rates(system_.state(), inputs, rates_);
  linearised_->weigh(rates_, 1);
  return linearised_->respond(rates_, shift, 1e-2) ? relative(algebra_->sizes_of(rates_, system_.state()))
                                                   : math::infinity();
}

}  // namespace halocline
