#include "solver/preflight.hpp"

#include <fmt/format.h>

#include <numbers>

#include "core/text.hpp"
#include "solver/block_shape.hpp"

namespace halocline {

void require_memory(const Communicator& communicator, const Placement& placement, const Case& setup,
                    const HaloLayout& layout) {
  const RankPlace& here = placement.ranks[communicator.rank()];
  double needed = 0;
  for (const int rank : placement.ranks_sharing_memory_with(communicator.rank()))
    needed += device_bytes(layout, Equation::of(setup), setup.compute, rank);
  communicator.together([&] {
    const double available = free_device_bytes(placement);
    if (needed <= available) return;
    throw setup.keys.error(
        "grid.cells",
        fmt::format("{} cells need {} of memory on {}{}, which has {} free; use more {}, or fewer cells",
                    setup.grid.describe(setup.grid.cells), format_bytes(needed),
                    placement.on_gpu() ? fmt::format("GPU {} of ", here.device) : "", here.host,
                    format_bytes(available), placement.on_gpu() ? "GPUs" : "nodes"));
  });
}

namespace {

using Warning = std::optional<std::string>;

Warning stagnation_warning(const Case& setup, const Plan& plan, const Survey& initial) {
  if (setup.compute.precision != Precision::float32 || setup.scheme == Scheme::rkl2) return {};
  const MediumSurvey& medium = plan.survey;
  Range range = medium.wall_values;
  range.merge({initial.min(), initial.max()});
  // How fast the longest wave changes, for each unit of its amplitude.
  const double length = setup.grid.longest_side();
  const double wave_number = length > 0 ? 2 * std::numbers::pi / length : 0;
  double rate = medium.speed.magnitude() * wave_number;
  if (!medium.conductivity.empty())
    rate += medium.conductivity.lowest / medium.heat_capacity.highest * wave_number * wave_number;
  const double change = plan.schedule.dt() * (range.width() / 2 * rate +
                                              range.magnitude() * medium.decay.magnitude() + medium.forcing);
  if (change == 0 || range.magnitude() == 0) return {};
  const double ulps = change / std::ldexp(epsilon_of(Precision::float32), std::ilogb(range.magnitude()));
  if (ulps >= 4) return {};
  return fmt::format(
      "in single precision the field's slowest parts change by about {:.2g} ulp a step, so rounding may "
      "freeze them; "
      "use double precision, or subtract a constant offset from the field",
      ulps);
}

Warning unreachable_steadiness_warning(const Case& setup) {
  if (!setup.until_steady || setup.compute.precision != Precision::float32) return {};
  return "in single precision, round-off may keep the run from ever testing as steady; use double precision";
}

Warning coarse_decay_warning(const Case& setup, const Plan& plan) {
  const double share = plan.schedule.dt() * plan.survey.decay.magnitude();
  if (setup.dt || setup.scheme != Scheme::euler || setup.until_steady || share < 0.1) return {};
  return fmt::format(
      "the automatic step is stable but coarse: decay changes u by {:.0f}% in each; give a smaller dt, or "
      "use scheme: rkl2",
      100 * share);
}

Warning idle_wall_warning(const Case& setup, const MediumSurvey& medium) {
  const auto conducts = [](const WallPart& part) {
    return part.kind == WallPart::Kind::transfer ||
           (part.kind == WallPart::Kind::flux && part.datum.constant() != 0);
  };
  for (const Wall& wall : setup.physics.walls) {
    if (medium.conductivity.empty() && std::ranges::any_of(wall.parts, conducts))
      return fmt::format("nothing conducts in this case, so no flux or transfer passes {}", wall.name());
  }
  return {};
}

/// Sampling alone gives a divergence-free flow a little divergence. A clear one is a large part of the flow's
/// deformation, and matters within the time that it takes to cross the domain.
Warning divergence_warning(const Case& setup, const MediumSurvey& medium) {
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

std::vector<std::string> warnings_about(const Case& setup, const Plan& plan,
                                        const std::optional<Survey>& initial) {
  std::vector<std::string> warnings;
  for (const Warning& warning :
       {initial ? stagnation_warning(setup, plan, *initial) : std::nullopt,
        unreachable_steadiness_warning(setup), coarse_decay_warning(setup, plan),
        idle_wall_warning(setup, plan.survey), divergence_warning(setup, plan.survey)}) {
    if (warning) warnings.push_back(*warning);
  }
  return warnings;
}

}  // namespace halocline
