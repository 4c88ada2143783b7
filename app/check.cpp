#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/commands.hpp"
#include "app/descriptions.hpp"
#include "core/text.hpp"
#include "kernels/cpu/host_loops.hpp"
#include "kernels/field.hpp"
#include "problem/field_sampler.hpp"
#include "solver/block_shape.hpp"
#include "solver/preflight.hpp"
#include "solver/schemes.hpp"

namespace halocline {
namespace {

/// Up to here the whole initial field is evaluated within seconds. Beyond, only its first cells are.
constexpr Index max_checked_cells = Index{1} << 26;

/// Nothing if the field is too large to look at whole.
std::optional<Survey> survey_initial_field(const Case& setup) {
  constexpr Index slab_cells = 1 << 20;
  const FieldSampler initial(setup, setup.initial);
  std::vector<double> storage(slab_cells);
  Survey survey;
  const Box checked = first_slab(setup.grid.box(), max_checked_cells);
  for (const Box& box : cut_into_slabs(checked, slab_cells)) {
    const FieldView slab = FieldView::packed(storage.data(), box, setup.compute.precision);
    initial.fill(slab);
    survey.merge(cpu::survey(slab, box, setup.grid.cells));
  }
  return checked == setup.grid.box() ? std::optional(survey) : std::nullopt;
}

std::string describe_limit(const Case& setup, const MediumSurvey& survey) {
  const CellRates& rates = survey.fastest;
  if (rates.total() == 0) return "nothing limits the step";
  std::vector<std::string> causes;
  for (const auto& [name, rate] :
       {std::pair{"diffusion", rates.diffusion}, {"advection", rates.advection}, {"decay", rates.decay}}) {
    if (rate > 0)
      causes.push_back(rate == rates.total() ? name
                                             : fmt::format("{} ({:.0f}%)", name, 100 * rate / rates.total()));
  }
  const bool alike = setup.physics.walls.empty() && setup.physics.is_uniform();
  return fmt::format(
      "{}{}: {} steps create no new extrema up to dt = {:g}, and are stable up to {:g}",
      fmt::join(causes, " and "), alike ? "" : " at " + describe_position(setup.grid, rates.cell),
      setup.scheme == Scheme::rk3 ? "rk3" : "Euler", 1 / rates.total(), 1 / survey.stability_rate);
}

/// Where Euler's steps are very many, long steps are far quicker.
void suggest_long_steps(Console& console, const Case& setup, const Plan& plan) {
  constexpr Index very_many_steps = 200'000;
  constexpr double usual_long_steps = 100;
  const Clock& end = plan.forecast.end;
  if (setup.scheme != Scheme::euler || !setup.end.time || end.step < very_many_steps) return;
  const auto stages =
      static_cast<double>(LongStep(end.time / usual_long_steps, plan.survey.spectral_radius).stages());
  console.say(
      "hint",
      fmt::format(
          "try --set time.scheme=rkl2: {:g} long steps would take {:.0f} stages in all, instead of {}",
          usual_long_steps, usual_long_steps * stages, count_of(end.step, "step")));
}

std::string describe_disk(const Case& setup, const Plan& plan) {
  const double file = Field::bytes(setup.grid.box(), setup.compute.precision);
  const double snapshots = setup.output.snapshots ? file * static_cast<double>(plan.forecast.snapshots) : 0;
  return fmt::format("{} of snapshots, and up to {} of checkpoints", format_bytes(snapshots),
                     format_bytes(file * (setup.checkpoint.keep + 1.0)));
}

}  // namespace

ExitCode execute(const CheckCommand& command) {
  const Case setup = load_case(command.request);
  const HaloLayout layout = make_layout(setup, command.ranks);
  const Equation equation = Equation::of(setup);
  const Plan plan = make_plan(setup);
  const std::optional<Survey> initial = survey_initial_field(setup);

  Console console(true, false);
  console.say(fmt::format("{} is valid on {}.", setup.file.string(), count_of(command.ranks, "rank")));
  console.say("grid", describe_grid(setup));
  console.say("initial", initial ? fmt::format("from {:g} to {:g}", initial->min(), initial->max())
                                 : "large, so only its first cells were checked");
  console.say("time", describe_time(setup, plan));
  console.say("limit", describe_limit(setup, plan.survey));
  suggest_long_steps(console, setup, plan);
  console.say("layout", describe_blocks(setup, layout, BlockShape(layout, equation, setup.compute, 0).depth));
  console.say("memory", format_bytes(device_bytes(layout, equation, setup.compute, 0)) + " per rank");
  console.say("output", describe_output(setup, plan));
  console.say("disk", describe_disk(setup, plan));
  for (const std::string& warning : warnings_about(setup, plan, initial)) console.warn(warning);
  return ExitCode::done;
}

}  // namespace halocline
