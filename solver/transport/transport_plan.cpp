#include "solver/transport/transport_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "io/case/case_reader.hpp"
#include "io/output/run_folder.hpp"
#include "physics/initial_field.hpp"
#include "solver/run/same_problem.hpp"
#include "solver/transport/material_report.hpp"
#include "solver/transport/same_physics.hpp"
#include "solver/transport/transport_model.hpp"
#include "solver/transport/warnings.hpp"

namespace halocline {
namespace {

/// The statistics of the initial field, evaluated on the host. If that would take more than a few seconds,
/// only the first cells are evaluated, to catch errors in the input, and nothing is returned.
std::optional<FieldStatistics> analyse_initial_field(const Medium& medium) {
  constexpr Index most_cells = Index{1} << 26;
  constexpr Index slab_cells = 1 << 20;
  const Case& setup = medium.setup();
  const InitialField initial(medium);
  std::vector<double> storage(slab_cells);
  FieldStatistics statistics;
  const Box checked = first_slab(setup.grid.box(), most_cells);
  for (const Box& box : cut_into_slabs(checked, slab_cells)) {
    const FieldView slab = FieldView::packed(storage.data(), box, setup.compute.precision);
    initial.fill(slab);
    statistics.merge(cpu::statistics(slab, box, setup.grid.cells));
  }
  return checked == setup.grid.box() ? std::optional(statistics) : std::nullopt;
}

std::string describe_tolerance(const TransportProblem& problem) {
  return problem.scheme().controls_error() ? fmt::format("{}", problem.settings().tolerance) : "unused";
}

}  // namespace

TransportPlan::TransportPlan(const TransportProblem& problem, CaseAnalysis analysis)
    : Plan(problem, problem.scheme().first_step(analysis.medium), problem.scheme().remedy_for_many_steps()),
      transport_(problem),
      analysis_(std::move(analysis)) {}

std::vector<std::string> TransportPlan::overrides_for_same_steps() const {
  if (transport_.scheme().controls_error()) return {};  // The problem refuses a weak study.
  return {fmt::format("time.dt={}", schedule().dt())};
}

Findings TransportPlan::preview() const {
  const std::optional<FieldStatistics> initial = analyse_initial_field(Medium(materials()));
  Findings findings{.lines = describe_materials(materials()), .warnings = warnings_for(initial)};
  findings.lines.insert(
      findings.lines.end(),
      {{"initial", initial ? fmt::format("from {:g} to {:g}", initial->min(), initial->max())
                           : "large, so only its first cells were checked"},
       {"time", describe_time()},
       {"limit", describe_limit()}});
  if (const std::optional<std::string> hint = transport_.scheme().hint(*this, medium()))
    findings.lines.push_back({"hint", *hint});
  return findings;
}

std::vector<std::uint64_t> TransportPlan::file_checksums() const {
  std::vector<std::uint64_t> checksums(analysis_.files.size());
  std::ranges::transform(analysis_.files, checksums.begin(), &FieldStatistics::checksum);
  std::ranges::copy(materials().shapes().checksums(), std::back_inserter(checksums));
  return checksums;
}

void TransportPlan::require_same_problem(const EarlierRun& earlier, const InputChecksums& inputs) const {
  const TransportProblem before(parse_earlier_case(earlier.case_text));
  require_same_settings(setup(), before.settings());
  require_same_physics(setup(), inputs, before.settings(), earlier.inputs.value_or(inputs));
  require_same(setup(), "time.scheme", before.scheme().name(), transport_.scheme().name());
  require_same(setup(), "time.tolerance", describe_tolerance(before), describe_tolerance(transport_));
  if (transport_.scheme().controls_error()) return;
  // The physics is the same, so this plan's statistics serve for the earlier case too.
  const double dt_before = earlier.planned_dt ? *earlier.planned_dt : before.scheme().first_step(medium());
  require_same(setup(), "time.dt", dt_before, schedule().dt());
}

/// The earlier run's steady state stands if `until_steady` is no stricter now. If the walls change in time,
/// the end must be the same too, since the test looks at the walls up to the end.
bool TransportPlan::accepts_steady_state(const std::string& earlier_case_text) const {
  if (!setup().until_steady) return false;
  const Case before = parse_earlier_case(earlier_case_text);
  const bool same_end = before.end.time == setup().end.time && before.end.steps == setup().end.steps;
  return before.until_steady <= setup().until_steady && (same_end || !setup().physics.walls_change());
}

std::unique_ptr<Model> TransportPlan::make_model(Subdomain& subdomain) const {
  return std::make_unique<TransportModel>(*this, subdomain);
}

Case TransportPlan::parse_earlier_case(const std::string& text) const {
  return parse_case(text, {.file = RunFolder(setup().output.directory).case_file(), .uses_stand_ins = true});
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

std::vector<std::string> TransportPlan::warnings_for(const std::optional<FieldStatistics>& initial) const {
  std::vector<std::string> all = transport_.scheme().warnings(*this, medium(), initial);
  std::ranges::copy(setup().warnings, std::back_inserter(all));
  std::ranges::copy(material_warnings(materials(), medium()), std::back_inserter(all));
  std::ranges::copy(analysis_.grid_warnings.get(), std::back_inserter(all));
  std::ranges::copy(physics_warnings(setup(), medium(), analysis_.walls, forecast().end.time),
                    std::back_inserter(all));
  std::ranges::copy(analysis_.file_warnings, std::back_inserter(all));
  return all;
}

}  // namespace halocline
