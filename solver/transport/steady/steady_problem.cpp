#include "solver/transport/steady/steady_problem.hpp"

#include <fmt/format.h>

#include "kernels/cpu/cpu_backend.hpp"
#include "solver/run/same_problem.hpp"
#include "solver/transport/steady/existence.hpp"
#include "solver/transport/steady/steady_model.hpp"

namespace halocline {

double SteadyProblem::device_bytes(const HaloLayout& layout, int rank) const {
  const Case& setup = settings();
  const Box owned = layout.owned(rank);
  const bool may_keep_amounts = amounts_may_drift(setup);
  return Conduction::bytes(setup, layout, rank, ConductionForm::plain) +
         (setup.compute.precision == Precision::float32 ? Field::bytes(owned, Precision::float32) : 0) +
         (may_keep_amounts ? Field::bytes(owned, Precision::float64) : 0) +
         MaterialSummaries::bytes(setup.physics, owned) + LinearExtras::bytes(setup, owned);
}

std::unique_ptr<Plan> SteadyProblem::plan_from(const CaseAnalysis& analysis) const {
  return std::make_unique<SteadyPlan>(*this, analysis);
}

std::string SteadyPlan::describe_time() const {
  return fmt::format("the steady state, by multigrid with a tolerance of {:g}", setup().tolerance);
}

/// Whether there is a steady state depends on the connected regions, which only the solver finds. On a grid
/// that is small enough, it is made here on the CPU.
Findings SteadyPlan::preview() const {
  constexpr Index most_cells = Index{1} << 24;
  Findings findings = ScalarPlan::preview();
  if (!has_inputs(setup().physics) && medium().decay.lowest >= 0) return findings;
  const Grid& grid = setup().grid;
  if (grid.cell_count() > most_cells) {
    findings.lines.push_back(
        {"note", "the grid is large, so only the run will find out whether there is a steady state"});
    return findings;
  }
  const std::unique_ptr<Backend> backend = make_cpu_backend();
  const Communicator communicator = Communicator::alone();
  Subdomain subdomain(*backend, communicator, grid, HaloLayout::single_block(grid.cells, grid.walled),
                      Precision::float64);
  const Medium whole(materials());
  Walls walls(subdomain, whole, grid.box());
  Conduction conduction(subdomain, whole, medium(), walls, ConductionForm::plain);
  require_steady_state(subdomain, setup(), conduction);
  return findings;
}

void SteadyPlan::require_same_problem(const EarlierRun& earlier, const InputChecksums& inputs) const {
  require_same(setup(), "time.tolerance", same_case_as(earlier, inputs).tolerance, setup().tolerance);
}

std::unique_ptr<Model> SteadyPlan::make_model(Subdomain& subdomain) const {
  return std::make_unique<SteadyModel>(*this, subdomain);
}

}  // namespace halocline
