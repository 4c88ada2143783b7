#include "core/gauss_rule.hpp"

#include <array>
#include <numbers>

namespace halocline {
namespace {

/// From a node and its weight on [-1, 1], as tables give them.
constexpr GaussPoint tabled(double node, double weight) { return {node / 2, weight / 2, 3 * node * weight}; }

constexpr std::array one_point{tabled(0, 2)};

constexpr std::array two_points{GaussPoint{-std::numbers::inv_sqrt3 / 2, 0.5, -std::numbers::sqrt3},
                                GaussPoint{std::numbers::inv_sqrt3 / 2, 0.5, std::numbers::sqrt3}};

constexpr std::array three_points{tabled(-0.7745966692414834, 5.0 / 9), tabled(0, 8.0 / 9),
                                  tabled(0.7745966692414834, 5.0 / 9)};

constexpr std::array five_points{tabled(-0.9061798459386640, 0.2369268850561891),
                                 tabled(-0.5384693101056831, 0.4786286704993665), tabled(0, 128.0 / 225),
                                 tabled(0.5384693101056831, 0.4786286704993665),
                                 tabled(0.9061798459386640, 0.2369268850561891)};

constexpr std::array eight_points{
    tabled(-0.9602898564975363, 0.1012285362903763), tabled(-0.7966664774136267, 0.2223810344533745),
    tabled(-0.5255324099163290, 0.3137066458778873), tabled(-0.1834346424956498, 0.3626837833783620),
    tabled(0.1834346424956498, 0.3626837833783620),  tabled(0.5255324099163290, 0.3137066458778873),
    tabled(0.7966664774136267, 0.2223810344533745),  tabled(0.9602898564975363, 0.1012285362903763)};

}  // namespace

GaussRule gauss_rule(double roughness, int least_points) {
  if (roughness <= 2e-5 && least_points <= 1) return one_point;
  if (roughness <= 0.02 && least_points <= 2) return two_points;
  if (roughness <= 0.2 && least_points <= 3) return three_points;
  if (roughness <= 1.5 && least_points <= 5) return five_points;
  return eight_points;
}

}  // namespace halocline
