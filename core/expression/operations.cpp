#include "core/expression/operations.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "core/exact_math.hpp"
#include "core/split_mix.hpp"

namespace halocline {
namespace {

template <auto Rule, class Function>
constexpr Operation unary(std::string_view name, Function /*function*/) {
  return {name, 1,
          [](const Operands& operands, double* results, Index count) {
            for (Index i = 0; i < count; ++i) results[i] = Function{}(operands[0].values[i]);
          },
          [](const Bounds& a, const Bounds&, const Bounds&) { return Rule(a); }};
}

template <auto Rule, class Function>
constexpr Operation binary(std::string_view name, Function /*function*/) {
  return {name, 2,
          [](const Operands& operands, double* results, Index count) {
            const Operand left = operands[0];
            const Operand right = operands[1];
            const auto apply = [&](auto left_at, auto right_at) {
              for (Index i = 0; i < count; ++i) results[i] = Function{}(left_at(i), right_at(i));
            };
            // Separate loops, so that each vectorises.
            const auto each = [](Operand operand) {
              return [operand](Index i) { return operand.values[i]; };
            };
            const auto once = [](Operand operand) { return [value = operand[0]](Index) { return value; }; };
            if (left.uniform) return apply(once(left), each(right));
            if (right.uniform) return apply(each(left), once(right));
            return apply(each(left), each(right));
          },
          [](const Bounds& a, const Bounds& b, const Bounds&) { return Rule(a, b); }};
}

void choose(const Operands& operands, double* results, Index count) {
  for (Index i = 0; i < count; ++i) {
    const double condition = operands[0][i];
    const double chosen = condition != 0 ? operands[1][i] : operands[2][i];
    results[i] = std::isnan(condition) ? condition : chosen;
  }
}

double truth(bool condition) { return condition ? 1 : 0; }

constexpr std::array functions{
    unary<bounds::sin>("sin", [](double a) { return std::sin(a); }),
    unary<bounds::cos>("cos", [](double a) { return std::cos(a); }),
    unary<bounds::tan>("tan", [](double a) { return std::tan(a); }),
    unary<bounds::asin>("asin", [](double a) { return std::asin(a); }),
    unary<bounds::acos>("acos", [](double a) { return std::acos(a); }),
    unary<bounds::atan>("atan", [](double a) { return std::atan(a); }),
    unary<bounds::sinh>("sinh", [](double a) { return std::sinh(a); }),
    unary<bounds::cosh>("cosh", [](double a) { return std::cosh(a); }),
    unary<bounds::tanh>("tanh", [](double a) { return std::tanh(a); }),
    unary<bounds::exp>("exp", [](double a) { return std::exp(a); }),
    unary<bounds::log>("log", [](double a) { return std::log(a); }),
    unary<bounds::log10>("log10", [](double a) { return std::log10(a); }),
    unary<bounds::sqrt>("sqrt", [](double a) { return std::sqrt(a); }),
    unary<bounds::abs>("abs", [](double a) { return std::abs(a); }),
    unary<bounds::floor>("floor", [](double a) { return std::floor(a); }),
    unary<bounds::erf>("erf", [](double a) { return std::erf(a); }),
    unary<bounds::erfc>("erfc", [](double a) { return std::erfc(a); }),
    binary<bounds::atan2>("atan2", [](double a, double b) { return std::atan2(a, b); }),
    binary<bounds::hypot>("hypot", [](double a, double b) { return std::hypot(a, b); }),
    binary<bounds::mod>("mod", [](double a, double b) { return math::mod(a, b); }),
    binary<bounds::min>("min", [](double a, double b) { return math::min(a, b); }),
    binary<bounds::max>("max", [](double a, double b) { return math::max(a, b); }),
    Operation{"if", 3, choose, bounds::choose},
};

constexpr std::array operators{
    unary<bounds::negate>("negate", [](double a) { return -a; }),
    unary<bounds::square>("square", [](double a) { return a * a; }),
    unary<bounds::negation>("not", [](double a) { return truth(a == 0); }),
    binary<bounds::add>("+", [](double a, double b) { return a + b; }),
    binary<bounds::subtract>("-", [](double a, double b) { return a - b; }),
    binary<bounds::multiply>("*", [](double a, double b) { return a * b; }),
    binary<bounds::divide>("/", [](double a, double b) { return a / b; }),
    binary<bounds::power>("^", [](double a, double b) { return std::pow(a, b); }),
    binary<bounds::less>("<", [](double a, double b) { return truth(a < b); }),
    binary<bounds::at_most>("<=", [](double a, double b) { return truth(a <= b); }),
    binary<bounds::greater>(">", [](double a, double b) { return truth(a > b); }),
    binary<bounds::at_least>(">=", [](double a, double b) { return truth(a >= b); }),
    binary<bounds::equal>("==", [](double a, double b) { return truth(a == b); }),
    binary<bounds::unequal>("!=", [](double a, double b) { return truth(a != b); }),
    binary<bounds::both>("and", [](double a, double b) { return truth(a != 0 && b != 0); }),
    binary<bounds::either>("or", [](double a, double b) { return truth(a != 0 || b != 0); }),
    binary<bounds::random>(
        "random", [](double seed, double index) { return uniform_random(seed, static_cast<Index>(index)); }),
};

}  // namespace

std::span<const Operation> named_functions() { return functions; }

const Operation& operator_named(std::string_view symbol) {
  for (const std::span<const Operation> list : {std::span<const Operation>(operators), named_functions()}) {
    if (const auto found = std::ranges::find(list, symbol, &Operation::name); found != list.end())
      return *found;
  }
  throw std::logic_error("no operator " + std::string(symbol));
}

}  // namespace halocline
