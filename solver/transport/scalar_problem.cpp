#include "solver/transport/scalar_problem.hpp"

#include "solver/run/plan.hpp"
#include "solver/transport/balance.hpp"
#include "solver/transport/material_summaries.hpp"

namespace halocline {

std::vector<std::string> keys_of_files_in(const Case& setup) {
  std::vector<std::string> keys;
  for (const FieldInput* input : setup.inputs()) {
    if (input->is_from_file()) keys.push_back(input->key);
  }
  for (const Wall& wall : setup.physics.walls) {
    if (std::ranges::any_of(wall.parts, &WallPart::has_map)) keys.push_back(wall.key());
  }
  for (int axis = 0; axis < axis_count; ++axis) {
    if (setup.grid.is_stretched(axis) && setup.grid.stretching[axis]->is_from_file)
      keys.push_back(std::string("grid.edges.") + axis_names[axis]);
  }
  return keys;
}

std::vector<std::string> ScalarProblem::history_columns() const {
  std::vector<std::string> columns{"min", "max", "mean"};
  if (setup_.exact) columns.insert(columns.end(), {"l2_error", "max_error"});
  std::ranges::copy(balance_columns(setup_), std::back_inserter(columns));
  std::ranges::copy(material_columns(setup_.physics), std::back_inserter(columns));
  for (const Probe& probe : setup_.output.probes) columns.push_back(probe.name);
  return columns;
}

std::unique_ptr<Plan> ScalarProblem::plan() const {
  return plan_from(CaseAnalysis::of(setup_, stability_interval()));
}

std::unique_ptr<Plan> ScalarProblem::plan_in_parallel(const Communicator& communicator,
                                                      const HaloLayout& layout) const {
  const CaseAnalysis analysis = CaseAnalysis::of(setup_, stability_interval(), communicator, layout);
  return communicator.together([&] { return plan_from(analysis); });
}

}  // namespace halocline
