#include "tests/support/case_runs.hpp"

#include <gtest/gtest.h>

#include "io/case/case_reader.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "solver/equations/equation_model.hpp"
#include "solver/flow/flow_problem.hpp"
#include "solver/run/layout.hpp"
#include "solver/run/time_marcher.hpp"
#include "solver/transport/steady/steady_model.hpp"
#include "solver/transport/transport_model.hpp"

namespace halocline::test {

constexpr const char* plain_case = R"(
grid: {cells: [53, 38], size: [1.3, 1], origin: [-0.2, 0]}
physics: {diffusivity: 0.02}
initial: random(1) + x*y
time: {steps: 19}
output: {probes: {inside: [0.31, 0.77], corner: [1.1, 0]}}
)";

namespace {

std::unique_ptr<Problem> problem_of(const Case& setup) {
  if (setup.flow) return std::make_unique<FlowProblem>(setup);
  if (!setup.fields.empty()) return std::make_unique<EquationProblem>(setup);
  if (setup.scheme == SchemeChoice::steady) return std::make_unique<SteadyProblem>(setup);
  return std::make_unique<TransportProblem>(setup);
}

void note_kernels(const Model& model, CaseRun& run) {
  if (const auto* equations = dynamic_cast<const EquationModel*>(&model)) {
    run.has_fused_formula = equations->system().stepper().is_fused();
    return;
  }
  const auto* transport = dynamic_cast<const TransportModel*>(&model);
  const EllipticSolver* solver =
      transport != nullptr ? transport->solver() : &dynamic_cast<const SteadyModel&>(model).solver();
  if (solver != nullptr) run.solver_use = solver->kernels().use();
  if (transport == nullptr) return;
  run.kernels = transport->stepper().kernels().used();
  run.phases = transport->stepper().phases();
}

}  // namespace

Overrides join(std::initializer_list<Overrides> lists) {
  Overrides all;
  for (const Overrides& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

Case case_of(const Overrides& overrides, Precision precision) {
  Case setup = parse_case(plain_case, {.file = "case.yaml", .overrides = overrides});
  setup.compute.precision = precision;
  setup.compute.fused_steps = 1;
  return setup;
}

CaseRun run_case(Backend& backend, const Communicator& communicator, const Case& setup) {
  const std::unique_ptr<Problem> problem = problem_of(setup);
  Subdomain subdomain(backend, communicator, setup.grid, make_layout(*problem, communicator.size()),
                      setup.compute.precision);
  const std::unique_ptr<Plan> plan = problem->plan_in_parallel(communicator, subdomain.layout());
  const std::unique_ptr<Model> model = plan->make_model(subdomain);
  const ModelFields fields(*problem, *model, subdomain);
  const StartingPoint start = start_afresh(*plan, *model, fields);
  TimeMarcher marcher(*plan, *model, start);
  // As in a real run, a test records the range of u, to which error control scales its tolerance.
  const auto stops = [&] {
    return marcher.is_at_test() && model->reason_to_stop(marcher.clock(), fields.statistics());
  };
  while (!stops() && !marcher.finished()) marcher.advance(1000);
  const StateStatistics state = fields.statistics();
  EXPECT_TRUE(all_finite(state));
  EXPECT_NE(checksum_of(state), start.state.inputs.initial);
  CaseRun run{
      .fingerprint = {checksum_of(state), marcher.clock().time, model->diagnostics(marcher.clock(), state)},
      .kernels = {},
      .halos = model->halo_report()};
  if (!setup.flow) note_kernels(*model, run);
  return run;
}

Fingerprint reference_of(const Communicator& world, const Case& setup) {
  return run_case(*make_cpu_backend(), world.split(world.rank()), setup).fingerprint;
}

}  // namespace halocline::test
