#include "solver/integrator.hpp"

#include "solver/steady_state.hpp"
#include "solver/timer.hpp"

namespace halocline {
namespace {

/// A jump in a wall's data can defeat any step. One this far below the first is taken whatever its error.
constexpr double least_step_fraction = 1e-6;

/// A second-order step's error goes with the cube of its length.
double step_factor(double error, double allowed) {
  constexpr double least = 0.1;
  constexpr double most = 5;
  if (error == 0) return most;
  return std::isfinite(error) ? std::clamp(0.8 * std::cbrt(allowed / error), least, most) : least;
}

}  // namespace

Integrator::Integrator(Block& block, const Plan& plan, const Course& course)
    : block_(block), plan_(plan), course_(course), relaxation_time_(relaxation_time(block, plan, 0)) {
  const FieldView& field = block.stepper.field();
  if (block.equation.scheme == Scheme::rkl2)
    block.communicator.together([&] { step_start_.emplace(block.backend, field.box, field.precision); });
}

int Integrator::steps_per_round() const {
  return block_.equation.scheme == Scheme::rkl2 ? 1 : block_.fused_steps();
}

Leg Integrator::advance(const Clock& clock, Index most_steps) {
  if (block_.setup.controls_error()) return take_controlled_step(clock);
  const bool long_steps = block_.equation.scheme == Scheme::rkl2;
  const Leg leg = plan_.schedule.next_leg(clock, long_steps ? 1 : most_steps);
  if (long_steps) {
    take_long_step(leg);
  } else {
    take_short_steps(leg);
  }
  return leg;
}

void Integrator::warm_up() {
  constexpr double seconds = 0.1;
  Stepper& stepper = block_.stepper;
  const StageAt stages = [of_scheme = stages_of(block_.equation.scheme, 0)](Index number) {
    Stage stage = of_scheme(number);
    stage.wall_slot = 0;
    return stage;
  };
  for (int count = 1; count < stepper.depth(); ++count) stepper.rehearse(count, stages);
  Timer(block_.backend, block_.communicator, seconds).seconds_per_call([&] {
    stepper.rehearse(stepper.depth(), stages);
  });
}

void Integrator::note_range(const Survey& survey, double time) {
  course_.range.merge(with_walls(survey, time));
}

/// Walls are taken at the middle of each step, so a switch at a step's end falls on the right side of it.
void Integrator::take_short_steps(const Leg& leg) {
  const int per_step = block_.equation.stages_per_step();
  for (Index first = 0; first < leg.steps; first += block_.walls.slots()) {
    const Index steps = std::min(leg.steps - first, block_.walls.slots());
    block_.walls.load(steps,
                      [&](Index step) { return WallTables::Moment{.time = leg.middle_of(first + step)}; });
    block_.stepper.advance(steps * per_step, stages_of(block_.equation.scheme, leg.dt));
  }
  course_.stages += leg.steps * per_step;
}

void Integrator::take_long_step(const Leg& leg) {
  Stepper& stepper = block_.stepper;
  const LongStep step(leg.dt, plan_.survey.spectral_radius);
  block_.walls.load({.time = leg.middle_of(0), .length = leg.dt});
  copy_block(stepper.field(), step_start_->view());
  stepper.advance(step.stages(), step);
  block_.backend.combine(stepper.field(), {Combination::Kind::blend, step.final_weight()},
                         step_start_->view(), stepper.field(), stepper.owned());
  course_.stages += step.stages();
}

Leg Integrator::take_controlled_step(const Clock& clock) {
  const double shortest = std::max(least_step_fraction * plan_.schedule.dt(), 1e-11 * clock.time);
  const double round_off = 16 * epsilon_of(block_.setup.compute.precision);
  while (true) {
    const Leg leg = plan_.schedule.single_step(clock, course_.next_dt);
    take_long_step(leg);
    const Survey survey = block_.field.survey();
    Range range = course_.range;
    if (survey.finite()) range.merge(with_walls(survey, leg.arrival.time));
    const double allowed = std::max(block_.setup.tolerance * range.scale(), round_off * range.magnitude());
    const double error = survey.finite() ? error_of(leg, range) : std::numeric_limits<double>::infinity();
    const double factor = step_factor(error, allowed);
    const bool accepted = error <= allowed || leg.dt <= shortest;
    // A step that an output cut short says nothing against the length that was planned.
    const double least = accepted && factor >= 1 ? course_.next_dt : shortest;
    course_.next_dt = std::max(std::min(leg.dt * factor, longest_controlled_step(leg.arrival.time)), least);
    if (accepted) {
      course_.range = range;
      return leg;
    }
    copy_block(step_start_->view(), block_.stepper.field());
  }
}

/// A step far beyond the relaxation time still only halves what is left of a transient. On the way to a
/// steady state, such steps would spend stages, and the time up to the end, for nothing.
double Integrator::longest_controlled_step(double time) const {
  const double longest =
      std::min(LongStep::longest(LongStep::most_controlled_stages, plan_.survey.spectral_radius), 1e300);
  return block_.setup.until_steady ? std::min(longest, std::max(relaxation_time_ / 4, time / 16)) : longest;
}

/// The step's defect in the trapezoidal rule, (u1 - dt F1 / 2) - (u0 + dt F0 / 2), as in RKC (Sommeijer,
/// Shampine and Verwer, 1998). Two thirds of it bound the error of RKL2 at any stage count.
double Integrator::error_of(const Leg& leg, const Range& range) {
  Stepper& stepper = block_.stepper;
  stepper.evaluate(step_start_->view(), {.gain = leg.dt / 2, .wall_time = -0.5}, {stepper.spare()});
  stepper.evaluate(stepper.field(), {.gain = -leg.dt / 2, .wall_time = 0.5}, {stepper.second_spare()});
  block_.backend.combine(stepper.spare(), {Combination::Kind::difference}, stepper.spare(),
                         stepper.second_spare(), stepper.owned());
  const Survey defect = block_.field.survey(stepper.spare());
  if (!defect.finite()) return std::numeric_limits<double>::infinity();
  return std::max(2.0 / 3 * defect.magnitude(), block_.communicator.max(error_at_walls(leg, range)));
}

/// The step took the walls' data as a straight line, so it cannot see how far they leave it. A ghost that is
/// off by d moves its cell by about d r in a step of r diffusion times, and by d sqrt(r) in a long one.
double Integrator::error_at_walls(const Leg& leg, const Range& range) const {
  const double times = leg.dt * plan_.survey.spectral_radius / 2;
  // A quiet field takes very long steps, which must not pass over a pulse.
  const double share_of_run = block_.setup.end.time ? leg.dt / *block_.setup.end.time : 0;
  const int looks = std::max(static_cast<int>(1000 * share_of_run), 32);
  double error = 0;
  for (const WallPatch& patch : block_.walls.patches()) {
    if (!patch.wall().changes_in_time()) continue;
    const WallPatch::Closures line = patch.closures(leg.middle_of(0), leg.dt);
    for (int look = 0; look <= looks; ++look) {
      // Not quite to the ends, where the data may jump.
      const double offset = std::lerp(-0.499, 0.499, static_cast<double>(look) / looks);
      error = std::max(error, largest_departure(patch.closures(leg.middle_of(0) + offset * leg.dt), line,
                                                offset, range, std::min(times, std::sqrt(times))));
    }
  }
  return error;
}

Range Integrator::with_walls(const Survey& survey, double time) const {
  Range range{survey.min(), survey.max()};
  for (const WallPatch& patch : block_.walls.patches()) range.merge(patch.values(time));
  return block_.communicator.merge(range);
}

void Integrator::copy_block(const FieldView& from, const FieldView& to) {
  const BoxCopy copy{from, to, block_.stepper.owned()};
  block_.backend.copy({&copy, 1});
}

}  // namespace halocline
