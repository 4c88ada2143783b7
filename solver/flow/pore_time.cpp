#include "solver/flow/pore_time.hpp"

#include "physics/flow/flow_operators.hpp"
#include "solver/elliptic/elliptic_solver.hpp"

namespace halocline {

std::optional<double> find_pore_time(const MaterialShapes& bodies, const Subdomain& subdomain) {
  const Case& setup = bodies.setup();
  double time = 0;
  for (int axis = 0; axis < setup.grid.dimensions; ++axis) {
    EllipticSolver solver(subdomain, viscous_operator(setup, &bodies, axis), setup.compute.halo_options());
    if (solver.has_closed_regions()) return {};
    const SolveProgress progress = solver.solve(
        [&](const FieldView& load) {
          solver.assign_amounts(load, {{.weight = EllipticSolver::Weight::capacity}});
        },
        {.tolerance = 0.02, .is_confirmed = false}, most_steady_iterations);
    require_convergence(progress, "the drag of the bodies");
    time = std::max(time, subdomain.statistics(solver.solution()).max());
  }
  return time > 0 ? std::optional(time) : std::nullopt;
}

bool needs_pore_time(const Case& setup) {
  return setup.has_bodies() && setup.flow.value().viscosity > 0 &&
         (setup.until_steady || setup.scheme == SchemeChoice::implicit);
}

}  // namespace halocline
