#include "solver/run/descriptions.hpp"

#include <fmt/format.h>

#include "core/host.hpp"
#include "core/text.hpp"
#include "mpi/launch.hpp"
#include "mpi/placement_warnings.hpp"

namespace halocline {

std::string describe_grid(const RunSettings& setup) {
  return fmt::format("{} cells in {} precision", setup.grid.describe(setup.grid.cells),
                     name_of(setup.compute.precision));
}

std::string describe_blocks(const RunSettings& setup, const HaloLayout& layout, const RoundSize& round) {
  const Decomposition& decomposition = layout.decomposition();
  const std::string halos = setup.compute.halo_route == HaloRoute::host ? "halos staged through the host"
                                                                        : "halos sent from the device";

  if (decomposition.ranks() == 1)
    return fmt::format("one block, {}{} at a time", setup.compute.loopback ? halos + " to itself, " : "",
                       round.description);
  return fmt::format("{} blocks of up to {} cells, {}, {} at a time",
                     setup.grid.describe(decomposition.blocks()),
                     setup.grid.describe(decomposition.owned(0).extents()), halos, round.description);
}

std::string describe_output(const Plan& plan) {
  const RunSettings& setup = plan.settings();
  std::string snapshots =
      (plan.may_stop_early() ? "up to " : "") + count_of(plan.forecast().snapshots, "snapshot");
  if (plan.problem().step_renewal_period() && (setup.output.every.steps || setup.end.steps))
    snapshots = "snapshots as the steps fall";
  return fmt::format("{}, {}", setup.output.directory.string(),
                     setup.output.snapshots ? snapshots : "no snapshots");
}

std::string describe_backend(const Placement& placement, BackendChoice choice) {
  const std::string cause = placement.on_gpu() ? "" : ", as " + placement.why_no_gpu;
  return fmt::format("{}{}: {}", placement.backend_name(),
                     choice == BackendChoice::automatic ? " (auto" + cause + ")" : "", placement.describe());
}

void warn_about_placement(Console& console, const Placement& placement) {
  if (const auto warning = missing_launcher_warning(static_cast<int>(placement.ranks.size())))
    console.warn(*warning);
  for (const std::string& warning : gpu_warnings(placement)) console.warn(warning);
  if (!placement.why_no_gpu.empty() && host_has_nvidia_device()) {
    console.warn(
        fmt::format("this machine has an NVIDIA GPU, but the CPU is used, as {}", placement.why_no_gpu));
  }
}

}  // namespace halocline
