#pragma once

#include "core/expression/expression.hpp"
#include "kernels/formula/piecewise.hpp"

namespace halocline {

/// An integral from 0 that is this many times larger than the function's typical value suggests would leave
/// too few digits for its changes. It then counts as not existing.
inline constexpr double most_integral_from_zero = 1e4;

/// The Antiderivative of a function of x. It reaches from `typical` in both directions as far as the function
/// is finite, but to at most 1e12 times that size and over some thousand of its swings. It is NaN beyond.
formula::Piecewise integral_table(const Expression& function, double typical);

}  // namespace halocline
