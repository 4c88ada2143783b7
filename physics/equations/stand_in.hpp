// The linear case that stands in for a field wherever its geometry, or only the size of its terms, is needed.
#pragma once

#include "core/case.hpp"

namespace halocline {

/// For each of Case::fields, a value that it has at the start. Without `initial` it is one that its walls
/// give.
std::vector<double> typical_values(const Case& setup);

/// With each field replaced by its typical value.
Expression at_typical_values(const Expression& expression, const std::vector<double>& typical);

/// If a given flow is the product of a function of t and a flow that is steady, that function.
std::optional<Expression> time_factor_of_flow(const Physics& physics);

/// A case with only this field, in which
///  - a conductivity or heat capacity that may change has its value at t = 0 and at the typical values,
///  - a source or decay that may change is zero,
///  - a flow lacks its time factor, or else is its mean over a few times,
///  - the walls have no radiation, and nothing that depends on the fields.
Case stand_in_for(const Case& setup, int field, const std::vector<double>& typical);

}  // namespace halocline
