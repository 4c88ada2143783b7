#pragma once

#include "solver/fields/error_norms.hpp"
#include "solver/run/plan.hpp"
#include "solver/transport/scalar_problem.hpp"

namespace halocline {

/// What the plans of a ScalarProblem have in common.
class ScalarPlan : public Plan {
 public:
  const Case& setup() const { return setup_; }
  const Materials& materials() const { return *analysis_.materials; }
  const FlowDiversion* diversion() const { return analysis_.flow.diversion.get(); }
  const MediumStatistics& medium() const { return analysis_.medium; }

  std::string scheme_name() const final { return name_of(setup_.scheme); }
  Findings preview() const override;
  std::vector<std::string> warnings(const StateStatistics& initial) const final {
    return warnings_for(initial.front());
  }
  std::vector<std::uint64_t> file_checksums() const final { return analysis_.file_checksums(); }

 protected:
  ScalarPlan(const ScalarProblem& problem, CaseAnalysis analysis, double dt,
             std::string_view remedy = usual_remedy)
      : Plan(problem, dt, remedy), setup_(problem.settings()), analysis_(std::move(analysis)) {}

  /// The earlier run's case. Throws InputError unless it has the same grid, physics and scheme.
  Case same_case_as(const EarlierRun& earlier, const InputChecksums& inputs) const;

 private:
  /// `initial` is empty if the initial field was too large to evaluate in full.
  virtual std::vector<std::string> scheme_warnings(const std::optional<FieldStatistics>& /*initial*/) const {
    return {};
  }
  std::vector<std::string> warnings_for(const std::optional<FieldStatistics>& initial) const;

  const Case& setup_;
  CaseAnalysis analysis_;
};

/// Adds the errors against the exact solution to the console and the summary. One of `fields` has its name
/// there.
void report_errors(const ErrorNorms& errors, Findings& findings, const std::optional<std::string>& name = {});

}  // namespace halocline
