#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/commands.hpp"
#include "core/host.hpp"
#include "core/text.hpp"
#include "io/table.hpp"
#include "solver/run/descriptions.hpp"
#include "verification/catalogue.hpp"
#include "verification/verdict.hpp"

namespace halocline {
namespace {

constexpr double seconds_per_rate = 0.03;

struct PlannedCheck {
  const Check* check;
  Index3 size;
};

void require_room(const PlannedCheck& planned, const Placement& placement, int rank) {
  const auto on_node =
      static_cast<double>(std::ranges::count(placement.ranks, placement.ranks[rank].node, &RankPlace::node));
  const auto on_device = static_cast<double>(placement.ranks_sharing_memory_with(rank).size());
  // On the CPU, the device's copy is in host memory too.
  const double needed = planned.check->bytes(planned.size) * (placement.on_gpu() ? 1 : 2);
  const double free = std::min(available_host_bytes() / on_node, free_device_bytes(placement) / on_device);
  if (needed <= free) return;
  throw InputError(fmt::format("{} at {} needs {} for each rank, and {} are free; give a smaller --size",
                               planned.check->name, planned.check->describe(planned.size),
                               format_bytes(needed), format_bytes(free)));
}

std::vector<PlannedCheck> plan_checks(const VerifyCommand& command, const Placement& placement, int rank) {
  std::vector<const Check*> named;
  named.reserve(command.names.size());
  for (const std::string& name : command.names) named.push_back(&find_check(name));
  std::vector<PlannedCheck> plan;
  for (const Check& check : all_checks()) {
    if (!named.empty() && std::ranges::count(named, &check) == 0) continue;
    plan.push_back({&check, check.size_for(command.size, placement.on_gpu())});
    require_room(plan.back(), placement, rank);
  }
  return plan;
}

CheckResults run_checks(Workbench& bench, const std::vector<PlannedCheck>& plan, const Placement& placement,
                        Console& console) {
  CheckResults results;
  for (const PlannedCheck& planned : plan) {
    console.show_status(fmt::format("checking {}", planned.check->name));
    try {
      std::ranges::move(planned.check->run(bench, planned.size), std::back_inserter(results));
    } catch (const Error& error) {
      throw Error(fmt::format("{} failed on {}: {}", planned.check->name,
                              describe_rank(placement, bench.world().rank()), error.what()));
    }
  }
  return results;
}

}  // namespace

ExitCode execute(const ListChecksCommand& /*command*/) {
  Table table{{"check", "what it runs", "--size"}};
  for (const Check& check : all_checks()) {
    table.push_back({std::string(check.name), std::string(check.description),
                     fmt::format("{}", fmt::join(check.size_names, ","))});
  }
  Console(true, false).say(format_columns(table));
  return ExitCode::done;
}

ExitCode execute(const VerifyCommand& command, const Communicator& world) {
  Console console(world.is_root(), command.json);
  const Placement placement = place_ranks(world, command.backend);
  const std::unique_ptr<Backend> backend = open_backend(world, placement);
  const auto plan = world.together([&] { return plan_checks(command, placement, world.rank()); });
  warn_about_placement(console, placement);
  console.say(describe_backend(placement, command.backend) + '\n');

  Workbench bench(*backend, world, seconds_per_rate);
  const Verdict verdict = Verdict::gather(world, placement, run_checks(bench, plan, placement, console));
  console.say(verdict.table());
  if (command.json) Console(world.is_root(), false).say(verdict.json());
  for (const std::string& line : verdict.slow_cards()) console.warn(line);
  if (const auto failures = verdict.failures(); !failures.empty())
    throw SharedError(Error(fmt::format("{}", fmt::join(failures, "\n"))));
  console.say(fmt::format("\nNo check failed on {}.", count_of(world.size(), "rank")));
  return ExitCode::done;
}

}  // namespace halocline
