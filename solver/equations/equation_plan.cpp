#include "solver/equations/equation_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/text.hpp"
#include "kernels/cpu/cpu_backend.hpp"
#include "physics/equations/stand_in.hpp"
#include "solver/equations/equation_model.hpp"
#include "solver/run/same_problem.hpp"
#include "solver/transport/grid_warnings.hpp"
#include "solver/transport/material_report.hpp"
#include "solver/transport/rounding_warning.hpp"
#include "solver/transport/same_physics.hpp"
#include "solver/transport/schemes/rkl2.hpp"

namespace halocline {
namespace {

double greatest_rate_of(const std::vector<CaseAnalysis>& analyses) {
  double rate = 0;
  for (const CaseAnalysis& analysis : analyses) rate = std::max(rate, analysis.medium.fastest.total());
  return rate;
}

double estimated_step(const Case& setup, const std::vector<CaseAnalysis>& analyses) {
  if (setup.scheme == SchemeChoice::steady) return 1;
  const double safe = safe_euler_step(setup, greatest_rate_of(analyses));
  return setup.dt.value_or(std::min(safe, setup.end.time > 0 ? *setup.end.time / 100 : 1));
}

bool is_without_capacity(const Material& material) {
  const std::optional<FieldInput>& capacity = material.properties.heat_capacity;
  return material.is_void() || (capacity && capacity->constant() == 0);
}

/// The analysis has seen the flow at a few times only, so a body that the case names always counts. A stream
/// function has no divergence, so it needs no diversion unless a body closes faces.
bool may_need_diversion(const Physics& physics, const CaseAnalysis& analysis) {
  return std::ranges::any_of(physics.materials, is_without_capacity) ||
         (analysis.flow.diversion &&
          !(physics.stream_function && physics.constant(Property::heat_capacity) > 0));
}

std::string describe_step(const Case& setup) {
  return setup.dt ? fmt::format("{}", *setup.dt)
                  : fmt::format("auto, with a tolerance of {}", setup.tolerance);
}

std::string list_fields(const Case& setup) {
  std::vector<std::string> names;
  for (const Scalar& field : setup.fields) names.push_back(field.name);
  return setup.names_its_fields ? fmt::format("[{}]", fmt::join(names, ", ")) : "the one field u";
}

void add_new(std::vector<std::string>& all, const std::vector<std::string>& more) {
  for (const std::string& one : more) {
    if (std::ranges::count(all, one) == 0) all.push_back(one);
  }
}

}  // namespace

EquationPlan::EquationPlan(const EquationProblem& problem, std::vector<CaseAnalysis> analyses)
    : Plan(problem, estimated_step(problem.settings(), analyses), "scheme: implicit"),
      problem_(problem),
      analyses_(std::move(analyses)) {
  for (int field = 0; field < std::ssize(analyses_); ++field) {
    const Physics& physics = setup().fields[field].physics;
    // The potential that takes a flow around bodies is found once, and can only be scaled in time.
    if (may_need_diversion(physics, analyses_[field]) &&
        !problem.programs().equations().flow_time_factor(field))
      throw setup().keys.error(
          physics.flow_key(),
          "a given flow around bodies can change only in strength; write it as one function of t times a "
          "steady flow, such as [cos(t) * y, cos(t) * x], or compute the flow. Cells in which the velocity "
          "is zero count as a body, unless a stream_function gives the flow");
    if (setup().scheme == SchemeChoice::rkl2 && setup().dt)
      Rkl2(setup()).check_given_step(*setup().dt, analyses_[field].medium);
  }
}

double EquationPlan::euler_rate() const { return greatest_rate_of(analyses_); }

bool EquationPlan::data_change() const {
  return !ChangingTerms(setup(), problem_.programs().equations().typical()).empty();
}

std::string EquationPlan::describe_time() const {
  if (!problem_.has_time())
    return fmt::format("the steady state, by ever longer implicit steps, with a tolerance of {:g}",
                       setup().tolerance);
  const std::string ending =
      fmt::format("{}, by {}", setup().until_steady ? ", or until steady" : "", scheme_name());
  if (setup().dt) return describe_fixed_steps() + ending;
  return fmt::format("{} following the solution, with a tolerance of {:g}{}{}",
                     setup().end.steps ? count_of(*setup().end.steps, "step") : "steps", setup().tolerance,
                     setup().end.time ? fmt::format(", to t = {:g}", *setup().end.time) : "", ending);
}

/// Only the model can say whether the data are valid for the initial fields. On a grid that is small enough,
/// it is made here on the CPU.
Findings EquationPlan::preview() const {
  constexpr Index most_cells = Index{1} << 22;
  const Grid& grid = setup().grid;
  Findings findings{.lines = describe_materials(*analyses_.front().materials)};
  StateStatistics initial;
  if (grid.cell_count() <= most_cells) {
    const std::unique_ptr<Backend> backend = make_cpu_backend();
    const Communicator communicator = Communicator::alone();
    Subdomain subdomain(*backend, communicator, grid, HaloLayout::single_block(grid.cells, grid.walled),
                        setup().compute.precision);
    EquationModel model(*this, subdomain);
    model.initialise();
    for (const Scalar& field : setup().fields) {
      const FieldStatistics& own = initial.emplace_back(subdomain.statistics(model.field(field.name)));
      findings.lines.push_back(
          {"initial", fmt::format("{} from {:g} to {:g}", field.name, own.min(), own.max())});
    }
    if (!setup().dt && problem_.has_time() && !setup().flow)
      findings.lines.push_back({"limit", fmt::format("the first step is dt = {:g}", model.renew_step({}))});
  } else {
    findings.lines.push_back(
        {"initial", "large, so only the run will check the fields and their equations at the start"});
  }
  findings.lines.push_back({"time", describe_time()});
  findings.warnings = warnings(initial);
  return findings;
}

std::vector<std::string> EquationPlan::warnings(const StateStatistics& initial) const {
  std::vector<std::string> all;
  add_new(all, setup().warnings);
  for (int field = 0; field < std::ssize(analyses_); ++field)
    add_new(all, warnings_of_field(field, initial.empty() ? std::nullopt : std::optional(initial[field])));
  if (!has_optional_memory()) all.emplace_back(unconfirmed_stop_warning());
  return all;
}

std::vector<std::uint64_t> EquationPlan::file_checksums() const {
  std::vector<std::uint64_t> checksums;
  for (const CaseAnalysis& analysis : analyses_)
    std::ranges::copy(analysis.file_checksums(), std::back_inserter(checksums));
  return checksums;
}

void EquationPlan::require_same_fields(const Case& before, const InputChecksums& inputs,
                                       const InputChecksums& inputs_before) const {
  require_same(setup(), "fields", list_fields(before), list_fields(setup()));
  std::size_t first_file = 0;
  for (std::size_t field = 0; field < analyses_.size(); ++field) {
    const auto own = [&](InputChecksums all) {
      all.files.erase(all.files.begin(), all.files.begin() + static_cast<std::ptrdiff_t>(
                                                                 std::min(first_file, all.files.size())));
      return all;
    };
    require_same_physics(setup().with_only(setup().fields[field]), own(inputs),
                         before.with_only(before.fields[field]), own(inputs_before));
    first_file += analyses_[field].file_checksums().size();
  }
}

void EquationPlan::require_same_problem(const EarlierRun& earlier, const InputChecksums& inputs) const {
  const Case before = parse_earlier_case(setup(), earlier.case_text);
  require_same_kind_of_run(setup(), before);
  require_same_fields(before, inputs, earlier.inputs.value_or(inputs));
  require_same(setup(), problem_.has_time() ? "time.dt" : "time.tolerance", describe_step(before),
               describe_step(setup()));
}

/// As for a linear case: the test looks at the data up to the end.
bool EquationPlan::accepts_steady_state(const std::string& earlier_case_text) const {
  return !problem_.has_time() ||
         accepts_earlier_stop(setup(), parse_earlier_case(setup(), earlier_case_text), data_change());
}

std::unique_ptr<Model> EquationPlan::make_model(Subdomain& subdomain) const {
  return std::make_unique<EquationModel>(*this, subdomain);
}

/// A source that changes is zero in the stand-in, so this itself checks whether the grid resolves it.
std::vector<std::string> EquationPlan::warnings_of_field(
    int field, const std::optional<FieldStatistics>& initial) const {
  const EquationSet& set = problem_.programs().equations();
  const CaseAnalysis& analysis = analyses_[field];
  const Case& stand_in = set.stand_in(field);
  std::vector<Warning> own;
  if (const FieldInput& source = *set.physics(field).defaults.source; source.may_change())
    own.push_back(feature_warning(source.key, at_typical_values(*source.expression(), set.typical()),
                                  Quantity::density, Lattice(setup().grid, {})));
  if (initial && problem_.has_short_steps()) {
    Range range = analysis.medium.wall_values;
    range.merge({initial->min(), initial->max()});
    own.push_back(rounding_warning(stand_in, analysis.medium, {schedule().dt(), forecast().end.time}, range));
  }
  std::vector<std::string> all = given_warnings(own);
  for (const std::vector<std::string>& more :
       {material_warnings(*analysis.materials, analysis.medium), analysis.grid_warnings.get(),
        physics_warnings(stand_in, analysis.medium, analysis.walls, forecast().end.time),
        analysis.flow.warnings, analysis.file_warnings})
    add_new(all, more);
  return all;
}

}  // namespace halocline
