#include "physics/equations/lowering.hpp"

#include <map>

#include "core/expression/linear_table.hpp"

namespace halocline {
namespace {

using Function = formula::Operation;

/// A piece starts from the end at which the table is nearer to zero, so that rounding cannot change its sign.
std::shared_ptr<const formula::Piecewise> piecewise_of(const DataFunction& function) {
  const std::vector<TableRow>& rows = dynamic_cast<const LinearTable&>(function).rows();
  std::vector<formula::Piecewise::Piece> pieces{{rows.front().argument, 0, {rows.front().value, 0}}};
  for (std::size_t row = 1; row < rows.size(); ++row) {
    const TableRow& left = rows[row - 1];
    const TableRow& right = rows[row];
    const TableRow& origin = std::abs(left.value) <= std::abs(right.value) ? left : right;
    if (right.argument > left.argument)
      pieces.push_back({left.argument,
                        origin.argument,
                        {origin.value, (right.value - left.value) / (right.argument - left.argument)}});
  }
  pieces.push_back({rows.back().argument, 0, {rows.back().value, 0}});
  return std::make_shared<const formula::Piecewise>(pieces);
}

/// Small whole exponents become products, which are many times quicker.
Value power_of(const Value& base, const Value& exponent, std::optional<double> fixed) {
  const std::map<double, Value> products{
      {1, base}, {2, base * base}, {3, base * base * base}, {4, base * base * (base * base)}};
  if (fixed == 0.5) return sqrt(base);
  if (const auto found = products.find(std::abs(fixed.value_or(0)));
      found != products.end() && !std::isnan(fixed.value()))
    return fixed > 0 ? found->second : 1 / found->second;
  return Value::of(Function::power, {base, exponent});
}

/// A product with the inverse of a constant is many times quicker. The inverse has two parts, so that a
/// quotient such as 49 / 49 stays exact. They have the same sign, so that an infinite one stays infinite.
Value quotient_of(const Value& dividend, const Value& divisor, std::optional<double> fixed) {
  if (!fixed || !(std::abs(*fixed) > 1e-100 && std::abs(*fixed) < 1e100)) return dividend / divisor;
  double high = 1 / *fixed;
  if (std::fma(-high, *fixed, 1) <= 0) high = std::nextafter(high, 0.0);
  const double low = std::fma(-high, *fixed, 1) / *fixed;
  return fma(dividend, formula::constant(high), dividend * formula::constant(low));
}

Function function_named(std::string_view name) {
#define HALOCLINE_ENTRY(function, cost) {#function, Function::function},
  static const std::map<std::string_view, Function> functions{
      HALOCLINE_FOR_EACH_FUNCTION(HALOCLINE_ENTRY){"+", Function::add},
      {"-", Function::subtract},
      {"*", Function::multiply},
      {"/", Function::divide}};
#undef HALOCLINE_ENTRY
  return functions.at(name);
}

bool is_condition(const Expression::Node& node) {
  return is_one_of(node, {"<", "<=", ">", ">=", "==", "!=", "not", "and", "or"});
}

Value truth_of(const Value& value) { return select(value, 1, 0); }

}  // namespace

bool is_one_of(const Expression::Node& node, std::initializer_list<std::string_view> names) {
  return node.operation != nullptr && std::ranges::count(names, node.operation->name) > 0;
}

Value Lowering::of_node(std::size_t index, const Value& time) const {
  const Expression::Node& own = node(index);
  if (own.inputs.empty())
    return index == 0 && own.constant == 0 && expression_.constant() ? 0 : formula::constant(own.constant);
  if (!own.inputs.may_change() && !(varies_along_all_axes(own.inputs) && is_cheap(index)))
    return site_.sample(expression_.part(index));
  if (own.variable) return own.variable == Variable::t ? time : site_.field(field_of(*own.variable).value());
  if (own.function) return look_up(piecewise_of(*own.function), of_node(own.arguments[0], time));
  return of_operation(own, time);
}

Value Lowering::on_line(std::size_t index, const StepTime& step, GaussRule rule) const {
  const Expression::Node& own = node(index);
  if (!own.inputs.contains(Variable::t)) return of_node(index, step.middle);
  const auto is_steady = [&](int argument) {
    return !node(own.arguments[argument]).inputs.contains(Variable::t);
  };
  const auto line = [&](int argument) { return on_line(own.arguments[argument], step, rule); };
  if (own.inputs == Variables{Variable::t}) {
    rule = gauss_rule(most_roughness);
  } else if (is_one_of(own, {"negate"})) {
    return -line(0);
  } else if (is_one_of(own, {"+", "-"}) || (is_one_of(own, {"*", "/"}) && is_steady(1)) ||
             (is_one_of(own, {"*"}) && is_steady(0))) {
    return Value::of(function_named(own.operation->name), {line(0), line(1)});
  } else if (is_one_of(own, {"if"}) && is_steady(0)) {
    return of_condition(own, {line(0), line(1), line(2)});
  }
  // The sum is taken relative to the first point, so that constant data stay exact.
  const Value first = of_node(index, step.at(rule.front().offset));
  Value sum = first;
  for (const GaussPoint& point : rule.subspan(1))
    sum = fma(fma(step.offset, point.slope_weight, point.weight),
              of_node(index, step.at(point.offset)) - first, sum);
  return sum;
}

Value Lowering::of_operation(const Expression::Node& own, const Value& time) const {
  const std::string_view name = own.operation->name;
  std::vector<Value> arguments(own.arity());
  for (int i = 0; i < own.arity(); ++i) arguments[i] = of_node(own.arguments[i], time);
  if (name == "square") return arguments[0] * arguments[0];
  if (name == "if" || is_condition(own)) return of_condition(own, arguments);
  if (name != "^" && name != "/") return Value::of(function_named(name), arguments);
  const Expression::Node& second = node(own.arguments[1]);
  const std::optional fixed = second.inputs.empty() ? std::optional(second.constant) : std::nullopt;
  return (name == "^" ? power_of : quotient_of)(arguments[0], arguments[1], fixed);
}

/// `and`, `or` and `if` need their later arguments only where the first leaves the result open.
Value Lowering::of_condition(const Expression::Node& own, const std::vector<Value>& arguments) const {
  const auto unless_nan = [&](int argument, const Value& result) {
    return may_be_nan(own.arguments[argument])
               ? select(is_number(arguments[argument]), result, arguments[argument])
               : result;
  };
  const std::string_view name = own.operation->name;
  const Value& first = arguments.front();
  const Value& last = arguments.back();
  if (name == "if") return unless_nan(0, select(first, arguments[1], last));
  if (name == "not") return unless_nan(0, equal(first, 0));
  if (name == "and") return unless_nan(0, select(first, unless_nan(1, truth_of(last)), 0));
  if (name == "or") return unless_nan(0, select(first, 1, unless_nan(1, truth_of(last))));
  const std::map<std::string_view, Value> comparisons{
      {"<", less(first, last)},     {">", less(last, first)},   {"<=", at_most(first, last)},
      {">=", at_most(last, first)}, {"==", equal(first, last)}, {"!=", equal(equal(first, last), 0)}};
  return unless_nan(0, unless_nan(1, comparisons.at(name)));
}

/// Whether it is sums and products of arrays that leave out an axis. Those cost less than a whole array does.
bool Lowering::is_cheap(std::size_t index) const {
  const Expression::Node& own = node(index);
  if (!varies_along_all_axes(own.inputs)) return true;
  return is_one_of(own, {"+", "-", "*", "square", "negate"}) &&
         std::ranges::all_of(std::span(own.arguments).first(own.arity()),
                             [&](std::size_t one) { return is_cheap(one); });
}

bool Lowering::varies_along_all_axes(const Variables& inputs) const {
  return site_.dimensions > 1 && std::ranges::count_if(std::array{0, 1, 2}, [&](int axis) {
                                   return inputs.differs_along(axis);
                                 }) >= site_.dimensions;
}

bool Lowering::may_be_nan(std::size_t index) const {
  const Expression::Node& own = node(index);
  return std::isnan(own.constant) ||
         is_one_of(own, {"/", "^", "sqrt", "log", "log10", "asin", "acos", "mod", "sin", "cos", "tan"}) ||
         std::ranges::any_of(std::span(own.arguments).first(own.arity()),
                             [&](std::size_t one) { return may_be_nan(one); });
}

}  // namespace halocline
