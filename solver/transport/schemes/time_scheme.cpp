#include "solver/transport/schemes/time_scheme.hpp"

#include <fmt/format.h>

#include "solver/transport/rounding_warning.hpp"
#include "solver/transport/schemes/controlled_steps.hpp"
#include "solver/transport/schemes/given_steps.hpp"
#include "solver/transport/schemes/rkl2.hpp"
#include "solver/transport/schemes/sdirk2.hpp"
#include "solver/transport/schemes/short_steps.hpp"

namespace halocline {
namespace {

std::unique_ptr<TimeScheme> make_long_steps(const Case& setup, std::unique_ptr<LongStepMethod> method) {
  if (setup.dt) return std::make_unique<GivenSteps>(setup, std::move(method));
  return std::make_unique<ControlledSteps>(setup, std::move(method));
}

}  // namespace

double safe_euler_step(const Case& setup, double rate) {
  const double step = share_of_step_limit / rate;
  if (step == 0)
    throw setup.keys.error("physics",
                           "no step is small enough for these values on this grid; check the units");
  return step;
}

double TimeScheme::first_step(const MediumStatistics& medium) const {
  const double safe = safe_step(medium);
  if (setup_.dt) check_given_step(*setup_.dt, medium);
  if (!setup_.dt && std::isinf(safe))
    throw setup_.keys.error("time.dt", "nothing limits the step in this case, so give a dt");
  return setup_.dt.value_or(safe);
}

std::vector<std::string> TimeScheme::warnings(const Plan& plan, const MediumStatistics& medium,
                                              const std::optional<FieldStatistics>& initial) const {
  if (!initial) return {};
  Range range = medium.wall_values;
  range.merge({initial->min(), initial->max()});
  return given_warnings({warning_of_rounding(plan, medium, range)});
}

Warning TimeScheme::warning_of_rounding(const Plan& plan, const MediumStatistics& medium,
                                        const Range& range) const {
  return rounding_warning(setup_, medium, {increment(plan, medium, range), plan.forecast().end.time}, range);
}

double TimeScheme::safe_step(const MediumStatistics& medium) const {
  return safe_euler_step(setup_, medium.fastest.total());
}

std::string TimeScheme::describe_fixed_steps(const Plan& plan) const {
  return plan.describe_fixed_steps().append(or_until_steady());
}

std::unique_ptr<TimeScheme> make_scheme(const Case& setup) {
  switch (setup.scheme) {
    case SchemeChoice::euler:
      return std::make_unique<ForwardEuler>(setup);
    case SchemeChoice::rk3:
      if (setup.flow) return std::make_unique<SspRk2>(setup);
      return std::make_unique<SspRk3>(setup);
    case SchemeChoice::rkl2:
      return make_long_steps(setup, std::make_unique<Rkl2>(setup));
    case SchemeChoice::implicit:
      return make_long_steps(setup, std::make_unique<Sdirk2>(setup));
    case SchemeChoice::steady:
      break;
  }
  throw std::logic_error("a steady case takes no steps in time");
}

}  // namespace halocline
