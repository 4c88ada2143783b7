#include "solver/transport/transport_problem.hpp"

#include "core/text.hpp"
#include "solver/transport/balance.hpp"
#include "solver/transport/material_summaries.hpp"
#include "solver/transport/transport_plan.hpp"
#include "solver/transport/transport_trial.hpp"

namespace halocline {

TransportProblem::TransportProblem(Case setup)
    : setup_(std::move(setup)),
      scheme_(make_scheme(setup_)),
      equation_(Equation::of(setup_, pattern().multistage)) {}

StagePattern TransportProblem::pattern() const {
  StagePattern pattern = scheme_->pattern();
  pattern.fuses = !setup_.physics.surfaces_change();
  return pattern;
}

RoundSize TransportProblem::round_of(int depth) const {
  const StagePattern pattern = this->pattern();
  const int fused_steps = std::max(depth / pattern.stages_per_step, 1);
  return {.steps = pattern.steps_span_rounds ? 1 : fused_steps,
          .fused_steps = fused_steps,
          .description = count_of(depth, pattern.multistage ? "stage" : "step")};
}

std::vector<std::string> TransportProblem::history_columns() const {
  std::vector<std::string> columns{"min", "max", "mean"};
  if (setup_.exact) columns.insert(columns.end(), {"l2_error", "max_error"});
  std::ranges::copy(balance_columns(setup_), std::back_inserter(columns));
  std::ranges::copy(material_columns(setup_.physics), std::back_inserter(columns));
  for (const Probe& probe : setup_.output.probes) columns.push_back(probe.name);
  return columns;
}

std::vector<std::string> TransportProblem::keys_of_files() const {
  std::vector<std::string> keys;
  for (const FieldInput* input : setup_.inputs()) {
    if (input->is_from_file()) keys.push_back(input->key);
  }
  for (const Wall& wall : setup_.physics.walls) {
    if (std::ranges::any_of(wall.parts, &WallPart::has_map)) keys.push_back(wall.key());
  }
  for (int axis = 0; axis < axis_count; ++axis) {
    if (setup_.grid.is_stretched(axis) && setup_.grid.stretching[axis]->is_from_file)
      keys.push_back(std::string("grid.edges.") + axis_names[axis]);
  }
  return keys;
}

std::optional<Index> TransportProblem::step_renewal_period() const {
  return scheme_->controls_error() ? std::optional<Index>(1) : std::nullopt;
}

LeastBlock TransportProblem::least_block() const {
  return equation_.kind.flows ? LeastBlock{equation_.kind.radius(), "a block two cells wide for a flow"}
                              : LeastBlock{};
}

double TransportProblem::device_bytes(const HaloLayout& layout, int rank) const {
  const Box stored = RoundShape(layout, rank, equation_.kind, pattern(), setup_.compute).stored;
  return device_bytes_of(layout, rank, equation_, pattern(), setup_.compute) +
         WallTables::bytes(setup_, layout, rank, stored, scheme_->wall_slots()) +
         MaterialSummaries::bytes(setup_.physics, layout.owned(rank));
}

RoundSize TransportProblem::round_size(const HaloLayout& layout) const {
  return round_of(RoundShape(layout, 0, equation_.kind, pattern(), setup_.compute).depth);
}

std::unique_ptr<Plan> TransportProblem::plan() const {
  return std::make_unique<TransportPlan>(*this, CaseAnalysis::of(setup_, scheme_->stability().interval));
}

std::unique_ptr<Plan> TransportProblem::plan_in_parallel(const Communicator& communicator,
                                                         const Box& owned) const {
  const CaseAnalysis analysis = CaseAnalysis::of(setup_, scheme_->stability().interval, communicator, owned);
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
      pattern(), scheme_->trial_stages(1));
  trial->fill_with_noise();
  return trial;
}

}  // namespace halocline
