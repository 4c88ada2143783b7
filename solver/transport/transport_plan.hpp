#pragma once

#include "solver/transport/case_analysis.hpp"
#include "solver/transport/transport_problem.hpp"

namespace halocline {

class TransportPlan final : public Plan {
 public:
  /// Throws InputError if dt is unstable or the run too long.
  TransportPlan(const TransportProblem& problem, CaseAnalysis analysis);

  const TransportProblem& transport() const { return transport_; }
  const Materials& materials() const { return *analysis_.materials; }
  const MediumStatistics& medium() const { return analysis_.medium; }

  std::string scheme_name() const override { return std::string(transport_.scheme().name()); }
  std::string describe_time() const override { return transport_.scheme().describe(*this, medium()); }
  bool may_stop_early() const override { return setup().until_steady.has_value(); }
  std::vector<std::string> overrides_for_same_steps() const override;
  Findings preview() const override;
  std::vector<std::string> warnings(const StateStatistics& initial) const override {
    return warnings_for(initial.front());
  }
  std::vector<std::uint64_t> file_checksums() const override;
  void require_same_problem(const EarlierRun& earlier, const InputChecksums& inputs) const override;
  bool accepts_steady_state(const std::string& earlier_case_text) const override;
  std::unique_ptr<Model> make_model(Subdomain& subdomain) const override;

 private:
  const Case& setup() const { return transport_.settings(); }
  Case parse_earlier_case(const std::string& text) const;
  std::string describe_limit() const;
  std::vector<std::string> warnings_for(const std::optional<FieldStatistics>& initial) const;

  const TransportProblem& transport_;
  CaseAnalysis analysis_;
};

}  // namespace halocline
