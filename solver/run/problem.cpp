#include "solver/run/problem.hpp"

#include "solver/run/plan.hpp"

namespace halocline {

std::unique_ptr<Plan> Problem::plan_in_parallel(const Communicator& communicator,
                                                const HaloLayout& /*layout*/) const {
  return communicator.together([&] { return plan(); });
}

std::unique_ptr<Trial> Problem::make_trial(Subdomain& /*subdomain*/) const {
  throw InputError("the scaling model cannot be calibrated for this kind of case");
}

}  // namespace halocline
