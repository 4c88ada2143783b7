#include "core/expression/operations.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "core/hashing.hpp"

namespace halocline {
namespace {

template <class Function>
constexpr Operation unary(std::string_view name, Function /*function*/) {
  return {name, 1, [](const Operands& operands, double* results, Index count) {
            for (Index i = 0; i < count; ++i) results[i] = Function{}(operands[0].values[i]);
          }};
}

template <class Function>
constexpr Operation binary(std::string_view name, Function /*function*/) {
  return {name, 2, [](const Operands& operands, double* results, Index count) {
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
          }};
}

void choose(const Operands& operands, double* results, Index count) {
  for (Index i = 0; i < count; ++i) {
    const double condition = operands[0][i];
    const double chosen = condition != 0 ? operands[1][i] : operands[2][i];
    results[i] = std::isnan(condition) ? condition : chosen;
  }
}

double truth(bool condition) { return condition ? 1 : 0; }

/// The remainder with the sign of the divisor, so that it is periodic across zero.
double floored_remainder(double dividend, double divisor) {
  const double remainder = std::fmod(dividend, divisor);
  return remainder != 0 && (remainder < 0) != (divisor < 0) ? remainder + divisor : remainder;
}

constexpr std::array functions{
    unary("sin", [](double a) { return std::sin(a); }),
    unary("cos", [](double a) { return std::cos(a); }),
    unary("tan", [](double a) { return std::tan(a); }),
    unary("asin", [](double a) { return std::asin(a); }),
    unary("acos", [](double a) { return std::acos(a); }),
    unary("atan", [](double a) { return std::atan(a); }),
    unary("sinh", [](double a) { return std::sinh(a); }),
    unary("cosh", [](double a) { return std::cosh(a); }),
    unary("tanh", [](double a) { return std::tanh(a); }),
    unary("exp", [](double a) { return std::exp(a); }),
    unary("log", [](double a) { return std::log(a); }),
    unary("log10", [](double a) { return std::log10(a); }),
    unary("sqrt", [](double a) { return std::sqrt(a); }),
    unary("abs", [](double a) { return std::abs(a); }),
    unary("floor", [](double a) { return std::floor(a); }),
    unary("erf", [](double a) { return std::erf(a); }),
    unary("erfc", [](double a) { return std::erfc(a); }),
    binary("atan2", [](double a, double b) { return std::atan2(a, b); }),
    binary("hypot", [](double a, double b) { return std::hypot(a, b); }),
    binary("mod", [](double a, double b) { return floored_remainder(a, b); }),
    // Unlike fmin and fmax, these pass a NaN on, so that it is reported.
    binary("min", [](double a, double b) { return a < b || std::isnan(a) ? a : b; }),
    binary("max", [](double a, double b) { return a > b || std::isnan(a) ? a : b; }),
    Operation{"if", 3, choose},
};

constexpr std::array operators{
    unary("negate", [](double a) { return -a; }),
    unary("square", [](double a) { return a * a; }),
    unary("not", [](double a) { return truth(a == 0); }),
    binary("+", [](double a, double b) { return a + b; }),
    binary("-", [](double a, double b) { return a - b; }),
    binary("*", [](double a, double b) { return a * b; }),
    binary("/", [](double a, double b) { return a / b; }),
    binary("^", [](double a, double b) { return std::pow(a, b); }),
    binary("<", [](double a, double b) { return truth(a < b); }),
    binary("<=", [](double a, double b) { return truth(a <= b); }),
    binary(">", [](double a, double b) { return truth(a > b); }),
    binary(">=", [](double a, double b) { return truth(a >= b); }),
    binary("==", [](double a, double b) { return truth(a == b); }),
    binary("!=", [](double a, double b) { return truth(a != b); }),
    binary("and", [](double a, double b) { return truth(a != 0 && b != 0); }),
    binary("or", [](double a, double b) { return truth(a != 0 || b != 0); }),
    binary("random",
           [](double seed, double index) { return uniform_random(seed, static_cast<Index>(index)); }),
};

}  // namespace

std::span<const Operation> named_functions() { return functions; }

const Operation& operator_named(std::string_view symbol) {
  const auto* found = std::ranges::find(operators, symbol, &Operation::name);
  if (found == operators.end()) throw std::logic_error("no operator " + std::string(symbol));
  return *found;
}

}  // namespace halocline
