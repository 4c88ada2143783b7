#include <fmt/format.h>

#include "app/commands.hpp"
#include "app/descriptions.hpp"
#include "core/text.hpp"
#include "kernels/cpu/host_loops.hpp"
#include "solver/initial_field.hpp"
#include "solver/preflight.hpp"
#include "solver/stepper.hpp"

namespace halocline {
namespace {

/// Up to here the whole initial field is evaluated within seconds. Beyond, only its first cells are.
constexpr Index max_checked_cells = Index{1} << 26;

/// Nothing if the field is too large to look at whole.
std::optional<Survey> survey_initial_field(const Case& setup) {
  constexpr Index slab_cells = 1 << 20;
  const InitialField initial(setup);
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

std::string describe_limit(const Plan& plan) {
  const double limit = plan.equation.step_limit();
  return std::isinf(limit) ? "nothing limits the step"
                           : fmt::format("diffusion is stable up to dt = {:g}", limit);
}

std::string describe_disk(const Case& setup, const Plan& plan) {
  const double file = Field::bytes(setup.grid.box(), setup.compute.precision);
  const double snapshots = setup.output.snapshots ? file * static_cast<double>(plan.forecast.outputs) : 0;
  return fmt::format("{} of snapshots, and up to {} of checkpoints", format_bytes(snapshots),
                     format_bytes(file * (setup.checkpoint.keep + 1.0)));
}

}  // namespace

ExitCode execute(const CheckCommand& command) {
  const Case setup = load_case(command.request);
  const Plan plan = make_plan(setup, command.ranks);
  const std::optional<Survey> initial = survey_initial_field(setup);

  Console console(true, false);
  console.say(fmt::format("{} is valid on {}.", setup.file.string(), count_of(command.ranks, "rank")));
  console.say("grid", describe_grid(setup));
  console.say("initial", initial ? fmt::format("from {:g} to {:g}", initial->min(), initial->max())
                                 : "large, so only its first cells were checked");
  console.say("time", describe_time(plan));
  console.say("limit", describe_limit(plan));
  console.say("layout", fmt::format("{}, up to {} per pass", describe_blocks(setup, plan),
                                    count_of(Stepper::depth_limit(plan.layout, setup.compute), "step")));
  console.say("memory", format_bytes(Stepper::device_bytes(plan.layout, setup.compute, 0)) + " per rank");
  console.say("output", describe_output(setup, plan));
  console.say("disk", describe_disk(setup, plan));
  if (const auto warning = initial ? stagnation_warning(setup, plan, *initial) : std::nullopt)
    console.warn(*warning);
  return ExitCode::done;
}

}  // namespace halocline
