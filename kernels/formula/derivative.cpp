#include <algorithm>
#include <array>
#include <map>
#include <numbers>

#include "kernels/formula/value.hpp"

namespace halocline::formula {
namespace {

/// The slope of a function of one argument. `value` is the function's own.
Value slope_of_unary(const Value& value) {
  const Value& x = value[0];
  const auto of_x = [&](Operation function) { return Value::of(function, {x}); };
  switch (value->operation) {
    case Operation::negate:
      return -1;
    case Operation::abs:
      return Value::of(Operation::copysign, {1, x});
    case Operation::sqrt:
      return 0.5 / value;
    case Operation::exp:
      return value;
    case Operation::log:
      return 1 / x;
    case Operation::log10:
      return std::numbers::log10e / x;
    case Operation::sinh:
      return of_x(Operation::cosh);
    case Operation::cosh:
      return of_x(Operation::sinh);
    case Operation::tanh:
      return 1 - value * value;
    case Operation::sin:
      return of_x(Operation::cos);
    case Operation::cos:
      return -of_x(Operation::sin);
    case Operation::tan:
      return 1 + value * value;
    case Operation::atan:
      return 1 / (1 + x * x);
    case Operation::asin:
      return 1 / sqrt(1 - x * x);
    case Operation::acos:
      return -1 / sqrt(1 - x * x);
    case Operation::erf:
      return 2 * std::numbers::inv_sqrtpi * Value::of(Operation::exp, {-x * x});
    case Operation::erfc:
      return -2 * std::numbers::inv_sqrtpi * Value::of(Operation::exp, {-x * x});
    case Operation::piecewise:
      return look_up(std::make_shared<const Piecewise>(value->table->derivative()), x);
    default:
      return 0;
  }
}

/// `of` holds the derivatives of the arguments.
Value chain_rule(const Value& value, const std::vector<Value>& of) {
  if (of.size() == 1) return slope_of_unary(value) * of[0];
  const Value& a = value[0];
  const Value& b = value[1];
  switch (value->operation) {
    case Operation::add:
      return of[0] + of[1];
    case Operation::subtract:
      return of[0] - of[1];
    case Operation::multiply:
      return of[0] * b + a * of[1];
    case Operation::fma:
      return of[0] * b + a * of[1] + of[2];
    case Operation::divide:
      return (of[0] - value * of[1]) / b;
    case Operation::copysign:
      return Value::of(Operation::copysign, {1, a * b}) * of[0];
    case Operation::min:
      return select(less(a, b), of[0], of[1]);
    case Operation::max:
      return select(less(b, a), of[0], of[1]);
    case Operation::select:
      return select(a, of[1], of[2]);
    case Operation::mod:
      return of[0] - Value::of(Operation::floor, {a / b}) * of[1];
    case Operation::atan2:
      return (b * of[0] - a * of[1]) / (a * a + b * b);
    case Operation::hypot:
      return (a * of[0] + b * of[1]) / value;
    case Operation::power:
      return b * Value::of(Operation::power, {a, b - 1}) * of[0] +
             value * Value::of(Operation::log, {a}) * of[1];
    default:
      return 0;
  }
}

/// Whether the chain rule may give a slope that is not finite, from arguments whose slopes are finite.
bool may_be_singular(const Value& value, const std::vector<Value>& of) {
  using enum Operation;
  constexpr std::array singular{sqrt, exp, log, log10, sinh, cosh, asin, acos, atan2, hypot, power};
  if (value->operation == divide) return of[1].literal() != 0;
  return std::ranges::count(singular, value->operation) > 0;
}

/// A slope that is not finite would spread to the whole formula, and hide those of its other terms.
Value finite_slope(const Value& value, const std::vector<Value>& of) {
  const Value slope = chain_rule(value, of);
  return may_be_singular(value, of) ? select(is_finite(slope), slope, 0) : slope;
}

class Differentiator {
 public:
  explicit Differentiator(const Value& variable) : known_{{variable->identity, 1}} {}

  Value operator()(const Value& value) {
    if (const auto found = known_.find(value->identity); found != known_.end()) return found->second;
    if (!is_function(value->operation) && value->operation != Operation::piecewise) return 0;
    std::vector<Value> of_arguments;
    for (const Value& argument : value->arguments) of_arguments.push_back((*this)(argument));
    const bool is_constant =
        std::ranges::all_of(of_arguments, [](const Value& one) { return one.literal() == 0; });
    return known_[value->identity] = is_constant ? Value(0) : finite_slope(value, of_arguments);
  }

 private:
  std::map<Value::Identity, Value> known_;
};

}  // namespace

Value derivative(const Value& value, const Value& variable) { return Differentiator(variable)(value); }

}  // namespace halocline::formula
