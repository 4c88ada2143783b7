#include "solver/transport/transport_problem.hpp"

#include "core/text.hpp"
#include "io/input/input_review.hpp"
#include "solver/transport/balance.hpp"
#include "solver/transport/grid_warnings.hpp"
#include "solver/transport/transport_plan.hpp"
#include "solver/transport/transport_trial.hpp"

namespace halocline {

namespace {

/// Its statistics and sums cover `box` alone.
CaseAnalysis analyse(const TransportProblem& problem, const Box& box, const InputReview& review) {
  const Case& setup = problem.settings();
  std::shared_future unseen = std::async(grid_warnings, std::cref(setup)).share();
  return {analyse_medium(setup, box, problem.scheme().stability().interval), WallUse(setup, box),
          analyse_input_files(setup, box), review.warnings, std::move(unseen)};
}

}  // namespace

TransportProblem::TransportProblem(Case setup)
    : setup_(std::move(setup)),
      scheme_(make_scheme(setup_)),
      equation_(Equation::of(setup_, scheme_->pattern().multistage)) {}

RoundSize TransportProblem::round_of(int depth) const {
  const StagePattern pattern = scheme_->pattern();
  const int fused_steps = std::max(depth / pattern.stages_per_step, 1);
  return {.steps = pattern.steps_span_rounds ? 1 : fused_steps,
          .fused_steps = fused_steps,
          .description = count_of(depth, pattern.multistage ? "stage" : "step")};
}

std::vector<std::string> TransportProblem::history_columns() const {
  std::vector<std::string> columns{"min", "max", "mean"};
  if (setup_.exact) columns.insert(columns.end(), {"l2_error", "max_error"});
  std::ranges::copy(balance_columns(setup_), std::back_inserter(columns));
  for (const Probe& probe : setup_.output.probes) columns.push_back(probe.name);
  return columns;
}

std::vector<FieldInput> TransportProblem::file_inputs() const {
  std::vector<FieldInput> files;
  for (const FieldInput* input : setup_.inputs()) {
    if (input->is_from_file()) files.push_back(*input);
  }
  return files;
}

std::optional<Index> TransportProblem::step_renewal_period() const {
  return scheme_->controls_error() ? std::optional<Index>(1) : std::nullopt;
}

LeastBlock TransportProblem::least_block() const {
  return equation_.kind.flows ? LeastBlock{equation_.kind.radius(), "a block two cells wide for a flow"}
                              : LeastBlock{};
}

double TransportProblem::device_bytes(const HaloLayout& layout, int rank) const {
  const Box stored = RoundShape(layout, rank, equation_.kind, scheme_->pattern(), setup_.compute).stored;
  return device_bytes_of(layout, rank, equation_, scheme_->pattern(), setup_.compute) +
         WallTables::bytes(setup_, layout, rank, stored, scheme_->wall_slots());
}

RoundSize TransportProblem::round_size(const HaloLayout& layout) const {
  return round_of(RoundShape(layout, 0, equation_.kind, scheme_->pattern(), setup_.compute).depth);
}

std::unique_ptr<Plan> TransportProblem::plan() const {
  const InputReview review = review_input_files(setup_, file_inputs());
  return std::make_unique<TransportPlan>(*this, analyse(*this, setup_.grid.box(), review));
}

std::unique_ptr<Plan> TransportProblem::plan_in_parallel(const Communicator& communicator,
                                                         const Box& owned) const {
  const InputReview review = review_input_files(setup_, file_inputs(), communicator, owned);
  CaseAnalysis analysis = communicator.together([&] { return analyse(*this, owned, review); });
  analysis.medium = communicator.merge(analysis.medium);
  communicator.sum_each(analysis.walls.sums());
  for (FieldStatistics& file : analysis.files) file = communicator.merge(file);
  return communicator.together([&] { return std::make_unique<TransportPlan>(*this, analysis); });
}

std::vector<std::string> TransportProblem::weak_scaling_overrides() const {
  if (scheme_->controls_error())
    throw setup_.keys.error("time.dt",
                            "a weak study holds the steps, which error control would change; give a dt");
  return {"exact=", "time.until_steady="};
}

std::unique_ptr<Trial> TransportProblem::make_trial(Subdomain& subdomain) const {
  auto trial = std::make_unique<TransportTrial>(
      subdomain, setup_.compute, Equation{equation_.kind, TransportTrial::numbers, equation_.varying_axes},
      scheme_->pattern(), scheme_->trial_stages(1));
  trial->fill_with_noise();
  return trial;
}

}  // namespace halocline
