#include "solver/transport/schemes/long_steps.hpp"

namespace halocline {

StageAt LongStepScheme::trial_stages(double dt) const {
  // Any keep other than 0 makes a stage read its increment, as those of rkl2 do.
  const double keep = is_implicit() ? 0 : 0.5;
  return [dt, keep](Index) { return Stage{.keep = keep, .gain = dt / 2}; };
}

void copy_field(const SchemeParts& parts, const FieldView& from, const FieldView& to) {
  parts.subdomain.backend().fields().copy_box({from, to, parts.subdomain.owned()});
}

double magnitude_of(const SchemeParts& parts, const FieldView& field) {
  const FieldStatistics statistics = parts.subdomain.statistics(field);
  return statistics.finite() ? statistics.magnitude() : std::numeric_limits<double>::infinity();
}

}  // namespace halocline
