#include "solver/flow/implicit_steps.hpp"

#include "physics/flow/flow_operators.hpp"

namespace halocline {
namespace {

using Weight = EllipticSolver::Weight;

constexpr double allowed_split_error = 1e-4;
/// The first two stages need only a fair pressure. They lack that after a wall's jump has given it an
/// impulse.
constexpr double allowed_early_error = 1e-2;

/// Solves from zero. A load that is not finite gives a solution that is not, so that the blow-up shows.
void solve_for_change(EllipticSolver& solver, const EllipticSolver::Load& load, double error_reduction) {
  solver.assign(solver.solution(), {});
  const SolveProgress progress =
      solver.solve(load, {.tolerance = 1, .error_reduction = error_reduction, .is_confirmed = false},
                   most_steady_iterations);
  if (progress.state == SolveProgress::State::not_finite)
    return solver.assign(solver.solution(), {{.factor = std::nan("")}});
  require_convergence(progress, "the viscous terms of a step");
}

}  // namespace

ImplicitFlowSteps::ImplicitFlowSteps(FlowEquations& equations)
    : equations_(equations),
      space_(equations.space()),
      narrowest_gap_(equations.narrowest_gap()),
      wall_drag_(equations.wall_drag()) {
  for (int axis = 0; axis < space_.dimensions(); ++axis)
    solvers_.emplace_back(space_.subdomain(), viscous_operator(equations.setup(), equations.shapes(), axis),
                          equations.setup().compute.halo_options());
}

double ImplicitFlowSteps::bytes(const Case& setup, const HaloLayout& layout, int rank) {
  using enum EllipticSolver::Variety;
  int stretched_axes = 0;
  for (int axis = 0; axis < axis_count; ++axis) stretched_axes += setup.grid.is_stretched(axis) ? 1 : 0;
  return setup.grid.dimensions *
         EllipticSolver::bytes(layout, rank, stretched_axes > 1 ? all_cells_differ : few_kinds_of_cell,
                               elliptic::sample_widths(setup.grid));
}

/// S is not evaluated again after a stage. The stage has solved v = known + gain S, so S = (v - known) /
/// gain.
void ImplicitFlowSteps::take_step(const FlowState& from, const StepTimes& times, FlowState& next) {
  const double dt = times.length;
  const Velocity& start = from.velocity;
  const Velocity& latest = next.velocity;
  const FieldView& pressure = next.pressure.view();
  const Velocity known = space_.borrow_velocity();
  const Velocity for_last = space_.borrow_velocity();
  const auto stage = [&](double share, double time) {
    return Stage{known, share * dt, time, share * next.correction_time};
  };
  FieldKernels& fields = space_.subdomain().backend().fields();
  fields.copy_box({from.pressure.view(), pressure, space_.stored()});
  for (int axis = 0; axis < space_.dimensions(); ++axis)
    fields.copy_box({start[axis], latest[axis], space_.stored()});
  next.driving_force = from.driving_force;
  next.maxima = from.maxima;

  add_advection(known, start, dt, start, pressure, times.start);
  settle(stage(1, times.end), next, allowed_early_error);

  add_difference(for_last, start, -4.0 / 9, latest, known);
  add_difference(known, start, 1.0 / 4, known, start);
  add_difference(known, known, -3.0 / 8, for_last, start);  // This is dt S1 / 6.
  add_advection(known, known, dt / 4, latest, pressure, times.end);
  settle(stage(1.0 / 3, times.middle()), next, allowed_early_error);

  add_difference(for_last, for_last, 2.0 / 3, known, start);
  add_difference(known, for_last, 3, latest, known);
  add_advection(known, known, 2 * dt / 3, latest, pressure, times.middle());
  constexpr double gross_share = 3e-3;
  const double error = settle(stage(1.0 / 3, times.end), next, allowed_split_error);
  if (space_.has_bodies() && equations_.flow().holds_a_mean()) restore_mean(times, next);
  gross_error_ = error > gross_share ? std::optional(error) : std::nullopt;
}

/// In a step that is long against the viscous time of the whole box, one projection does not find the
/// pressure. The passes may converge slowly, so the error is that of all the passes still to
/// come.
double ImplicitFlowSteps::settle(const Stage& stage, FlowState& state, double allowed_error) {
  constexpr int most_passes = 100;
  constexpr double slowest_ratio = 0.99;
  double change = solve(stage, state);
  double error = change;
  for (int passes = 1; error > allowed_error && passes < most_passes; ++passes) {
    const double earlier = std::exchange(change, solve(stage, state));
    error = change / (1 - std::min(change / earlier, slowest_ratio));
  }
  return error;
}

double ImplicitFlowSteps::seconds_waited_for_halos() {
  double seconds = 0;
  for (EllipticSolver& solver : solvers_) seconds += solver.seconds_waited_for_halos();
  return seconds;
}

void ImplicitFlowSteps::add_difference(const Velocity& target, const Velocity& base, double factor,
                                       const Velocity& first, const Velocity& second) {
  for (int axis = 0; axis < space_.dimensions(); ++axis)
    solvers_[axis].assign(target[axis], {{first[axis], factor}, {second[axis], -factor}, {base[axis]}});
}

void ImplicitFlowSteps::add_advection(const Velocity& target, const Velocity& base, double gain,
                                      const Velocity& source, const FieldView& pressure, double time) {
  equations_.take_stage({{.advection = gain}, base, source, {pressure, pressure}, {}, time, time}, target);
}

/// The pressure also loses the viscosity times the divergence (Timmermans and others, 1996), without which it
/// would hardly move in a long step. Its long waves must also push against the drag of the walls. The
/// projection leaves a slip along the walls, which reaches as far as viscosity does.
double ImplicitFlowSteps::solve(const Stage& stage, FlowState& state) {
  const double viscosity = equations_.flow().viscosity;
  const FieldView& pressure = state.pressure.view();
  const flow::WallTables walls = equations_.walls().at(stage.time).tables;
  Velocity guess = space_.borrow_velocity();
  const Velocity explicit_result = space_.borrow_velocity();
  equations_.copy_with_walls(state.velocity, pressure, stage.time, guess);
  equations_.take_stage({{.viscosity = stage.gain * viscosity, .forcing = stage.gain},
                         stage.known,
                         guess,
                         {pressure, pressure},
                         state.driving_force,
                         stage.time,
                         stage.time},
                        explicit_result);
  for (int axis = 0; axis < space_.dimensions(); ++axis) {
    solve_viscous(axis, stage.gain, explicit_result[axis], guess[axis], state.velocity[axis]);
    if (equations_.flow().mean_velocity[axis]) hold_mean(axis, stage, guess[axis], state);
  }
  space_.exchange(state.velocity);
  const double least_speed = equations_.least_speed(stage.time, stage.gain);
  state.maxima = equations_.projector().project(
      state.velocity, guess,
      {.walls = walls,
       .pressure = {{pressure, pressure, (1 + wall_drag_ * stage.gain) / stage.correction_gain,
                     -viscosity * stage.gain / stage.correction_gain}},
       .least_speed = least_speed});
  const double reach = std::min(std::sqrt(viscosity * stage.gain) / narrowest_gap_, 1.0);
  const double noise = equations_.round_off(stage.time, stage.gain) +
                       4 * epsilon_of(space_.subdomain().precision()) * state.speed();
  const double change = state.maxima[flow::Maxima::change] - noise;
  return change > 0 ? reach * change / std::max(state.speed(), noise / allowed_split_error) : 0;
}

void ImplicitFlowSteps::solve_viscous(int axis, double gain, const FieldView& explicit_result,
                                      const FieldView& guess, const FieldView& target) {
  EllipticSolver& solver = solvers_[axis];
  solver.set_shift(1 / gain);
  solver.assign(explicit_result, {{explicit_result}, {guess, -1}});
  solve_for_change(
      solver,
      [&](const FieldView& load) {
        solver.assign_amounts(load, {{explicit_result, solver.shift(), Weight::capacity}});
      },
      1e-4);
  solver.assign(target, {{guess}, {solver.solution()}});
}

/// A projection among bodies changes the mean, by as much as the passes have left undone.
void ImplicitFlowSteps::restore_mean(const StepTimes& times, FlowState& state) {
  Velocity spare = space_.borrow_velocity();
  const Projector::Task task{.walls = equations_.walls().at(times.end).tables,
                             .least_speed = equations_.least_speed(times.end, times.length)};
  state.maxima = equations_.held_mean()
                     .project(state.velocity, spare, task, equations_.flow().mean_velocity, state.speed())
                     .maxima;
}

/// Adds as much of the stage's response to a uniform force as the mean lacks.
void ImplicitFlowSteps::hold_mean(int axis, const Stage& stage, const FieldView& scratch, FlowState& state) {
  EllipticSolver& solver = solvers_[axis];
  const FieldView& component = state.velocity[axis];
  solve_for_change(
      solver,
      [&](const FieldView& load) {
        solver.assign_amounts(load, {{.factor = solver.shift(), .weight = Weight::capacity}});
      },
      1e-3);
  solver.assign(scratch, {{solver.solution()}});
  const double shortfall =
      equations_.flow().mean_velocity[axis].value() - space_.mean(component, state.speed());
  const double impulse = shortfall / space_.mean(scratch);
  solver.assign(component, {{component}, {scratch, impulse}});
  state.driving_force[axis] += impulse / stage.correction_gain;
}

}  // namespace halocline
