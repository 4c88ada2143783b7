#include "solver/run/check.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "io/output/snapshot_layout.hpp"
#include "solver/run/descriptions.hpp"
#include "solver/run/layout.hpp"
#include "solver/run/model_fields.hpp"

namespace halocline {
namespace {

std::string describe_disk(const Plan& plan) {
  const RunSettings& setup = plan.settings();
  const double snapshot = file_bytes(setup.grid, fields_for_readers(plan.problem()), setup.compute.precision);
  const double last_snapshot = file_bytes(setup.grid, plan.problem().fields(), setup.compute.precision);
  const double checkpoint = file_bytes(setup.grid, state_fields(plan.problem()), setup.compute.precision);
  const double snapshots = setup.output.snapshots
                               ? snapshot * static_cast<double>(plan.forecast().snapshots - 1) + last_snapshot
                               : 0;
  return fmt::format("{} of snapshots, and up to {} of checkpoints", format_bytes(snapshots),
                     format_bytes(checkpoint * (setup.checkpoint.keep + 1.0)));
}

}  // namespace

void check_problem(const Problem& problem, int ranks) {
  const RunSettings& setup = problem.settings();
  check_field_names(problem.fields());
  const HaloLayout layout = make_layout(problem, ranks);
  const std::unique_ptr<Plan> plan = problem.plan();
  const Findings preview = plan->preview();

  Console console(true, false);
  console.say(fmt::format("{} is valid on {}.", setup.file.string(), count_of(ranks, "rank")));
  console.say("grid", describe_grid(setup));
  for (const Findings::Line& line : preview.lines) console.say(line.label, line.text);
  const auto route = layout.face_cells() > 0 ? std::optional(setup.compute.halo_route) : std::nullopt;
  console.say("layout", describe_blocks(setup, layout, problem.round_size(layout), route));
  console.say("memory", format_bytes(problem.device_bytes(layout, 0) +
                                     problem.optional_memory(layout, 0).device_bytes) +
                            " per rank");
  console.say("output", describe_output(*plan));
  console.say("disk", describe_disk(*plan));
  for (const std::string& warning : preview.warnings) console.warn(warning);
}

}  // namespace halocline
