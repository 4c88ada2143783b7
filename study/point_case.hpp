#pragma once

#include "io/case_reader.hpp"
#include "study/study.hpp"

namespace halocline {

/// The overrides that every study starts from, before the user's own: no snapshots, and no checkpoints.
std::vector<std::string> study_overrides();

/// The study's own case, with further overrides.
Case study_case(const Study& study, const std::vector<std::string>& overrides = {});

/// The overrides that turn `base` into the case of one point. A strong study has none. A weak one repeats
/// the grid once for each rank, as near to a square as the count allows, and keeps the spacing.
std::vector<std::string> point_overrides(const Case& base, StudyKind kind, int ranks);

Case point_case(const Study& study, int ranks);

}  // namespace halocline
