#include <fmt/format.h>

#include <set>

#include "app/commands.hpp"
#include "core/text.hpp"
#include "io/table.hpp"
#include "solver/run/descriptions.hpp"

namespace halocline {
namespace {

Table binding_table(const Placement& placement) {
  Table table{{"rank", "host", "node rank", "threads", "GPU", "device"}};
  for (std::size_t rank = 0; rank < placement.ranks.size(); ++rank) {
    const RankPlace& place = placement.ranks[rank];
    table.push_back({std::to_string(rank), place.host, std::to_string(place.node_rank),
                     std::to_string(place.threads),
                     placement.on_gpu() ? std::to_string(place.device) : "none",
                     placement.on_gpu() ? place.gpu.uuid : place.processor});
  }
  return table;
}

std::string describe_occupancy(const RankPlace& place) {
  bind_to_gpu(place.device);
  Table table{{"  solver kernel", "threads", "registers", "shared memory", "blocks per SM", "occupancy"}};
  for (const KernelOccupancy& kernel : solver_occupancy()) {
    table.push_back({"  " + kernel.name, std::to_string(kernel.threads), std::to_string(kernel.registers),
                     format_bytes(static_cast<double>(kernel.shared_bytes)),
                     std::to_string(kernel.resident_blocks),
                     fmt::format("{:.0f}%", 100.0 * kernel.resident_blocks * kernel.threads /
                                                place.gpu.threads_per_multiprocessor)});
  }
  return format_columns(table);
}

void print_limits(Console& console, const RankPlace& place) {
  const GpuDescription& gpu = place.gpu;
  console.say(fmt::format("\n{} on {}", gpu.uuid, place.host));
  console.say("card",
              fmt::format("{}, compute capability {}.{}", gpu.name, gpu.major_version, gpu.minor_version));
  console.say("size", fmt::format("{} SMs, {} of memory", gpu.multiprocessors,
                                  format_bytes(static_cast<double>(gpu.memory_bytes))));
  console.say("per SM", fmt::format("{} threads ({} per block), {} registers, {} of shared memory",
                                    gpu.threads_per_multiprocessor, gpu.threads_per_block,
                                    gpu.registers_per_multiprocessor,
                                    format_bytes(static_cast<double>(gpu.shared_bytes_per_multiprocessor))));
}

}  // namespace

ExitCode execute(const DevicesCommand& /*command*/, const Communicator& world) {
  Console console(world.is_root(), false);
  const Placement placement = place_ranks(world, BackendChoice::automatic);
  console.say(describe_backend(placement, BackendChoice::automatic) + "\n");
  console.say(format_columns(binding_table(placement)));
  const std::vector<std::string> occupancies = world.gather_to_all(world.together(
      [&] { return placement.on_gpu() ? describe_occupancy(placement.ranks[world.rank()]) : ""; }));
  std::set<std::string> described;
  for (std::size_t rank = 0; rank < placement.ranks.size() && placement.on_gpu(); ++rank) {
    if (!described.insert(placement.ranks[rank].gpu.uuid).second) continue;
    print_limits(console, placement.ranks[rank]);
    console.say('\n' + occupancies[rank]);
  }
  warn_about_placement(console, placement);
  return ExitCode::done;
}

}  // namespace halocline
