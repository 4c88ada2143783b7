#include <fmt/format.h>

#include "app/commands.hpp"
#include "app/descriptions.hpp"
#include "core/build_info.hpp"
#include "core/text.hpp"
#include "solver/preflight.hpp"
#include "solver/simulation.hpp"

namespace halocline {
namespace {

void print_banner(Console& console, const Case& setup, const Plan& plan, const Placement& placement,
                  const std::string& blocks) {
  console.say(fmt::format("Halocline {}: {}", build_info().version, setup.file.string()));
  console.say("grid", describe_grid(setup));
  console.say("time", describe_time(setup, plan));
  console.say("backend", describe_backend(placement, setup.compute.backend));
  console.say("layout", blocks);
  console.say("output", describe_output(setup, plan));
}

ExitCode conclude(Console& console, const Case& setup, const Outcome& outcome) {
  const std::string position = fmt::format("step {}, t = {:g}", outcome.clock.step, outcome.clock.time);
  if (outcome.reason == StopReason::non_finite) {
    throw SharedError(Error(
        fmt::format(
            "the solution stopped being finite by {}; its values overflow {} precision, so scale them down",
            position, name_of(setup.compute.precision)),
        ExitCode::diverged));
  }
  if (!is_done(outcome.reason)) {
    console.say(fmt::format("Stopped {} at {}, with a checkpoint. Continue with --resume.",
                            outcome.reason == StopReason::signal ? "by a signal" : "before the wall time",
                            position));
    return ExitCode::interrupted;
  }
  console.say(fmt::format("{} at {}.", outcome.reason == StopReason::steady ? "Steady" : "Done", position));
  console.say("speed",
              fmt::format("{} over {} of stepping, {} in all",
                          format_rate(cell_updates_per_second(setup.grid, outcome.timings)),
                          format_duration(outcome.timings.stepping), format_duration(outcome.timings.total)));
  if (outcome.errors)
    console.say("error", fmt::format("l2 {:.3e}, max {:.3e}", outcome.errors->l2, outcome.errors->max));
  if (setup.until_steady && outcome.reason == StopReason::end)
    console.warn("the run reached its end before it was steady; raise the end and --resume");
  console.say("checksum", format_checksum(outcome.checksum.value()));
  return ExitCode::done;
}

}  // namespace

ExitCode execute(const RunCommand& command, const Communicator& world) {
  Console console(world.is_root(), command.quiet);
  Case setup = load_case(world, command.request);
  if (!command.output.empty()) setup.output.directory = command.output;
  const HaloLayout layout = world.together([&] { return make_layout(setup, world.size()); });
  world.on_root([&] { check_output_folder(setup, command.existing); });

  const Placement placement = place_ranks(world, setup.compute, setup.keys);
  const std::unique_ptr<Backend> backend = open_backend(world, placement);
  require_memory(world, placement, setup, layout);
  const MediumSurvey survey = world.merge(
      world.together([&] { return survey_medium(setup, layout.decomposition().owned(world.rank())); }));
  const Plan plan = world.together([&] { return make_plan(setup, survey); });
  Block block(*backend, world, setup, layout);
  StartingPoint start = start_afresh(block, plan);

  // The input is good. Nothing has been written up to here.
  const FolderClaim claim(world, setup, command.existing, console);
  print_banner(console, setup, plan, placement, describe_blocks(setup, layout, block.stepper.depth()));
  warn_about_placement(console, placement);
  for (const std::string& warning : warnings_about(setup, plan, block.field.survey())) console.warn(warning);
  if (command.existing == ExistingRun::resume) start = resume(block, plan, start, console);
  if (start.already_done) {
    console.say("The run is done already; nothing to do.");
    return ExitCode::done;
  }

  Simulation simulation({block, plan, console, command.since_launch}, start, command.wall_time);
  if (command.warm_up) simulation.warm_up();
  const Outcome outcome = simulation.run();
  world.on_root(
      [&] { write_summary(RunFolder(setup.output.directory).summary(), setup, placement, outcome); });
  return conclude(console, setup, outcome);
}

}  // namespace halocline
