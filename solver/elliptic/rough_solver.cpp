#include "solver/elliptic/rough_solver.hpp"

namespace halocline {

RoughSolver::RoughSolver(const Subdomain& subdomain, const EllipticOperator& equations,
                         const std::optional<SeparableTerms>& if_open, const HaloOptions& halos)
    : subdomain_(subdomain),
      workspace_(subdomain.backend(), subdomain.communicator()),
      finest_(elliptic::GridLevel::finest(workspace_, subdomain, equations, halos)) {
  if (const auto* terms = std::get_if<SeparableTerms>(&equations.terms)) {
    multigrid_ = elliptic::Multigrid::for_cycles_alone(workspace_, finest_, *terms);
    unit_ = multigrid_->unit();
    cycle_ = multigrid_->make_cycle(elliptic::CycleKind::v_cycle);
    workspace_.exchanges.open(halos);
    return;
  }
  // It comes before the levels' exchanges, of which the root has more than the other ranks.
  result_exchange_ = workspace_.exchanges.add(finest_.shape.routes_of_ghosts(1), Precision::float32);
  if (if_open) subdomain.communicator().together([&] { obstructed_.emplace(workspace_, finest_, *if_open); });
  workspace_.exchanges.open(halos);
  if (obstructed_) cycle_ = obstructed_->obstruct(subdomain, std::get<TermsOfCells>(equations.terms));
  if (!cycle_) obstructed_.reset();
  unit_ = obstructed_ ? obstructed_->unit() : iterative_.emplace(subdomain, equations, halos).unit();
}

double RoughSolver::bytes(const HaloLayout& layout, int rank, EllipticSolver::Variety variety,
                          const elliptic::Widths& widths) {
  constexpr double arrays = 3 * sizeof(float);
  const auto stored = static_cast<double>(layout.stored(rank, elliptic::LevelShape::ghost_width).volume());
  const double ghosts = stored - static_cast<double>(layout.owned(rank).volume());
  const double own = arrays * (stored + ghosts);
  return variety == EllipticSolver::Variety::separable
             ? own * (1 + elliptic::coarse_share(widths))
             : own + EllipticSolver::bytes(layout, rank, variety, widths);
}

Index RoughSolver::solve(bool computes, bool exchanges) {
  if (iterative_) return iterate(*iterative_);
  cycle_.value().run(computes, exchanges);
  return 1;
}

void RoughSolver::remove_closed_means(const FieldView& field) {
  if (!iterative_ || !iterative_->has_closed_regions()) return;
  EllipticSolver& solver = *iterative_;
  solver.assign_amounts(solver.scratch(), {{field, 1, EllipticSolver::Weight::capacity}});
  solver.assign(solver.solution(), {{field}});
  solver.add_closed_means(solver.solution(), -1);
  solver.assign(field, {{solver.solution()}});
}

double RoughSolver::unbalanced_load() {
  if (!iterative_) return 0;
  EllipticSolver& solver = *iterative_;
  solver.assign_amounts(solver.scratch(), {{load(), 1, EllipticSolver::Weight::capacity}});
  solver.assign(solver.solution(), {});
  solver.add_closed_means(solver.solution(), 1);
  return subdomain_.statistics(solver.solution()).magnitude();
}

double RoughSolver::seconds_waited_for_halos() {
  return workspace_.exchanges.seconds_waited() + (iterative_ ? iterative_->seconds_waited_for_halos() : 0);
}

/// A solve that fails is no error here, since the user sees it in the next residual.
Index RoughSolver::iterate(EllipticSolver& solver) {
  constexpr SolveAccuracy accuracy{
      .tolerance = 1, .error_reduction = 0.02, .residual_reduction = 0.1, .is_confirmed = false};
  constexpr Index most_iterations = 100;
  solver.assign(solver.solution(), {});
  const SolveProgress progress = solver.solve(
      [&](const FieldView& target) {
        solver.assign_amounts(target, {{load(), 1, EllipticSolver::Weight::capacity}});
      },
      accuracy, most_iterations);
  const FieldView result = finest_.view_of(finest_.result.data());
  solver.assign(result, {{solver.solution(), unit_}});
  workspace_.exchanges.exchange(result_exchange_, result);
  return progress.iterations + 1;
}

}  // namespace halocline
