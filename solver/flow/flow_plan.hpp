#pragma once

#include "solver/equations/equation_plan.hpp"
#include "solver/flow/flow_analysis.hpp"
#include "solver/flow/flow_problem.hpp"
#include "solver/flow/step_choice.hpp"
#include "solver/transport/transport_plan.hpp"

namespace halocline {

class FlowPlan final : public Plan {
 public:
  /// Throws InputError if dt is unstable or the run too long.
  FlowPlan(const FlowProblem& problem, const FlowAnalysis& analysis,
           const std::optional<CaseAnalysis>& of_medium, const std::shared_ptr<EquationPlan>& of_fields);

  const Case& setup() const { return setup_; }
  const StepChoice& step_choice() const { return step_choice_; }

  // The plan of what it carries is one of these two, and the other is null.
  const EquationPlan* equations() const { return equations_.get(); }
  const TransportPlan* scalar() const { return scalar_.get(); }

  /// Null if the case has none.
  const Materials* bodies() const { return bodies_in(setup_, of_medium_); }

  /// About one step, and about the whole run.
  double time_scale() const { return schedule().dt(); }
  double duration() const;

  bool warns_of_coarse_grid() const;
  bool warns_of_long_step() const { return first_courant_warning().has_value(); }

  std::string scheme_name() const override { return name_of(setup_.scheme); }
  std::vector<std::string> overrides_for_same_steps() const override;
  std::string describe_time() const override;
  bool may_stop_early() const override { return setup_.until_steady.has_value(); }
  Findings preview() const override;
  std::vector<std::string> warnings(const StateStatistics& initial) const override;
  std::vector<std::uint64_t> file_checksums() const override;
  void require_same_problem(const EarlierRun& earlier, const InputChecksums& inputs) const override;
  bool accepts_steady_state(const std::string& earlier_case_text) const override;
  std::unique_ptr<Model> make_model(Subdomain& subdomain) const override;

 private:
  FlowPlan(const FlowProblem& problem, FlowAnalysis analysis, const std::optional<CaseAnalysis>& of_medium,
           std::shared_ptr<EquationPlan> of_fields, const StepChoice& choice);

  /// Null if it carries nothing.
  Plan* carried() const { return scalar_ ? static_cast<Plan*>(scalar_.get()) : equations_.get(); }

  Warning first_courant_warning() const;
  std::vector<std::string> warnings_without_scalar() const;
  std::string describe_flow() const;
  std::optional<std::string> hint() const;
  std::optional<std::string> hint_for_creeping_flow() const;
  std::vector<std::string> with_own_warnings(std::vector<std::string> of_scalar) const;

  const Case& setup_;
  FlowAnalysis analysis_;
  std::optional<CaseAnalysis> of_medium_;
  StepChoice step_choice_;
  std::unique_ptr<TransportPlan> scalar_;
  std::shared_ptr<EquationPlan> equations_;
};

}  // namespace halocline
