#include "solver/transport/schemes/sdirk2.hpp"

#include <fmt/format.h>

#include <numbers>

namespace halocline {
namespace {

/// An estimate of an error needs only its first digit.
constexpr SolveAccuracy rough_accuracy{
    .tolerance = 1, .error_reduction = Sdirk2::rough_reduction, .is_confirmed = false};

double longest_step_with_flow(const MediumStatistics& medium) { return 1 / medium.advection_rate; }

/// A stage has no solution once growth outweighs the capacity. This keeps it below half of that.
double longest_step_with_growth(const MediumStatistics& medium) {
  return 0.5 / Sdirk2::implicit_share / std::abs(std::min(medium.decay.lowest, 0.0));
}

Index solve(EllipticSolver& solver, const EllipticSolver::Load& load, const SolveAccuracy& accuracy) {
  const SolveProgress progress = solver.solve(load, accuracy, most_steady_iterations);
  require_convergence(progress, "an implicit step");
  return progress.iterations + 1;
}

/// Solves y - g dt F(y) = `known` for the solver's solution, from where that stands. Returns the cycles.
Index solve_stage(Conduction& conduction, const FieldView& known, double wall_offset,
                  const SolveAccuracy& accuracy) {
  const Conduction::Term stored{known, conduction.solver().shift(), Conduction::Weight::capacity};
  return solve(conduction.solver(), conduction.load(wall_offset, stored), accuracy);
}

/// Adds a multiple of the flow's rate of change for `values` to `sum`. The stepper knows only the flow.
void add_flow(const SchemeParts& parts, const FieldView& values, double wall_offset, double factor,
              const FieldView& sum) {
  const FieldPool::Loan rates = parts.pool.borrow();
  parts.stepper.evaluate(values, {.gain = 1, .wall_offset = wall_offset}, {.increments = rates.view()});
  parts.conduction->solver().assign(sum, {{sum}, {rates.view(), factor}});
}

}  // namespace

StagePattern Sdirk2::pattern() const {
  return {.multistage = true, .own_fields = setup().physics.flows() ? 3 : 1, .fuses = false};
}

void Sdirk2::check_given_step(double dt, const MediumStatistics& medium) const {
  if (exceeds(dt, longest_step_with_flow(medium))) {
    throw setup().keys.error(
        "time.dt",
        fmt::format(
            "{} is unstable: the flow is taken explicitly, and its limit is {}; use a smaller step, or auto",
            dt, longest_step_with_flow(medium)));
  }
  if (exceeds(std::min(dt, setup().end.time.value_or(dt)), longest_step_with_growth(medium))) {
    throw setup().keys.error("time.dt", fmt::format("{} is too long for the growth from a negative decay: "
                                                    "the limit is {}; use a smaller step, or auto",
                                                    dt, longest_step_with_growth(medium)));
  }
}

double Sdirk2::longest_controlled_step(const MediumStatistics& medium) const {
  return 0.9 * std::min(longest_step_with_flow(medium), longest_step_with_growth(medium));
}

Index Sdirk2::take_step(const SchemeParts& parts, const TimeSteps& period, const FieldView& start) const {
  constexpr double share = implicit_share;
  const double dt = period.length;
  const bool flows = setup().physics.flows();
  const SolveAccuracy accuracy = stage_accuracy(parts.range);
  Conduction& conduction = *parts.conduction;
  conduction.use_walls(period);
  EllipticSolver& solver = conduction.solver();
  solver.set_shift(1 / (share * dt));
  const FieldView y = solver.solution();
  const FieldPool::Loan known = parts.pool.borrow();
  copy_field(parts, parts.u.view(), start);

  copy_field(parts, start, known.view());
  if (flows) add_flow(parts, start, -0.5, share * dt, known.view());
  solver.assign(y, {{start}});  // A solve leaves a share of its first error, which so fades as u settles.
  Index cycles = solve_stage(conduction, known.view(), share - 0.5, accuracy);

  // The first stage's V still holds the flow's term. Differences from u keep a constant field exactly
  // constant.
  const FieldView rise = solver.scratch();
  solver.assign(rise, {{y}, {start, -1}});
  solver.assign(known.view(), {{known.view()}, {start, -1}});
  solver.assign(known.view(), {{known.view(), (share - 0.5) / share}, {rise, (1 - share) / share}, {start}});
  if (flows) {
    const FieldPool::Loan first_order = parts.pool.borrow();
    solver.assign(first_order.view(), {{rise, 1 / share}, {start}});
    add_flow(parts, first_order.view(), 0.5, dt / 2, known.view());
  }
  cycles += solve_stage(conduction, known.view(), 0.5, accuracy);
  solver.assign(parts.u.view(), {{y}});
  return cycles;
}

/// The step's defect in the trapezoidal rule is about as large as its error, but far too large for what is
/// stiff. So it is damped as a stage would damp it. With m the mean of u before and after the step, the
/// damped defect is (m - y) / g, where y solves a stage for m - g (the step's change - dt times the mean of
/// E).
Sdirk2::StepError Sdirk2::step_error(const SchemeParts& parts, const TimeSteps& step,
                                     const FieldView& start) const {
  constexpr double share = implicit_share;
  EllipticSolver& solver = parts.conduction->solver();
  const FieldView& u = parts.u.view();
  const FieldView y = solver.solution();
  const FieldPool::Loan known = parts.pool.borrow();
  solver.assign(known.view(), {{u, 0.5 - share}, {start, 0.5 + share}});
  if (setup().physics.flows()) {
    add_flow(parts, start, -0.5, share * step.length / 2, known.view());
    add_flow(parts, u, 0.5, share * step.length / 2, known.view());
  }
  solver.assign(y, {{u, 0.5}, {start, 0.5}});
  const Index cycles = solve_stage(*parts.conduction, known.view(), 0, rough_accuracy);
  solver.assign(y, {{u, 0.5 / share}, {start, 0.5 / share}, {y, -1 / share}});
  return {magnitude_of(parts, y), cycles};
}

/// Damping the defect once more gives about what the step has left of a stiff disturbance.
double Sdirk2::lasting_error(const SchemeParts& parts, const TimeSteps& step, const FieldView& start) const {
  if (const double error = step_error(parts, step, start).error; !std::isfinite(error)) return error;
  EllipticSolver& solver = parts.conduction->solver();
  solver.assign(start, {{solver.solution()}});
  solver.assign(solver.solution(), {});
  solve(
      solver,
      [&](const FieldView& target) {
        solver.assign_amounts(target, {{start, solver.shift(), Conduction::Weight::capacity}});
      },
      rough_accuracy);
  return magnitude_of(parts, solver.solution());
}

SolveAccuracy Sdirk2::stage_accuracy(const Range& range) const {
  const double least = setup().dt ? epsilon_of(setup().compute.precision) : 0;
  return {.tolerance = std::max(stage_tolerance(setup()), least),
          .range = range,
          .error_reduction = stage_reduction(setup()),
          .is_confirmed = false};
}

}  // namespace halocline
