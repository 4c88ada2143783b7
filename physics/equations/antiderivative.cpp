#include "physics/equations/antiderivative.hpp"

#include "physics/equations/integral_table.hpp"

namespace halocline {

Antiderivative::Antiderivative(const Expression& expression, int field, double typical)
    : expression_(expression), field_(variable_of_field(field)), typical_(typical) {}

/// Empty unless it is a polynomial in the field.
std::optional<int> Antiderivative::degree_of(std::size_t index) const {
  constexpr int greatest = 15;
  const Expression::Node& own = node(index);
  if (!has_field(index) || own.variable) return has_field(index) ? 1 : 0;
  std::array<int, 3> of{};
  for (int i = 0; i < own.arity(); ++i) {
    const std::optional<int> degree = degree_of(own.arguments[i]);
    if (!degree) return {};
    of.at(i) = *degree;
  }
  const Expression::Node& second = node(own.arguments[1]);
  const bool is_whole_power =
      second.inputs.empty() && second.constant >= 0 && second.constant == std::floor(second.constant);
  double degree = greatest + 1;
  if (is_one_of(own, {"+", "-", "negate"}) || (is_one_of(own, {"/"}) && of[1] == 0) ||
      (is_one_of(own, {"if"}) && of[0] == 0))
    degree = std::ranges::max(of);
  if (is_one_of(own, {"*"})) degree = of[0] + of[1];
  if (is_one_of(own, {"square"})) degree = 2 * of[0];
  if (is_one_of(own, {"^"}) && is_whole_power) degree = std::max(second.constant, 1.0) * of[0];
  return degree <= greatest ? std::optional(static_cast<int>(degree)) : std::nullopt;
}

Value Antiderivative::of_node(std::size_t index, const ExpressionSite& site, const Value& end) const {
  const Expression::Node& own = node(index);
  if (const std::optional<int> degree = degree_of(index))
    return by_gauss(index, site, gauss_rule(0, *degree / 2 + 1), 0, end);
  if (own.inputs == Variables{field_}) {
    auto& table = tables_[index];
    if (!table) {
      const Expression of_x =
          expression_.part(index).substituted([](Variable) { return Expression(Variable::x); });
      table = std::make_shared<const formula::Piecewise>(integral_table(of_x, typical_));
    }
    return look_up(table, end);
  }
  const auto [first, second, third] = own.arguments;
  const auto integral = [&](std::size_t argument) { return of_node(argument, site, end); };
  if (is_one_of(own, {"negate"})) return -integral(first);
  if (is_one_of(own, {"+"})) return integral(first) + integral(second);
  if (is_one_of(own, {"-"})) return integral(first) - integral(second);
  if (is_one_of(own, {"*"}) && !has_field(first)) return integrand(first, site, end) * integral(second);
  if (is_one_of(own, {"*"}) && !has_field(second)) return integral(first) * integrand(second, site, end);
  if (is_one_of(own, {"/"}) && !has_field(second)) return integral(first) / integrand(second, site, end);
  if (is_one_of(own, {"if"}) && !has_field(first))
    return select(integrand(first, site, end), integral(second), integral(third));
  return by_checked_rules(index, site, end);
}

Value Antiderivative::integrand(std::size_t index, ExpressionSite site, const Value& argument) const {
  site.field = [&](int /*field*/) { return argument; };
  return Lowering(expression_, site).of_node(index, 0);
}

Value Antiderivative::by_gauss(std::size_t index, const ExpressionSite& site, GaussRule rule,
                               const Value& start, const Value& end) const {
  Value mean;
  for (const GaussPoint& point : rule)
    mean = fma(point.weight, integrand(index, site, fma(0.5 + point.offset, end - start, start)), mean);
  return mean * (end - start);
}

Value Antiderivative::by_checked_rules(std::size_t index, const ExpressionSite& site,
                                       const Value& end) const {
  constexpr double agreement = 1e-6;  // The finer rule is then some 1e4 times better.
  const GaussRule rule = gauss_rule(most_roughness);
  const Value start = formula::constant(typical_);
  const auto in_halves = [&](const Value& from, const Value& to) {
    const Value middle = (from + to) * 0.5;
    return by_gauss(index, site, rule, from, middle) + by_gauss(index, site, rule, middle, to);
  };
  const Value fine = in_halves(start, end);
  const Value coarse = by_gauss(index, site, rule, start, end);
  const Value to_start = in_halves(0, start);
  const Value if_constant = integrand(index, site, start) * start;
  const Value exists = at_most(abs(to_start), most_integral_from_zero * abs(if_constant));
  const Value whole = select(exists, to_start, if_constant) + fine;
  return select(at_most(abs(fine - coarse), agreement * abs(fine)), whole, math::not_a_number());
}

}  // namespace halocline
