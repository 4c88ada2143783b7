#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "app/commands.hpp"
#include "core/halo_description.hpp"
#include "core/text.hpp"
#include "io/table.hpp"
#include "solver/flow/flow_benchmark.hpp"
#include "solver/run/descriptions.hpp"

namespace halocline {
namespace {

using Json = nlohmann::ordered_json;

/// Collective. The least free device memory that any rank has, if the ranks that share a device divide it
/// evenly.
double free_bytes_of_a_rank(const Communicator& world, const Placement& placement) {
  const auto sharers = static_cast<double>(placement.ranks_sharing_memory_with(world.rank()).size());
  return world.min(free_device_bytes(placement) / sharers);
}

/// Block sides, from one that fits in the cache to one far beyond it. Those too large for the
/// free memory are left out.
std::vector<Index> default_sizes(const Communicator& world, const Placement& placement, int dimensions) {
  using Sizes = std::vector<Index>;
  const Sizes squares = placement.on_gpu() ? Sizes{1024, 4096, 8192, 16384} : Sizes{256, 1024, 4096};
  const Sizes cubes = placement.on_gpu() ? Sizes{256, 512} : Sizes{64, 256};
  Sizes sizes = dimensions == 2 ? squares : cubes;
  const double bytes = free_bytes_of_a_rank(world, placement);
  // Up to three fields, and a margin for the halos.
  constexpr double bytes_per_cell = 3.5 * sizeof(double);
  std::erase_if(sizes, [&](Index size) {
    return bytes_per_cell * static_cast<double>(product(BenchBlock{size, dimensions}.cells())) > bytes;
  });
  return sizes;
}

std::vector<BenchBlock> plan_blocks(const BenchCommand& command, const Communicator& world,
                                    const Placement& placement) {
  std::vector<BenchBlock> blocks;
  for (const int dimensions : {2, 3}) {
    std::vector<Index> sizes = dimensions == 2 ? command.sizes : command.cube_sizes;
    if (command.sizes.empty() && command.cube_sizes.empty())
      sizes = default_sizes(world, placement, dimensions);
    for (const Precision precision : {Precision::float64, Precision::float32}) {
      for (const Index size : sizes) blocks.push_back({size, dimensions, precision});
    }
  }
  return blocks;
}

/// A flow is timed on the first square and the first cube, in both precisions, if they fit.
std::vector<BenchBlock> flow_blocks_among(std::vector<BenchBlock> blocks, double free_bytes) {
  const auto are_alike = [](const BenchBlock& one, const BenchBlock& other) {
    return one.dimensions == other.dimensions && one.precision == other.precision;
  };
  blocks.erase(std::unique(blocks.begin(), blocks.end(), are_alike), blocks.end());
  std::erase_if(blocks, [&](const BenchBlock& block) {
    return flow_bench_bytes_per_cell * static_cast<double>(product(block.cells())) > free_bytes;
  });
  return blocks;
}

std::string describe_block(const BenchBlock& block) {
  return fmt::format("{}^{}", block.size, block.dimensions);
}
std::string format_ratio(double value, double base) { return fmt::format("{:.2f}", value / base); }
std::string format_microseconds(double seconds) { return fmt::format("{:.0f} us", 1e6 * seconds); }

std::string block_table(const std::vector<BlockSpeed>& speeds) {
  const auto rate = [](double value) { return fmt::format("{:.{}f}", 1e-9 * value, value >= 1e11 ? 0 : 2); };
  Table table{{"block", "precision", "copy", "plain", "tuned", "depth", "plain/copy", "tuned/copy",
               "tuned/plain", "halos/tuned", "exchange", "of"}};
  for (const BlockSpeed& speed : speeds) {
    const RouteSpeed& staged = speed.staged();
    table.push_back(
        {describe_block(speed.block), std::string(name_of(speed.block.precision)), rate(speed.copy_rate),
         rate(speed.plain_rate), rate(speed.tuned_rate), std::to_string(speed.depth),
         format_ratio(speed.plain_rate, speed.copy_rate), format_ratio(speed.tuned_rate, speed.copy_rate),
         format_ratio(speed.tuned_rate, speed.plain_rate), format_ratio(staged.halo_rate, speed.tuned_rate),
         format_microseconds(staged.exchange_seconds), format_bytes(staged.exchange_bytes)});
  }
  return format_columns(table);
}

std::string route_table(const std::vector<BlockSpeed>& speeds) {
  Table table{{"route", "block", "precision", "paths", "between nodes", "halos/tuned", "exchange", "GB/s"}};
  for (const BlockSpeed& speed : speeds) {
    for (const RouteSpeed& route : speed.routes) {
      if (route.why_skipped) continue;
      table.push_back({std::string(route.variant.name), describe_block(speed.block),
                       std::string(name_of(speed.block.precision)), path_names(route.report),
                       format_share(route.report.bytes_between_nodes / total_bytes(route.report)),
                       format_ratio(route.halo_rate, speed.tuned_rate),
                       format_microseconds(route.exchange_seconds),
                       format_ratio(1e-9 * route.exchange_bytes, route.exchange_seconds)});
    }
  }
  return format_columns(table);
}

std::string flow_table(const std::vector<FlowSpeed>& speeds) {
  Table table{{"model", "block", "precision", "ns a cell and step", "halos/none"}};
  for (const FlowSpeed& speed : speeds) {
    table.push_back({"flow", describe_block(speed.block), std::string(name_of(speed.block.precision)),
                     fmt::format("{:.3g}", 1e9 / speed.rate), format_ratio(speed.halo_rate, speed.rate)});
  }
  return format_columns(table);
}

/// Says each thing once, though it holds for many blocks.
void explain_missing_routes(Console& console, const std::vector<BlockSpeed>& speeds) {
  std::set<std::string> skipped;
  std::set<std::string> fallbacks;
  for (const BlockSpeed& speed : speeds) {
    for (const RouteSpeed& route : speed.routes) {
      if (route.why_skipped) {
        skipped.insert(fmt::format("Skipped {}: {}.", route.variant.name, *route.why_skipped));
      } else {
        fallbacks.insert(route.report.fallbacks.begin(), route.report.fallbacks.end());
      }
    }
  }
  for (const std::string& line : skipped) console.say(line);
  for (const std::string& line : fallbacks) console.warn(line);
}

Json route_as_json(const RouteSpeed& route) {
  Json entry{{"name", route.variant.name},
             {"halo_exchange", name_of(route.variant.route)},
             {"shared_memory", route.variant.shared_memory}};
  if (route.why_skipped) {
    entry["why_skipped"] = *route.why_skipped;
    return entry;
  }
  for (const auto& [path, bytes] : route.report.bytes) entry["paths"].push_back(name_of(path));
  entry["share_between_nodes"] = route.report.bytes_between_nodes / total_bytes(route.report);
  entry["with_halos"] = route.halo_rate;
  entry["exchange_seconds"] = route.exchange_seconds;
  entry["exchange_bytes"] = route.exchange_bytes;
  return entry;
}

Json results_as_json(const std::vector<BlockSpeed>& speeds, int dimensions) {
  Json results = Json::array();
  for (const BlockSpeed& speed : speeds) {
    if (speed.block.dimensions != dimensions) continue;
    Json routes = Json::array();
    for (const RouteSpeed& route : speed.routes) routes.push_back(route_as_json(route));
    results.push_back({{"size", speed.block.size},
                       {"precision", name_of(speed.block.precision)},
                       {"copy", speed.copy_rate},
                       {"plain", speed.plain_rate},
                       {"tuned", speed.tuned_rate},
                       {"fused_steps", speed.depth},
                       {"with_halos", speed.staged().halo_rate},
                       {"exchange_seconds", speed.staged().exchange_seconds},
                       {"exchange_bytes", speed.staged().exchange_bytes},
                       {"routes", routes}});
  }
  return results;
}

Json flows_as_json(const std::vector<FlowSpeed>& speeds) {
  Json results = Json::array();
  for (const FlowSpeed& speed : speeds) {
    results.push_back({{"size", speed.block.size},
                       {"dimensions", speed.block.dimensions},
                       {"precision", name_of(speed.block.precision)},
                       {"without_halos", speed.rate},
                       {"with_halos", speed.halo_rate}});
  }
  return results;
}

std::string as_json(const Placement& placement, const std::vector<BlockSpeed>& speeds,
                    const std::vector<FlowSpeed>& flows) {
  return Json{{"format_version", 1},
              {"backend", placement.backend_name()},
              {"ranks", placement.ranks.size()},
              {"nodes", placement.nodes()},
              {"gpus", placement.distinct_gpus()},
              {"devices", placement.device_names()},
              {"results", results_as_json(speeds, 2)},
              {"results_3d", results_as_json(speeds, 3)},
              {"results_flow", flows_as_json(flows)}}
      .dump(2);
}

}  // namespace

ExitCode execute(const BenchCommand& command, const Communicator& world) {
  Console console(world.is_root(), command.json);
  const Placement placement = place_ranks(world, command.backend);
  const std::unique_ptr<Backend> backend = open_backend(world, placement);
  warn_about_placement(console, placement);
  console.say(describe_backend(placement, command.backend));
  console.say(fmt::format("Gcell-updates/s on each rank's block. Halos are staged through the host, to {}.\n",
                          world.size() > 1 ? "the other ranks" : "the rank itself"));
  std::vector<BlockSpeed> speeds;
  const std::vector<BenchBlock> blocks = plan_blocks(command, world, placement);
  for (const BenchBlock& block : blocks) {
    console.show_status(
        fmt::format("timing {} in {} precision", describe_block(block), name_of(block.precision)));
    speeds.push_back(measure_block(*backend, world, block, command.seconds));
  }
  console.say(block_table(speeds));
  console.say(
      "\nThe same halos by each route. host-mpi is host with shared_memory: false, as between nodes.\n");
  console.say(route_table(speeds));
  explain_missing_routes(console, speeds);
  std::vector<FlowSpeed> flows;
  for (const BenchBlock& block : flow_blocks_among(blocks, free_bytes_of_a_rank(world, placement)))
    flows.push_back(measure_flow(*backend, world, block, command.seconds));
  console.say("\nA step of an incompressible flow, with three stages and four multigrid cycles.\n");
  console.say(flow_table(flows));
  if (command.json) Console(world.is_root(), false).say(as_json(placement, speeds, flows));
  return ExitCode::done;
}

}  // namespace halocline
