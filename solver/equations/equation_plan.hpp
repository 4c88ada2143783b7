#pragma once

#include "solver/equations/equation_problem.hpp"
#include "solver/run/plan.hpp"
#include "solver/transport/case_analysis.hpp"

namespace halocline {

/// Its step and its warnings come from the fields' stand-ins. An automatic step is only an estimate here, and
/// the model finds the true one.
class EquationPlan final : public Plan {
 public:
  /// With an analysis of each field's stand-in. Throws InputError if the run is too long.
  EquationPlan(const EquationProblem& problem, std::vector<CaseAnalysis> analyses);

  const EquationProblem& equations() const { return problem_; }
  const Case& setup() const { return problem_.settings(); }
  const std::vector<CaseAnalysis>& analyses() const { return analyses_; }

  /// One over the longest explicit step of any stand-in.
  double euler_rate() const;

  /// As `require_same_problem`, for the fields alone.
  void require_same_fields(const Case& before, const InputChecksums& inputs,
                           const InputChecksums& inputs_before) const;

  bool data_change() const;

  std::string scheme_name() const override { return name_of(setup().scheme); }
  std::string describe_time() const override;
  bool may_stop_early() const override { return setup().until_steady || !problem_.has_time(); }
  Findings preview() const override;
  std::vector<std::string> warnings(const StateStatistics& initial) const override;
  std::vector<std::uint64_t> file_checksums() const override;
  void require_same_problem(const EarlierRun& earlier, const InputChecksums& inputs) const override;
  bool accepts_steady_state(const std::string& earlier_case_text) const override;
  std::unique_ptr<Model> make_model(Subdomain& subdomain) const override;

 private:
  std::vector<std::string> warnings_of_field(int field, const std::optional<FieldStatistics>& initial) const;

  const EquationProblem& problem_;
  std::vector<CaseAnalysis> analyses_;
};

}  // namespace halocline
