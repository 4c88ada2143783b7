#include "solver/plan.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "solver/schemes.hpp"

namespace halocline {
namespace {

constexpr double automatic_step_fraction = 0.9;
constexpr double max_outputs = 1e7;
constexpr double max_stages = 1e7;

Decomposition choose_decomposition(const Case& setup, int ranks) {
  const Grid& grid = setup.grid;
  const Index least = Equation::of(setup).kind.radius();
  const std::string need = least == 1 ? "a block of its own" : "a block two cells wide for a flow";
  if (!setup.compute.decomposition) {
    if (const std::optional<Decomposition> best = Decomposition::best(grid.cells, ranks, least)) return *best;
    int fitting = static_cast<int>(std::min<Index>(ranks, grid.cell_count()));
    while (!Decomposition::best(grid.cells, fitting, least)) --fitting;
    throw setup.keys.error(
        "grid.cells",
        fmt::format("{} ranks do not fit on {} cells, as each needs {}; use {} or a larger grid", ranks,
                    grid.describe(grid.cells), need, count_of(fitting, "rank")));
  }
  const Index3& blocks = *setup.compute.decomposition;
  if (product(blocks) != ranks) {
    throw setup.keys.error(
        "compute.decomposition",
        fmt::format("{} blocks need {}, but there {} {}; change either, or use auto", grid.describe(blocks),
                    count_of(product(blocks), "rank"), ranks == 1 ? "is" : "are", ranks));
  }
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (blocks[axis] == 1 || blocks[axis] * least <= grid.cells[axis]) continue;
    throw setup.keys.error(
        "compute.decomposition",
        fmt::format("{} ranks do not fit along {}, which has {}, as each needs {}; use fewer, or auto",
                    blocks[axis], axis_names[axis], count_of(grid.cells[axis], "cell"), need));
  }
  return {grid.cells, blocks};
}

void check_output_count(const Case& setup, const Interval& every, const std::string& key, double steps,
                        double dt) {
  double outputs = every.steps ? steps / static_cast<double>(*every.steps) : 0;
  if (every.time)
    outputs = setup.end.time ? *setup.end.time / *every.time : std::min(steps, steps * dt / *every.time);
  if (outputs > max_outputs) {
    throw setup.keys.error(every.time ? key : key + "_steps",
                           fmt::format("this gives {:.3g} outputs, and the limit is {:.0e}; write less often",
                                       outputs, max_outputs));
  }
}

void check_length_of_run(const Case& setup, double dt) {
  const double steps = setup.end.time ? *setup.end.time / dt : static_cast<double>(setup.end.steps.value());
  if (steps > Schedule::max_steps) {
    throw setup.keys.error(
        "time.end",
        fmt::format("this takes {:.3g} steps of {:.3g}, and the limit is {:.0e}; check the units, or use {}",
                    steps, dt, Schedule::max_steps,
                    setup.scheme == Scheme::euler ? "scheme: rkl2" : "fewer cells"));
  }
  check_output_count(setup, setup.output.every, "output.every", steps, dt);
  check_output_count(setup, setup.output.history_every, "output.history_every", steps, dt);
}

/// Error control starts from a step that is safe for Euler.
double first_controlled_step(const Case& setup, double safe_step) {
  if (std::isfinite(safe_step)) return safe_step;
  return setup.end.time > 0 ? *setup.end.time / 1000 : 1;
}

void check_given_step(const Case& setup, const MediumSurvey& survey) {
  const bool long_steps = setup.scheme == Scheme::rkl2;
  const double limit =
      long_steps ? LongStep::longest(max_stages, survey.spectral_radius) : 1 / survey.stability_rate;
  // The limit itself is allowed, however it was rounded.
  if (std::min(*setup.dt, long_steps ? setup.end.time.value_or(*setup.dt) : *setup.dt) <= limit * (1 + 1e-12))
    return;
  throw setup.keys.error(
      "time.dt",
      long_steps
          ? fmt::format("a step above {:g} takes more than {:.0e} stages; check the units", limit, max_stages)
          : fmt::format("{} is unstable: the limit for this grid and physics is {}; use a smaller step, {}",
                        *setup.dt, limit, setup.physics.flows() ? "or auto" : "auto, or scheme: rkl2"));
}

}  // namespace

double choose_step(const Case& setup, const MediumSurvey& survey) {
  const double safe_step = automatic_step_fraction / survey.fastest.total();
  if (safe_step == 0)
    throw setup.keys.error("physics",
                           "no step is small enough for these values on this grid; check the units");
  if (setup.controls_error()) return first_controlled_step(setup, safe_step);
  if (setup.dt) check_given_step(setup, survey);
  if (!setup.dt && std::isinf(safe_step))
    throw setup.keys.error("time.dt", "nothing limits the step in this case, so give a dt");
  return setup.dt.value_or(safe_step);
}

HaloLayout make_layout(const Case& setup, int ranks) {
  return {choose_decomposition(setup, ranks), setup.compute.loopback, setup.grid.walled};
}

Plan make_plan(const Case& setup, const MediumSurvey& survey) {
  const auto schedule_at = [&](double dt) {
    return Schedule(dt, setup.end, setup.output.every, setup.output.history_every);
  };
  const double dt = choose_step(setup, survey);
  const double forecast_dt = setup.controls_error() ? std::max(dt, setup.end.time.value_or(dt)) : dt;
  check_length_of_run(setup, forecast_dt);
  return {.survey = survey, .schedule = schedule_at(dt), .forecast = schedule_at(forecast_dt).forecast()};
}

Plan make_plan(const Case& setup) { return make_plan(setup, survey_medium(setup, setup.grid.box())); }

}  // namespace halocline
