#include "solver/plan.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace halocline {
namespace {

constexpr double automatic_step_fraction = 0.9;
constexpr double max_outputs = 1e7;

Decomposition choose_decomposition(const Case& setup, int ranks) {
  const Grid& grid = setup.grid;
  if (!setup.compute.decomposition) {
    if (const std::optional<Decomposition> best = Decomposition::best(grid.cells, ranks)) return *best;
    int fitting = static_cast<int>(std::min<Index>(ranks, grid.cell_count()));
    while (!Decomposition::best(grid.cells, fitting)) --fitting;
    throw setup.keys.error(
        "grid.cells",
        fmt::format(
            "{} ranks do not fit on {} cells, as each needs a block of its own; use {} or a larger grid",
            ranks, grid.describe(grid.cells), count_of(fitting, "rank")));
  }
  const Index3& blocks = *setup.compute.decomposition;
  if (product(blocks) != ranks) {
    throw setup.keys.error(
        "compute.decomposition",
        fmt::format("{} blocks need {}, but there {} {}; change either, or use auto", grid.describe(blocks),
                    count_of(product(blocks), "rank"), ranks == 1 ? "is" : "are", ranks));
  }
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (blocks[axis] <= grid.cells[axis]) continue;
    throw setup.keys.error("compute.decomposition",
                           fmt::format("{} ranks do not fit along {}, which has {}; use fewer, or auto",
                                       blocks[axis], axis_names[axis], count_of(grid.cells[axis], "cell")));
  }
  return {grid.cells, blocks};
}

void check_length_of_run(const Case& setup, double dt) {
  const double steps = setup.end.time ? *setup.end.time / dt : static_cast<double>(setup.end.steps.value());
  if (steps > Schedule::max_steps) {
    throw setup.keys.error(
        "time.end",
        fmt::format(
            "this takes {:.3g} steps of {:.3g}, and the limit is {:.0e}; check the units, or use fewer cells",
            steps, dt, Schedule::max_steps));
  }
  const Interval& every = setup.output.every;
  double outputs = every.steps ? steps / static_cast<double>(*every.steps) : 0;
  if (every.time)
    outputs = setup.end.time ? *setup.end.time / *every.time : std::min(steps, steps * dt / *every.time);
  if (outputs > max_outputs) {
    throw setup.keys.error(every.time ? "output.every" : "output.every_steps",
                           fmt::format("this gives {:.3g} outputs, and the limit is {:.0e}; write less often",
                                       outputs, max_outputs));
  }
}

}  // namespace

double choose_step(const Case& setup) {
  const double limit = DiffusionEquation{setup.grid, setup.diffusivity}.step_limit();
  if (limit == 0)
    throw setup.keys.error("physics.diffusivity",
                           "no step is small enough for this value on this grid; check the units");
  if (!setup.dt) {
    if (std::isinf(limit))
      throw setup.keys.error("time.dt", "nothing limits the step in this case, so give a dt");
    return automatic_step_fraction * limit;
  }
  // The limit itself is allowed, however it was rounded.
  if (*setup.dt > limit * (1 + 1e-12)) {
    throw setup.keys.error(
        "time.dt",
        fmt::format(
            "{} is unstable: the limit for this grid and diffusivity is {}; use a smaller step, or auto",
            *setup.dt, limit));
  }
  return *setup.dt;
}

HaloLayout make_layout(const Case& setup, int ranks) {
  return {choose_decomposition(setup, ranks), setup.compute.loopback};
}

Plan make_plan(const Case& setup, int ranks) {
  const double dt = choose_step(setup);
  check_length_of_run(setup, dt);
  const Schedule schedule(dt, setup.end, setup.output.every);
  return {.equation = {setup.grid, setup.diffusivity},
          .schedule = schedule,
          .forecast = schedule.forecast(),
          .layout = make_layout(setup, ranks)};
}

}  // namespace halocline
