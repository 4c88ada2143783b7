#include "solver/flow/carried_scalar.hpp"

#include <numeric>

#include "physics/medium_piece.hpp"

namespace halocline {

CarriedScalar::CarriedScalar(const TransportPlan& plan, FlowEquations& equations)
    : plan_(plan),
      equations_(equations),
      flow_(plan.setup(), equations),
      model_(plan, equations.space().subdomain()) {
  const Subdomain& subdomain = equations.space().subdomain();
  if (may_take_back(plan.setup()))
    subdomain.communicator().together(
        [&] { backup_.emplace(subdomain.backend(), subdomain.owned(), subdomain.precision()); });
}

void CarriedScalar::initialise() {
  model_.initialise();
  set_reference(0);
  controlled_dt_ = 1 / plan_.medium().fastest.total();  // Error control starts from the explicit limit.
}

Attributes CarriedScalar::save() const {
  Attributes saved = model_.save();
  saved.add({{"carried_reference", reference_}, {"carried_dt", controlled_dt_}});
  return saved;
}

void CarriedScalar::restore(const Attributes& saved) {
  model_.restore(saved);
  set_reference(saved.get<double>("carried_reference"));
  controlled_dt_ = saved.get<double>("carried_dt");
}

void CarriedScalar::remember() {
  const Subdomain& subdomain = equations_.space().subdomain();
  if (backup_) subdomain.backend().fields().copy_box({model_.field("u"), backup_->view(), subdomain.owned()});
  remembered_dt_ = controlled_dt_;
}

void CarriedScalar::take_back() {
  const Subdomain& subdomain = equations_.space().subdomain();
  if (backup_) subdomain.backend().fields().copy_box({backup_->view(), model_.field("u"), subdomain.owned()});
  controlled_dt_ = remembered_dt_;
}

double CarriedScalar::steps_for(const FlowState& from, const FlowState& to, const StepTimes& times) const {
  return std::max(std::ceil(times.length * step_rate(from, to, times.start)), 1.0);
}

void CarriedScalar::advance(const FlowState& from, const FlowState& to, const StepTimes& times,
                            bool is_judged) {
  use_mean_of(from.velocity, to.velocity, false);
  if (controls_error()) return take_controlled_steps(1 / step_rate(from, to, times.start), times);
  model_.set_euler_rate(euler_rate(from, to));
  take_equal_steps(static_cast<Index>(steps_for(from, to, times)), times, is_judged);
}

void CarriedScalar::observe(const StateStatistics& state, double time) {
  const FieldStatistics& u = state.front();
  model_.note_range(u, time);
  set_reference(std::midpoint(u.min(), u.max()));
}

/// At its very limit, an Euler step would not damp the shortest waves of diffusion.
double CarriedScalar::euler_rate(const FlowState& from, const FlowState& to) const {
  constexpr double margin_for_diffusion = 1.2;
  return flow_.rate(from, to) + margin_for_diffusion * plan_.medium().fastest.total();
}

/// One over the longest step. An implicit one is limited only by the flow and by growth. An explicit one that
/// is merely stable would follow growth poorly, and also decay until that has run its course.
double CarriedScalar::step_rate(const FlowState& from, const FlowState& to, double time) const {
  constexpr double most_euler_steps = 8;
  constexpr double steps_in_a_lifetime = 16;
  constexpr double lifetimes = 10;
  const MediumStatistics& medium = plan_.medium();
  const double growth = -std::min(medium.decay.lowest, 0.0);
  if (plan_.transport().scheme().is_implicit()) return flow_.rate(from, to) + growth;
  const double decay = std::max(growth, std::min(medium.decay.highest, lifetimes / time));
  return std::max(euler_rate(from, to) / most_euler_steps, steps_in_a_lifetime * decay);
}

void CarriedScalar::take_equal_steps(Index steps, const StepTimes& times, bool is_judged) {
  // A scheme checks the error of a step only if a snapshot follows, as one does at a schedule's end. An end
  // that lies one step further turns that check off.
  const Schedule schedule(times.length / static_cast<double>(steps), {.steps = is_judged ? steps : steps + 1},
                          {});
  for (Clock clock = Clock{.time = times.start}.anchored_here(); clock.step < steps;)
    clock = model_.advance(clock, schedule, steps - clock.step).batch.arrival;
}

void CarriedScalar::take_controlled_steps(double longest, const StepTimes& times) {
  Clock clock = Clock{.time = times.start}.anchored_here();
  double dt = controlled_dt_;
  while (true) {
    const Schedule schedule(std::min({dt, longest, times.length}), {.time = times.end}, {});
    if (schedule.finished(clock)) break;
    clock = model_.advance(clock, schedule, 1).batch.arrival.anchored_here();
    dt = model_.renew_step(clock);
  }
  controlled_dt_ = dt;
}

/// As in MediumPiece, the flow's coefficients include the heat capacity only if the medium is stored in
/// arrays.
void CarriedScalar::use_mean_of(const Velocity& first, const Velocity& second, bool for_measuring) {
  const Case& setup = plan_.setup();
  const double capacity = needs_coefficient_arrays(setup) ? setup.physics.fluid_heat_capacity() : 1;
  flow_.set_coefficients(
      first, second, capacity,
      {model_.flow_coefficient(0), model_.flow_coefficient(1), model_.flow_coefficient(2)});
  set_wall_inflows(first, second, for_measuring);
}

void CarriedScalar::set_wall_inflows(const Velocity& first, const Velocity& second, bool for_measuring) {
  const Physics& physics = plan_.setup().physics;
  const double capacity = physics.fluid_heat_capacity();
  const FlowWalls& walls = equations_.walls();
  model_.walls().forget_closures();
  for (const FlowPatch& patch : walls.boundary().patches()) {
    const FlowWall& wall = patch.wall();
    const bool follows_flow = physics.walls[&wall - equations_.flow().walls.data()].follows_flow;
    if (!(for_measuring ? wall.lets_fluid_through() : follows_flow)) continue;
    model_.walls().set_inflow(wall.axis, wall.side, flow_.inward_velocity(patch, first, second, capacity));
  }
}

void CarriedScalar::set_reference(double reference) {
  reference_ = reference;
  model_.set_reference(reference);
}

}  // namespace halocline
