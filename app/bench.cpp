#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "app/commands.hpp"
#include "core/text.hpp"
#include "io/table.hpp"
#include "solver/run/descriptions.hpp"
#include "solver/transport/benchmark.hpp"

namespace halocline {
namespace {

/// Block sides, from one that fits in the cache to one far beyond it. Those too large for the
/// free memory are left out.
std::vector<Index> default_sizes(const Communicator& world, const Placement& placement) {
  std::vector<Index> sizes =
      placement.on_gpu() ? std::vector<Index>{1024, 4096, 8192, 16384} : std::vector<Index>{256, 1024, 4096};
  const auto sharers = static_cast<double>(placement.ranks_sharing_memory_with(world.rank()).size());
  const double bytes = world.min(free_device_bytes(placement) / sharers);
  constexpr double bytes_per_cell = 3.5 * sizeof(double);
  std::erase_if(sizes, [&](Index size) { return bytes_per_cell * static_cast<double>(size * size) > bytes; });
  return sizes;
}

std::string as_table(const std::vector<BlockSpeed>& speeds) {
  const auto rate = [](double value) { return fmt::format("{:.{}f}", 1e-9 * value, value >= 1e11 ? 0 : 2); };
  const auto ratio = [](double value, double base) { return fmt::format("{:.2f}", value / base); };
  Table table{{"block", "precision", "copy", "plain", "tuned", "depth", "plain/copy", "tuned/copy",
               "tuned/plain", "halos/tuned", "exchange", "of"}};
  for (const BlockSpeed& speed : speeds) {
    table.push_back(
        {fmt::format("{}^2", speed.size), std::string(name_of(speed.precision)), rate(speed.copy_rate),
         rate(speed.plain_rate), rate(speed.tuned_rate), std::to_string(speed.depth),
         ratio(speed.plain_rate, speed.copy_rate), ratio(speed.tuned_rate, speed.copy_rate),
         ratio(speed.tuned_rate, speed.plain_rate), ratio(speed.halo_rate, speed.tuned_rate),
         fmt::format("{:.0f} us", 1e6 * speed.exchange_seconds), format_bytes(speed.exchange_bytes)});
  }
  return format_columns(table);
}

std::string as_json(const Placement& placement, const std::vector<BlockSpeed>& speeds) {
  using Json = nlohmann::ordered_json;
  Json results = Json::array();
  for (const BlockSpeed& speed : speeds) {
    results.push_back({{"size", speed.size},
                       {"precision", name_of(speed.precision)},
                       {"copy", speed.copy_rate},
                       {"plain", speed.plain_rate},
                       {"tuned", speed.tuned_rate},
                       {"fused_steps", speed.depth},
                       {"with_halos", speed.halo_rate},
                       {"exchange_seconds", speed.exchange_seconds},
                       {"exchange_bytes", speed.exchange_bytes}});
  }
  return Json{{"format_version", 1},
              {"backend", placement.backend_name()},
              {"ranks", placement.ranks.size()},
              {"gpus", placement.distinct_gpus()},
              {"devices", placement.device_names()},
              {"results", results}}
      .dump(2);
}

}  // namespace

ExitCode execute(const BenchCommand& command, const Communicator& world) {
  Console console(world.is_root(), false);
  const Placement placement = place_ranks(world, command.backend);
  const std::unique_ptr<Backend> backend = open_backend(world, placement);
  warn_about_placement(console, placement);
  if (!command.json) {
    console.say(describe_backend(placement, command.backend));
    console.say(
        fmt::format("Gcell-updates/s on each rank's block. Halos are staged through the host, to {}.\n",
                    world.size() > 1 ? "the other ranks" : "the rank itself"));
  }
  const std::vector<Index> sizes = command.sizes.empty() ? default_sizes(world, placement) : command.sizes;
  std::vector<BlockSpeed> speeds;
  for (const Precision precision : {Precision::float64, Precision::float32}) {
    for (const Index size : sizes) {
      console.show_status(
          command.json ? "" : fmt::format("timing {}^2 in {} precision", size, name_of(precision)));
      speeds.push_back(measure_block(*backend, world, size, precision, command.seconds));
    }
  }
  console.say(command.json ? as_json(placement, speeds) : as_table(speeds));
  return ExitCode::done;
}

}  // namespace halocline
