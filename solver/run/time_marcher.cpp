#include "solver/run/time_marcher.hpp"

namespace halocline {

StepBatch TimeMarcher::advance(const Schedule& schedule, Index most_steps) {
  const std::optional<Index> period = plan_.problem().step_renewal_period();
  const auto is_at_renewal = [&] { return period && clock_.step % *period == 0; };
  most_steps = std::min(most_steps, model_.steps_to_next_test(clock_.step));
  if (period) most_steps = std::min(most_steps, steps_to_multiple(clock_.step, *period));
  if (is_at_renewal()) clock_ = clock_.anchored_here();

  const StepsTaken taken = model_.advance(clock_, schedule.with_step(next_dt_), most_steps);
  clock_ = taken.batch.arrival;
  stages_ += taken.stages;
  // dt is renewed at the end of this batch and not at the start of the next. A checkpoint at this step thus
  // holds the new dt, and a resume need not compute it again.
  if (is_at_renewal()) next_dt_ = model_.renew_step(clock_);
  return taken.batch;
}

}  // namespace halocline
