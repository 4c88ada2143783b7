#pragma once

#include "core/case.hpp"
#include "core/expression/bounds_evaluator.hpp"

namespace halocline {

/// Looks, by interval arithmetic, at how the sources, the decay and the walls' data depend on the fields. A
/// step could otherwise carry a field across a peak, a switch or a pole that neither of its ends shows.
class ReactionFeatures {
 public:
  /// The case must outlive it.
  explicit ReactionFeatures(const Case& setup);

  /// For each field, the most that a step may change it while the fields stay within these ranges. It is
  /// infinite where all terms are polynomials, or nearly straight.
  std::vector<double> longest_changes(const std::vector<Range>& ranges);

  /// Whether a divisor may be zero within the wider ranges, but not within the others.
  bool reaches_pole(const std::vector<Range>& ranges, const std::vector<Range>& wider);

 private:
  struct Term {
    const Expression* expression;
    int field;
  };

  void watch(const Expression& expression);
  double narrowest_feature(const Term& term, const std::vector<Range>& ranges);
  Bounds bounds_of(const Expression& expression, const std::vector<Range>& ranges,
                   std::optional<int> moving = {});

  const Case& setup_;
  Region region_;
  std::vector<Term> terms_;
  std::vector<Expression> divisors_;
  BoundsEvaluator bounds_;
};

}  // namespace halocline
