#pragma once

#include "solver/transport/schemes/long_steps.hpp"

namespace halocline {

/// Long steps of the fixed dt that the case gives.
class GivenSteps final : public LongStepScheme {
 public:
  using LongStepScheme::LongStepScheme;

  std::string describe(const Plan& plan, const MediumStatistics& medium) const override;
  SchemeResult advance(const SchemeParts& parts, const Clock& from, const Schedule& schedule,
                       Index most_steps) const override;

 private:
  double increment(const Plan& plan, const MediumStatistics& medium, const Range& /*range*/) const override {
    return method().increment(plan.schedule().dt(), medium);
  }
};

}  // namespace halocline
