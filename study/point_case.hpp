#pragma once

#include "solver/run/problem.hpp"
#include "study/study.hpp"

namespace halocline {

/// The overrides that every study starts from, before the user's own. They turn off snapshots, extra fields,
/// slices, lines, averages and checkpoints.
std::vector<std::string> study_overrides();

/// The study's own case, with further overrides. It has stand-ins for the data of files, so it cannot be run.
std::unique_ptr<Problem> study_problem(const Study& study, const std::vector<std::string>& overrides = {});

/// The overrides that turn `base` into the case of one point. A strong study has none. A weak one repeats
/// the grid once for each rank, as near to a square as the count allows, and keeps the spacing.
std::vector<std::string> point_overrides(const Problem& base, StudyKind kind, int ranks);

/// The case of one point, with further overrides.
std::unique_ptr<Problem> point_problem(const Study& study, int ranks,
                                       const std::vector<std::string>& overrides = {});

}  // namespace halocline
