#include "solver/flow/flow_solver.hpp"

#include "io/input/field_sampler.hpp"
#include "solver/flow/explicit_steps.hpp"
#include "solver/flow/implicit_steps.hpp"
#include "solver/flow/step_choice.hpp"

namespace halocline {
namespace {

/// Without viscosity there is nothing to take implicitly.
bool has_implicit_viscosity(const Case& setup) {
  return setup.scheme == SchemeChoice::implicit && setup.flow.value().viscosity > 0;
}

/// For two states, and the scheme's own.
int field_count(const Case& setup) {
  const int own =
      has_implicit_viscosity(setup) ? ImplicitFlowSteps::own_velocities : ExplicitFlowSteps::own_velocities;
  return (2 + own) * setup.grid.dimensions + 2;
}

std::unique_ptr<FlowScheme> make_flow_scheme(FlowEquations& equations) {
  if (has_implicit_viscosity(equations.setup())) return std::make_unique<ImplicitFlowSteps>(equations);
  return std::make_unique<ExplicitFlowSteps>(equations);
}

}  // namespace

FlowSolver::FlowSolver(const Case& setup, Subdomain& subdomain)
    : setup_(setup),
      space_(subdomain, setup.compute, field_count(setup)),
      equations_(setup, space_),
      scheme_(make_flow_scheme(equations_)),
      state_(FlowState::borrowed_from(space_)) {}

double FlowSolver::bytes(const Case& setup, const HaloLayout& layout, int rank) {
  const Box stored = FlowSpace::stored_box(layout, rank);
  const double sent =
      setup.grid.dimensions * HaloExchange::bytes(layout.links(rank, 1), setup.compute.precision);
  return field_count(setup) * Field::bytes(stored, setup.compute.precision) +
         HaloExchange::device_copies(setup.compute.halo_route) * sent +
         Projector::bytes(setup, layout, rank) + FlowWalls::bytes(setup, layout, rank) +
         BodyForce::bytes(setup, stored) +
         (has_implicit_viscosity(setup) ? ImplicitFlowSteps::bytes(setup, layout, rank) : 0);
}

void FlowSolver::initialise(double time_scale) {
  Subdomain& subdomain = space_.subdomain();
  subdomain.fill(state_.pressure.view(),
                 [&](const FieldView& slab) { cpu::sample(Expression(0.0), setup_.grid, 0, slab); });
  space_.exchange(state_.pressure.view());
  {
    Velocity given = space_.borrow_velocity();
    sample_initial(given);
    equations_.copy_with_walls(given, state_.pressure.view(), 0, state_.velocity);
    const double speed = space_.survey(state_.velocity, state_.velocity)[flow::Maxima::speed];
    state_.maxima =
        equations_.projector().project(state_.velocity, given,
                                       {.walls = equations_.walls().at(0).tables,
                                        .added = equations_.shortfall_of_mean(state_.velocity, speed)});
  }
  Forces forces = find_forces(0, time_scale, true);
  state_.pressure.swap(forces.pressure);
  state_.driving_force = forces.driving_force;
  state_.correction_time = 0;
  if (!state_.maxima.are_finite() || !subdomain.statistics(state_.pressure.view()).finite())
    throw SharedError(
        setup_.keys.error("flow", "its speeds or its forces are too large to compute with; check the units"));
}

void FlowSolver::complete_state() {
  space_.exchange(state_.velocity);
  space_.exchange(state_.pressure.view());
  state_.maxima = space_.survey(state_.velocity, state_.velocity);
}

/// A step that lands on an output may be so short that all its corrections are round-off. They must not spoil
/// the guesses.
FlowState FlowSolver::try_step(const StepTimes& times) {
  constexpr double fastest_shrinking = 0.1;
  FlowState next = FlowState::borrowed_from(space_);
  next.correction_time = std::max(times.length, fastest_shrinking * state_.correction_time);
  equations_.walls().renew_backflow_guards(state_.velocity);
  scheme_->take_step(state_, times, next);
  return next;
}

/// The acceleration is projected as a velocity would be. In a steady flow it vanishes, so the tolerance then
/// refers to a small share of its terms.
FlowSolver::Forces FlowSolver::find_forces(double time, double time_scale, bool with_pressure) {
  const Flow& flow = equations_.flow();
  const FieldView& guess = state_.pressure.view();
  if (has_very_stiff_steps()) {
    Forces forces{state_.driving_force, space_.borrow_field()};
    space_.subdomain().backend().fields().copy_box({guess, forces.pressure.view(), space_.stored()});
    return forces;
  }
  const flow::WallTables rates = equations_.walls().rates_at(time, 1e-3 * time_scale + 1e-7 * time);
  equations_.walls().renew_backflow_guards(state_.velocity);
  Velocity acceleration = space_.borrow_velocity();
  equations_.take_stage({{.kept = 0, .advection = 1, .viscosity = flow.viscosity, .forcing = 1},
                         state_.velocity,
                         state_.velocity,
                         {guess, guess},
                         {},
                         time,
                         rates},
                        acceleration);
  Forces forces{.pressure = with_pressure ? space_.borrow_field() : FieldPool::Loan()};
  for (int axis = 0; axis < axis_count; ++axis) {
    if (flow.mean_velocity[axis]) forces.driving_force[axis] = 0 - space_.mean(acceleration[axis]);
  }
  if (!with_pressure) return forces;
  const double length = std::ranges::max(std::span(setup_.grid.size).first(space_.dimensions()));
  const double terms = state_.speed() * (state_.speed() + flow.viscosity / length) / length +
                       std::ranges::max(equations_.drive_at(time).acceleration);
  Velocity spare = space_.borrow_velocity();
  equations_.projector().project(
      acceleration, spare,
      {.walls = rates,
       .pressure = {{guess, forces.pressure.view(), 1}},
       .added = forces.driving_force,
       .least_speed = std::max(0.01 * terms, equations_.least_speed(time, time_scale) / time_scale)});
  return forces;
}

void FlowSolver::convert_for_output(const FieldView& pressure) {
  const FlowBoundary& boundary = equations_.walls().boundary();
  space_.run(flow::Rescaling{space_.owned_cells(),
                             space_.grid(),
                             {pressure.data},
                             boundary.is_closed() ? space_.mean(pressure) : 0,
                             equations_.flow().density,
                             boundary.reference_pressure()});
}

double FlowSolver::seconds_waited_for_halos() {
  return space_.seconds_waited_for_halos() + equations_.projector().seconds_waited_for_halos() +
         scheme_->seconds_waited_for_halos();
}

/// The viscous terms would then magnify a step's least errors, and its own pressure is the better one.
bool FlowSolver::has_very_stiff_steps() const {
  constexpr double most_viscous_number = 4e5;
  return has_implicit_viscosity(setup_) &&
         state_.correction_time * viscous_rate_of(setup_) > most_viscous_number;
}

void FlowSolver::sample_initial(const Velocity& velocity) {
  Subdomain& subdomain = space_.subdomain();
  for (int axis = 0; axis < space_.dimensions(); ++axis) {
    const FieldSampler sampler = subdomain.communicator().together(
        [&] { return FieldSampler(setup_, equations_.flow().initial[axis]); });
    subdomain.fill(velocity[axis],
                   [&](const FieldView& slab) { sampler.fill(slab, stagger_of(faces_normal_to(axis))); });
  }
  space_.exchange(velocity);
}

}  // namespace halocline
