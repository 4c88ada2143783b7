#pragma once

#include "solver/transport/equation.hpp"
#include "solver/transport/schemes/time_scheme.hpp"

namespace halocline {

/// The transport of one scalar, u: d(c u)/dt + div(c v u) = div(k grad u) + q - decay c u.
class TransportProblem final : public Problem {
 public:
  explicit TransportProblem(Case setup);
  TransportProblem(const TransportProblem&) = delete;
  TransportProblem& operator=(const TransportProblem&) = delete;

  const Case& settings() const override { return setup_; }
  const TimeScheme& scheme() const { return *scheme_; }
  const Equation& equation() const { return equation_; }

  /// That of the scheme, as far as the case allows it.
  StagePattern pattern() const;

  /// For rounds of `depth` stages.
  RoundSize round_of(int depth) const;

  std::vector<FieldDescription> fields() const override {
    return {{.name = "u", .has_voids = setup_.physics.has_voids()}};
  }
  std::vector<std::string> history_columns() const override;
  std::vector<std::string> keys_of_files() const override;
  std::optional<Index> step_renewal_period() const override;
  LeastBlock least_block() const override;
  double device_bytes(const HaloLayout& layout, int rank) const override;
  RoundSize round_size(const HaloLayout& layout) const override;
  std::unique_ptr<Plan> plan() const override;
  std::unique_ptr<Plan> plan_in_parallel(const Communicator& communicator, const Box& owned) const override;
  std::vector<std::string> weak_scaling_overrides() const override;
  std::unique_ptr<Trial> make_trial(Subdomain& subdomain) const override;

 private:
  Case setup_;
  std::unique_ptr<TimeScheme> scheme_;
  Equation equation_;
};

}  // namespace halocline
