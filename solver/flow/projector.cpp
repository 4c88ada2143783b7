#include "solver/flow/projector.hpp"

#include <fmt/format.h>

#include "physics/flow/flow_operators.hpp"

namespace halocline {
namespace {

/// The load is a velocity: the divergence times a mean width. So it fits into single precision in any units.
flow::SolverArrays arrays_of(const RoughSolver& solver, const FlowSpace& space) {
  const elliptic::GridLevel& level = solver.level();
  const double width = space.subdomain().grid().spacing(0);
  return {.layout = level.layout,
          .shift = space.shift_to(level.shape.stored()),
          .load = level.load.data(),
          .result = level.result.data(),
          .load_factor = -width,
          .result_factor = solver.result_scale() / width};
}

}  // namespace

Projector::Projector(const Case& setup, const MaterialShapes* bodies, FlowSpace& space)
    : setup_(setup),
      space_(space),
      tolerance_(setup.flow.value().tolerance),
      solver_(space.subdomain(), pressure_operator(setup, bodies), pressure_terms_if_open(setup),
              setup.compute.halo_options()),
      arrays_(arrays_of(solver_, space)) {}

double Projector::bytes(const Case& setup, const HaloLayout& layout, int rank) {
  using enum EllipticSolver::Variety;
  const auto of_cells = setup.grid.has_equal_cells() ? few_kinds_of_cell : all_cells_differ;
  return RoughSolver::bytes(layout, rank, has_separable_pressure(setup) ? separable : of_cells,
                            elliptic::sample_widths(setup.grid));
}

void Projector::take_stage(const FlowSpace::Work& stage, const Velocity& target) {
  space_.update_with_divergence(target, stage, divergence_of(target), elliptic::LevelShape::ghost_width,
                                transfer_of_load());
}

void Projector::project_roughly(const Velocity& velocity, const Task& task) {
  if (!task.knows_divergence) find_divergence(velocity);
  solve(task.pressure);
  space_.update(velocity, space_.subdomain().owned(), projection_of<false>(velocity, velocity, task));
}

flow::Maxima Projector::project(Velocity& velocity, Velocity& spare, const Task& task) {
  if (!task.knows_divergence) find_divergence(velocity);
  constexpr int passes_between_checks = 16;
  Task next = task;
  GreatestMagnitude first_change;
  for (int passes = 1;; ++passes) {
    solve(next.pressure);
    space_.update(spare, space_.subdomain().owned(), projection_of<true>(velocity, spare, next));
    velocity.swap(spare);
    flow::Maxima maxima = space_.take_maxima();
    if (passes == 1) first_change = maxima.of[flow::Maxima::change];
    maxima.of[flow::Maxima::change] = first_change;
    if (is_done(maxima, task.least_speed, passes)) return maxima;
    if (passes % passes_between_checks == 0) require_a_way_out(maxima);
    next.added = {};
    if (next.pressure)
      next.pressure = {next.pressure->target, next.pressure->target, next.pressure->per_potential};
    if (!space_.parts().exchange) continue;
    solver_.send_load();
    solver_.receive_load();
  }
}

double Projector::reference_speed(const flow::Maxima& maxima, double least_speed) const {
  constexpr double near_underflow = 1e-32;  // Of the solver's single precision.
  return std::max({maxima[flow::Maxima::speed], least_speed, near_underflow / tolerance_});
}

template <bool Checks>
FlowSpace::Work Projector::projection_of(const Velocity& source, const Velocity& target,
                                         const Task& task) const {
  if (space_.has_bodies())
    return {flow::Projection<Checks, true>{
        {}, space_.grid(), arrays_, task.walls, source.values(), target.values(), {}}};
  return {flow::Projection<Checks>{
      {}, space_.grid(), arrays_, task.walls, source.values(), target.values(), task.added}};
}

FlowSpace::Work Projector::divergence_of(const Velocity& velocity) const {
  return {flow::Divergence<>{{}, space_.grid(), arrays_, velocity.values()},
          flow::Divergence<true>{{}, space_.grid(), arrays_, velocity.values()}};
}

FlowSpace::Transfer Projector::transfer_of_load() {
  return {[this] { solver_.send_load(); }, [this] { solver_.receive_load(); }};
}

void Projector::find_divergence(const Velocity& velocity) {
  space_.run_and_exchange(divergence_of(velocity), space_.subdomain().owned(),
                          solver_.level().shape.interior(), transfer_of_load());
}

/// The pressure changes in its ghost cells too, and so needs no exchange.
void Projector::solve(const std::optional<PressureChange>& pressure) {
  cycles_ += solver_.solve(space_.parts().rim, space_.parts().exchange);
  if (!pressure) return;
  space_.run(flow::PressureUpdate{space_.cells_of(solver_.level().shape.with_ghosts(1)),
                                  space_.grid(),
                                  arrays_,
                                  {pressure->source.data},
                                  {pressure->target.data},
                                  pressure->per_potential * arrays_.result_factor,
                                  pressure->per_divergence / arrays_.load_factor});
}

void Projector::require_a_way_out(const flow::Maxima& maxima) {
  if (!space_.has_bodies() || solver_.unbalanced_load() <= maxima[flow::Maxima::divergence] / 10) return;
  throw SharedError(setup_.keys.error(
      "materials",
      "the bodies close off a space into which the given velocities bring more or less than they take out, "
      "but the fluid is incompressible; give that space an open end, or no inlet"));
}

bool Projector::is_done(const flow::Maxima& maxima, double least_speed, int passes) const {
  constexpr int most_passes = 200;
  if (fixed_passes_) return passes == fixed_passes_;
  const double speed = reference_speed(maxima, least_speed);
  const double divergence = maxima[flow::Maxima::divergence];
  if (!maxima.are_finite() || divergence <= tolerance_ * speed) return true;
  if (passes < most_passes) return false;
  throw SharedError(
      Error(fmt::format("the pressure did not converge: after {} passes the divergence is {:.3g}; raise "
                        "flow.tolerance, or use cells whose widths differ less",
                        passes, divergence / speed)));
}

}  // namespace halocline
