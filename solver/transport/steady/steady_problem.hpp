#pragma once

#include "solver/transport/scalar_plan.hpp"

namespace halocline {

/// The scalar's steady state, without a flow: div(k grad u) + q - decay c u = 0.
class SteadyProblem final : public ScalarProblem {
 public:
  using ScalarProblem::ScalarProblem;

  bool has_time() const override { return false; }
  double device_bytes(const HaloLayout& layout, int rank) const override;
  RoundSize round_size(const HaloLayout& /*layout*/) const override { return {.description = "1 iteration"}; }
  std::vector<std::string> weak_scaling_overrides() const override { return {"exact="}; }

 private:
  std::unique_ptr<Plan> plan_from(const CaseAnalysis& analysis) const override;
};

class SteadyPlan final : public ScalarPlan {
 public:
  /// Its steps have no length, so any dt serves.
  SteadyPlan(const SteadyProblem& problem, const CaseAnalysis& analysis) : ScalarPlan(problem, analysis, 1) {}

  std::string describe_time() const override;
  bool may_stop_early() const override { return true; }
  Findings preview() const override;
  void require_same_problem(const EarlierRun& earlier, const InputChecksums& inputs) const override;
  bool accepts_steady_state(const std::string& /*earlier_case_text*/) const override { return true; }

  /// Throws a SharedError for bad input if the case has no steady state.
  std::unique_ptr<Model> make_model(Subdomain& subdomain) const override;
};

}  // namespace halocline
