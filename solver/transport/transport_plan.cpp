#include "solver/transport/transport_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "solver/run/same_problem.hpp"
#include "solver/transport/same_physics.hpp"
#include "solver/transport/scheme_hints.hpp"
#include "solver/transport/transport_model.hpp"

namespace halocline {
namespace {

std::string describe_tolerance(const TransportProblem& problem) {
  return problem.scheme().controls_error() ? fmt::format("{}", problem.settings().tolerance) : "unused";
}

}  // namespace

TransportPlan::TransportPlan(const TransportProblem& problem, const CaseAnalysis& analysis)
    : ScalarPlan(problem, analysis, problem.scheme().first_step(analysis.medium),
                 problem.scheme().remedy_for_many_steps()),
      transport_(problem) {}

Equation TransportPlan::equation() const {
  Equation equation = transport_.equation();
  for (int axis = 0; axis < axis_count && diversion() != nullptr; ++axis)
    equation.varying_axes[coefficient::flow(axis)] = all_axes;
  return equation;
}

std::vector<std::string> TransportPlan::overrides_for_same_steps() const {
  if (transport_.scheme().controls_error()) return {};  // The problem refuses a weak study.
  return {fmt::format("time.dt={}", schedule().dt())};
}

Findings TransportPlan::preview() const {
  Findings findings = ScalarPlan::preview();
  if (diversion() != nullptr)
    findings.lines.push_back({"flow", "corrected so that it goes around the bodies on the grid"});
  findings.lines.push_back({"limit", describe_limit()});
  for (const std::string& hint : scheme_hints(*this)) findings.lines.push_back({"hint", hint});
  return findings;
}

void TransportPlan::require_same_problem(const EarlierRun& earlier, const InputChecksums& inputs) const {
  const TransportProblem before(same_case_as(earlier, inputs));
  require_same(setup(), "time.tolerance", describe_tolerance(before), describe_tolerance(transport_));
  if (transport_.scheme().controls_error()) return;
  // The physics is the same, so this plan's statistics serve for the earlier case too.
  const double dt_before = earlier.planned_dt ? *earlier.planned_dt : before.scheme().first_step(medium());
  require_same(setup(), "time.dt", dt_before, schedule().dt());
}

bool TransportPlan::accepts_steady_state(const std::string& earlier_case_text) const {
  return accepts_earlier_stop(setup(), parse_earlier_case(setup(), earlier_case_text),
                              setup().physics.walls_change());
}

std::unique_ptr<Model> TransportPlan::make_model(Subdomain& subdomain) const {
  return std::make_unique<TransportModel>(*this, subdomain);
}

std::string TransportPlan::describe_limit() const {
  const CellRates& rates = medium().fastest;
  if (rates.total() == 0) return "nothing limits the step";
  std::vector<std::string> causes;
  for (const auto& [name, rate] :
       {std::pair{"diffusion", rates.diffusion}, {"advection", rates.advection}, {"decay", rates.decay}}) {
    if (rate > 0)
      causes.push_back(rate == rates.total() ? name
                                             : fmt::format("{} ({:.0f}%)", name, 100 * rate / rates.total()));
  }
  const bool cells_are_alike =
      setup().physics.walls.empty() && setup().physics.is_uniform() && setup().grid.has_equal_cells();
  return fmt::format("{}{}: {} steps create no new extrema up to dt = {:g}, and are stable up to {:g}",
                     fmt::join(causes, " and "),
                     cells_are_alike ? "" : " at " + describe_position(setup().grid, rates.cell),
                     transport_.scheme().stability().name, 1 / rates.total(), 1 / medium().stability_rate);
}

std::vector<std::string> TransportPlan::scheme_warnings(const std::optional<FieldStatistics>& initial) const {
  std::vector<std::string> warnings = transport_.scheme().warnings(*this, medium(), initial);
  if (!has_optional_memory()) warnings.push_back(unconfirmed_stop_warning());
  return warnings;
}

}  // namespace halocline
