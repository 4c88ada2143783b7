#pragma once

#include <vector>

#include "io/output/summary_file.hpp"
#include "solver/run/problem.hpp"

namespace halocline {

/// The lines on halos that end a run: none, or how long it waited and what would help. `earlier` are the
/// timings from before a resume. They do not count, since the settings may have been others then.
std::vector<Findings::Line> review_halos(const Problem& problem, const HaloLayout& layout,
                                         const Placement& placement, const Outcome& outcome,
                                         const Timings& earlier);

}  // namespace halocline
