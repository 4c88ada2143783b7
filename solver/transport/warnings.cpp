#include "solver/transport/warnings.hpp"

#include <fmt/format.h>

#include <numbers>

namespace halocline {
namespace {

Warning unreachable_steadiness_warning(const Case& setup) {
  if (!setup.until_steady || setup.compute.precision != Precision::float32) return {};
  return "in single precision, round-off may keep the run from ever testing as steady; use double precision";
}

Warning idle_wall_warning(const Case& setup, const MediumStatistics& medium) {
  const auto conducts = [](const WallPart& part) {
    return part.kind == WallKind::transfer || (part.kind == WallKind::flux && part.datum.constant() != 0);
  };
  for (const Wall& wall : setup.physics.walls) {
    if (medium.conductivity.empty() && std::ranges::any_of(wall.parts, conducts))
      return fmt::format("nothing conducts in this case, so no flux or transfer passes {}", wall.name());
  }
  return {};
}

/// Sampling on the grid gives even a divergence-free flow a little divergence. So this warns only if the
/// divergence is a large part of the flow's deformation, and has an effect in the time that the flow takes to
/// cross the domain.
Warning divergence_warning(const Case& setup, const MediumStatistics& medium) {
  if (medium.divergence <= 0.25 * medium.deformation ||
      medium.divergence * setup.grid.longest_side() <= 0.01 * medium.speed.magnitude())
    return {};
  return fmt::format(
      "the velocity{} is not divergence-free: its divergence reaches {:.3g}. The amount is conserved, but "
      "piles up or thins out where the flow converges or spreads{}",
      setup.physics.heat_capacity.constant() ? "" : " times the heat capacity", medium.divergence,
      setup.grid.dimensions == 2 && !setup.physics.stream_function
          ? "; a stream_function gives a flow without divergence"
          : "");
}

}  // namespace

std::vector<std::string> given_warnings(std::initializer_list<Warning> warnings) {
  std::vector<std::string> given;
  for (const Warning& warning : warnings) {
    if (warning) given.push_back(*warning);
  }
  return given;
}

Warning stagnation_warning(const Case& setup, const MediumStatistics& medium, double dt,
                           const FieldStatistics& initial) {
  if (setup.compute.precision != Precision::float32) return {};
  Range range = medium.wall_values;
  range.merge({initial.min(), initial.max()});
  // `rate` is how fast the longest wave in the domain changes, per unit of its amplitude.
  const double length = setup.grid.longest_side();
  const double wave_number = length > 0 ? 2 * std::numbers::pi / length : 0;
  double rate = medium.speed.magnitude() * wave_number;
  if (!medium.conductivity.empty())
    rate += medium.conductivity.lowest / medium.heat_capacity.highest * wave_number * wave_number;
  const double change =
      dt * (range.width() / 2 * rate + range.magnitude() * medium.decay.magnitude() + medium.forcing);
  if (change == 0 || range.magnitude() == 0) return {};
  const double ulps = change / std::ldexp(epsilon_of(Precision::float32), std::ilogb(range.magnitude()));
  if (ulps >= 4) return {};
  return fmt::format(
      "in single precision the field's slowest parts change by about {:.2g} ulp a step, so rounding may "
      "freeze them; use double precision, or subtract a constant offset from the field",
      ulps);
}

Warning coarse_decay_warning(const Case& setup, const MediumStatistics& medium, double dt) {
  const double share = dt * medium.decay.magnitude();
  if (setup.dt || setup.until_steady || share < 0.1) return {};
  return fmt::format(
      "the automatic step is stable but coarse: decay changes u by {:.0f}% in each; give a smaller dt, or "
      "use scheme: rkl2",
      100 * share);
}

Warning long_step_warning(double error, double time) {
  return fmt::format(
      "time.dt: the step is far too long: the field at t = {:g} may be off by {:.0f}% of its range. Long "
      "steps are stable, "
      "but damp sharp features by only about half each; give a shorter dt, or dt: auto",
      time, 100 * error);
}

Warning sampled_wall_warning(std::optional<double> time) {
  if (!time) return {};
  return fmt::format(
      "boundaries: from t = {:g}, a wall's data may switch at any instant, as when a condition compares two "
      "equal "
      "expressions. They were sampled, so a short pulse may have been missed",
      *time);
}

std::vector<std::string> physics_warnings(const Case& setup, const MediumStatistics& medium) {
  return given_warnings({unreachable_steadiness_warning(setup), idle_wall_warning(setup, medium),
                         divergence_warning(setup, medium)});
}

}  // namespace halocline
