#pragma once

#include <map>

#include "physics/equations/lowering.hpp"

namespace halocline {

/// The integral of an expression over one field, from 0. If the expression has no integral from there, it
/// starts as if it had its value at `typical` all the way from 0 to that.
///
/// A polynomial takes a Gauss rule that is exact. Any other function of the field alone takes a table of
/// polynomials, which is right to about 1e-12 and follows all its switches and peaks. Sums of those, and
/// their products with functions of position, are as good. The rest takes Gauss rules, and is NaN where two
/// disagree.
class Antiderivative {
 public:
  /// The expression must outlive it, and depend on no other field and not on t.
  Antiderivative(const Expression& expression, int field, double typical);

  /// The site's own fields are not used.
  Value operator()(const ExpressionSite& site, const Value& end) const {
    return of_node(expression_.nodes().size() - 1, site, end);
  }

 private:
  const Expression::Node& node(std::size_t index) const { return expression_.nodes()[index]; }
  bool has_field(std::size_t index) const { return node(index).inputs.contains(field_); }
  std::optional<int> degree_of(std::size_t index) const;
  Value of_node(std::size_t index, const ExpressionSite& site, const Value& end) const;
  Value integrand(std::size_t index, ExpressionSite site, const Value& argument) const;
  Value by_gauss(std::size_t index, const ExpressionSite& site, GaussRule rule, const Value& start,
                 const Value& end) const;
  Value by_checked_rules(std::size_t index, const ExpressionSite& site, const Value& end) const;

  const Expression& expression_;
  Variable field_;
  double typical_;
  mutable std::map<std::size_t, std::shared_ptr<const formula::Piecewise>> tables_;  ///< By node.
};

}  // namespace halocline
