// The time schemes, as sequences of stages.
#pragma once

#include <cmath>
#include <functional>

#include "core/case.hpp"
#include "kernels/physics/neighbourhood.hpp"

namespace halocline {

/// Gives each stage of a sequence from its number.
using StageAt = std::function<Stage(Index)>;

/// Steps of one length, each with the next slot of the walls.
inline StageAt euler_stages(double dt) {
  return [dt](Index number) { return Stage{.gain = dt, .wall_slot = static_cast<int>(number)}; };
}

/// The same for the SSP-RK3 of Shu and Osher (1988), in which D is Z minus the value at the step's start.
inline StageAt rk3_stages(double dt) {
  return [dt](Index number) {
    constexpr std::array shares{1.0, 1.0 / 4, 2.0 / 3};
    const double share = shares.at(number % 3);
    const double continues = number % 3 == 0 ? 0 : 1;
    return Stage{.keep = continues * share,
                 .gain = share * dt,
                 .pull = continues,
                 .wall_slot = static_cast<int>(number / 3)};
  };
}

/// One step of RKL2 (Meyer, Balsara and Aslam, 2014), in a form with only two running arrays. The stages take
/// Z from u to about two steps ahead, and the result is u + final_weight() (Z - u).
class LongStep {
 public:
  /// At the very limit of stability the shortest waves would not be damped.
  static constexpr double safety = 0.9;

  /// Round-off grows with the stages, and a run can stop only between steps.
  static constexpr double most_controlled_stages = 4096;

  /// The fewest stages that are stable, given a bound on the equation's eigenvalues.
  LongStep(double dt, double spectral_radius)
      : dt_(dt),
        stages_(std::max(std::ceil((std::sqrt(9 + 8 * dt * spectral_radius / safety) - 1) / 2), 2.0)) {}

  static double longest(double stages, double spectral_radius) {
    return safety * (stages * stages + stages - 2) / (2 * spectral_radius);
  }

  Index stages() const { return static_cast<Index>(stages_); }
  double final_weight() const { return 2 / (weight() * stages_ * (stages_ + 1)); }

  Stage operator()(Index number) const {
    const auto j = static_cast<double>(number + 1);
    return {.keep = (j - 1) / j,
            .gain = (2 * j - 1) / j * weight() * dt_,
            .wall_time = weight() * j * (j - 1) / 2 - 0.5};
  }

 private:
  double weight() const { return 4 / (stages_ * stages_ + stages_ - 2); }

  double dt_;
  double stages_;
};

/// The stages of a scheme's steps of length `dt`. For rkl2 they are those of an endless step, for timing.
inline StageAt stages_of(Scheme scheme, double dt) {
  if (scheme == Scheme::rkl2) return [dt](Index) { return Stage{.keep = 0.5, .gain = dt / 2}; };
  return scheme == Scheme::rk3 ? rk3_stages(dt) : euler_stages(dt);
}

}  // namespace halocline
