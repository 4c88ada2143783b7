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

std::optional<std::string> stagnation_warning(const Case& setup, const Plan& plan, const Survey& initial) {
  const MediumSurvey& medium = plan.survey;
  if (setup.compute.precision != Precision::float32 || setup.scheme != Scheme::euler || medium.conductivity.empty()) return {};
  Range range = medium.wall_values;
  range.merge({initial.min(), initial.max()});
  const double length = setup.grid.longest_side();
  if (range.width() == 0 || length == 0) return {};
  // The share of its amplitude that the slowest mode loses in a step.
  const double wave_number = 2 * std::numbers::pi / length;
  const double decay = medium.conductivity.lowest / medium.heat_capacity.highest * wave_number * wave_number * plan.schedule.dt();
  const double ulps = range.width() / 2 * decay / std::ldexp(epsilon_of(Precision::float32), std::ilogb(range.magnitude()));
  if (ulps >= 4) return {};
  return fmt::format(
      "in single precision the longest waves change by about {:.2g} ulp a step, so rounding may freeze them; "
      "use double precision, or subtract a constant offset from the field",
      ulps);
}

/// Sampling alone gives a divergence-free flow a little divergence. A clear one is a large part of the flow's
/// deformation, and matters within the time that it takes to cross the domain.
std::optional<std::string> divergence_warning(const Case& setup, const MediumSurvey& medium) {
  if (medium.divergence <= 0.25 * medium.deformation || medium.divergence * setup.grid.longest_side() <= 0.01 * medium.speed) return {};
  return fmt::format("the velocity{} is not divergence-free: its divergence reaches {:.3g}. The amount is conserved, but "
      "piles up or thins out where the flow converges or spreads{}", setup.physics.heat_capacity.constant() ? "" : " times the heat capacity", medium.divergence,
      setup.grid.dimensions == 2 && !setup.physics.stream_function ? "; a stream_function gives a flow without divergence" : "");
}

}  // namespace

std::vector<std::string> warnings_about(const Case& setup, const Plan& plan, const std::optional<Survey>& initial) {
  std::vector<std::string> warnings;
  if (const auto warning = initial ? stagnation_warning(setup, plan, *initial) : std::nullopt) warnings.push_back(*warning);
  if (const auto warning = divergence_warning(setup, plan.survey)) warnings.push_back(*warning);
  return warnings;
}

}  // namespace halocline
