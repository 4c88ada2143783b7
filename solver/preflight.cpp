#include "solver/preflight.hpp"

#include <fmt/format.h>

#include <numbers>

#include "core/text.hpp"
#include "solver/stepper.hpp"

namespace halocline {

void require_memory(const Communicator& communicator, const Placement& placement, const Case& setup,
                    const Plan& plan) {
  const RankPlace& here = placement.ranks[communicator.rank()];
  double needed = 0;
  for (const int rank : placement.ranks_sharing_memory_with(communicator.rank()))
    needed += Stepper::device_bytes(plan.layout, setup.compute, rank);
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

std::optional<std::string> stagnation_warning(const Case& setup, const Plan& plan, const Survey& initial) {
  if (setup.compute.precision != Precision::float32) return {};
  // The slowest mode decays by about number * (2 pi / cells)^2 of its amplitude in a step.
  double decay = std::numeric_limits<double>::infinity();
  const DiffusionNumbers numbers = plan.equation.numbers(plan.schedule.dt());
  for (int axis = 0; axis < axis_count; ++axis) {
    const double wave_number = 2 * std::numbers::pi / static_cast<double>(setup.grid.cells[axis]);
    if (numbers[axis] > 0) decay = std::min(decay, numbers[axis] * wave_number * wave_number);
  }
  const double amplitude = (initial.max() - initial.min()) / 2;
  if (amplitude == 0) return {};
  const double ulps =
      amplitude * decay / std::ldexp(std::numeric_limits<float>::epsilon(), std::ilogb(initial.magnitude()));
  if (ulps >= 4) return {};
  return fmt::format(
      "in single precision the longest waves change by about {:.2g} ulp a step, so rounding may freeze them; "
      "use double precision, or subtract a constant offset from the field",
      ulps);
}

}  // namespace halocline
