#include "core/expression/bounds.hpp"

#include <algorithm>
#include <functional>
#include <numbers>

#include "core/exact_math.hpp"
#include "core/expression/operations.hpp"

namespace halocline::bounds {
namespace {

constexpr double infinity = Bounds::infinity;
constexpr double pi = std::numbers::pi;
constexpr Range whole_line = Bounds::whole_line;

/// A function is as rough over a quarter of the distance to its nearest pole as exp(s) is over one unit.
constexpr double pole_share = 0.25;

/// Up to this roughness, three samples show a function's shape.
constexpr double sampled_roughness = 0.5;

/// A product in which zero times infinity is zero. An infinite bound stands for a finite value.
double times(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

Range hull(std::initializer_list<double> values) {
  if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) return whole_line;
  return {std::min(values), std::max(values)};
}

/// The range of a function that only rises or only falls.
template <class Function>
Range image(const Bounds& a, const Function& function) {
  return hull({function(a.range.lowest), function(a.range.highest)});
}

double greatest(const Bounds& a) { return a.range.magnitude(); }

double least(const Bounds& a) {
  return a.excludes_zero() ? std::min(std::abs(a.range.lowest), std::abs(a.range.highest)) : 0;
}

/// A smooth function of `a`. `slope` bounds its derivative, and `unit` is the change of `a` that makes a
/// roughness of 1.
Bounds smooth(const Bounds& a, const Range& range, double slope, double unit) {
  if (!a.varies()) return {range};
  const double roughness = std::isinf(a.rate) ? infinity : a.rate / unit;
  return {range, times(slope, a.rate), a.roughness + roughness};
}

/// A value that may jump anywhere within `range`, if what it depends on varies.
Bounds jumping(const Range& range, bool varies) {
  return varies ? Bounds{range, infinity, infinity} : Bounds{range};
}

Bounds kinked(const Range& range, double rate) { return {range, rate, rate > 0 ? infinity : 0}; }

Bounds verdict(bool always, bool never, bool varies) {
  return always || never ? Bounds::of(always ? 1 : 0) : jumping({0, 1}, varies);
}

/// The range of a - b, which decides how the two compare. Values that differ by round-off alone are equal.
Range difference(const Bounds& a, const Bounds& b) {
  Bounds result = subtract(a, b);
  if (!a.samples || !b.samples) return result.range;
  // Cancellation within either may have left more round-off than their size suggests, but far less than they
  // change.
  const double round_off =
      std::max(4 * std::numeric_limits<double>::epsilon() * std::min(greatest(a), greatest(b)),
               1e-9 * std::min(a.range.width(), b.range.width()));
  std::array<double, 3> samples{};
  std::ranges::transform(*a.samples, *b.samples, samples.begin(), std::minus());
  if (std::ranges::all_of(samples, [&](double sample) { return std::abs(sample) <= round_off; }))
    samples = {};
  result.samples = samples;
  return sharpen(result).range;
}

bool leaves(const Bounds& a, const Range& domain) {
  return a.range.lowest < domain.lowest || a.range.highest > domain.highest;
}

/// For an argument that leaves a function's domain. If it is never inside, the result is NaN throughout.
Bounds undefined(const Bounds& a, const Range& domain) {
  return jumping(whole_line,
                 a.varies() && a.range.highest >= domain.lowest && a.range.lowest <= domain.highest);
}

/// What a factor adds to the roughness of a product. Even a linear one raises the product's degree, which
/// matters as far as the factor changes relative to its size.
double roughness_as_factor(const Bounds& a, double size) {
  return std::max(a.roughness, a.rate < size ? a.rate / size : 1);
}

Bounds whole_power(const Bounds& a, double exponent) {
  const auto raised = [&](double value) { return std::pow(value, exponent); };
  const bool is_even = std::fmod(exponent, 2) == 0;
  const Range range = is_even ? Range{raised(least(a)), raised(greatest(a))} : image(a, raised);
  if (!a.varies()) return {range};
  // A high power spans so many orders of magnitude that it must be judged where it is least.
  const double size = exponent > 4 ? least(a) : greatest(a);
  return {range, times(exponent * std::pow(greatest(a), exponent - 1), a.rate),
          exponent * roughness_as_factor(a, size)};
}

/// The range of a sine or cosine that has its crests at `crest` + 2 pi n.
template <class Function>
Range wave_range(const Bounds& a, double crest, const Function& function) {
  const auto passes = [&](double phase) {
    return std::ceil((a.range.lowest - phase) / (2 * pi)) <= (a.range.highest - phase) / (2 * pi);
  };
  const bool has_trough = passes(crest + pi);
  const bool has_crest = passes(crest);
  if (has_trough && has_crest) return {-1, 1};
  const Range ends = image(a, function);
  return {has_trough ? -1 : ends.lowest, has_crest ? 1 : ends.highest};
}

Bounds wave(const Bounds& a, const Range& range) {
  // The slope is the steepest within a stride of the range, so that it does not vanish at a crest.
  const double nearest_to_zero = least({range});
  const double slope = std::sqrt(std::max(1 - nearest_to_zero * nearest_to_zero, 0.0)) + a.rate;
  return smooth(a, range, std::min(slope, 1.0), 1);
}

/// A function that levels off on both sides of zero, and is the smoother the further from zero it is.
Bounds sigmoid(const Bounds& a, const Range& range, double slope) {
  return smooth(a, range, slope, std::max(least(a), 1.0) * pole_share / 2);
}

template <class Function>
Bounds inverse_wave(const Bounds& a, const Function& function) {
  if (leaves(a, {-1, 1})) return undefined(a, {-1, 1});
  return smooth(a, image(a, function), 1 / std::sqrt(1 - greatest(a) * greatest(a)),
                (1 - greatest(a)) * pole_share);
}

double error_function_slope(const Bounds& a) {
  return 2 * std::numbers::inv_sqrtpi * std::exp(-least(a) * least(a));
}

}  // namespace

Bounds sharpen(Bounds a) {
  if (!a.samples || !a.varies() || a.roughness > sampled_roughness || a.may_be_nan()) return a;
  const auto [first, middle, last] = *a.samples;
  const double bend = std::abs(first - 2 * middle + last) + a.rate * a.roughness * a.roughness;
  const bool is_monotonic = std::abs(last - first) > 4 * bend;
  // A smooth function with the same value at all three points is constant, as the difference of two equal
  // ones is.
  const double margin = is_monotonic || (first == middle && middle == last) ? 0 : bend / 8;
  const Range sampled = hull({first, middle, last});
  a.range = {std::max(a.range.lowest, sampled.lowest - margin),
             std::min(a.range.highest, sampled.highest + margin)};
  if (a.range.empty()) a.range = sampled;  // By round-off.
  return a;
}

Bounds negate(const Bounds& a) {
  Bounds result{{-a.range.highest, -a.range.lowest}, a.rate, a.roughness, a.samples};
  if (a.samples) std::ranges::transform(*a.samples, result.samples->begin(), std::negate());
  return result;
}

Bounds add(const Bounds& a, const Bounds& b) {
  return {hull({a.range.lowest + b.range.lowest, a.range.highest + b.range.highest}), a.rate + b.rate,
          std::max(a.roughness, b.roughness)};
}

Bounds subtract(const Bounds& a, const Bounds& b) { return add(a, negate(b)); }

Bounds multiply(const Bounds& a, const Bounds& b) {
  return {hull({times(a.range.lowest, b.range.lowest), times(a.range.lowest, b.range.highest),
                times(a.range.highest, b.range.lowest), times(a.range.highest, b.range.highest)}),
          times(greatest(a), b.rate) + times(greatest(b), a.rate),
          a.varies() && b.varies() ? roughness_as_factor(a, greatest(a)) + roughness_as_factor(b, greatest(b))
                                   : std::max(a.roughness, b.roughness)};
}

Bounds divide(const Bounds& a, const Bounds& b) {
  if (!b.excludes_zero()) return jumping(whole_line, !b.is_zero() && (a.varies() || b.varies()));
  const Range reciprocals = image(b, [](double value) { return 1 / value; });
  Bounds quotient = multiply(a, smooth(b, reciprocals, 1 / least(b) / least(b), least(b) * pole_share));
  quotient.range = hull({a.range.lowest / b.range.lowest, a.range.lowest / b.range.highest,
                         a.range.highest / b.range.lowest, a.range.highest / b.range.highest});
  return quotient;
}

Bounds square(const Bounds& a) {
  Bounds product = multiply(a, a);
  product.range.lowest = least(a) * least(a);
  return product;
}

Bounds power(const Bounds& base, const Bounds& exponent) {
  if (const double whole = exponent.range.lowest; exponent.is_point() && whole == std::round(whole)) {
    if (whole == 0) return Bounds::of(1);
    if (whole == 1) return base;
    return whole > 0 ? whole_power(base, whole) : divide(Bounds::of(1), whole_power(base, -whole));
  }
  if (base.range.lowest >= 0) return exp(multiply(exponent, log(base)));
  return exponent.varies() ? jumping(whole_line, true) : undefined(base, {0, infinity});
}

Bounds sqrt(const Bounds& a) {
  if (leaves(a, {0, infinity})) return undefined(a, {0, infinity});
  const Range range = image(a, [](double value) { return std::sqrt(value); });
  return smooth(a, range, 0.5 / std::abs(range.lowest), least(a) * pole_share);
}

Bounds hypot(const Bounds& a, const Bounds& b) {
  const Range range{std::hypot(least(a), least(b)), std::hypot(greatest(a), greatest(b))};
  return smooth(add(a, b), range, 1, range.lowest * pole_share);
}

Bounds exp(const Bounds& a) {
  const Range range = image(a, [](double value) { return std::exp(value); });
  return smooth(a, range, range.highest, 1);
}

Bounds log(const Bounds& a) {
  if (leaves(a, {0, infinity})) return undefined(a, {0, infinity});
  return smooth(a, image(a, [](double value) { return std::log(value); }), 1 / least(a),
                least(a) * pole_share);
}

Bounds log10(const Bounds& a) { return divide(log(a), Bounds::of(std::numbers::ln10)); }

Bounds sin(const Bounds& a) {
  return wave(a, wave_range(a, pi / 2, [](double value) { return std::sin(value); }));
}

Bounds cos(const Bounds& a) {
  return wave(a, wave_range(a, 0, [](double value) { return std::cos(value); }));
}

Bounds tan(const Bounds& a) { return divide(sin(a), cos(a)); }

Bounds asin(const Bounds& a) {
  return inverse_wave(a, [](double value) { return std::asin(value); });
}

Bounds acos(const Bounds& a) {
  return inverse_wave(a, [](double value) { return std::acos(value); });
}

Bounds atan(const Bounds& a) {
  return sigmoid(a, image(a, [](double value) { return std::atan(value); }), 1 / (1 + least(a) * least(a)));
}

Bounds atan2(const Bounds& y, const Bounds& x) {
  if (x.range.lowest > 0) return atan(divide(y, x));
  if (y.excludes_zero())
    return subtract(Bounds::of(std::copysign(pi / 2, y.range.lowest)), atan(divide(x, y)));
  // The angle jumps where y changes its sign, and at the origin.
  return jumping({-pi, pi}, y.varies() || (x.varies() && !(x.excludes_zero() && y.is_zero())));
}

Bounds sinh(const Bounds& a) {
  return smooth(a, image(a, [](double value) { return std::sinh(value); }), std::cosh(greatest(a)), 1);
}

Bounds cosh(const Bounds& a) {
  const Range range{std::cosh(least(a)), std::cosh(greatest(a))};
  return smooth(a, range, range.highest, 1);
}

Bounds tanh(const Bounds& a) {
  return sigmoid(a, image(a, [](double value) { return std::tanh(value); }),
                 std::pow(std::cosh(least(a)), -2));
}

Bounds erf(const Bounds& a) {
  return sigmoid(a, image(a, [](double value) { return std::erf(value); }), error_function_slope(a));
}

Bounds erfc(const Bounds& a) {
  return sigmoid(a, image(a, [](double value) { return std::erfc(value); }), error_function_slope(a));
}

Bounds abs(const Bounds& a) {
  if (a.range.lowest >= 0) return a;
  return a.range.highest <= 0 ? negate(a) : kinked({0, greatest(a)}, a.rate);
}

Bounds min(const Bounds& a, const Bounds& b) {
  const Range excess = difference(a, b);
  if (excess.highest <= 0 || a.range.highest <= b.range.lowest) return a;
  if (excess.lowest >= 0 || b.range.highest <= a.range.lowest) return b;
  return kinked({std::min(a.range.lowest, b.range.lowest), std::min(a.range.highest, b.range.highest)},
                std::max(a.rate, b.rate));
}

Bounds max(const Bounds& a, const Bounds& b) { return negate(min(negate(a), negate(b))); }

Bounds floor(const Bounds& a) {
  return jumping(image(a, [](double value) { return std::floor(value); }), a.varies());
}

Bounds mod(const Bounds& dividend, const Bounds& divisor) {
  const Range period = hull({0, divisor.range.lowest, divisor.range.highest});
  if (!divisor.excludes_zero()) return divide(dividend, divisor);
  if (!divisor.is_point()) {
    const Bounds periods = floor(divide(dividend, divisor));
    if (periods.is_point()) return subtract(dividend, multiply(divisor, Bounds{periods.range}));
  } else if (dividend.range.width() < period.width()) {
    const Range ends{math::mod(dividend.range.lowest, divisor.range.lowest),
                     math::mod(dividend.range.highest, divisor.range.lowest)};
    if (!ends.empty()) return {ends, dividend.rate, dividend.roughness};
  }
  return jumping(period, dividend.varies() || divisor.varies());
}

/// A seed that changes steadily gives noise, in which there is no switch to find. It is sampled like smooth
/// data.
Bounds random(const Bounds& seed, const Bounds& /*cell*/) {
  return seed.switches() ? jumping({0, 1}, true)
                         : Bounds{{0, 1}, seed.varies() ? 1.0 : 0.0, seed.varies() ? 1.0 : 0.0};
}

Bounds truth(const Bounds& a) { return verdict(a.excludes_zero(), a.is_zero(), a.varies()); }

Bounds negation(const Bounds& a) { return subtract(Bounds::of(1), truth(a)); }

Bounds both(const Bounds& a, const Bounds& b) { return multiply(truth(a), truth(b)); }

Bounds either(const Bounds& a, const Bounds& b) { return max(truth(a), truth(b)); }

Bounds less(const Bounds& a, const Bounds& b) {
  const Range excess = difference(a, b);
  return verdict(excess.highest < 0 || a.range.highest < b.range.lowest,
                 excess.lowest >= 0 || a.range.lowest >= b.range.highest, a.varies() || b.varies());
}

Bounds at_most(const Bounds& a, const Bounds& b) { return negation(less(b, a)); }

Bounds greater(const Bounds& a, const Bounds& b) { return less(b, a); }

Bounds at_least(const Bounds& a, const Bounds& b) { return at_most(b, a); }

Bounds equal(const Bounds& a, const Bounds& b) { return negation(unequal(a, b)); }

Bounds unequal(const Bounds& a, const Bounds& b) { return truth({difference(a, b), a.rate + b.rate}); }

Bounds choose(const Bounds& condition, const Bounds& if_true, const Bounds& if_false) {
  if (condition.excludes_zero()) return if_true;
  if (condition.is_zero()) return if_false;
  Range range = if_true.range;
  range.merge(if_false.range);
  if (condition.varies()) return jumping(range, true);
  return {range, std::max(if_true.rate, if_false.rate), std::max(if_true.roughness, if_false.roughness)};
}

}  // namespace halocline::bounds
