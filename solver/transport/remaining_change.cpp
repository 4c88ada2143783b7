#include "solver/transport/remaining_change.hpp"

namespace halocline {

double RemainingChange::estimate(const Rates& rates, double latest_time, double allowed) const {
  constexpr double endless = std::numeric_limits<double>::infinity();
  const bool flows = medium_.setup().physics.flows();
  conduction_.use_walls(TimeSteps::instant(rates.time));
  // A flow may carry off what grows, in a way that this solve cannot see. Then only the rates can tell.
  if (conduction_.lets_a_field_grow()) return flows && rates.are_round_off ? 0 : endless;

  EllipticSolver& solver = conduction_.solver();
  const FieldView change = solver.solution();
  const EllipticSolver::Load load = [&](const FieldView& target) {
    solver.assign_amounts(target, {{rates.field, 1, Conduction::Weight::capacity}});
  };
  solver.set_shift(0);
  double drift = drift_of_closed_regions(load, rates);
  if (flows && !rates.are_round_off && flow_may_trap(rates.time)) drift = rates.greatest;

  solver.assign(change, {});
  const SolveProgress progress = solver.solve(
      load,
      {.tolerance = 0.1, .allowed_error = 0.1 * allowed, .error_reduction = 1e-3, .is_confirmed = false},
      most_steady_iterations);
  if (progress.state != SolveProgress::State::converged) return endless;
  if (solver.has_closed_regions()) {
    solver.assign_amounts(solver.scratch(), {{change, 1, Conduction::Weight::capacity}});
    solver.add_closed_means(change, -1);
  }
  return subdomain_.statistics(change).magnitude() + (drift > 0 ? drift * latest_time : 0);
}

/// The greatest rate at which the mean of a closed region moves, unless that is round-off.
double RemainingChange::drift_of_closed_regions(const EllipticSolver::Load& load, const Rates& rates) const {
  EllipticSolver& solver = conduction_.solver();
  if (!solver.has_closed_regions() || statistics_.forcing == 0) return 0;
  load(solver.scratch());
  solver.assign(solver.solution(), {});
  solver.add_closed_means(solver.solution(), 1);
  const double drift = subdomain_.statistics(solver.solution()).magnitude();
  const auto cells_across = static_cast<double>(std::ranges::max(subdomain_.grid().cells));
  const double round_off =
      64 * epsilon_of(subdomain_.precision()) * (cells_across * statistics_.forcing + rates.greatest);
  return drift > round_off ? drift : 0;
}

/// A flow that converges, that enters without a value, or that is held back at a wall, can keep a disturbance
/// for far longer than conduction alone would. So can one that circles where nothing conducts. The rates may
/// then last for the whole run.
bool RemainingChange::flow_may_trap(double time) const {
  const std::vector<BoundaryPatch::Closures>& closures = walls_.closures(time);
  const double least = least_flow(medium_, statistics_);
  bool may_trap =
      statistics_.diverges_clearly(subdomain_.grid()) || statistics_.crossed_without_conduction.count > 0;
  for (std::size_t number = 0; number < walls_.sides().size(); ++number) {
    const WallPatch& patch = walls_.sides()[number];
    const Box layer = patch.layer().intersection(subdomain_.owned());
    const HostField inflow = walls_.inflow(number);
    layer.for_each_cell([&](const Index3& cell) {
      const bool carries_datum = closures[number][patch.index_of(cell)].carried_share > 0;
      may_trap = may_trap || (carries_datum ? -inflow[cell] : inflow[cell]) > least;
    });
  }
  return subdomain_.communicator().any(may_trap);
}

}  // namespace halocline
