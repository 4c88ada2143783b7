#pragma once

#include "core/expression/expression.hpp"
#include "kernels/formula/piecewise.hpp"

namespace halocline {

/// The Antiderivative of a function of x. It reaches from `typical` in both directions as far as the function
/// is finite, but to at most 1e12 times that size and over some thousand of its swings. It is NaN beyond.
formula::Piecewise integral_table(const Expression& function, double typical);

}  // namespace halocline
