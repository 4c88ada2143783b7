// The kernels' own functions, against the C library's in extended precision.
#include <gtest/gtest.h>

#include <random>

#include "kernels/formula/instruction.hpp"
#include "kernels/formula/root_search.hpp"

namespace halocline::test {
namespace {

constexpr double huge = std::numeric_limits<double>::max();

/// It is infinite if only one of the two is not finite.
double error_in_ulps(double value, long double exact) {
  const auto rounded = static_cast<double>(exact);
  if (!std::isfinite(rounded) || !std::isfinite(value))
    return value == rounded || (std::isnan(value) && std::isnan(rounded)) ? 0 : math::infinity();
  const int exponent = rounded == 0 ? -1074 : std::max(std::ilogb(exact) - 52, -1074);
  return static_cast<double>(std::abs(value - exact) / std::ldexp(1.0L, exponent));
}

/// Of all sizes up to a limit, and many where the functions curve, overflow or change their method.
std::vector<double> arguments_up_to(double limit, int count, int seed) {
  std::mt19937_64 random(seed);
  const auto between = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  std::vector<double> all{0, 0x1p-1074, 0x1p-1022, 0.5, 1, 2, 709.78, 745.1, limit};
  for (int i = 0; i < count; ++i) {
    all.insert(all.end(),
               {between(0, 1.1), between(0, 30), between(700, 750), 1 + std::exp2(between(-53, -1)),
                1 - std::exp2(between(-53, -1)), std::exp2(between(-1074, std::log2(limit) - 1e-9)),
                std::floor(std::exp2(between(0, 38))) * std::numbers::pi / 2});
  }
  for (std::size_t i = all.size(); i-- > 0;) all.push_back(-all[i]);
  if (limit == huge) all.insert(all.end(), {math::infinity(), -math::infinity()});
  std::ranges::shuffle(all, random);
  return all;
}

class OwnFunctions : public testing::Test {
 protected:
  void SetUp() override {
    if (std::numeric_limits<long double>::digits < 64) GTEST_SKIP() << "long double is no wider than double";
  }

  static double own(formula::Operation function, double first, double second = 0) {
    return formula::apply_function(function, first, second, 0);
  }

  static void check(formula::Operation function, long double (*exact)(long double), double limit = huge) {
    std::pair<double, double> worst;
    for (const double x : arguments_up_to(limit, 10000, 1))
      worst = std::max(worst, {error_in_ulps(own(function, x), exact(x)), x});
    EXPECT_LE(worst.first, 2) << "function " << static_cast<int>(function) << " at " << worst.second;
    EXPECT_TRUE(std::isnan(own(function, math::not_a_number())));
  }

  static void check(formula::Operation function, long double (*exact)(long double, long double),
                    const std::vector<double>& firsts, const std::vector<double>& seconds) {
    std::tuple<double, double, double> worst;
    for (std::size_t i = 0; i < firsts.size(); ++i)
      worst =
          std::max(worst, {error_in_ulps(own(function, firsts[i], seconds[i]), exact(firsts[i], seconds[i])),
                           firsts[i], seconds[i]});
    EXPECT_LE(std::get<0>(worst), 2) << "function " << static_cast<int>(function) << " at "
                                     << testing::PrintToString(worst);
    EXPECT_TRUE(std::isnan(own(function, math::not_a_number(), 2)) &&
                std::isnan(own(function, 2, math::not_a_number())));
  }
};

TEST_F(OwnFunctions, OfOneArgumentAreWithinTwoUlps) {
  using Function = formula::Operation;
  for (const auto& [function, exact] :
       std::initializer_list<std::pair<Function, long double (*)(long double)>>{{Function::exp, expl},
                                                                                {Function::log, logl},
                                                                                {Function::log10, log10l},
                                                                                {Function::sinh, sinhl},
                                                                                {Function::cosh, coshl},
                                                                                {Function::tanh, tanhl},
                                                                                {Function::asin, asinl},
                                                                                {Function::acos, acosl},
                                                                                {Function::atan, atanl},
                                                                                {Function::erf, erfl},
                                                                                {Function::erfc, erfcl}})
    check(function, exact);
  check(Function::sin, sinl, math::greatest_angle);
  check(Function::cos, cosl, math::greatest_angle);
  check(Function::tan, tanl, math::greatest_angle);
  EXPECT_TRUE(std::isnan(math::sin(2 * math::greatest_angle)));
}

TEST_F(OwnFunctions, OfTwoArgumentsAreWithinTwoUlps) {
  const std::vector<double> firsts = arguments_up_to(1e308, 10000, 2);
  std::vector<double> seconds = arguments_up_to(1e308, 10000, 3);
  check(formula::Operation::atan2, atan2l, firsts, seconds);
  check(formula::Operation::hypot, hypotl, firsts, seconds);
  check(formula::Operation::power, powl, firsts, seconds);
  // Exponents that take each base all over the range of the results, and whole ones for negative bases.
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    const double exponent = (static_cast<double>(i % 1450) - 742) / std::log(std::abs(firsts[i]));
    seconds[i] = std::abs(firsts[i]) == 1 ? 3 : (firsts[i] < 0 ? std::round(exponent) : exponent);
  }
  check(formula::Operation::power, powl, firsts, seconds);
}

template <class Function, class Slope>
double root_from(double guess, const Function& function, const Slope& slope) {
  math::RootSearch search(guess);
  while (!search.is_done()) search.step(function(search.place()), slope(search.place()));
  return search.place();
}

TEST(RootSearch, FindsRootsThatNewtonAloneWouldMiss) {
  const auto flat = [](double /*x*/) { return 0.0; };
  EXPECT_NEAR(
      root_from(
          9, [](double x) { return std::atan(x - 1); }, [](double x) { return 1 / (1 + (x - 1) * (x - 1)); }),
      1, 1e-15);
  EXPECT_NEAR(root_from(
                  0, [](double x) { return x < 300 ? -1.0 : 1.0; }, flat),
              300, 1e-9);
  EXPECT_NEAR(root_from(
                  50, [](double x) { return std::log(x); }, [](double x) { return 1 / x; }),
              1, 1e-15);
}

TEST(RootSearch, GivesNanWhereThereIsNoRoot) {
  EXPECT_TRUE(std::isnan(root_from(
      4, [](double x) { return std::sqrt(x) + 1; }, [](double x) { return 0.5 / std::sqrt(x); })));
  EXPECT_TRUE(std::isnan(root_from(
      4, [](double x) { return std::tanh(x) - 2; }, [](double /*x*/) { return 0.0; })));
}

}  // namespace
}  // namespace halocline::test
