#pragma once

#include <optional>
#include <span>
#include <vector>

#include "io/output/history_text.hpp"
#include "solver/run/milestone.hpp"
#include "solver/run/model_fields.hpp"
#include "solver/run/plan.hpp"

namespace halocline {

struct ReplayedRow {
  HistoryRow row;
  bool was_due = false;  ///< Whether the case asked for it.
};

/// Collective. Computes a run again from step 0 through its milestones, and writes nothing. Returns the rows
/// that were due, and those at `further_steps`, which must be sorted. Returns nothing if the run does not
/// arrive at each milestone bit for bit.
std::optional<std::vector<ReplayedRow>> replay_history(const Plan& plan, Model& model,
                                                       const ModelFields& fields,
                                                       std::span<const Milestone> milestones,
                                                       std::span<const Index> further_steps);

}  // namespace halocline
