#include "solver/run/starting_point.hpp"

namespace halocline {

StartingPoint start_afresh(const Plan& plan, Model& model, const ModelFields& fields) {
  model.initialise();
  StartingPoint start;
  start.state.planned_dt = plan.schedule().dt();
  start.state.next_dt =
      plan.problem().step_renewal_period() ? model.renew_step(start.clock) : plan.schedule().dt();
  start.state.inputs = {.initial = checksum_of(fields.statistics()), .files = plan.file_checksums()};
  return start;
}

}  // namespace halocline
