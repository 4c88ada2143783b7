#include "app/descriptions.hpp"

#include <fmt/format.h>

#include "core/host.hpp"
#include "core/text.hpp"
#include "mpi/session.hpp"
#include "solver/schemes.hpp"

namespace halocline {

std::string describe_grid(const Case& setup) {
  return fmt::format("{} cells in {} precision", setup.grid.describe(setup.grid.cells),
                     name_of(setup.compute.precision));
}

std::string describe_time(const Case& setup, const Plan& plan) {
  const Clock& end = plan.forecast.end;
  const std::string until = setup.until_steady ? ", or until steady" : "";
  if (setup.controls_error()) {
    return fmt::format(
        "rkl2 with a tolerance of {:g}, {}{}", setup.tolerance,
        setup.end.time ? fmt::format("to t = {:g}", end.time) : "for " + count_of(end.step, "step"), until);
  }
  std::string scheme = setup.scheme == Scheme::euler ? "" : fmt::format(", by {}", name_of(setup.scheme));
  if (setup.scheme == Scheme::rkl2)
    scheme +=
        fmt::format(" with {} stages",
                    LongStep(std::min(plan.schedule.dt(), end.time), plan.survey.spectral_radius).stages());
  return fmt::format("{} of dt = {:g} to t = {:g}{}{}", count_of(end.step, "step"), plan.schedule.dt(),
                     end.time, until, scheme);
}

std::string describe_blocks(const Case& setup, const HaloLayout& layout, int depth) {
  const Decomposition& decomposition = layout.decomposition();
  const std::string halos = setup.compute.halo_route == HaloRoute::host ? "halos staged through the host"
                                                                        : "halos sent from the device";
  const std::string fused = count_of(depth, setup.scheme == Scheme::euler ? "step" : "stage");
  if (decomposition.ranks() == 1)
    return fmt::format("one block, {}{} at a time", setup.compute.loopback ? halos + " to itself, " : "",
                       fused);
  return fmt::format("{} blocks of up to {} cells, {}, {} at a time",
                     setup.grid.describe(decomposition.blocks()),
                     setup.grid.describe(decomposition.owned(0).extents()), halos, fused);
}

std::string describe_output(const Case& setup, const Plan& plan) {
  std::string snapshots =
      (setup.until_steady ? "up to " : "") + count_of(plan.forecast.snapshots, "snapshot");
  if (setup.controls_error() && (setup.output.every.steps || setup.end.steps))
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
