#include "app/descriptions.hpp"

#include <fmt/format.h>

#include "core/host.hpp"
#include "core/text.hpp"
#include "mpi/session.hpp"

namespace halocline {

std::string describe_grid(const Case& setup) {
  return fmt::format("{} cells in {} precision", setup.grid.describe(setup.grid.cells),
                     name_of(setup.compute.precision));
}

std::string describe_time(const Plan& plan) {
  return fmt::format("{} of dt = {:g} to t = {:g}", count_of(plan.forecast.end.step, "step"),
                     plan.schedule.dt(), plan.forecast.end.time);
}

std::string describe_blocks(const Case& setup, const Plan& plan) {
  const Decomposition& decomposition = plan.layout.decomposition();
  const std::string halos = setup.compute.halo_route == HaloRoute::host ? "halos staged through the host"
                                                                        : "halos sent from the device";
  if (decomposition.ranks() == 1)
    return setup.compute.loopback ? "one block, " + halos + " to itself" : "one block";
  return fmt::format("{} blocks of up to {} cells, {}", setup.grid.describe(decomposition.blocks()),
                     setup.grid.describe(decomposition.owned(0).extents()), halos);
}

std::string describe_output(const Case& setup, const Plan& plan) {
  return fmt::format("{}, {}", setup.output.directory.string(),
                     setup.output.snapshots ? count_of(plan.forecast.outputs, "snapshot") : "no snapshots");
}

std::string describe_backend(const Placement& placement, BackendChoice choice) {
  const std::string cause = placement.on_gpu() ? "" : ", as " + placement.why_no_gpu;
  return fmt::format("{}{}: {}", placement.backend_name(),
                     choice == BackendChoice::automatic ? " (auto" + cause + ")" : "", placement.describe());
}

void warn_about_placement(Console& console, const Placement& placement) {
  if (const auto warning = missing_launcher_warning(static_cast<int>(placement.ranks.size())))
    console.warn(*warning);
  if (!placement.why_no_gpu.empty() && host_has_nvidia_device()) {
    console.warn(
        fmt::format("this machine has an NVIDIA GPU, but the CPU is used, as {}", placement.why_no_gpu));
  }
}

Placement place_ranks(const Communicator& world, BackendChoice choice) {
  ComputeSettings compute;
  compute.backend = choice;
  return place_ranks(world, compute, KeyLocations());
}

}  // namespace halocline
